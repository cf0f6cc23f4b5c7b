"""The map that users hold."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_keep.core import KeepError, Pair, Vec2, about, as_number, as_point, checked, checker
from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.baked_grid import ArrayGrid, BakedGrid
from ecs_keep.systems.navigation.flow_field import FlowField
from ecs_keep.systems.navigation.grid import OPEN
from ecs_keep.systems.navigation.grid_bounds import CellBox, GridBounds
from ecs_keep.systems.navigation.kernels.walls import can_see
from ecs_keep.systems.navigation.planner import Planner
from ecs_keep.systems.navigation.query_cache import QueryCache
from ecs_keep.systems.navigation.route import Found, Options, Route

_FLAG = checker(bool)
_WHOLE = checker(int)
_SIZE = checker(Annotated[float, about("", ge=0)])
_POSITIVE = checker(Annotated[float, about("", gt=0)])
_COSTS = checker(Annotated[Mapping[str, float], about("", gt=0, finite=False)])


class NavMap:
    """A grid of open and blocked cells, each with a cost, that routes are found on.

    Get one from `World.nav_map` or `NavMap.from_array`. Every answer reflects every change made
    before the question.
    """

    __slots__ = ("_baked",)

    def __init__(self, baked: BakedGrid) -> None:
        if not isinstance(baked, BakedGrid):
            raise KeepError(
                "A NavMap comes from NavMap.from_array(blocked) or world.nav_map(node)."
            )
        self._baked = baked

    @staticmethod
    def from_array(
        blocked: ArrayLike,
        cell_size: float = 1,
        origin: Pair = (0, 0),
        cost: ArrayLike | None = None,
        allow_diagonals: bool = True,
    ) -> NavMap:
        """A map with no world, from copies of arrays indexed `[row, column]`.

        `origin` is its top left corner. Each open cell's `cost` is finite and above 0.
        """
        place = "NavMap.from_array"
        walls = _as_table(blocked, "blocked", place)
        size = checked(_POSITIVE, cell_size, "cell_size", place)
        frame = GridBounds(*as_point(origin, "origin", place), size, size, *walls.shape[::-1])
        frame.check_size(place, "Use fewer, larger cells.")
        walls = walls.astype(np.bool_)
        costs = None if cost is None else _as_costs(_as_table(cost, "cost", place), walls, place)
        diagonal = checked(_FLAG, allow_diagonals, "allow_diagonals", place)
        return NavMap(ArrayGrid(frame, walls, costs, diagonal))

    def __repr__(self) -> str:
        return f"<NavMap, {self._baked.frame.columns} by {self._baked.frame.rows} cells>"

    @property
    def cell_count(self) -> int:
        """Its columns times its rows."""
        frame = self._refresh().frame
        return frame.columns * frame.rows

    @property
    def blocked_count(self) -> int:
        """How many cells are blocked, whether by a wall, an obstacle, the clearance or hand."""
        return self._refresh().blocked_count

    @property
    def priced_count(self) -> int:
        """How many open cells have a cost other than 1."""
        return self._refresh().priced_count

    def find_path(
        self,
        start: Pair,
        goal: Pair,
        radius: float = 0,
        diagonal: bool | None = None,
        smooth: bool = True,
        use_links: bool = True,
        snap: bool = True,
        partial: bool = False,
        costs: Mapping[str, float] | None = None,
    ) -> Route | None:
        """The cheapest route, or None if there is no way.

        It keeps `radius` from blocked cells and the map's edge. `diagonal` overrules the map's
        setting, and `smooth` straightens the route. With `snap`, a goal with no room moves to the
        nearest cell that has. With `partial`, a route that cannot reach the goal ends as near as it
        can. `costs` gives this walker's own cost for each kind of ground; infinity forbids one.
        """
        x0, y0 = as_point(start, "start", "find_path")
        x1, y1 = as_point(goal, "goal", "find_path")
        options = _options("find_path", costs, radius, smooth, use_links, partial, diagonal, snap)
        return _as_route(self._queries().finder(options).find(x0, y0, x1, y1))

    def find_paths(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        radius: float = 0,
        diagonal: bool | None = None,
        smooth: bool = True,
        use_links: bool = True,
        snap: bool = True,
        partial: bool = False,
        costs: Mapping[str, float] | None = None,
    ) -> list[Route | None]:
        """`find_path` for each start and its goal. Either may be one point, which serves all."""
        ends = _as_points(starts, "starts"), _as_points(goals, "goals")
        if ends[0].ndim == ends[1].ndim == 2 and len(ends[0]) != len(ends[1]):
            raise KeepError(
                f"find_paths: there are {len(ends[0])} starts and {len(ends[1])} goals. "
                "Give a goal for each start, or one point for all."
            )
        options = _options("find_paths", costs, radius, smooth, use_links, partial, diagonal, snap)
        find = self._queries().finder(options).find
        questions = np.hstack(np.broadcast_arrays(*map(np.atleast_2d, ends))).tolist()
        return [_as_route(find(*question)) for question in questions]

    def flow_field(
        self,
        goal: Pair,
        radius: float = 0,
        diagonal: bool | None = None,
        costs: Mapping[str, float] | None = None,
    ) -> FlowField:
        """The cheapest way to a goal from every cell that has room for `radius`, with no links."""
        goal = as_point(goal, "goal", "flow_field")
        options = _options("flow_field", costs, radius, False, False, False, diagonal, True)
        return FlowField(self._planner(options), goal)

    def can_see(self, a: Pair, b: Pair) -> bool:
        """Whether the line between two points of the map enters no wall. Obstacles hide nothing."""
        ends = as_point(a, "a", "can_see"), as_point(b, "b", "can_see")
        walls, frame = self._queries().walls(Options()), self._baked.frame
        # In one order, so that rounding cannot let only one of them see the other.
        return all(frame.cell(*end) for end in ends) and can_see(walls, *min(ends), *max(ends))

    def is_walkable(self, point: Pair, radius: float = 0) -> bool:
        """Whether the cell that holds a point is open, and has room for that radius."""
        baked = self._refresh()
        cell = baked.frame.cell(*as_point(point, "point", "is_walkable"))
        radius = checked(_SIZE, radius, "radius", "is_walkable")
        cells = self._planner(Options(radius)).grid.cells if radius else baked.cells
        return cells.item(cell) == OPEN

    def cell_at(self, point: Pair) -> tuple[int, int]:
        """The column and row that hold a point. They count on beyond the map's edges."""
        x, y = as_point(point, "point", "cell_at")
        left, top, width, height, _, _ = self._refresh().frame
        return _floor((x - left) / width), _floor((y - top) / height)

    def cell_center(self, column: int, row: int) -> Vec2:
        """The middle of a cell, in the world."""
        column = checked(_WHOLE, column, "column", "cell_center")
        row = checked(_WHOLE, row, "row", "cell_center")
        left, top, width, height, _, _ = self._refresh().frame
        return Vec2(left + (column + 0.5) * width, top + (row + 0.5) * height)

    def set_blocked(
        self, x: float, y: float, width: float, height: float, blocked: bool = True
    ) -> None:
        """Block by hand, or free again, the cells whose centres are in a rectangle.

        `x` and `y` are its top left corner. Freeing opens only what was blocked by hand.
        """
        x, y = as_number(x, "x", "set_blocked"), as_number(y, "y", "set_blocked")
        right = x + checked(_SIZE, width, "width", "set_blocked")
        bottom = y + checked(_SIZE, height, "height", "set_blocked")
        blocked = checked(_FLAG, blocked, "blocked", "set_blocked")
        self._baked = self._baked.placed()
        self._baked.set_blocked((x, y, right, bottom), blocked)

    def set_cells(
        self, column: int, row: int, blocked: ArrayLike | None = None, cost: ArrayLike | None = None
    ) -> None:
        """Change a map that was made from arrays. What is None stays as it is.

        Give one value for one cell, or rows of them for a block with that cell at its top left.
        """
        place, baked = "set_cells", self._baked
        if not isinstance(baked, ArrayGrid):
            raise KeepError(
                "set_cells is for a map from NavMap.from_array. A world's map follows its scene: "
                "use set_blocked, set_tile or a NavCost."
            )
        column, row = checked(_WHOLE, column, "column", place), checked(_WHOLE, row, "row", place)
        walls = None if blocked is None else _as_table(blocked, "blocked", place, lone=True)
        costs = None if cost is None else _as_table(cost, "cost", place, lone=True)
        shapes = [table.shape for table in (walls, costs) if table is not None]
        rows, columns = max(shapes, default=()) or (1, 1)
        box = CellBox(column + 1, row + 1, column + columns + 1, row + rows + 1)
        if box.within(baked.frame.whole) != box:
            raise KeepError(
                f"set_cells: {columns} by {rows} cells from ({column}, {row}) reach outside the "
                f"map, which is {baked.frame.columns} by {baked.frame.rows}."
            )
        if walls is not None:
            walls = np.full(walls.shape or (rows, columns), walls, np.bool_)
        if costs is not None:
            costs = np.full(costs.shape or (rows, columns), costs, np.float64)
            costs = _as_costs(costs, baked.blocked_in(box) if walls is None else walls, place)
        baked.set_cells(box, walls, costs)

    def rebake(self) -> None:
        """Build the map again from the scene. It keeps up by itself, so this is never needed."""
        self._baked = self._baked.placed()
        self._baked.forget()
        self._refresh()

    def _refresh(self) -> BakedGrid:
        baked = self._baked = self._baked.placed()
        baked.bake()
        return baked

    def _queries(self) -> QueryCache:
        baked = self._refresh()
        if baked.cache is None:
            baked.cache = QueryCache(baked)
        cache: QueryCache = baked.cache
        return cache

    def _planner(self, options: Options) -> Planner:
        return self._queries().planner(options)


