"""Which squares of fog a view touches."""

import math

import numpy as np

from ecs_keep.runtime.arrays import Floats2, Ints2
from ecs_keep.runtime.jit import kernel, subkernel
from ecs_keep.systems.physics.kernels.tiles import cells_in, is_solid, tile_box
from ecs_keep.systems.physics.records import Tiles
from ecs_keep.systems.senses.records import Eye
from ecs_keep.systems.spatial.kernels.tree import Box

_TOUCH = 1e-4  # In squares. So the face of a wall brings the square behind it into view.


@kernel
def touched_blocks(tiles: Tiles, eye: Eye, corners: Floats2, size: float) -> tuple[int, int, Ints2]:
    """The squares that the fan from an eye to its corners touches, in blocks of 8 by 8 bits.

    A solid tile comes into view whole. Gives the first block's column and row, and the blocks.
    """
    x, y = eye.x, eye.y
    left, top, right, bottom = x, y, x, y
    for at in range(len(corners)):
        left, right = min(left, corners[at, 0]), max(right, corners[at, 0])
        top, bottom = min(top, corners[at, 1]), max(bottom, corners[at, 1])
    column, row = (math.floor(left / size) >> 3) - 1, (math.floor(top / size) >> 3) - 1
    after, below = (math.floor(right / size) >> 3) + 2, (math.floor(bottom / size) >> 3) + 2
    blocks = np.zeros((below - row, after - column), np.int64)
    for at in range(len(corners)):
        xs = x / size, corners[at - 1, 0] / size, corners[at, 0] / size
        ys = y / size, corners[at - 1, 1] / size, corners[at, 1] / size
        for line in range(math.floor(min(ys) - _TOUCH), math.floor(max(ys) + _TOUCH) + 1):
            low, high = _span(xs, ys, line - _TOUCH, line + 1 + _TOUCH)
            if low > high:
                continue
            first, last = math.floor(low - _TOUCH), math.floor(high + _TOUCH)
            for block in range(first >> 3, (last >> 3) + 1):
                start, end = max(first - 8 * block, 0), min(last - 8 * block, 7) + 1
                bits = np.int64((1 << end) - (1 << start))
                blocks[(line >> 3) - row, block - column] |= bits << 8 * (line & 7)
    box = left - size, top - size, right + size, bottom + size
    for sheet in tiles.sheets:
        first, first_row, end, end_row = cells_in(sheet, box)
        if sheet["layer"] & eye.mask and size < max(sheet["width"], sheet["height"]) < 1e290:
            for down in range(first_row, end_row):
                for across in range(first, end):
                    if is_solid(sheet, tiles.cells, across, down):
                        _spread(blocks, 8 * column, 8 * row, tile_box(sheet, across, down), size)
    return column, row, blocks


@subkernel
def _spread(blocks: Ints2, column: int, row: int, tile: Box, size: float) -> None:
    """Set all the squares that lie within a tile, if one of them is set."""
    left = math.ceil(max(tile[0] / size - column - _TOUCH, 0.0))
    top = math.ceil(max(tile[1] / size - row - _TOUCH, 0.0))
    right = math.floor(min(tile[2] / size - column + _TOUCH, 8.0 * blocks.shape[1]))
    bottom = math.floor(min(tile[3] / size - row + _TOUCH, 8.0 * blocks.shape[0]))
    is_set = 0
    for _ in range(2):  # The first pass finds out, and the second reaches every square.
        for y in range(top, bottom):
            for x in range(left, right):
                is_set |= blocks[y >> 3, x >> 3] >> 8 * (y & 7) + (x & 7) & 1
                blocks[y >> 3, x >> 3] |= is_set << 8 * (y & 7) + (x & 7)


@subkernel
def _span(
    xs: tuple[float, float, float], ys: tuple[float, float, float], top: float, bottom: float
) -> tuple[float, float]:
    """How far a triangle reaches to each side, between two heights."""
    low, high = math.inf, -math.inf
    for a in range(3):
        b = (a + 1) % 3
        if top <= ys[a] <= bottom:
            low, high = min(low, xs[a]), max(high, xs[a])
        for level in (top, bottom):
            if (ys[a] < level) != (ys[b] < level):
                x = xs[a] + (xs[b] - xs[a]) * ((level - ys[a]) / (ys[b] - ys[a]))
                low, high = min(low, x), max(high, x)
    return low, high
