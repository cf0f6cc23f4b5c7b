"""Switches the timing of a world on and off."""

import contextlib
from collections.abc import Iterator

from ecs_keep.profiler.report import Report, summarise
from ecs_keep.profiler.samples import Floats, Samples, Timing
from ecs_keep.profiler.stopwatch import Stopwatch
from ecs_keep.runtime.state import State
from ecs_keep.schedule.order import Schedule


class Recorder:
    """Times a world's steps between `start` and `stop`, keeping all or only the last `keep`."""

    def __init__(self, state: State, schedule: Schedule, keep: int | None = None) -> None:
        self.samples = Samples(state.dt, keep)
        self._state, self._schedule = state, schedule

    def start(self) -> None:
        stopwatch = self._schedule.stopwatch
        if not isinstance(stopwatch, Stopwatch):
            stopwatch = self._schedule.stopwatch = Stopwatch(self._state, self._schedule)
        if self.samples not in stopwatch.listeners:
            stopwatch.listeners.append(self.samples)

    def stop(self) -> None:
        stopwatch = self._schedule.stopwatch
        if isinstance(stopwatch, Stopwatch) and self.samples in stopwatch.listeners:
            stopwatch.listeners.remove(self.samples)
            if not stopwatch.listeners:
                self._schedule.stopwatch = None

    def report(self) -> dict[str, Timing]:
        return summarise(self.samples)

    def series(self) -> dict[str, Floats]:
        return self.samples.series()


def listeners_of(schedule: Schedule) -> list[Samples]:
    """Those who time a world just now, and would hear of work between steps, such as drawing."""
    stopwatch = schedule.stopwatch
    return stopwatch.listeners if isinstance(stopwatch, Stopwatch) else []


@contextlib.contextmanager
def profile(state: State, schedule: Schedule) -> Iterator[Report]:
    recorder = Recorder(state, schedule)
    recorder.start()
    try:
        yield Report(recorder.samples)
    finally:
        recorder.stop()
