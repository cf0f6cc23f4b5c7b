"""The memory that searches work in, and the calls that run them."""

import sys
from collections.abc import Sequence

import numpy as np

from ecs_keep.systems.navigation.grid import HEAP_ENTRY, LINK, NODE, Cells, Floats, Grid, Records
from ecs_keep.systems.navigation.kernels.ends import step_out
from ecs_keep.systems.navigation.kernels.flood import BUCKETS, QUEUE, Flood, descend, spread
from ecs_keep.systems.navigation.kernels.jump_search import jump_search

NO_LINKS = np.empty(0, LINK)
NO_LANDMARKS = np.empty(0, np.int32)
MOST_TIES = 16
"""Of equally near cells, no more than this many are weighed against each other."""

_NO_GOALS = np.empty(0, np.int64)
_LAST_VISIT = np.iinfo(np.int32).max


class Searcher:
    """One search at a time. The system provides its arrays only as they are touched."""

    def __init__(self, cell_count: int) -> None:
        self._nodes = np.zeros(cell_count + BUCKETS, NODE)
        self._heap = np.empty(cell_count, HEAP_ENTRY)
        self._queue = np.zeros(1, QUEUE)
        self._trail = np.empty(2 * cell_count, np.int32)
        self._visit = 0

    def jump(self, grid: Grid, start: int, goal: int) -> tuple[Cells, float, int]:
        """The turns of a shortest way within one area, its length, and the work done."""
        count, length, work = jump_search(
            grid, self._nodes, self._heap, self._next_visit(), start, goal, self._trail
        )
        return self._trail[:count].copy(), length, work

    def ways_out(self, grid: Grid, start: int, x: float, y: float) -> tuple[list[list[int]], int]:
        """The cells of each shortest way from a point to an open cell, and the work done."""
        found = self._trail[:MOST_TIES]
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
        links: Records = NO_LINKS,
        trust: float = 0.0,
        landmarks: Cells = NO_LANDMARKS,
    ) -> None:
        """Set up a flood from some cells. With any `trust`, it can serve one target only."""
        self._queue["visit"] = self._next_visit()
        self._grid, self._goals = grid, np.array(goals, np.int64)
        self._flood = Flood(self._nodes, self._heap, self._queue, links, trust, landmarks)

    def spread(self, target: int = 0, limit: int = sys.maxsize) -> bool:
        """Go on until the target is settled, or with none until every cell is. See `spread`."""
        goals, self._goals = self._goals, _NO_GOALS
        return spread(self._grid, self._flood, goals, target, limit)

    @property
    def expanded(self) -> int:
        return 0 if len(self._goals) else int(self._queue["expanded"].item())

    def descend(self, start: int) -> tuple[Cells, float]:
        """The turns of a cheapest way from a settled cell, and its cost."""
        count, cost = descend(self._grid, self._flood, start, self._trail)
        return self._trail[:count].copy(), cost

    def flooded_costs(self) -> Floats:
        """In the flood's own units; 0 where it has not reached."""
        nodes = self._nodes[:-BUCKETS]
        return np.where(nodes["visit"] == self._visit, nodes["cost"], 0.0)

    def _next_visit(self) -> int:
        if self._visit == _LAST_VISIT:
            self._nodes["visit"] = self._visit = 0
        self._visit += 1
        return self._visit
