"""One question at a time: from its two points to cells, to a search, to a route."""

import functools
import math
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.navigation.filtered_grid import FilteredGrid
from ecs_keep.systems.navigation.grid import OPEN, WALK, Cells
from ecs_keep.systems.navigation.kernels.batch import Plain, jump_one
from ecs_keep.systems.navigation.kernels.endpoints import nearest_cells
from ecs_keep.systems.navigation.kernels.landmarks import Distances, is_best_beyond
from ecs_keep.systems.navigation.kernels.raycast import is_best_straight, least_by_link
from ecs_keep.systems.navigation.kernels.smoothing import build_route, measure
from ecs_keep.systems.navigation.landmarks import SMALLEST_MAP, Landmarks
from ecs_keep.systems.navigation.route import Found, Options, Places
from ecs_keep.systems.navigation.searcher import MOST_TIES, NO_LANDMARKS, NO_LINKS, Searcher

SNAP_CELLS = 4
FEW_PRICED = 1 / 8
"""With no more of the cells priced, the shortest way often misses them all, and is tried first."""
WORK_PER_CALL = 150
"""What calling a kernel from Python is charged."""

Way: TypeAlias = tuple[Cells, float]
"""The turns of a way between two open cells, and its cost."""


class Ends(NamedTuple):
    """The cells between which a question is settled."""

    ways_out: list[list[int]]
    """From the start's cell to each open cell that the search may begin at."""
    goals: tuple[int, ...]
    partial: bool


