"""Moves one actor's waiting runs on. A run is a tree of frames and forks, with waits as leaves."""

from typing import Any, NamedTuple

from ecs_keep.core import KeepError, Vec2
from ecs_keep.rgs_compiler import ir, runtime
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts import waits
from ecs_keep.systems.scripts.actors import Actor, Fork, Frame, Waiting, waits_in
from ecs_keep.systems.scripts.behaviours import Code
from ecs_keep.systems.scripts.errors import Place, PlacedError
from ecs_keep.systems.scripts.orders import Orders
from ecs_keep.systems.scripts.waits import Wait

MAX_WAITS = 1000


class Done(NamedTuple):
    result: Any


class Coroutines:
    """Each method gives what is still waited for, or else `Done`. `depth` counts the calls."""

    __slots__ = ("_actor", "_begun", "_orders", "_state")

    def __init__(self, state: State, orders: Orders, actor: Actor) -> None:
        self._state, self._orders, self._actor = state, orders, actor
        self._begun = 0

    def suspend(self, code: Code, suspended: Any) -> Frame | None:
        """For a hook that has come to an `await`. Gives its run, unless it ends at once."""
        run = self._follow(code, suspended, 0)
        return run if isinstance(run, Frame) else None

    def resume(self, run: Frame) -> Frame | None:
        """Go on from whichever of a run's waits are due."""
        names = self._actor.behaviour.linked.names
        names["turns"] = names["calls"] = 0
        later = self._poll_frame(run, 0)
        return later if isinstance(later, Frame) else None

    def cancel(self, waiting: Waiting | None) -> None:
        for wait in waits_in(waiting):
            if wait.walk is not None:
                self._orders.cancelled_walks.append((self._actor.node, wait))

    def _call(self, code: Code, depth: int, *resumed: Any) -> Any:
        actor = self._actor
        return code.function(actor.node, actor.component, depth or self._state.dt, *resumed)

    def _follow(self, code: Code, given: Any, depth: int) -> Frame | Done:
        """Carry on from what the function gave, for as long as its waits end at once."""
        while given and given[0]:
            at, request, saved = given
            frame = Frame(code, at, saved)
            waiting = self._begin(frame, frame.awaited, request, depth)
            if not isinstance(waiting, Done):
                frame.waiting = waiting
                return frame
            given = self._call(code, depth, at, saved, waiting.result)
        return Done(given and given[1])

    def _ask(self, frame: Frame, label: int, depth: int) -> Any:
        return self._call(frame.code, depth, label, frame.saved)[1]

    def _begin(self, frame: Frame, awaited: ir.Awaited, request: Any, depth: int) -> Waiting | Done:
        if awaited.callee:
            return self._begin_call(frame, awaited, request, depth)
        if awaited.arms:
            return self._advance(frame, awaited, Fork([]), depth)
        if awaited.test and self._ask(frame, awaited.test, depth):
            return Done(True)
        self._begun += 1
        if self._begun > MAX_WAITS:
            message = f"one run waits for more than {MAX_WAITS:,} things; end the recursion sooner"
            raise PlacedError(message, place_of(frame, awaited))
        if isinstance(request, Vec2):
            wait, actor = Wait(walk=waits.NOT_BEGUN), self._actor
            arguments, place = (actor.node, request, wait), place_of(frame, awaited)
            self._orders.given.append((waits.start_walk, arguments, actor.component, place))
            return wait
        assert isinstance(request, Wait)
        return request

    def _begin_call(
        self, frame: Frame, awaited: ir.Awaited, arguments: Any, depth: int
    ) -> Frame | Done:
        assert awaited.callee
        linked = self._actor.behaviour.linked
        calls = linked.names["calls"] = linked.names["calls"] + 1
        allowed = runtime.MAX_CALLS + runtime.CALLS_PER_TURN * linked.names["turns"]
        if depth >= runtime.MAX_DEPTH or calls > allowed:
            try:
                runtime.too_many_calls(depth)
            except KeepError as error:
                raise PlacedError(str(error), place_of(frame, awaited)) from None
        code = linked.async_functions[awaited.callee]
        blank = (None,) * len(code.graph.slots)
        return self._follow(code, self._call(code, depth + 1, 0, blank, arguments), depth + 1)

    def _poll_frame(self, frame: Frame, depth: int) -> Frame | Done:
        waiting = self._poll(frame, frame.awaited, frame.waiting, depth)
        if isinstance(waiting, Done):
            given = self._call(frame.code, depth, frame.at, frame.saved, waiting.result)
            return self._follow(frame.code, given, depth)
        frame.waiting = waiting
        return frame

    def _poll(
        self, frame: Frame, awaited: ir.Awaited, waiting: Waiting, depth: int
    ) -> Waiting | Done:
        if isinstance(waiting, Frame):
            return self._poll_frame(waiting, depth + 1)
        if isinstance(waiting, Fork):
            return self._advance(frame, awaited, waiting, depth)
        if awaited.test and self._ask(frame, awaited.test, depth):
            return Done(True)
        outcome = waits.outcome(self._state, self._actor.node, waiting)
        return waiting if outcome is None else Done(outcome)

    def _advance(self, frame: Frame, awaited: ir.Awaited, fork: Fork, depth: int) -> Fork | Done:
        """Start or poll each arm in order. One is out of the fork while it runs."""
        arms, is_new = fork.arms, not fork.arms
        try:
            for index, arm in enumerate(awaited.arms):
                if is_new:
                    arms.append(None)
                    waiting = self._begin(frame, arm, self._ask(frame, arm.start, depth), depth)
                elif (under_way := arms[index]) is None:
                    continue
                else:
                    arms[index] = None
                    waiting = self._poll(frame, arm, under_way, depth)
                if not isinstance(waiting, Done):
                    arms[index] = waiting
                elif awaited.kind == "race":
                    self.cancel(fork)
                    return Done((index, waiting.result))
                elif arm.gives_flag and not waiting.result:
                    fork.has_failed = True
        except runtime.Goto:
            self.cancel(fork)
            raise
        return fork if any(arm is not None for arm in arms) else Done(not fork.has_failed)


def place_of(frame: Frame, awaited: ir.Awaited) -> Place:
    return frame.code.graph.function.source.file, awaited.line
