"""Landmarks (Goldberg and Harrelson's ALT), which let A* see the walls and the prices ahead.

They are measured a little after each search, and only once searching has cost enough to show that
they will pay. So no question is slow for their sake, and a map that keeps changing never has them.
They change how fast a route is found, and never which.
"""

import numpy as np

from ecs_keep.systems.navigation.grid import Grid
from ecs_keep.systems.navigation.kernels.flood import FARTHEST_LANDMARK, LANDMARK_UNIT, LANDMARKS
from ecs_keep.systems.navigation.searcher import NO_LANDMARKS, Searcher

LARGEST_MAP = 2**21  # In cells. A table takes 32 bytes for each.
SMALLEST_MAP = 2**12


class Landmarks:
    """Each is the cell farthest from those before it."""

    def __init__(self, grid: Grid, open_count: int) -> None:
        self.table = NO_LANDMARKS
        self._grid = grid
        self._patience = 2 * open_count
        self._is_done = open_count < SMALLEST_MAP or len(grid.cells) > LARGEST_MAP
        self._searcher: Searcher | None = None
        self._measured = self._searches = self._work = 0

    def invest(self, work: int, near: int) -> None:
        """Hear of a search that took this much work, and ended at that cell."""
        if self._work < self._patience:
            self._searches, self._work = self._searches + 1, self._work + work
            return
        if self._is_done:
            return
        if self._searcher is None:
            self._searcher = Searcher(len(self._grid.cells))
            self._searcher.begin(self._grid, [near])
        stint = self._work // self._searches // 2 + 1
        if self._searcher.spread(limit=self._searcher.expanded + stint):
            self._take_flood(self._searcher)

    def _take_flood(self, searcher: Searcher) -> None:
        costs = np.where(np.isinf(searcher.flooded_costs), 0.0, searcher.flooded_costs)
        if costs.max() > FARTHEST_LANDMARK:
            self._is_done, self._searcher = True, None
            return
        distances = (costs / LANDMARK_UNIT).astype(np.int32)
        if not len(self.table):
            # The first flood only finds a cell at the rim to begin from.
            self.table, self._nearest = np.zeros(len(costs) * LANDMARKS, np.int32), distances
        else:
            self.table[self._measured :: LANDMARKS] = distances
            self._nearest = np.minimum(self._nearest, distances) if self._measured else distances
            self._measured += 1
        if self._measured == LANDMARKS or not self._nearest.any():
            self._is_done, self._searcher = True, None
        else:
            searcher.begin(self._grid, [int(self._nearest.argmax())])
