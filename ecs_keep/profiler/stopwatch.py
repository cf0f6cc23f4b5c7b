"""Runs a step's systems in the schedule's place, and times them."""

import functools
import sys
from collections import defaultdict
from collections.abc import Iterable
from time import perf_counter

from ecs_keep.profiler.queries import counting_queries
from ecs_keep.profiler.samples import Call, Samples
from ecs_keep.schedule import Schedule, System
from ecs_keep.systems.scripts import time_hooks
from ecs_keep.systems.state import State


class Stopwatch:
    """One world has one at most, however many are listening."""

    def __init__(self, state: State, schedule: Schedule) -> None:
        self.listeners: list[Samples] = []
        self._state, self._schedule = state, schedule

    def __call__(self, systems: Iterable[System]) -> None:
        calls: list[Call] = []
        runs: defaultdict[str, list[float]] = defaultdict(list)
        time_hooks(self._state, lambda hook, seconds: runs[hook].append(seconds))
        try:
            calls.extend(map(self._timed, systems))
        finally:
            time_hooks(self._state, None)
            hooks = _hook_calls(calls, runs)
            for samples in self.listeners:
                samples.order = [system.name for system in self._schedule.systems]
                samples.add_step(calls, hooks)

    def _timed(self, system: System) -> Call:
        loaded = _code_loaded()
        if system.count is not None:
            start, seconds = _run(system)
            entities = system.count(self._state)
        else:
            with counting_queries(self._state.store) as found:
                start, seconds = _run(system)
            entities = sum(found.values())
        return Call(system.name, start, seconds, entities, _code_loaded() != loaded)


def _run(system: System) -> tuple[float, float]:
    start = perf_counter()
    system.run()
    return start, perf_counter() - start


def _hook_calls(calls: list[Call], runs: dict[str, list[float]]) -> list[Call]:
    """Each hook's runs as one call, laid end to end from the start of `scripts`."""
    hooks = []
    for scripts in (call for call in calls if call.name == "scripts"):
        start = scripts.start
        for hook, seconds in runs.items():
            hooks.append(Call(hook, start, sum(seconds), len(seconds), scripts.cold))
            start += hooks[-1].seconds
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
