"""The distance from each cell's centre to the nearest blocked cell."""

import numpy as np

from ecs_keep.runtime.arrays import Bytes2, Floats, Floats2
from ecs_keep.runtime.jit import kernel
from ecs_keep.systems.navigation.grid import OPEN


@kernel
def write_distances(
    cells: Bytes2, squares: Floats2, box: tuple[int, int, int, int], gaps_x: Floats, gaps_y: Floats
) -> None:
    """A separable distance transform of a box: down the columns, then along the rows.

    `gaps_x[n]` is the squared gap between a centre and a cell n columns away. The last gap of each
    axis is the limit: no cell that far off is looked at.
    """
    left, top, right, bottom = box
    reach_x, reach_y = len(gaps_x) - 1, len(gaps_y) - 1
    first, last = max(left - reach_x, 0), min(right + reach_x, cells.shape[1])
    upper, lower = max(top - reach_y, 0), min(bottom + reach_y, cells.shape[0])
    rows_off = np.empty((lower - upper, last - first), np.int32)
    for row in range(lower - upper):
        for column in range(last - first):
            above = rows_off[row - 1, column] + 1 if row else reach_y
            is_open = cells[upper + row, first + column] == OPEN
            rows_off[row, column] = min(above, reach_y) if is_open else 0
    for row in range(lower - upper - 2, -1, -1):
        for column in range(last - first):
            rows_off[row, column] = min(rows_off[row, column], rows_off[row + 1, column] + 1)
    for row in range(top - upper, bottom - upper):
        for column in range(left - first, right - first):
            nearest = min(gaps_y[rows_off[row, column]], gaps_x[reach_x])
            away = 1
            # The padding is blocked, so this ends before it could leave the array.
            while gaps_x[away] < nearest:
                rows = min(rows_off[row, column - away], rows_off[row, column + away])
                nearest = min(nearest, gaps_x[away] + gaps_y[rows])
                away += 1
            squares[upper + row, first + column] = nearest
