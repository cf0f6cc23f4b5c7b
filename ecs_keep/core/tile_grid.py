"""An immutable grid of tile numbers that is cheap to change and to compare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.validation import BadValueError

NO_TILE = -1
MAX_CELLS = 16_777_216

Rows: TypeAlias = Sequence[Sequence[int | None]] | NDArray[Any]


class TileGrid:
    """A layer's tiles: `grid[row][column]` is a number, or None for no tile.

    A changed grid shares its untouched rows with the old one, so changing a tile costs one row,
    and so does finding what changed.
    """

    __slots__ = ("_rows", "_width")

    def __init__(self, rows: Iterable[NDArray[np.int32]] = (), width: int = 0) -> None:
        self._rows = tuple(rows)
        self._width = width

    @property
    def width(self) -> int:
        """In tiles."""
        return self._width

    @property
    def height(self) -> int:
        """In tiles."""
        return len(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> tuple[int | None, ...]:
        """One row."""
        return tuple(None if tile == NO_TILE else tile for tile in self._rows[row].tolist())

    def __iter__(self) -> Iterator[tuple[int | None, ...]]:
        return map(self.__getitem__, range(self.height))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileGrid) and changed_box(self, other) is None

    def __hash__(self) -> int:
        return hash((self.width, self.height))

    def __repr__(self) -> str:
        return f"<{self.width} by {self.height} tiles>"

    @staticmethod
    def _checked(value: Any) -> TileGrid:
        if isinstance(value, TileGrid):
            return value
        wrong = BadValueError("rows of equal length, each tile a number from 0 or None", value)
        try:
            if len(value) and len(value) * len(value[0]) > MAX_CELLS:
                raise BadValueError(f"at most {MAX_CELLS:,} cells", (len(value[0]), len(value)))
            rows = value
            if not isinstance(value, np.ndarray):
                rows = [[NO_TILE if tile is None else tile for tile in row] for row in value]
            tiles = np.asarray(rows)
        except (TypeError, ValueError, LookupError):
            raise wrong from None
        if not tiles.size:
            return TileGrid()
        if tiles.ndim != 2 or tiles.dtype.kind not in "iu":
            raise wrong
        if tiles.min() < NO_TILE or tiles.max() > np.iinfo(np.int32).max:
            raise wrong
        return TileGrid(tiles.astype(np.int32), tiles.shape[1])


def tile_rows(grid: TileGrid) -> tuple[NDArray[np.int32], ...]:
    return grid._rows


def tile_at(grid: TileGrid, column: int, row: int) -> int:
    """One tile; `NO_TILE` outside the grid."""
    if 0 <= row < len(grid._rows) and 0 <= column < grid._width:
        return grid._rows[row].item(column)
    return NO_TILE


def tile_array(grid: TileGrid, box: tuple[int, int, int, int] | None = None) -> NDArray[np.int32]:
    """A copy, indexed [row, column], of all or of (left, top, right, bottom), ends excluded."""
    left, top, right, bottom = box or (0, 0, grid._width, len(grid._rows))
    rows = [row[left:right] for row in grid._rows[top:bottom]]
    return np.array(rows, np.int32) if rows else np.empty((0, 0), np.int32)


def with_tile(grid: TileGrid, column: int, row: int, tile: int) -> TileGrid:
    changed = grid._rows[row].copy()
    changed[column] = tile
    return TileGrid((*grid._rows[:row], changed, *grid._rows[row + 1 :]), grid._width)


def changed_box(grid: TileGrid, old: TileGrid) -> tuple[int, int, int, int] | None:
    """The box round every tile that differs, or None if none does."""
    if (old.width, old.height) != (grid.width, grid.height):
        return 0, 0, max(old.width, grid.width), max(old.height, grid.height)
    spans = [
        (row, differing[0], differing[-1])
        for row, (ours, theirs) in enumerate(zip(grid._rows, old._rows, strict=True))
        if ours is not theirs and (differing := np.flatnonzero(ours != theirs)).size
    ]
    if not spans:
        return None
    rows, firsts, lasts = zip(*spans, strict=True)
    return int(min(firsts)), rows[0], int(max(lasts)) + 1, rows[-1] + 1