def _as_route(found: Found | None) -> Route | None:
    if found is None:
        return None
    points, _, length, cost, partial = found
    # msgspec makes the points several times quicker than calling `Vec2` does.
    sums = {"length": float(length), "cost": float(cost), "partial": bool(partial)}
    return msgspec.convert({"points": points.tolist(), **sums}, Route)


def _options(place: str, costs: Mapping[str, float] | None, *plain: Any) -> Options:
    try:
        options = _known_options(place, *plain)
    except TypeError:  # Something cannot be hashed, and the checks will say what.
        options = _plain_options(place, *plain)
    if costs is None:
        return options
    return options._replace(costs=tuple(sorted(checked(_COSTS, costs, "costs", place).items())))


def _plain_options(
    place: str,
    radius: float,
    smooth: bool,
    use_links: bool,
    partial: bool,
    diagonal: bool | None,
    snap: bool,
) -> Options:
    return Options(
        radius=checked(_SIZE, radius, "radius", place),
        smooth=checked(_FLAG, smooth, "smooth", place),
        use_links=checked(_FLAG, use_links, "use_links", place),
        partial=checked(_FLAG, partial, "partial", place),
        diagonal=None if diagonal is None else checked(_FLAG, diagonal, "diagonal", place),
        snap=checked(_FLAG, snap, "snap", place),
    )


