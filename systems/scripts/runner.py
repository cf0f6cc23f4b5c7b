"""Runs every script component that has something to do, and then applies their orders."""

from collections.abc import Iterable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import chain, groupby
from operator import attrgetter
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ecs_keep.core import Node
from ecs_keep.core.bulk import for_each
from ecs_keep.core.inner import components_of, entity_of
from ecs_keep.rgs_compiler.runtime import Goto
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts import progress, waits
from ecs_keep.systems.scripts.actors import Actor, parts_of, waits_in
from ecs_keep.systems.scripts.behaviours import Code
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.errors import Place, script_error
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.machine import MIN_ACTORS, is_switched_off
from ecs_keep.systems.scripts.progress import SavedActors
from ecs_keep.systems.scripts.turns import HookTimer, Turns
from ecs_keep.systems.scripts.walkers import Walkers

if TYPE_CHECKING:
    from ecs_keep.systems.scripts.machine.driver import Machine

_TURNS_PER_NODE = 1 << 10
_LAST_TURN = 1 << 62

_turn = attrgetter("turn")


class Runner(SavedResource[SavedActors], saved_as="scripts", data=SavedActors):
    """An actor with no routine costs nothing on a step in which it has nothing to do."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by_node: dict[Node, list[Actor]] = {}
        self._library = state.resource(Loader)
        self._turns = Turns(state, self._library.orders)
        self._changes = self.watch()
        self._types_seen = 0
        self._busy: dict[Actor, None] = {}
        """Those that have a routine for Python to run."""
        self._busy_in_turn: list[Actor] | None = None
        self._alarms: dict[int, dict[Actor, None]] = {}
        self._alarm_steps: list[int] = []
        """A heap of the keys of `_alarms`."""
        self._walkers = Walkers(state)
        self._machine: Machine | None = None
        self._unseated: list[Actor] = []
        """Those whose machine has been closed, and who have yet to be scheduled again."""
        self._has_newcomers = False

    def actors(self) -> Iterator[Actor]:
        return chain.from_iterable(self.by_node.values())

    def make_way(self) -> None:
        """Fields are several times quicker to read and write once they are out of the machine."""
        if self._machine:
            self._unseated += [actor for actor in self.actors() if actor.seat]
            self._close_machine()

    def close(self) -> None:
        super().close()
        self._close_machine()

    def step(self) -> None:
        self.notice_changes()
        if not self.by_node:
            self._library.shortcuts.census.clear()  # It may hold the dead.
        else:
            if (self._machine and self._machine.needs_tending()) or self._has_newcomers:
                self._tend_machine()
            self._library.catch_up()
            self._run_hooks()
            self._apply_orders()

    def snapshot(self) -> SavedActors:
        saved = [
            progress.save(actor, is_alone=len(actors) == 1)
            for node, actors in self.by_node.items()
            for actor in actors
            if (actor.created or actor.stopped) and actor.is_attached
        ]
        saved.sort(key=lambda one: (entity_of(one.node), one.component, one.nth))
        return SavedActors(saved)

    def restore(self, data: SavedActors) -> None:
        self._close_machine()
        actors = [one for node in list(self.by_node) for one in self._enrol(node, afresh=True)]
        actors += self._newcomers()
        try:
            for saved in data.actors:
                if actor := progress.actor_for(saved, self.by_node.get(saved.node, ())):
                    progress.load(actor, saved)
        finally:
            for_each(self._schedule, actors)

    def start_stopped(self) -> None:
        for actor in self.actors():
            if actor.stopped:
                actor.stopped = False
                self._schedule(actor)

    def notice_changes(self) -> None:
        if self._changes or self._types_seen < len(self.state.store.indexes):
            for actor in self._newcomers():
                self._schedule(actor)

    def _newcomers(self) -> list[Actor]:
        indexes, newcomers = self.state.store.indexes, []
        while self._types_seen < len(indexes):
            cls = list(indexes)[self._types_seen]
            if issubclass(cls, ScriptComponent):
                self._library.adopt(cls)
                self.state.store.watch(cls, into=self._changes)
            self._types_seen += 1
        while self._changes:
            newcomers += self._enrol(self._changes.pop())
        return newcomers

    def _enrol(self, node: Node, *, afresh: bool = False) -> list[Actor]:
        """Bring a node's actors into line with its components. Gives the new ones, to schedule."""
        former = self.by_node.pop(node, ())
        held, behaviours = components_of(node), self._library.behaviours
        kept, newcomers = {}, []
        for actor in former:
            if not afresh and held.get(type(actor.component)) is actor.component:
                kept[type(actor.component)] = actor
            else:
                actor.stopped = True
                self._schedule(actor)
                if actor.seat and self._machine:
                    self._machine.dismiss(actor)
        actors: list[Actor] = []
        for cls, component in held.items():
            if behaviour := behaviours.get(cls):
                actors.append(actor := kept.get(cls) or Actor(node, component, behaviour))
                if actor.turn != (turn := entity_of(node) * _TURNS_PER_NODE + len(actors)):
                    actor.turn, self._busy_in_turn = turn, None
                    if actor.seat and self._machine:
                        self._machine.change_turn(actor)
                if cls not in kept:
                    self._has_newcomers = True
                    _settle(component, node)
                    newcomers.append(actor)
        if actors:
            self.by_node[node] = actors
        return newcomers

    def _schedule(self, actor: Actor) -> None:
        """Work out its routine and who runs that, and when it next needs more."""
        routine: tuple[Code, ...] = ()
        behaviour, alarm, walks = actor.behaviour, waits.NEVER, []
        if not actor.stopped:
            is_free = [True, True]
            if not actor.created or actor.restarts or (behaviour.stages and not actor.stage):
                alarm = 0
            for run in actor.runs:
                is_free[run.code.in_state] &= run.code.hook != "loop"
                for _, awaited, wait, _ in parts_of(run):
                    if isinstance(wait, waits.Wait) and wait.walk is not None:
                        walks.append(wait)
                    elif isinstance(wait, waits.Wait):
                        alarm = min(alarm, 0 if awaited.test else waits.first_chance(wait))
            routine = behaviour.routine(actor.stage, *is_free)
        actor.routine = routine
        is_native = self._machine is not None and self._machine.take(actor)
        if (is_busy := bool(routine) and not is_native) != (actor in self._busy):
            self._busy_in_turn = None
            if is_busy:
                self._busy[actor] = None
            else:
                del self._busy[actor]
        if walks or self._walkers.walks:
            self._walkers.set(actor, walks)
        self._set_alarm(actor, None if alarm == waits.NEVER else alarm)

    def _tend_machine(self) -> None:
        """Hand it the classes that have become numerous, and take back what it does badly."""
        if self._machine and self._machine.is_stale:
            self.make_way()
        while self._unseated:
            self._schedule(self._unseated.pop())
        if self._has_newcomers and not is_switched_off():
            for cls, behaviour in self._library.behaviours.items():
                if self.state.store.count(cls) < MIN_ACTORS or not behaviour.routines:
                    continue
                from ecs_keep.systems.scripts.machine.driver import Machine

                self._machine = self._machine or Machine(self.state, self._library)
                if cls not in self._machine.considered and (taken := self._machine.consider(cls)):
                    for actor in self.actors():
                        if type(actor.component) in taken:
                            self._schedule(actor)
        self._has_newcomers = False
        for actor in self._machine.review() if self._machine else ():
            self._schedule(actor)

    def _close_machine(self) -> None:
        if self._machine:
            self._machine.close()
        self._machine, self._has_newcomers = None, True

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
        roused, steps = set(self._walkers.due() if self._walkers.walks else ()), self._alarm_steps
        while steps and steps[0] <= self.state.step_number:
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
        if roused and (others := roused.difference(self._busy)):
            agenda = sorted([*agenda, *others], key=_turn)
        if self._machine and self._machine.has_work:
            self._share_turns(self._machine, agenda, roused)
        elif timer:
            self._take_timed_turns(timer, agenda, roused)
        else:
            self._take_turns(agenda, roused)

    def _share_turns(self, machine: "Machine", agenda: list[Actor], roused: set[Actor]) -> None:
        timer = self._library.timer
        take_turns = partial(self._take_timed_turns, timer) if timer else self._take_turns

        def in_python(actor: Actor) -> None:
            actor.seat.check_out()
            take_turns([actor], roused)
            self._schedule(actor)

        machine.begin(timer)
        for actor in agenda:
            machine.run_before(actor.turn, in_python)
            take_turns([actor], roused)
        machine.run_before(_LAST_TURN, in_python)
        if timer:
            machine.report_time(timer)

    def _take_timed_turns(self, timer: HookTimer, agenda: list[Actor], roused: set[Actor]) -> None:
        """Lone hooks are timed in batches, for timing each would cost more than running it."""
        for routine, batch in groupby(agenda, lambda one: None if one in roused else one.routine):
            actors, start = list(batch), perf_counter()
            if routine and len(routine) == 1:
                self._turns.timer = None
                self._take_turns(actors, roused)
                self._turns.timer = timer
                timer(routine[0].name, perf_counter() - start, len(actors))
            else:
                self._take_turns(actors, set(actors))

    def _take_turns(self, actors: Iterable[Actor], roused: set[Actor]) -> None:
        dt = self.state.dt
        for actor in actors:
            if roused and actor in roused:
                self._visit(actor)
                continue
            # This is where most of a step's runs go.
            try:
                try:
                    for code in actor.routine:
                        hook = code.function  # Python would first look for a method of that name.
                        if met := hook(actor.node, actor.component, dt):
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
            if actor.seat:
                actor.seat.check_out()
            try:
                self._turns.take(actor)
                self._schedule(actor)
            except Exception as fault:
                self._stop(actor, fault)

    def _apply_orders(self) -> None:
        orders = self._library.orders
        given = orders.given.copy()
        orders.given.clear()
        in_order = self._machine.among(given) if self._machine else given
        for (_, arguments, component, place), fault in orders.apply(in_order) if in_order else ():
            actor = next(one for one in self.by_node[arguments[0]] if one.component is component)
            for run in actor.runs:
                for wait in waits_in(run):
                    waits.end_if_not_begun(wait)
            self._stop(actor, fault, place)
        if orders.cancelled_walks or orders.promised or orders.failed:
            orders.finish(self.by_node)

    def _stop(self, actor: Actor, fault: Exception, place: Place | None = None) -> None:
        """Its waiting runs are kept, in case a reload lets it go on."""
        if not actor.stopped:
            self.state.faults.append(script_error(actor, fault, place, self.state.step_number))
        actor.stopped = True
        self._schedule(actor)


def _settle(component: ScriptComponent, node: Node) -> None:
    """Reading a list makes it a tuple again, which code that never changes it counts on."""
    lodging: Any = component.__lodging__
    if lodging and lodging.actor.node is not node:  # It has come from another node.
        lodging.check_out()
    for field in component.__declared__:
        if field.type.item:
            getattr(component, field.name)
