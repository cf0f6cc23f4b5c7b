"""Runs the hooks of every script component, and then applies their orders."""

from collections import Counter
from itertools import groupby
from operator import attrgetter
from time import perf_counter
from typing import Any

from ecs_keep.core import KeepError, Node, Signal, Vec2
from ecs_keep.core.index import Changes
from ecs_keep.core.inner import components_of, entity_of, row_of
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts import coroutines, waits
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.coroutines import Actor, Run, SavedActors
from ecs_keep.systems.scripts.errors import script_error
from ecs_keep.systems.scripts.loader import HookTimer, Loader
from ecs_keep.systems.scripts.waits import Wait

MAX_WAITING_RUNS = 1000

# These orders act on other things than their node, so it need not outlive them.
LAST_WORDS = frozenset(
    ("_print", "despawn", "emit", "emit_to", "keep_point", "play_sound", "set_blocked", "spawn")
)

_turn = attrgetter("turn")


class Runner(SavedResource[SavedActors], saved_as="scripts", data=SavedActors):
    """An actor with no `loop` costs nothing on a step in which it has nothing to do."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by_node: dict[Node, list[Actor]] = {}
        self._library = state.resource(Loader)
        self._changes: list[Changes] = []
        self._types_seen = 0
        self._loopers: dict[Actor, None] = {}
        self._loopers_in_turn: list[Actor] | None = None
        self._alarms: dict[Actor, int] = {}
        """The first step on which an actor needs more than its `loop`, unless it hears first."""

    def step(self) -> None:
        self._notice_changes()
        if self.by_node:
            self._library.catch_up()
            self._run_hooks()
            self._library.census.clear()
            self._apply_orders()

    def snapshot(self) -> SavedActors:
        actors = (actor for actors in self.by_node.values() for actor in actors)
        begun = [one for one in actors if one.is_attached and (one.created or one.stopped)]
        saved = [coroutines.save(actor) for actor in begun]
        return SavedActors(sorted(saved, key=lambda one: (one.node.entity, one.component, one.nth)))

    def restore(self, data: SavedActors) -> None:
        self._notice_changes()
        for node in list(self.by_node):
            self._enrol(node, afresh=True)
        for saved in data.actors:
            components = coroutines.namesakes(saved.node, saved.component)[saved.nth :][:1]
            for actor in self.by_node.get(saved.node, ()):
                if components and actor.component is components[0]:
                    coroutines.load(actor, saved)
                    self._schedule(actor)

    def start_stopped(self) -> None:
        for actor in (actor for actors in self.by_node.values() for actor in actors):
            if actor.stopped:
                actor.stopped = False
                self._schedule(actor)

    def _notice_changes(self) -> None:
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
        former = {type(actor.component): actor for actor in self.by_node.pop(node, ())}
        actors: list[Actor] = []
        for cls, component in components_of(node).items():
            if behaviour := self._library.behaviours.get(cls):
                if not afresh and cls in former and former[cls].component is component:
                    actor = former.pop(cls)
                else:
                    actor = Actor(node, component, behaviour)
                    self._schedule(actor)
                    if "loop" in behaviour.hooks:
                        self._loopers[actor] = None
                if actor.turn != (turn := (entity_of(node), len(actors))):
                    actor.turn, self._loopers_in_turn = turn, None
                actors.append(actor)
        for actor in former.values():
            self._loopers.pop(actor, None)
            self._alarms.pop(actor, None)
            self._loopers_in_turn = None
        if actors:
            self.by_node[node] = actors

    def _schedule(self, actor: Actor) -> None:
        """Work out when it next needs to be visited, and whether its `loop` may start."""
        loop = actor.behaviour.hooks.get("loop")
        is_free = not actor.stopped and all(run.hook != "loop" for run in actor.runs)
        actor.loop = loop.function if loop and is_free else None
        chances = [waits.first_chance(run.until) for run in actor.runs] if actor.created else [0]
        if chances and not actor.stopped:
            self._alarms[actor] = min(chances)
        else:
            self._alarms.pop(actor, None)

    def _run_hooks(self) -> None:
        if self._loopers_in_turn is None:
            self._loopers_in_turn = sorted(self._loopers, key=_turn)
        agenda, roused = self._loopers_in_turn, self._roused()
        if others := roused.difference(self._loopers):
            agenda = sorted([*agenda, *others], key=_turn)
        if timer := self._library.timer:
            self._take_timed_turns(agenda, roused, timer)
        else:
            self._take_turns(agenda, roused)

    def _take_timed_turns(self, agenda: list[Actor], roused: set[Actor], timer: HookTimer) -> None:
        """Plain loops are timed in batches, for timing each would cost more than running it."""
        for loop, batch in groupby(agenda, lambda actor: None if actor in roused else actor.loop):
            actors, start = list(batch), perf_counter()
            self._take_turns(actors, roused)
            if loop:
                timer(actors[0].behaviour.hooks["loop"].name, perf_counter() - start, len(actors))

    def _take_turns(self, actors: list[Actor], roused: set[Actor]) -> None:
        dt = self.state.dt
        for actor in actors:
            if actor in roused:
                self._visit(actor)
            elif loop := actor.loop:
                # `_run` written out, for this is where most of a step's runs go.
                try:
                    if suspended := loop(actor.node, actor.component, dt):
                        self._suspend(actor, "loop", *suspended)
                except Exception as fault:
                    self._stop(actor, fault)

    def _roused(self) -> set[Actor]:
        now = self.state.step_number
        roused = {actor for actor, step in self._alarms.items() if step <= now}
        for node in self.state.signals.heard:
            roused.update(self.by_node.get(node, ()))
        return roused

    def _visit(self, actor: Actor) -> None:
        """Everything that one actor does in a step."""
        if actor.stopped:
            return
        hooks = actor.behaviour.hooks
        try:
            if not actor.created:
                if "on_create" in hooks:
                    self._run(actor, "on_create")
                actor.created = True
            if actor.runs:
                self._resume_due(actor)
            if "on_signal" in hooks and actor.node in self.state.signals.heard:
                self._hear(actor)
            self._schedule(actor)
            if actor.loop:
                self._run(actor, "loop")
        except Exception as fault:
            self._stop(actor, fault)

    def _resume_due(self, actor: Actor) -> None:
        for run in actor.runs.copy():
            if (outcome := waits.outcome(self.state, actor.node, run.until)) is not None:
                actor.runs.remove(run)
                self._run(actor, run.hook, run.at, run.saved, outcome)

    def _hear(self, actor: Actor) -> None:
        """Run `on_signal` with the first signal of each name, then the second, and so on."""
        heard, node = self.state.signals.heard, actor.node
        everything = heard[node]
        rounds: dict[int, list[Signal]] = {}
        repeats: Counter[str] = Counter()
        for signal in everything:
            repeats[signal.name] += 1
            rounds.setdefault(repeats[signal.name], []).append(signal)
        try:
            for signals in rounds.values():
                heard[node] = signals
                self._run(actor, "on_signal")
        finally:
            heard[node] = everything

    def _run(self, actor: Actor, name: str, *resumed: Any) -> None:
        hook, timer = actor.behaviour.hooks[name], self._library.timer
        start = perf_counter() if timer else 0.0
        suspended = hook.function(actor.node, actor.component, self.state.dt, *resumed)
        if timer:
            timer(hook.name, perf_counter() - start, 1)
        if suspended:
            self._suspend(actor, name, *suspended)

    def _suspend(
        self, actor: Actor, hook: str, at: int, until: Wait | Vec2, saved: tuple[Any, ...]
    ) -> None:
        line = actor.behaviour.hooks[hook].awaits[at - 1].line
        if len(actor.runs) >= MAX_WAITING_RUNS:
            raise _TooManyRunsError(line)
        if isinstance(until, Vec2):
            point, until = until, Wait(walk=waits.NOT_BEGUN)
            order = (waits.start_walk, (actor.node, point, until), actor.component, line)
            self._library.orders.append(order)
        actor.runs.append(Run(hook, at, until, saved))
        if hook == "loop":
            self._schedule(actor)

    def _apply_orders(self) -> None:
        orders = self._library.orders.copy()
        self._library.orders.clear()
        failed: set[int] = set()
        for verb, arguments, component, line in orders:
            node = arguments[0]
            if row_of(node) < 0 and verb.__name__ not in LAST_WORDS:
                continue
            if failed and id(component) in failed:
                continue
            try:
                verb(*arguments)
            except Exception as fault:
                failed.add(id(component))
                actor = next(one for one in self.by_node[node] if one.component is component)
                for run in actor.runs:
                    waits.end_if_not_begun(run.until)
                self._stop(actor, fault, line)

    def _stop(self, actor: Actor, fault: Exception, line: int | None = None) -> None:
        """Its waiting runs are kept, in case a reload lets it go on."""
        if isinstance(fault, _TooManyRunsError):
            line = fault.line
        if not actor.stopped:
            self.state.faults.append(script_error(actor, fault, line, self.state.step_number))
        actor.stopped = True
        self._schedule(actor)


class _TooManyRunsError(KeepError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"more than {MAX_WAITING_RUNS:,} runs are waiting; "
            "give the `await` a timeout, or keep new runs from reaching it"
        )
        self.line = line
