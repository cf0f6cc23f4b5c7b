"""The map that users hold."""

from __future__ import annotations

import functools
import itertools
import math
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_keep.core import KeepError, Pair, Vec2, about, as_number, as_point, checked, checker
from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.baked_grid import ArrayGrid, BakedGrid
from ecs_keep.systems.navigation.grid import OPEN
from ecs_keep.systems.navigation.grid_bounds import GridBounds
from ecs_keep.systems.navigation.route import Options, Route

if TYPE_CHECKING:
    from ecs_keep.systems.navigation.planner import Planner
    from ecs_keep.systems.navigation.query_cache import QueryCache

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
        walls = _as_table(blocked, "blocked")
        size = checked(_POSITIVE, cell_size, "cell_size", place)
        frame = GridBounds(*as_point(origin, "origin", place), size, size, *walls.shape[::-1])
        frame.check_size(place, "Use fewer, larger cells.")
        walls = walls.astype(np.bool_)
        costs = None if cost is None else _as_costs(cost, walls)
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
        try:
            options = _known_options(radius, smooth, use_links, partial, diagonal, snap)
        except TypeError:  # Something cannot be hashed, and the checks will say what.
            options = _options(radius, smooth, use_links, partial, diagonal, snap)
        if costs is not None:
            own = checked(_COSTS, costs, "costs", "find_path")
            options = options._replace(costs=tuple(sorted(own.items())))
        found = self._planner(options).find(x0, y0, x1, y1)
        if found is None:
            return None
        # This makes the points several times quicker than calling `Vec2` does.
        numbers = iter(found.points.ravel().tolist())
        points = map(tuple.__new__, itertools.repeat(Vec2), zip(numbers, numbers, strict=True))
        return Route(tuple(points), found.length, found.cost, found.partial)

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
            from ecs_keep.systems.navigation.query_cache import QueryCache

            baked.cache = QueryCache(baked)
        cache: QueryCache = baked.cache
        return cache

    def _planner(self, options: Options) -> Planner:
        return self._queries().planner(options)


def _options(
    radius: float, smooth: bool, use_links: bool, partial: bool, diagonal: bool | None, snap: bool
) -> Options:
    return Options(
        radius=checked(_SIZE, radius, "radius", "find_path"),
        smooth=checked(_FLAG, smooth, "smooth", "find_path"),
        use_links=checked(_FLAG, use_links, "use_links", "find_path"),
        partial=checked(_FLAG, partial, "partial", "find_path"),
        diagonal=None if diagonal is None else checked(_FLAG, diagonal, "diagonal", "find_path"),
        snap=checked(_FLAG, snap, "snap", "find_path"),
    )


_known_options = functools.lru_cache(256, typed=True)(_options)


def _floor(cells: float) -> int:
    return math.floor(min(max(cells, -sys.maxsize), sys.maxsize))


def _as_table(value: ArrayLike, name: str) -> NDArray[Any]:
    try:
        table = np.asarray(value)
    except ValueError:
        table = np.empty(0)
    if table.ndim != 2 or table.dtype.kind not in "biuf" or not table.size:
        raise KeepError(
            f"NavMap.from_array: {name} must be rows of numbers, all of one length, "
            "such as a numpy array indexed [row, column]."
        )
    return table


def _as_costs(value: ArrayLike, walls: NDArray[np.bool_]) -> Floats:
    costs = _as_table(value, "cost")
    if costs.shape != walls.shape:
        raise KeepError(
            f"NavMap.from_array: cost has the shape {costs.shape}, but blocked has {walls.shape}."
        )
    is_sound = np.isfinite(costs) & (costs > 0)
    if len(wrong := np.argwhere(~is_sound & ~walls)):
        row, column = wrong[0]
        raise KeepError(
            f"NavMap.from_array: cost[{row}, {column}] is {costs[row, column]}, and must be a "
            "finite number above 0. To forbid a cell, mark it in blocked."
        )
    return np.where(is_sound, costs, 1).astype(np.float64)
