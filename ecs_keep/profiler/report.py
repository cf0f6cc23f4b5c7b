"""What the times of a run come to."""

from collections.abc import Iterator, Mapping

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import suggest
from ecs_keep.profiler.samples import Columns, Floats, Samples, Timing
from ecs_keep.profiler.tables import timing_table


class Report(Mapping[str, Timing]):
    """The `Timing` of each system that has run, by name and in order. It prints as a table."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._summary: tuple[int, dict[str, Timing]] = 0, {}

    def __getitem__(self, name: str) -> Timing:
        """One system's `Timing`."""
        if name not in self._timings:
            raise KeyError(f'No system "{name}" has run.{suggest(name, self._timings)}')
        return self._timings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._timings)

    def __len__(self) -> int:
        return len(self._timings)

    def __repr__(self) -> str:
        return timing_table(self._timings)

    @property
    def _timings(self) -> dict[str, Timing]:
        if self._summary[0] != self._samples.revision:
            self._summary = self._samples.revision, summarise(self._samples)
        return self._summary[1]


def summarise(samples: Samples) -> dict[str, Timing]:
    named = samples.systems() | samples.others()
    timings = {
        name: _timing(calls.seconds[_warm(calls)], len(calls.step), calls.entities, samples.dt)
        for name, calls in named.items()
    }
    if "scripts" in timings:
        parts = _hook_timings(samples, named["scripts"])
        timings["scripts"] = msgspec.structs.replace(timings["scripts"], parts=parts)
    return timings


def whole_step(samples: Samples, nodes: int) -> Timing:
    """All the systems together."""
    seconds = sum(samples.series().values(), np.zeros(samples.steps))
    return _timing(seconds, samples.steps, np.array([nodes], float), samples.dt)


def _hook_timings(samples: Samples, scripts: Columns) -> dict[str, Timing]:
    """A step in which a hook did not run counts as 0, so that the means add up."""
    timings = {}
    for name, runs in samples.hooks().items():
        seconds = np.zeros(len(scripts.step))
        seconds[np.searchsorted(scripts.step, runs.step)] = runs.seconds
        calls = int(runs.entities.sum())
        timings[name] = _timing(seconds[_warm(scripts)], calls, runs.entities, samples.dt)
    return dict(sorted(timings.items(), key=lambda item: -item[1].mean))


def _warm(calls: Columns) -> NDArray[np.bool_]:
    return calls.cold if calls.cold.all() else ~calls.cold


def _timing(seconds: Floats, calls: int, entities: Floats, dt: float) -> Timing:
    ordered, mean = np.sort(seconds), float(seconds.mean())
    ranks = np.array([0.5, 0.95, 1.0]) * (len(ordered) - 1)
    p50, p95, worst = np.interp(ranks, np.arange(len(ordered)), ordered).tolist()
    return Timing(calls, min(mean, worst), p50, p95, worst, int(entities.max()), mean / dt)