class Planner:
    """Answers the questions with one set of options, until the map next changes.

    `work` counts what they cost, and depends only on the map and on the questions.
    """

    def __init__(self, terrain: FilteredGrid, searcher: Searcher, options: Options) -> None:
        baked = terrain.baked
        self.terrain, self.options, self.work = terrain, options, 0
        self.grid = terrain.grid(baked.diagonal if options.diagonal is None else options.diagonal)
        self.links = terrain.links if options.use_links else NO_LINKS
        self.may_go_straight = options.smooth and self.grid.diagonal
        self.may_jump = terrain.uniform or (
            terrain.least_cost == 1
            and terrain.open_count >= SMALLEST_MAP
            and baked.priced_count <= FEW_PRICED * terrain.open_count
        )
        cell_size = max(self.grid.cell_width, self.grid.cell_height)
        self.snap_distance = SNAP_CELLS * cell_size + options.radius
        self._frame, self.searcher = baked.frame, searcher
        self._nearest_to: dict[object, tuple[int, ...]] = {}

    def find(self, x0: float, y0: float, x1: float, y1: float) -> Found | None:
        if self.may_go_straight and is_best_straight(self.grid, self.links, x0, y0, x1, y1):
            length = math.hypot(x1 - x0, y1 - y0)
            points, legs = np.array(((x0, y0), (x1, y1))), np.full(2, WALK, np.int64)
            return Found(points, legs, length, length * self.grid.least_cost, False)
        if plain := self._plain:
            points, legs, length, cost = jump_one(plain, (x0, y0, x1, y1), self.options.smooth)
            if len(legs):
                return Found(points, legs, length, cost, False)
        self.begin()
        ends = self.ends(x0, y0, x1, y1)
        return ends and self.route(ends, (x0, y0, x1, y1), self._search_with_landmarks)

    def reaches(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        """Whether there is a full route."""
        self.begin()
        ends = self.ends(x0, y0, x1, y1)
        return ends is not None and not ends.partial

    def measured(self, points: Floats, legs: Ints, partial: bool) -> Found:
        return Found(
            points, legs, *measure(self.grid, self.links, points, legs, len(legs)), partial
        )

    def begin(self) -> None:
        """Start on a question or a batch. Within one, what is looked up once is known to all."""
        self.work = 0
        self._nearest_to.clear()

    def ends(self, x0: float, y0: float, x1: float, y1: float) -> Ends | None:
        """None for no way. It takes no search to tell."""
        cells, area = self.grid.cells, self.terrain.area
        start, goal = self._frame.cell(x0, y0), self._frame.cell(x1, y1)
        start_fits, goal_fits = cells.item(start) == OPEN, cells.item(goal) == OPEN
        if start_fits and goal_fits and area(start) == area(goal):
            return Ends([[start]], (goal,), False)
        if not (start and self.terrain.open_count):
            return None
        ways_out = [[start]] if start_fits else self.ways_out(start, x0, y0)
        goals = (goal,) if goal_fits else self.snap(x1, y1) if goal and self.options.snap else ()
        if leading := self._leading_to(goals, ways_out):
            return Ends(leading, goals, False)
        if not (self.options.partial and ways_out):
            return None
        reached = set().union(*(self._areas_from(way[-1]) for way in ways_out))
        goals = self._nearest(x1, y1, math.inf, tuple(sorted(reached)))
        return Ends(self._leading_to(goals, ways_out), goals, True)

    def route(
        self,
        ends: Ends,
        places: Places,
        search: Callable[[int, tuple[int, ...]], Way],
    ) -> Found:
        """The cheapest of the ways that `search` gives from each way out, as a route."""
        way_out = ends.ways_out[0]
        trail, cost = search(way_out[-1], ends.goals)
        for other_way_out in ends.ways_out[1:]:
            other_trail, other_cost = search(other_way_out[-1], ends.goals)
            if other_cost < cost:
                way_out, trail, cost = other_way_out, other_trail, other_cost
        if steps_out := len(way_out) - 1:
            trail = np.concatenate((way_out[:-1], trail), dtype=np.int32)
        x0, y0, x1, y1 = places
        if (last := trail.item(-1)) != self._frame.cell(x1, y1):
            places = x0, y0, *self._frame.centre(last)
        built = build_route(self.grid, self.links, trail, steps_out, places, self.options.smooth)
        self.work += 3 * WORK_PER_CALL + 20 * len(trail)
        return Found(*built, ends.partial)

    def search(self, start: int, goals: tuple[int, ...]) -> Way:
        """A cheapest way to any of the goals. Landmarks would make its work depend on a cache."""
        return self._jump(start, goals) or self._flood(start, goals, NO_LANDMARKS)

    def _search_with_landmarks(self, start: int, goals: tuple[int, ...]) -> Way:
        if way := self._jump(start, goals):
            return way
        if len(self.links):
            return self._flood(start, goals, NO_LANDMARKS)
        known, diagonal = self.terrain.landmarks, self.grid.diagonal
        if diagonal not in known:
            known[diagonal] = Landmarks(self.grid, self.terrain.open_count)
        way = self._flood(start, goals, known[diagonal].table)
        known[diagonal].invest(self.searcher.expanded, self.terrain.area(start))
        return way

    def _jump(self, start: int, goals: tuple[int, ...]) -> Way | None:
        """The shortest way on foot, if nothing can be cheaper."""
        if not self.may_jump:
            return None
        ways, area = [], self.terrain.area
        for goal in goals:
            if area(goal) == area(start):
                trail, length, work = self.searcher.jump(self.grid, start, goal)
                self.work += WORK_PER_CALL + work
                ways.append((trail, length * self.grid.least_cost))
        if not ways:
            return None
        way = min(ways, key=itemgetter(1))
        return way if self._is_unbeatable(way, start, goals) else None

    def _is_unbeatable(self, way: Way, start: int, goals: tuple[int, ...]) -> bool:
        (trail, cost), grid, links = way, self.grid, self.links
        if len(links) and any(least_by_link(grid, links, start, goal) < cost for goal in goals):
            return False
        if grid.uniform:
            return True
        centres = *self._frame.centre(start), *self._frame.centre(trail.item(-1))
        return build_route(grid, links, trail, 0, centres, False)[3] <= cost * (1 + 1e-12)

    def _flood(self, start: int, goals: tuple[int, ...], landmarks: Distances) -> Way:
        searcher, guides = self.searcher, (self.links, self.trust, landmarks)
        if len(landmarks) and len(goals) == 1 and is_best_beyond(landmarks, start, goals[0]):
            searcher.begin(self.grid, (start,), *guides)
            searcher.spread(goals[0])
            searcher.turn_round(goals[0])
        else:
            searcher.begin(self.grid, goals, *guides)
            searcher.spread(start)
        self.work += 2 * WORK_PER_CALL + searcher.expanded
        return searcher.descend(start)

    @functools.cached_property
    def _plain(self) -> Plain | None:
        """Most questions can be settled in one call, which saves more than a short search takes."""
        terrain = self.terrain
        if not terrain.uniform or len(self.links):
            return None
        return Plain(self.grid, self.links, terrain.pieces, terrain.areas, *self.searcher.lend())

    @functools.cached_property
    def trust(self) -> float:
        """The share of the cost over open floor that no link can undercut."""
        grid, links = self.grid, self.links
        if not len(links):
            return 1.0
        rows, columns = np.divmod([links["entry"], links["exit"]], grid.stride)
        across, down = abs(columns[1] - columns[0]), abs(rows[1] - rows[0])
        both = np.minimum(across, down) * grid.diagonal
        walks = (across - both) * grid.cell_width + (down - both) * grid.cell_height
        walks = (walks + both * math.hypot(grid.cell_width, grid.cell_height)) * grid.least_cost
        saves = links["full_cost"] < walks
        return float((links["full_cost"][saves] / walks[saves]).min(initial=1.0))

    def ways_out(self, start: int, x: float, y: float) -> list[list[int]]:
        ways, work = self.searcher.ways_out(self.grid, start, x, y)
        self.work += 2 * WORK_PER_CALL + work
        return ways

    def _areas_from(self, cell: int) -> set[int]:
        area = self.terrain.area(cell)
        return self.terrain.linked_from(area) if len(self.links) else {area}

    def _leading_to(self, goals: tuple[int, ...], ways_out: list[list[int]]) -> list[list[int]]:
        areas = set(map(self.terrain.area, goals))
        return [way for way in ways_out if not areas.isdisjoint(self._areas_from(way[-1]))]

    def snap(self, x: float, y: float) -> tuple[int, ...]:
        return self._nearest(x, y, self.snap_distance, ())

    def _nearest(self, x: float, y: float, limit: float, areas: tuple[int, ...]) -> tuple[int, ...]:
        """The open cells nearest to a point, in these areas or in any."""
        key = x, y, areas
        if key not in self._nearest_to:
            found, wanted = np.empty(MOST_TIES, np.int32), np.array(areas, np.int64)
            count, looked_at = nearest_cells(
                self.grid, self.terrain.pieces, self.terrain.areas, wanted, x, y, limit, found
            )
            self.work += WORK_PER_CALL + looked_at // 8
            self._nearest_to[key] = tuple(found[:count].tolist())
        return self._nearest_to[key]
