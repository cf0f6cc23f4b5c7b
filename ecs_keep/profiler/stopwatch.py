"""Runs a step's systems in the schedule's place, and times them."""

import functools
import sys
from collections.abc import Iterable
from time import perf_counter

from ecs_keep.profiler.samples import Call, Samples
from ecs_keep.runtime.state import State
from ecs_keep.schedule.order import Schedule, System
from ecs_keep.systems.scripts import time_hooks


class Stopwatch:
    """One world has one at most, however many are listening."""

    def __init__(self, state: State, schedule: Schedule) -> None:
        self.listeners: list[Samples] = []
        self._state, self._schedule = state, schedule
        self._ordered: list[System] = []
        self._order: list[str] = []
        self._hooks: dict[str, tuple[float, int]] = {}

    def __call__(self, systems: Iterable[System]) -> None:
        state, calls, loaded = self._state, list[Call](), _code_loaded()
        time_hooks(state, self._note_hook)
        try:
            for system in systems:
                count = system.count or state.store.esper.tally.start()
                start = perf_counter()
                try:
                    system.run()
                finally:
                    seconds = perf_counter() - start
                    entities = count(state)
                before, loaded = loaded, _code_loaded()
                calls.append((system.name, start, seconds, entities, loaded != before))
        finally:
            time_hooks(state, None)
            if self._ordered is not self._schedule.systems:  # A change replaces the list.
                self._ordered = self._schedule.systems
                self._order = [system.name for system in self._ordered]
            hooks = self._hook_calls(calls) if self._hooks else []
            for samples in self.listeners:
                samples.add_step(calls, hooks, self._order)

    def _note_hook(self, hook: str, seconds: float, runs: int) -> None:
        seconds_before, runs_before = self._hooks.get(hook, (0.0, 0))
        self._hooks[hook] = seconds_before + seconds, runs_before + runs

    def _hook_calls(self, calls: list[Call]) -> list[Call]:
        """Each hook's runs as one call, laid end to end from the start of `scripts`."""
        hooks, totals, self._hooks = [], self._hooks, {}
        for name, start, _, _, cold in calls:
            if name == "scripts":
                for hook, (seconds, runs) in totals.items():
                    hooks.append((hook, start, seconds, runs, cold))
                    start += seconds
        return hooks


def _code_loaded() -> int:
    """A number that changes whenever a module is imported, or a kernel compiled or loaded."""
    return len(sys.modules) + (_compilations()[0] if "numba" in sys.modules else 0)


@functools.cache
def _compilations() -> list[int]:
    """Starts a count, which goes on in the list's one item."""
    from numba.core import event

    count = [0]

    class Counter(event.Listener):
        def on_start(self, _: object) -> None:
            count[0] += 1

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compiler_lock", Counter())  # type: ignore[no-untyped-call]
    return count
