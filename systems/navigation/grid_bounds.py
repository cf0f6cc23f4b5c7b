"""Where a map's cells lie in the world, and boxes of them."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from ecs_keep.core import KeepError
from ecs_keep.core.tile_grid import MAX_CELLS
from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.physics.shapes import Box

Window: TypeAlias = tuple[slice, slice]

ROUNDING = 1e-9
"""In cells: a centre this near a border is on it."""
FARTHEST = 1e15
"""From the origin, both in units and in cells. Past it, a float cannot tell cells apart."""
SMALLEST_CELL = 1e-15


class CellBox(NamedTuple):
    """Columns and rows, counted in the padded map. The right and the bottom are left out."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    @property
    def window(self) -> Window:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, columns: int, rows: int) -> "CellBox":
        left, top, right, bottom = self
        return CellBox(left - columns, top - rows, right + columns, bottom + rows)

    def within(self, other: "CellBox") -> "CellBox":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return CellBox(left, top, max(left, right), max(top, bottom))


class GridBounds(NamedTuple):
    """A map's top left corner, the size of a cell, and how many there are."""

    left: float = 0.0
    top: float = 0.0
    cell_width: float = 1.0
    cell_height: float = 1.0
    columns: int = 0
    rows: int = 0

    @property
    def whole(self) -> CellBox:
        return CellBox(1, 1, self.columns + 1, self.rows + 1)

    @property
    def padded_shape(self) -> tuple[int, int]:
        return self.rows + 2, self.columns + 2

    def check_size(self, owner: object, cure: str) -> None:
        if self.columns * self.rows > MAX_CELLS:
            raise KeepError(
                f"{owner}: a map may have {MAX_CELLS:,} cells at most, and this one is "
                f"{self.columns:,} by {self.rows:,}. {cure}"
            )
        reach, cell = max(map(abs, self.bounds(self.whole))), min(self.cell_width, self.cell_height)
        if not (cell >= SMALLEST_CELL and reach <= FARTHEST * min(cell, 1)):
            raise KeepError(
                f"{owner}: a map must lie within {FARTHEST:g} units and as many cells of the "
                f"origin, with cells of {SMALLEST_CELL:g} or more. This one starts at "
                f"({self.left:g}, {self.top:g}), with cells of {cell:g}. Move it or scale it."
            )

    def cell(self, x: float, y: float) -> int:
        """The index of the cell that holds a point. Off the map it is 0, which is padding."""
        left, top, width, height, columns, rows = self
        column, row = (x - left) / width, (y - top) / height
        if 0 <= column < columns and 0 <= row < rows:
            return (int(row) + 1) * (columns + 2) + int(column) + 1
        return 0

    def centre(self, cell: int) -> tuple[float, float]:
        left, top, width, height, columns, _ = self
        row, column = divmod(cell, columns + 2)
        return left + (column - 0.5) * width, top + (row - 0.5) * height

    def centres(self, box: CellBox) -> tuple[Floats, Floats]:
        """The x of each column's centres, and the y of each row's."""
        xs = self.left + (np.arange(box.left, box.right) - 0.5) * self.cell_width
        return xs, self.top + (np.arange(box.top, box.bottom) - 0.5) * self.cell_height

    def cells_in(self, bounds: Box, margin: float = 0.0) -> CellBox:
        """The cells whose centres are in a rectangle, which owns its left and top borders."""
        left, top, right, bottom = bounds
        return CellBox(
            _first_from(left - margin - self.left, self.cell_width, self.columns),
            _first_from(top - margin - self.top, self.cell_height, self.rows),
            _first_from(right + margin - self.left, self.cell_width, self.columns),
            _first_from(bottom + margin - self.top, self.cell_height, self.rows),
        )

    def bounds(self, box: CellBox) -> Box:
        left, top, width, height, _, _ = self
        x, y = left - width, top - height
        return (
            x + box.left * width,
            y + box.top * height,
            x + box.right * width,
            y + box.bottom * height,
        )


def _first_from(offset: float, cell_size: float, count: int) -> int:
    return math.ceil(min(max(offset / cell_size - 0.5 - ROUNDING, 0.0), count)) + 1


class Stale:
    """Boxes of cells that have to be worked out again."""

    # Seeing to one more box takes as long as this many more cells.
    _BOX_COST = 2000
    _MOST_BOXES = 1024

    def __init__(self, *boxes: CellBox) -> None:
        self.boxes = [box for box in boxes if box.area]

    def add(self, box: CellBox) -> None:
        if not box.area:
            return
        if self.boxes and self._merging_pays([self.boxes[-1], box]):
            box = _round([self.boxes.pop(), box])
        self.boxes.append(box)
        if len(self.boxes) > self._MOST_BOXES:
            self.boxes = [_round(self.boxes)]

    def take(self) -> list[CellBox]:
        boxes, self.boxes = self.boxes, []
        return [_round(boxes)] if len(boxes) > 1 and self._merging_pays(boxes) else boxes

    def _merging_pays(self, boxes: list[CellBox]) -> bool:
        apart = sum(box.area for box in boxes) + (len(boxes) - 1) * self._BOX_COST
        return _round(boxes).area <= apart


def _round(boxes: list[CellBox]) -> CellBox:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return CellBox(min(lefts), min(tops), max(rights), max(bottoms))
