"""Reading a whole flood out, as a cost and a direction for each cell."""

import math

from ecs_keep.runtime.arrays import Floats, Floats2, Ints2
from ecs_keep.runtime.jit import kernel
from ecs_keep.systems.navigation.grid import Grid
from ecs_keep.systems.navigation.kernels.astar import best_move, scale_of


@kernel
def write_flow(grid: Grid, flooded: Floats, costs: Floats2, moves: Ints2) -> None:
    """The two tables have no padding. Cells that the flood did not reach are left as they are."""
    for row in range(costs.shape[0]):
        for column in range(costs.shape[1]):
            cell = (row + 1) * grid.stride + column + 1
            if flooded[cell] < math.inf:
                costs[row, column] = flooded[cell] / scale_of(grid)
                if flooded[cell] > 0:
                    moves[row, column] = best_move(grid, flooded, cell, -1)[0]
