"""All that is kept to make a map's questions quick. Dropping it changes no answer."""

import functools
import math

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats, Floats2
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.batch import Batch, SharedFlood
from ecs_keep.systems.navigation.clearance import Clearance, room_for
from ecs_keep.systems.navigation.corrections import corrected, with_detours
from ecs_keep.systems.navigation.disc_planner import DiscPlanner
from ecs_keep.systems.navigation.filtered_grid import FilteredGrid
from ecs_keep.systems.navigation.grid import Walls
from ecs_keep.systems.navigation.grid_bounds import CellBox
from ecs_keep.systems.navigation.planner import Planner
from ecs_keep.systems.navigation.roadmaps import Roadmaps
from ecs_keep.systems.navigation.route import Options, OwnCosts, Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher
from ecs_keep.systems.navigation.wall_index import index_walls

MOST_PLANNERS = 1024
TERRAIN_CELLS = 2**23
"""The terrains of a map have about this many cells between them, or else number four."""


class QueryCache:
    def __init__(self, baked: BakedGrid) -> None:
        self._baked = baked
        self._clearance = Clearance(baked)
        self._searcher = Searcher(baked.cells.size)
        self._terrains: dict[tuple[float, OwnCosts, bool], FilteredGrid] = {}
        """The one used longest ago comes first."""
        self._most_terrains = min(max(TERRAIN_CELLS // baked.cells.size, 4), 128)
        self._planners: dict[Options, Planner] = {}
        self._finders: dict[Options, Planner | DiscPlanner] = {}
        self._walls: Walls | None = None

    def forget_edges(self) -> None:
        self._finders.clear()
        self._walls = None

    def invalidate(self, box: CellBox) -> None:
        self._forget_planners()
        self._clearance.stale.add(box)
        for terrain in self._terrains.values():
            terrain.stale.add(box)

    def planner(self, options: Options) -> Planner:
        planner = self._planners.get(options)
        if planner is None:
            if len(self._planners) == MOST_PLANNERS:
                self._forget_planners()
            planner = Planner(self._terrain(options), self._searcher, options)
            self._planners[options] = planner
        return planner

    def finder(self, options: Options) -> Planner | DiscPlanner:
        """The planner, with a second opinion if the cells alone may be wrong for this walker."""
        finder = self._finders.get(options)
        if finder is None:
            finder = planner = self.planner(options)
            frame, edges = self._baked.frame, self._baked.edges()
            if planner.grid.diagonal and (len(edges) or room_for(options.radius, frame)):
                walls, loose = self.walls(options), self._loose_planner(options)
                finder = DiscPlanner(planner, loose, walls, self._roadmaps)
            self._finders[options] = finder
        return finder

    def walls(self, options: Options) -> Walls:
        baked = self._baked
        if self._walls is None:
            self._walls = index_walls(baked, baked.squares.ravel(), baked.edges())
        if options.costs:
            return self._walls._replace(squares=self.planner(options).terrain.squares)
        return self._walls

    def plan(
        self, starts: Floats, goals: Floats, options: Options, budget: int, resume: Resume | None
    ) -> Plans:
        plans = Batch(self.planner(options), self._flood, starts, goals, budget).plan(resume)
        if isinstance(finder := self.finder(options), DiscPlanner):
            return corrected(finder, plans, starts, goals, budget)
        return plans

    def detour(
        self, plans: Plans, which: Flags, discs: Floats2, options: Options, budget: int
    ) -> Plans:
        """Lead some of these routes round discs, each an x, a y and a radius."""
        baked, planner = self._baked, self.planner(options)
        x, y, radius = discs.T
        circles = np.column_stack((x, y, x, y, radius + baked.clearance, np.zeros(len(discs))))
        walls = index_walls(baked, planner.terrain.squares, np.vstack((baked.edges(), circles)))
        return with_detours(DiscPlanner(planner, None, walls, self._roadmaps), plans, which, budget)

    def _forget_planners(self) -> None:
        self._planners.clear()
        self._finders.clear()

    def _loose_planner(self, options: Options) -> Planner:
        """One with a way wherever the disc has: its cells include all that the centre can be in."""
        frame = self._baked.frame
        diagonal = math.hypot(frame.cell_width, frame.cell_height)
        # A cell that is blocked for a wall that is off the grid may stick out from it.
        radius = options.radius - (diagonal if len(self._baked.edges()) else 0)
        loose = Options(max(radius - diagonal / 2, 0), use_links=False, diagonal=True, snap=False)
        return Planner(self._terrain(loose, loose=radius <= 0), self._searcher, loose)

    @functools.cached_property
    def _roadmaps(self) -> Roadmaps:
        return Roadmaps(self._baked.frame)

    @functools.cached_property
    def _flood(self) -> SharedFlood:
        return SharedFlood(self._baked.cells.size)

    def _terrain(self, options: Options, loose: bool = False) -> FilteredGrid:
        key = room_for(options.radius, self._baked.frame), options.costs, loose
        terrain = self._terrains.pop(key, None) or FilteredGrid(self._baked, self._clearance, *key)
        self._terrains[key] = terrain
        if len(self._terrains) > self._most_terrains:
            del self._terrains[next(iter(self._terrains))]
            self._forget_planners()
        terrain.update()
        return terrain
