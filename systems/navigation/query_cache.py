"""All that is kept to make a map's questions quick. Dropping it changes no answer."""

import functools

from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.batch import Batch, SharedFlood
from ecs_keep.systems.navigation.clearance import Clearance, room_for
from ecs_keep.systems.navigation.filtered_grid import FilteredGrid
from ecs_keep.systems.navigation.grid_bounds import CellBox
from ecs_keep.systems.navigation.planner import Planner
from ecs_keep.systems.navigation.route import Options, OwnCosts, Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher

MOST_PLANNERS = 1024
TERRAIN_CELLS = 2**23
"""The terrains of a map have about this many cells between them, or else number four."""


class QueryCache:
    def __init__(self, baked: BakedGrid) -> None:
        self._baked = baked
        self._clearance = Clearance(baked)
        self._searcher = Searcher(baked.cells.size)
        self._terrains: dict[tuple[float, OwnCosts], FilteredGrid] = {}
        """The one used longest ago comes first."""
        self._most_terrains = min(max(TERRAIN_CELLS // baked.cells.size, 4), 128)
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

    @functools.cached_property
    def _flood(self) -> SharedFlood:
        return SharedFlood(self._baked.cells.size)

    def _terrain(self, options: Options) -> FilteredGrid:
        key = room_for(options.radius, self._baked.frame), options.costs
        terrain = self._terrains.pop(key, None) or FilteredGrid(self._baked, self._clearance, *key)
        self._terrains[key] = terrain
        if len(self._terrains) > self._most_terrains:
            del self._terrains[next(iter(self._terrains))]
            self._planners.clear()
        terrain.update()
        return terrain
