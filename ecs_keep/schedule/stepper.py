"""One step from start to end, and what has to wait until it is over."""

import operator
from collections import deque
from collections.abc import Callable
from typing import Protocol

from ecs_keep.core import KeepError, ScriptError
from ecs_keep.runtime.state import State
from ecs_keep.schedule.interrupts import Interrupts
from ecs_keep.schedule.order import Schedule

_FAULTS_SHOWN = 10


class Restore(Protocol):
    def rehearse(self) -> None: ...
    def __call__(self) -> None: ...


class Stepper:
    def __init__(self, state: State, schedule: Schedule) -> None:
        self._state, self._schedule = state, schedule
        self._running = False
        self._put_off: deque[Callable[[], object]] = deque()
        self.has_plans = False
        """Something is put off that may change the scene, its scripts or its files."""
        self.before_step: Callable[[], object] | None = None
        """For a recording, which notes or sets the input."""

    def run(self, steps: int) -> None:
        """Fewer steps if the game quits meanwhile."""
        had_quit = self._state.quitting
        with Interrupts() as interrupts:
            for _ in range(steps):
                self.step()
                if interrupts.is_held:
                    interrupts.pass_on()
                if self._state.quitting and not had_quit:
                    return

    def step(self) -> None:
        state = self._state
        self._refuse_nesting("step")
        if self.before_step is not None:
            self.before_step()
        self._running, state.stepping = True, not state.paused
        state.in_paused_step = state.paused
        state.store.last_places.clear()
        state.input.begin_step(state.paused)
        try:
            self._schedule.run(state.paused)
        finally:
            state.steps += state.stepping
            self._running = state.stepping = state.in_paused_step = False
            state.input.end_step()
        self._finish()

    def run_alone(self, name: str) -> None:
        self._refuse_nesting("run_system")
        self._running = True
        try:
            self._schedule.run_one(name)
        finally:
            self._running = False
        self._finish()

    def between_steps(self, action: Callable[[], object], *, is_plan: bool = True) -> None:
        """Do something now, or when the step under way ends."""
        if self._running:
            self._put_off.append(action)
            self.has_plans |= is_plan
        else:
            action()

    def restore(self, read: Callable[[], Restore]) -> None:
        if self.has_plans:  # The file may not be written yet, nor its classes known.
            self.between_steps(lambda: read()())
            return
        restore = read()
        with Interrupts():
            if self._running:  # So that a system can catch the LoadError.
                restore.rehearse()
            self.between_steps(restore)

    def pause(self, paused: bool) -> None:
        self.between_steps(lambda: setattr(self._state, "paused", paused), is_plan=False)

    def _refuse_nesting(self, call: str) -> None:
        if self._running:
            raise KeepError(f"world.{call} cannot be called from inside a step.")

    def _finish(self) -> None:
        self.has_plans = False
        self._state.signals.end_step()
        self._state.store.last_places.clear()
        while self._put_off:
            self._state.call_game(operator.call, self._put_off.popleft())
        if faults := self._state.faults:
            self._state.faults = []
            raise faults[0] if len(faults) == 1 else _combine(faults)


def _combine(faults: list[Exception]) -> Exception:
    """The first exception from Python, which keeps its traceback, or else all the scripts'."""
    first = next((fault for fault in faults if not isinstance(fault, ScriptError)), None)
    others = [fault for fault in faults if fault is not first]
    lines = [str(fault) for fault in others[:_FAULTS_SHOWN]]
    if len(others) > _FAULTS_SHOWN:
        lines.append(f"And {len(others) - _FAULTS_SHOWN} more.")
    if first is None:
        return ScriptError("\n".join(lines))
    first.add_note("\n".join(["Also in this step:", *lines]))
    return first
