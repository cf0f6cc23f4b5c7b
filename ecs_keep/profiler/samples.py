"""The raw times of a run, kept compactly."""

from array import array
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


class Call(NamedTuple):
    """One run of a system, or all of one hook's runs in a step."""

    name: str
    start: float
    seconds: float
    entities: int
    cold: bool
    """It imported or compiled something, so its time says nothing of the game."""


class Columns(NamedTuple):
    """The calls of one name, each with the number of its step."""

    step: NDArray[np.int64]
    start: Floats
    seconds: Floats
    entities: Floats
    cold: NDArray[np.bool_]


_WIDTH = len(Columns._fields)


class Track:
    def __init__(self) -> None:
        self._numbers = array("d")

    def add(self, step: int, call: Call) -> None:
        self._numbers.extend((step, *call[1:]))

    def since(self, first_step: int) -> Columns:
        table = np.array(self._numbers).reshape(-1, _WIDTH)
        step, start, seconds, entities, cold = table[table[:, 0] >= first_step].T
        return Columns(step.astype(np.int64), start, seconds, entities, cold != 0)

    def keep_last(self, count: int) -> None:
        if len(self._numbers) > 2 * count * _WIDTH:  # Seldom, for it moves all the rest.
            del self._numbers[: -count * _WIDTH]


class Samples:
    """The calls of every step, or of the last `keep`. A system run alone counts as a step."""

    def __init__(self, dt: float, keep: int | None = None) -> None:
        self.dt = dt
        self.steps = 0
        self.order: list[str] = []
        """The systems as last scheduled."""
        self._keep = keep
        self._systems: dict[str, Track] = {}
        self._hooks: dict[str, Track] = {}
        self._others: dict[str, Track] = {}

    @property
    def first_step(self) -> int:
        return 0 if self._keep is None else max(0, self.steps - self._keep)

    def add_step(self, systems: list[Call], hooks: list[Call]) -> None:
        self._add(self._systems, systems)
        self._add(self._hooks, hooks)
        self.steps += 1

    def add_other(self, call: Call) -> None:
        """Work that is done between steps, such as drawing."""
        self._add(self._others, [call])

    def systems(self) -> dict[str, Columns]:
        """In the order that they run in, and then any that have been removed."""
        found = self._read(self._systems)
        return {name: found[name] for name in self.order if name in found} | found

    def hooks(self) -> dict[str, Columns]:
        return self._read(self._hooks)

    def others(self) -> dict[str, Columns]:
        return self._read(self._others)

    def series(self) -> dict[str, Floats]:
        """Each system's seconds in each step, oldest first; 0 where it was cold or did not run."""
        series = {}
        for name, calls in self.systems().items():
            series[name] = np.zeros(self.steps - self.first_step)
            series[name][calls.step - self.first_step] = np.where(calls.cold, 0.0, calls.seconds)
        return series

    def _add(self, tracks: dict[str, Track], calls: list[Call]) -> None:
        for call in calls:
            if call.name not in tracks:
                tracks[call.name] = Track()
            tracks[call.name].add(self.steps, call)
            if self._keep is not None:
                tracks[call.name].keep_last(self._keep)

    def _read(self, tracks: dict[str, Track]) -> dict[str, Columns]:
        read = {name: track.since(self.first_step) for name, track in tracks.items()}
        return {name: calls for name, calls in read.items() if len(calls.step)}
