"""The memory that searches work in, and the calls that run them."""

import functools
import math
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Bytes, Floats
from ecs_keep.systems.navigation.grid import HEAP_ENTRY, LINK, NODE, Cells, Grid, Heap, Links, Nodes
from ecs_keep.systems.navigation.kernels.astar import (
    BUCKETS,
    ENTRY,
    LOG_FULL,
    SETTLED,
    TALLY,
    Flood,
    Log,
    descend,
    spread,
    turn_round,
)
from ecs_keep.systems.navigation.kernels.endpoints import step_out
from ecs_keep.systems.navigation.kernels.jps import jump_search
from ecs_keep.systems.navigation.kernels.landmarks import Distances

NO_LINKS = np.empty(0, LINK)
NO_LANDMARKS = np.empty(0, np.uint16)
MOST_TIES = 16
"""Of equally near cells, no more than this many are weighed against each other."""

_NO_GOALS = np.empty(0, np.int64)
_LAST_VISIT = np.iinfo(np.int32).max


class Searcher:
    """One search at a time. Its arrays are made on first need."""

    def __init__(self, cell_count: int) -> None:
        self._cell_count = cell_count
        self._tally = np.zeros(1, TALLY)
        self._visits, self._expanded = self._tally["visit"], self._tally["expanded"]
        self._visit = 0

    @functools.cached_property
    def trail(self) -> Cells:
        return np.empty(2 * self._cell_count, np.int32)

    @functools.cached_property
    def _nodes(self) -> Nodes:
        return np.zeros(self._cell_count, NODE)

    @functools.cached_property
    def _heap(self) -> Heap:
        return np.empty(self._cell_count + 1, HEAP_ENTRY)

    def jump(self, grid: Grid, start: int, goal: int) -> tuple[Cells, float, int]:
        """The turns of a shortest way within one area, its length, and the work done."""
        count, length, work = jump_search(grid, self._nodes, self._heap, start, goal, self.trail)
        return self.trail[:count].copy(), length, work

    def lend(self) -> tuple[Nodes, Heap, Cells]:
        """For a kernel that jumps by itself: the nodes, heap and trail."""
        return self._nodes, self._heap, self.trail

    def ways_out(self, grid: Grid, start: int, x: float, y: float) -> tuple[list[list[int]], int]:
        """The cells of each shortest way from a point to an open cell, and the work done."""
        found = self.trail[:MOST_TIES]
        count, work = step_out(grid, self._nodes, self._heap, self._next_visit(), x, y, found)
        ways = [[cell] for cell in sorted(found[:count].tolist())]
        before = self._nodes["before"]
        for way in ways:
            while way[-1] != start:
                way.append(before.item(way[-1]))
            way.reverse()
        return ways, 4 * work

    def begin(
        self,
        grid: Grid,
        goals: Sequence[int],
        links: Links = NO_LINKS,
        trust: float = 0.0,
        landmarks: Distances = NO_LANDMARKS,
    ) -> None:
        """Set up a flood from some cells. With any `trust`, it can serve one target only."""
        self._visits[0], self._expanded[0] = self._next_visit(), 0
        self._grid, self._goals = grid, np.array(goals, np.int64)
        costs, queued, buckets, due = self._flood_arrays
        queue = self._log, buckets, due, self._nodes, self._heap, self._tally
        self._flood = Flood(costs, queued, *queue, links, trust, landmarks)

    def spread(self, target: int = 0, limit: int = sys.maxsize) -> bool:
        """Go on until the target is settled, or with none until every cell is.

        False if `limit` cells had been expanded first.
        """
        goals, self._goals = self._goals, _NO_GOALS
        while (outcome := spread(self._grid, self._flood, goals, target, limit)) == LOG_FULL:
            goals, self._log = _NO_GOALS, np.concatenate((self._log, self._log))
            self._flood = self._flood._replace(log=self._log)
        return outcome == SETTLED

    def turn_round(self, target: int) -> None:
        """End a flood, so that its source can `descend` to its settled target."""
        turn_round(self._grid, self._flood, target)

    @property
    def expanded(self) -> int:
        return int(self._expanded.item())

    @property
    def cursor(self) -> float:
        """The key of the flood's next bucket."""
        return float(self._tally["cursor"].item())

    @property
    def flooded_costs(self) -> Floats:
        """In the flood's own units."""
        return self._flood.costs

    def descend(self, start: int) -> tuple[Cells, float]:
        """The turns of a cheapest way from a settled cell, and its cost."""
        count, cost = descend(self._grid, self._flood.costs, self._flood.links, start, self.trail)
        return self.trail[:count].copy(), cost

    @functools.cached_property
    def _log(self) -> Log:
        """Seldom outgrown, since copying it would make one step of a long flood slow."""
        return np.empty(2**12 + 2 * len(self._nodes), ENTRY)

    @functools.cached_property
    def _flood_arrays(self) -> tuple[Floats, Bytes, Cells, NDArray[np.uint32]]:
        count = len(self._nodes)
        costs, queued = np.full(count, math.inf), np.zeros(count, np.uint8)
        return costs, queued, np.empty(BUCKETS, np.int32), np.empty(count, np.uint32)

    def _next_visit(self) -> int:
        """A number that no node is marked with."""
        if self._visit == _LAST_VISIT:
            self._nodes["visit"] = self._visit = 0
        self._visit += 1
        return self._visit