_known_options = functools.lru_cache(256, typed=True)(_plain_options)


def _floor(cells: float) -> int:
    return math.floor(min(max(cells, -sys.maxsize), sys.maxsize))


def _as_numbers(value: ArrayLike) -> NDArray[Any] | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def _as_points(value: ArrayLike, name: str) -> Floats:
    points = _as_numbers(value)
    if points is not None and points.shape == (0,):
        return np.empty((0, 2))
    if (
        points is None
        or points.ndim > 2
        or points.shape[-1:] != (2,)
        or not np.isfinite(points).all()
    ):
        raise KeepError(
            f"find_paths: {name} must be a point or a list of points, each two finite numbers."
        )
    return points.astype(np.float64)


def _as_table(value: ArrayLike, name: str, place: str, lone: bool = False) -> NDArray[Any]:
    """With `lone`, a single number will do too."""
    table = _as_numbers(value)
    if table is None or not table.size or not (table.ndim == 2 or (lone and table.ndim == 0)):
        raise KeepError(
            f"{place}: {name} must be {'a number or ' * lone}rows of numbers, all of one length, "
            "such as a numpy array indexed [row, column]."
        )
    return table


def _as_costs(costs: NDArray[Any], walls: NDArray[np.bool_], place: str) -> Floats:
    if costs.shape != walls.shape:
        raise KeepError(
            f"{place}: cost has the shape {costs.shape}, but blocked has {walls.shape}."
        )
    is_sound = np.isfinite(costs) & (costs > 0)
    if len(wrong := np.argwhere(~is_sound & ~walls)):
        row, column = wrong[0]
        raise KeepError(
            f"{place}: cost[{row}, {column}] is {costs[row, column]}, and must be a "
            "finite number above 0. To forbid a cell, mark it in blocked."
        )
    return np.where(is_sound, costs, 1).astype(np.float64)
