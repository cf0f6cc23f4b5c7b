"""A box of cells being baked, and the ways of painting on it."""

import functools
import math
import zlib

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import Vec2
from ecs_keep.core.tile_grid import NO_TILE, TileGrid, tile_array
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.navigation.grid import BLOCKED, WALL
from ecs_keep.systems.navigation.grid_bounds import ROUNDING, CellBox, GridBounds, Window
from ecs_keep.systems.navigation.route import OwnCosts
from ecs_keep.systems.physics.shapes import Box, Circle, Polygon

Mask = NDArray[np.bool_]


class Rasterizer:
    """A cell takes after its centre. The order of the strokes makes no difference."""

    def __init__(
        self, frame: GridBounds, box: CellBox, clearance: float, own_costs: OwnCosts
    ) -> None:
        self.frame, self.box, self.clearance = frame, box, clearance
        self._own_costs = dict(own_costs)
        self.xs, self.ys = frame.centres(box)
        shape = len(self.ys), len(self.xs)
        self.cells = np.zeros(shape, np.uint8)
        self.squares = self.cells
        """The cells as they were before anything that is off the grid was painted."""
        self.prices = np.zeros(shape)
        """0 where nothing has set one."""
        self.tags = np.zeros(shape, np.uint32)
        """A checksum of all that prices each cell, since a walker's own costs can reveal any."""

    def costs(self) -> Floats:
        return np.where(self.prices > 0, self.prices, 1.0)

    def window(self, bounds: Box, margin: float = 0.0) -> Window:
        """The part of the canvas whose centres are in a rectangle."""
        box = self.frame.cells_in(bounds, margin).within(self.box)
        left, top = self.box.left, self.box.top
        return slice(box.top - top, box.bottom - top), slice(box.left - left, box.right - left)

    def block(self, where: Mask, level: int, window: Window = (slice(None), slice(None))) -> None:
        cells = self.cells[window]
        np.maximum(cells, level, out=cells, where=where)

    def price(self, where: Window | Mask, cost: float, kind: str) -> None:
        self.prices[where] = np.maximum(self.prices[where], self._own_costs.get(kind, cost))
        self.tags[where] += _tag(cost, kind)

    def paint_circle(self, circle: Circle, level: int) -> None:
        window = self.window(circle.bounds(), self.clearance)
        (x, y), radius = circle
        gaps = np.hypot(self.xs[window[1]] - x, self.ys[window[0], None] - y)
        self.block(gaps < radius + self.clearance, BLOCKED, window)
        if level > BLOCKED:
            self.block(gaps < radius, level, window)

    def paint_box(self, bounds: Box) -> None:
        self.cells[self.window(bounds)] = WALL
        if self.clearance:
            left, top, right, bottom = bounds
            window = self.window(bounds, self.clearance)
            xs, ys = self.xs[window[1]], self.ys[window[0], None]
            gaps = np.hypot(_gaps(xs, left, right), _gaps(ys, top, bottom))
            self.block(gaps < self.clearance, BLOCKED, window)

    def paint_polygon(self, polygon: Polygon) -> None:
        if polygon.filled:
            self._fill(polygon)
        if self.clearance or not polygon.filled:
            for start, end in polygon.edges():
                self._paint_edge(start, end, is_wall=not polygon.filled)

    def _fill(self, polygon: Polygon) -> None:
        """A centre is inside if an odd number of edges pass to the right of it."""
        window = self.window(polygon.bounds())
        xs = self.xs[window[1]] + ROUNDING * self.frame.cell_width
        ys = self.ys[window[0], None] + ROUNDING * self.frame.cell_height
        inside = np.zeros((len(ys), len(xs)), np.bool_)
        for (x0, y0), (x1, y1) in polygon.edges():
            if y0 != y1:
                inside ^= ((y0 > ys) != (y1 > ys)) & (xs < x0 + (ys - y0) * (x1 - x0) / (y1 - y0))
        self.block(inside, WALL, window)

    def _paint_edge(self, start: Vec2, end: Vec2, is_wall: bool) -> None:
        """A line has no inside, so as a wall it blocks every cell that it passes through."""
        width, height = self.frame.cell_width, self.frame.cell_height
        bounds = Polygon((start, end)).bounds()
        window = self.window(bounds, self.clearance + max(width, height))
        xs, ys = self.xs[window[1]] - start.x, self.ys[window[0], None] - start.y
        dx, dy = end - start
        along = np.clip((xs * dx + ys * dy) / (dx * dx + dy * dy or 1.0), 0.0, 1.0)
        self.block(np.hypot(xs - along * dx, ys - along * dy) < self.clearance, BLOCKED, window)
        if is_wall:
            xs, ys = xs - ROUNDING * width, ys - ROUNDING * height
            beside = (abs(2 * xs - dx) < abs(dx) + width) & (abs(2 * ys - dy) < abs(dy) + height)
            astride = 2 * abs(xs * dy - ys * dx) <= abs(dy) * width + abs(dx) * height
            self.block(beside & astride, WALL, window)

    def sample(self, tiles: TileGrid, frame: GridBounds) -> Mask:
        """Which cells have their centres on a tile."""
        columns, rows = places(frame, self.xs, self.ys)
        left, top = max(columns[0] - 1, 0), max(rows[0] - 1, 0)
        return _present(tiles, left, top, columns[-1], rows[-1])[rows - top][:, columns - left]

    def paint_near_tiles(self, tiles: TileGrid, frame: GridBounds) -> None:
        """Block the centres within the clearance of a tile, measuring along each axis in turn."""
        reach = self.clearance
        columns, rows = places(
            frame, self.xs[[0, -1]] + (-reach, reach), self.ys[[0, -1]] + (-reach, reach)
        )
        left, top = max(columns[0] - 1, 0), max(rows[0] - 1, 0)
        squares = np.where(_present(tiles, left, top, columns[1], rows[1]), 0.0, math.inf)
        xs = self.xs - (frame.left + (left - 1) * frame.cell_width)
        ys = self.ys - (frame.top + (top - 1) * frame.cell_height)
        squares = _spread(squares.T, xs, frame.cell_width, reach)
        squares = _spread(squares.T, ys, frame.cell_height, reach)
        self.block(squares < reach * reach * (1 - ROUNDING), BLOCKED)


