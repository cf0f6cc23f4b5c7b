"""All that is kept to make a map's questions quick. Dropping it changes no answer."""

import functools

import numpy as np

from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.baked_grid import ArrayGrid, BakedGrid
from ecs_keep.systems.navigation.batch import FEWEST_TO_SHARE, Batch, SharedFlood
from ecs_keep.systems.navigation.clearance import Clearance, room_for
from ecs_keep.systems.navigation.filtered_grid import FilteredGrid
from ecs_keep.systems.navigation.grid_bounds import CellBox, GridBounds
from ecs_keep.systems.navigation.kernels.raycast import least_by_link
from ecs_keep.systems.navigation.planner import Planner
from ecs_keep.systems.navigation.route import Options, OwnCosts, Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher

MOST_PLANNERS = 1024
TERRAIN_CELLS = 2**23
"""The terrains of a map have about this many cells between them, or else number four."""


class QueryCache:
    def __init__(self, chart: BakedGrid) -> None:
        self._chart = chart
        self._clearance = Clearance(chart)
        self._searcher = Searcher(chart.cells.size)
        self._terrains: dict[tuple[float, OwnCosts], FilteredGrid] = {}
        """The one used longest ago comes first."""
        self._most_terrains = min(max(TERRAIN_CELLS // chart.cells.size, 4), 128)
        self._planners: dict[Options, Planner] = {}

    def invalidate(self, box: CellBox) -> None:
        self._planners.clear()
        self._clearance.stale.add(box)
        for terrain in self._terrains.values():
            terrain.stale.add(box)

    def planner(self, options: Options) -> Planner:
        planner = self._planners.get(options)
        if planner is None:
            if len(self._planners) == MOST_PLANNERS:
                self._planners.clear()
            planner = Planner(self._terrain(options), self._searcher, options)
            self._planners[options] = planner
        return planner

    def plan(
        self, starts: Floats, goals: Floats, options: Options, budget: int, resume: Resume | None
    ) -> Plans:
        return Batch(self.planner(options), self._flood, starts, goals, budget).plan(resume)

    def warm_up(self, options: Options, walkers: int) -> None:
        """Load the kernels that so many walkers may need here, by asking a toy map's questions."""
        planner = self.planner(options)
        toy = ArrayGrid(GridBounds(columns=3, rows=3), np.arange(9).reshape(3, 3) == 4, None, True)
        toy.bake()
        queries = QueryCache(toy)
        rehearsal = queries.planner(Options())
        round_the_wall, from_the_wall_to_itself = (0.5, 1.5, 2.5, 1.5), (1.5, 1.5, 1.5, 1.5)
        rehearsal.find(*round_the_wall)
        rehearsal.find(*from_the_wall_to_itself)
        if len(planner.links):
            least_by_link(planner.grid, planner.links, 0, 0)
        if len(self._chart.links) or not planner.terrain.uniform or walkers >= FEWEST_TO_SHARE:
            rehearsal.may_jump = False
            rehearsal.find(*round_the_wall)
        requests = np.tile(round_the_wall, (min(walkers, FEWEST_TO_SHARE), 1))
        for spread in (0.0, 0.01):  # To one goal, and to goals of their own.
            goals = requests[:, 2:] + spread * np.arange(len(requests))[:, None]
            queries.plan(requests[:, :2], goals, Options(), 10**6, None)

    @functools.cached_property
    def _flood(self) -> SharedFlood:
        return SharedFlood(self._chart.cells.size)

    def _terrain(self, options: Options) -> FilteredGrid:
        key = room_for(options.radius, self._chart.frame), options.costs
        terrain = self._terrains.pop(key, None) or FilteredGrid(self._chart, self._clearance, *key)
        self._terrains[key] = terrain
        if len(self._terrains) > self._most_terrains:
            del self._terrains[next(iter(self._terrains))]
            self._planners.clear()
        terrain.update()
        return terrain
