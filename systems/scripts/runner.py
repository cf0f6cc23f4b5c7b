"""Runs every script component that has something to do, and then applies their orders."""

from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import groupby
from operator import attrgetter
from time import perf_counter

from ecs_keep.core import Node
from ecs_keep.core.index import Changes
from ecs_keep.core.inner import components_of, entity_of
from ecs_keep.rgs_compiler.runtime import Goto
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts import progress, waits
from ecs_keep.systems.scripts.actors import Actor, parts_of, waits_in
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.errors import Place, script_error
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.progress import SavedActors
from ecs_keep.systems.scripts.turns import HookTimer, Turns

_TURNS_PER_NODE = 1 << 10

_turn = attrgetter("turn")


class Runner(SavedResource[SavedActors], saved_as="scripts", data=SavedActors):
    """An actor with no routine costs nothing on a step in which it has nothing to do."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by_node: dict[Node, list[Actor]] = {}
        self._library = state.resource(Loader)
        self._turns = Turns(state, self._library.orders)
        self._changes: list[Changes] = []
        self._types_seen = 0
        self._busy: dict[Actor, None] = {}
        """Those that have a routine."""
        self._busy_in_turn: list[Actor] | None = None
        self._alarms: dict[int, dict[Actor, None]] = {}
        self._alarm_steps: list[int] = []
        """A heap of the keys of `_alarms`."""

    def step(self) -> None:
        self.notice_changes()
        if self.by_node:
            self._library.catch_up()
            self._run_hooks()
            self._library.census.clear()
            self._apply_orders()

    def snapshot(self) -> SavedActors:
        saved = [
            progress.save(actor, is_alone=len(components_of(node)) == 2)
            for node, actors in self.by_node.items()
            for actor in actors
            if (actor.created or actor.stopped) and actor.is_attached
        ]
        saved.sort(key=lambda one: (entity_of(one.node), one.component, one.nth))
        return SavedActors(saved)

    def restore(self, data: SavedActors) -> None:
        for node in list(self.by_node):
            self._enrol(node, afresh=True)
        self.notice_changes()
        for saved in data.actors:
            components = progress.namesakes(saved.node, saved.component)[saved.nth :][:1]
            for actor in self.by_node.get(saved.node, ()):
                if components and actor.component is components[0]:
                    progress.load(actor, saved)
                    self._schedule(actor)

    def start_stopped(self) -> None:
        for actor in (actor for actors in self.by_node.values() for actor in actors):
            if actor.stopped:
                actor.stopped = False
                self._schedule(actor)

    def notice_changes(self) -> None:
        indexes = self.state.store.indexes
        while self._types_seen < len(indexes):
            cls = list(indexes)[self._types_seen]
            if issubclass(cls, ScriptComponent):
                self._library.adopt(cls)
                self._changes.append(self.watch(cls))
            self._types_seen += 1
        for changes in self._changes:
            while changes:
                self._enrol(changes.pop())

    def _enrol(self, node: Node, *, afresh: bool = False) -> None:
        """Bring a node's actors into line with its components."""
        former = self.by_node.pop(node, [])
        held = components_of(node)
        kept = {}
        for actor in former:
            if not afresh and held.get(type(actor.component)) is actor.component:
                kept[type(actor.component)] = actor
            else:
                actor.stopped = True
                self._schedule(actor)
        actors: list[Actor] = []
        for cls, component in held.items():
            if behaviour := self._library.behaviours.get(cls):
                actors.append(actor := kept.get(cls) or Actor(node, component, behaviour))
                if actor.turn != (turn := entity_of(node) * _TURNS_PER_NODE + len(actors)):
                    actor.turn, self._busy_in_turn = turn, None
                if cls not in kept:
                    _settle(component)
                    self._schedule(actor)
        if actors:
            self.by_node[node] = actors

    def _schedule(self, actor: Actor) -> None:
        """Work out its routine, and when it next needs more than that."""
        behaviour, routine, alarm = actor.behaviour, (), waits.NEVER
        if not actor.stopped:
            is_free = [True, True]
            if not actor.created or actor.restarts or (behaviour.stages and not actor.stage):
                alarm = 0
            for run in actor.runs:
                is_free[run.code.in_state] &= run.code.hook != "loop"
                for _, awaited, wait, _ in parts_of(run):
                    if isinstance(wait, waits.Wait):
                        alarm = min(alarm, 0 if awaited.test else waits.first_chance(wait))
            routine = behaviour.routine(actor.stage, *is_free)
        if bool(routine) != bool(actor.routine):
            self._busy_in_turn = None
            if routine:
                self._busy[actor] = None
            else:
                del self._busy[actor]
        actor.routine = routine
        self._set_alarm(actor, None if alarm == waits.NEVER else alarm)

    def _set_alarm(self, actor: Actor, step: int | None) -> None:
        if actor.alarm != step:
            if actor.alarm is not None:
                del self._alarms[actor.alarm][actor]
            if step is not None:
                if step not in self._alarms:
                    self._alarms[step] = {}
                    heappush(self._alarm_steps, step)
                self._alarms[step][actor] = None
            actor.alarm = step

    def _roused(self) -> set[Actor]:
        roused: set[Actor] = set()
        now, steps = self.state.step_number, self._alarm_steps
        while steps and steps[0] <= now:
            for actor in self._alarms.pop(heappop(steps)):
                actor.alarm = None
                roused.add(actor)
        for node in self.state.signals.heard:
            roused.update(self.by_node.get(node, ()))
        return roused

    def _run_hooks(self) -> None:
        self._turns.timer = timer = self._library.timer
        if self.state.in_paused_step:
            actors = (one for node in self.state.unpaused for one in self.by_node.get(node, ()))
            for actor in sorted(actors, key=_turn):
                self._visit(actor)
            return
        if self._busy_in_turn is None:
            self._busy_in_turn = sorted(self._busy, key=_turn)
        agenda, roused = self._busy_in_turn, self._roused()
        if others := roused.difference(self._busy):
            agenda = sorted([*agenda, *others], key=_turn)
        if timer:
            self._take_timed_turns(agenda, roused, timer)
        else:
            self._take_turns(agenda, roused)

    def _take_timed_turns(self, agenda: list[Actor], roused: set[Actor], timer: HookTimer) -> None:
        """Lone hooks are timed in batches, for timing each would cost more than running it."""
        for routine, batch in groupby(agenda, lambda one: () if one in roused else one.routine):
            actors, start = list(batch), perf_counter()
            if len(routine) == 1:
                self._turns.timer = None
                self._take_turns(actors, roused)
                self._turns.timer = timer
                timer(routine[0].name, perf_counter() - start, len(actors))
            else:
                self._take_turns(actors, set(actors))

    def _take_turns(self, actors: Iterable[Actor], roused: set[Actor]) -> None:
        dt = self.state.dt
        for actor in actors:
            if actor in roused:
                self._visit(actor)
                continue
            # This is where most of a step's runs go.
            try:
                try:
                    for code in actor.routine:
                        if met := code.function(actor.node, actor.component, dt):
                            break
                    else:
                        continue
                except Goto as goto:
                    met = goto
                self._turns.take_up(actor, code, met)
                self._schedule(actor)
            except Exception as fault:
                self._stop(actor, fault)

    def _visit(self, actor: Actor) -> None:
        if not actor.stopped:
            try:
                self._turns.take(actor)
                self._schedule(actor)
            except Exception as fault:
                self._stop(actor, fault)

    def _apply_orders(self) -> None:
        orders = self._library.orders
        given = orders.given.copy()
        orders.given.clear()
        for (_, arguments, component, place), fault in orders.apply(given):
            actor = next(one for one in self.by_node[arguments[0]] if one.component is component)
            for run in actor.runs:
                for wait in waits_in(run):
                    waits.end_if_not_begun(wait)
            self._stop(actor, fault, place)
        orders.finish(self.by_node)

    def _stop(self, actor: Actor, fault: Exception, place: Place | None = None) -> None:
        """Its waiting runs are kept, in case a reload lets it go on."""
        if not actor.stopped:
            self.state.faults.append(script_error(actor, fault, place, self.state.step_number))
        actor.stopped = True
        self._schedule(actor)


def _settle(component: ScriptComponent) -> None:
    """Reading a list makes it a tuple again, which code that never changes it counts on."""
    for field in component.__declared__:
        if field.type.item:
            getattr(component, field.name)
