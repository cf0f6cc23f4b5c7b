"""Solid tiles as walls: the boxes near a body, and the first one on a line."""

import math
from typing import NamedTuple

from ecs_keep.components.tiles import TileMap
from ecs_keep.core import Node, Vec2
from ecs_keep.core.tile_grid import NO_TILE, TileGrid, tile_at
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.physics.geometry import Contact
from ecs_keep.systems.physics.shapes import Box
from ecs_keep.systems.verbs.tiles import tile_frame

_ON_LINE = 1e-9  # In tiles.


class _Sheet(NamedTuple):
    node: Node
    tiles: TileGrid
    column: int
    row: int


class Lattice:
    """The solid layers whose cells line up, taken as one, so that no line slips between them."""

    def __init__(self, origin: Vec2, size: Vec2) -> None:
        self.origin, self.size = origin, size
        self.sheets: list[_Sheet] = []
        self.extent: tuple[float, ...] = (math.inf, math.inf, -math.inf, -math.inf)

    def take(self, node: Node, tiles: TileGrid, origin: Vec2, size: Vec2) -> bool:
        """Add a layer if it lines up."""
        x, y = self._in_cells(origin)
        if size != self.size or x % 1 or y % 1:
            return False
        self.sheets.append(_Sheet(node, tiles, int(x), int(y)))
        left, top, right, bottom = self.extent
        right, bottom = max(right, x + tiles.width), max(bottom, y + tiles.height)
        self.extent = min(left, x), min(top, y), right, bottom
        return True

    def boxes(self, box: Box) -> list[Box]:
        """The solid tiles that overlap a box, and perhaps some that touch it."""
        (x, y), (width, height), (left, top, right, bottom) = self.origin, self.size, self.extent
        left, right = max((box[0] - x) / width, left), min((box[2] - x) / width, right)
        top, bottom = max((box[1] - y) / height, top), min((box[3] - y) / height, bottom)
        if left > right or top > bottom:
            return []
        columns = range(math.floor(left), math.ceil(right))
        return [
            (x + column * width, y + row * height, x + (column + 1) * width, y + (row + 1) * height)
            for row in range(math.floor(top), math.ceil(bottom))
            for column in columns
            if self._wall_at(column, row)
        ]

    def first_contact(self, a: Vec2, b: Vec2) -> tuple[Contact, Node] | None:
        """Amanatides and Woo's walk through the cells, with care where it runs on a border."""
        (x, y), (end_x, end_y) = self._in_cells(a), self._in_cells(b)
        dx, dy = end_x - x, end_y - y
        t, last = self._clip(x, y, dx, dy)
        if t >= last or not (dx or dy):
            return None
        step_x, step_y = (dx > 0) - (dx < 0), (dy > 0) - (dy < 0)
        column, row = _first_cell(x + dx * t, step_x), _first_cell(y + dy * t, step_y)
        # Along a border, the cell on its far side is `aside` from the one walked through.
        aside_x, aside_y = int(not dx and not x % 1), int(not dy and not y % 1)
        close = _ON_LINE / max(abs(dx), abs(dy))
        wall, wall_at = None, self._wall_at
        way: tuple[float, float] = b - a
        while True:
            wall = wall or (wall_at(column - aside_x, row - aside_y) and wall_at(column, row))
            if wall:
                return Contact(t, (Vec2() - way).normalized()), wall
            next_x = (column + (dx > 0) - x) / dx if dx else math.inf
            next_y = (row + (dy > 0) - y) / dy if dy else math.inf
            t = min(next_x, next_y)
            if t >= last - close:
                return None
            way = move_x, move_y = step_x * (next_x < t + close), step_y * (next_y < t + close)
            if move_x and move_y:
                wall = wall_at(column + move_x, row) and wall_at(column, row + move_y)
            elif aside_x or aside_y:
                wall = self._pinch(column, row, (move_x, move_y), (aside_x, aside_y))
            column, row = column + move_x, row + move_y

    def _pinch(
        self, column: int, row: int, move: tuple[int, int], aside: tuple[int, int]
    ) -> Node | None:
        """A wall where the border being followed goes between two tiles that meet at a corner."""
        ahead_x, ahead_y, wall_at = column + move[0], row + move[1], self._wall_at
        return (wall_at(column, row) and wall_at(ahead_x - aside[0], ahead_y - aside[1])) or (
            wall_at(column - aside[0], row - aside[1]) and wall_at(ahead_x, ahead_y)
        )

    def _wall_at(self, column: int, row: int) -> Node | None:
        for node, tiles, first_column, first_row in self.sheets:
            if tile_at(tiles, column - first_column, row - first_row) != NO_TILE:
                return node
        return None

    def _clip(self, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
        """The fractions between which a line is within a cell of the tiles."""
        first, last = 0.0, 1.0
        left, top, right, bottom = self.extent
        for start, change, low, high in (
            (x, dx, left - 1, right + 1),
            (y, dy, top - 1, bottom + 1),
        ):
            if change:
                enters, leaves = sorted(((low - start) / change, (high - start) / change))
                first, last = max(first, enters), min(last, leaves)
            elif not low < start < high:
                return 1.0, 0.0
        return first, last

    def _in_cells(self, point: tuple[float, ...]) -> tuple[float, float]:
        (left, top), (width, height) = self.origin, self.size
        return _snap((point[0] - left) / width), _snap((point[1] - top) / height)


def _snap(cells: float) -> float:
    whole = (cells + 0.5) // 1
    return whole if abs(cells - whole) < _ON_LINE else cells


def _first_cell(at: float, step: int) -> int:
    return math.ceil(at) - 1 if step < 0 else math.floor(at)


class TileWalls(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changes = self.watch(TileMap, placement=True)
        self._by_mask: dict[int, list[Lattice]] = {}

    def refresh(self) -> None:
        if self._changes:
            self._changes.clear()
            self._by_mask.clear()

    def lattices(self, mask: int) -> list[Lattice]:
        self.refresh()
        if mask not in self._by_mask:
            self._by_mask[mask] = self._gather(mask)
        return self._by_mask[mask]

    def _gather(self, mask: int) -> list[Lattice]:
        lattices: list[Lattice] = []
        for node, tile_map in self.state.store.all(TileMap):
            frame = tile_frame(node, tile_map)
            if frame is None or not tile_map.collision or not tile_map.layer & mask:
                continue
            for tiles in (layer.tiles for layer in tile_map.layers if layer.solid):
                if not any(lattice.take(node, tiles, *frame) for lattice in lattices):
                    lattices.append(Lattice(*frame))
                    lattices[-1].take(node, tiles, *frame)
        return lattices
