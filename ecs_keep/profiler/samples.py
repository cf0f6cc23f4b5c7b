"""The raw times of a run, kept compactly."""

import itertools
import struct
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


Call: TypeAlias = tuple[str, float, float, int, bool]
"""One run of a system, or all of one hook's runs in a step: a name, and the last four `Columns`."""


class Timing(msgspec.Struct, frozen=True):
    """What one system cost for each call, in seconds.

    A call that imported or compiled something counts in `calls`, and in the times only if there
    was no other.
    """

    calls: int
    mean: float
    p50: float
    p95: float
    max: float
    entities: int
    """The most that it worked on in one call."""
    share: float
    """The mean as a fraction of a step's budget, which is `world.dt`."""
    parts: Mapping[str, "Timing"] = {}
    """For `scripts`: each hook, such as "Guard.loop", with its time per step, slowest first."""


class Columns(NamedTuple):
    """The calls of one name, each with the number of its step."""

    step: NDArray[np.int64]
    start: Floats
    seconds: Floats
    entities: Floats
    cold: NDArray[np.bool_]
    """It imported or compiled something, so its time says nothing of the game."""


_ROW = struct.Struct(f"{1 + len(Columns._fields)}d")


class Log:
    """Batches of calls, or only the last `keep`. Adding is cheap, and reading sorts them out."""

    def __init__(self, keep: int | None) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        self._batches: deque[bytes] = deque(maxlen=keep)

    def add(self, step: int, calls: list[Call]) -> None:
        numbers, pack = self._numbers, _ROW.pack
        rows = [
            pack(numbers[name], step, start, seconds, entities, cold)
            for name, start, seconds, entities, cold in calls
        ]
        self._batches.append(b"".join(rows))

    def since(self, first_step: int) -> dict[str, Columns]:
        table = np.frombuffer(b"".join(self._batches)).reshape(-1, 1 + len(Columns._fields))
        table, found = table[table[:, 1] >= first_step], {}
        for name, number in self._numbers.items():
            _, step, start, seconds, entities, cold = table[table[:, 0] == number].T
            if len(step):
                found[name] = Columns(step.astype(np.int64), start, seconds, entities, cold != 0)
        return found


class Samples:
    """The calls of every step, or of the last `keep`. A system run alone counts as a step."""

    def __init__(self, dt: float, keep: int | None = None) -> None:
        self.dt = dt
        self.steps = 0
        self.revision = 0
        """Goes up with each addition."""
        self.order: list[str] = []
        """The systems as last scheduled."""
        self._keep = keep
        self._systems, self._hooks, self._others = Log(keep), Log(keep), Log(keep)

    @property
    def first_step(self) -> int:
        return 0 if self._keep is None else max(0, self.steps - self._keep)

    def add_step(self, systems: list[Call], hooks: list[Call], order: list[str]) -> None:
        self._systems.add(self.steps, systems)
        if hooks:
            self._hooks.add(self.steps, hooks)
        self.order = order
        self.steps += 1
        self.revision += 1

    def add_other(self, call: Call) -> None:
        """Work that is done between steps, such as drawing."""
        self._others.add(self.steps, [call])
        self.revision += 1

    def systems(self) -> dict[str, Columns]:
        """In the order that they run in, and then any that have been removed."""
        found = self._systems.since(self.first_step)
        return {name: found[name] for name in self.order if name in found} | found

    def hooks(self) -> dict[str, Columns]:
        return self._hooks.since(self.first_step)

    def others(self) -> dict[str, Columns]:
        return self._others.since(self.first_step)

    def series(self) -> dict[str, Floats]:
        """Each system's seconds in each step, oldest first; 0 where it was cold or did not run."""
        series = {}
        for name, calls in self.systems().items():
            series[name] = np.zeros(self.steps - self.first_step)
            series[name][calls.step - self.first_step] = np.where(calls.cold, 0.0, calls.seconds)
        return series
