"""What the benchmarks share.

A benchmark is a module `bench_NAME.py` here with `def measure(options)`, which yields `Result`s.
`options.maps` is a folder of Moving AI maps, or None.
"""

import importlib
import statistics
import time
from typing import NamedTuple


class Result(NamedTuple):
    work: str
    against: str
    ours: float
    theirs: float
    at_least: float | None = None
    """The goal for theirs / ours: how many times better we mean to be."""
    at_most: float | None = None
    """Or the goal for ours / theirs."""
    unit: str = "s"

    @property
    def ratio(self):
        return self.ours / self.theirs if self.at_most else self.theirs / self.ours

    @property
    def met(self):
        return self.ratio <= self.at_most if self.at_most else self.ratio >= (self.at_least or 0)


def seconds(work):
    """The processor time of one call, which other programs disturb less than the clock's."""
    start = time.process_time()
    work()
    return time.process_time() - start


def race(*works, rounds=7):
    """Each one's median time. They take turns, so that the machine's drift hits all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def results_of(name, options):
    return list(importlib.import_module(f"{__package__}.bench_{name}").measure(options))
