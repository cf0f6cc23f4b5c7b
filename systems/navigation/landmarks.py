"""Landmarks (Goldberg and Harrelson's ALT), which let A* see the walls and the prices ahead.

They are measured a little after each search, and only once searching has cost enough to show that
they will pay. So no question is slow for their sake, and a map that keeps changing never has them.
They change how fast a route is found, and never which.
"""

import numpy as np

from ecs_keep.systems.navigation.grid import Grid
from ecs_keep.systems.navigation.kernels.astar import LANDMARK_UNIT
from ecs_keep.systems.navigation.kernels.landmarks import FARTHEST, LANDMARKS, write_landmark
from ecs_keep.systems.navigation.searcher import NO_LANDMARKS, Searcher

LARGEST_MAP = 2**21  # In cells. A table takes 16 bytes for each.
SMALLEST_MAP = 2**12
PATIENCE = 0.5
"""Measuring begins when searching has cost this share of what the measuring will."""


class Landmarks:
    """The first is at the rim of an area, and each other is the farthest from those before it."""

    def __init__(self, grid: Grid, open_count: int) -> None:
        self.table = NO_LANDMARKS
        self.is_done = open_count < SMALLEST_MAP or len(grid.cells) > LARGEST_MAP
        self._grid = grid
        self._patience = PATIENCE * LANDMARKS * open_count
        self._searcher: Searcher | None = None
        self._measured = self._searches = self._work = 0

    def invest(self, work: int, rim: int) -> None:
        """Hear of a search that took this much work, in the area which has that cell at its rim."""
        if self._work < self._patience:
            self._searches, self._work = self._searches + 1, self._work + work
            return
        usual = self._work // self._searches
        # A short search may have been in a closet, where landmarks would be wasted.
        if self.is_done or (self._searcher is None and work < usual):
            return
        if self._searcher is None:
            self._searcher = Searcher(len(self._grid.cells))
            self._searcher.begin(self._grid, [rim])
        if self._searcher.spread(limit=self._searcher.expanded + usual + 1):
            self._take_flood(self._searcher)

    def _take_flood(self, searcher: Searcher) -> None:
        costs = searcher.flooded_costs
        if not self._measured:
            self.table = np.full(len(costs) * LANDMARKS, FARTHEST, np.uint16)
        remotest = write_landmark(self.table, self._measured, costs, LANDMARK_UNIT)
        self._measured += 1
        if self._measured == LANDMARKS:
            self.is_done, self._searcher = True, None
        else:
            searcher.begin(self._grid, [remotest])