def places(frame: GridBounds, xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
    """The padded column of each x, and the padded row of each y."""
    columns = np.clip((xs - frame.left) / frame.cell_width + 1 + ROUNDING, 0, frame.columns + 1)
    rows = np.clip((ys - frame.top) / frame.cell_height + 1 + ROUNDING, 0, frame.rows + 1)
    return columns.astype(np.int64), rows.astype(np.int64)


def _present(tiles: TileGrid, left: int, top: int, right: int, bottom: int) -> Mask:
    """Where a box of a layer has tiles, padded all round with none."""
    present = np.zeros((bottom - top + 2, right - left + 2), np.bool_)
    part = tile_array(tiles, (left, top, right, bottom))
    present[1 : 1 + part.shape[0], 1 : 1 + part.shape[1]] = part != NO_TILE
    return present


def _spread(squares: Floats, positions: Floats, tile_size: float, reach: float) -> Floats:
    """For each position, the least of a line of tiles' `squares` plus the squared gap to it."""
    own = np.clip(positions / tile_size, 0, len(squares) - 1).astype(np.int64)
    least = np.full((len(positions), squares.shape[1]), math.inf)
    most_away = math.ceil(min(reach / tile_size, len(squares)))
    for away in range(-most_away, most_away + 1):
        line = np.clip(own + away, 0, len(squares) - 1)
        near_side = line.astype(np.float64) * tile_size
        gaps = _gaps(positions, near_side, near_side + tile_size)
        np.minimum(least, squares[line] + (gaps * gaps)[:, None], out=least)
    return least


def _gaps(positions: Floats, low: Floats | float, high: Floats | float) -> Floats:
    return np.maximum(np.maximum(low - positions, positions - high), 0.0)


@functools.lru_cache(256)
def _tag(cost: float, kind: str) -> int:
    return zlib.crc32(ascii((cost, kind)).encode()) | 1
