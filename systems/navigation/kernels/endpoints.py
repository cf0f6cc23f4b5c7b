"""Where a route begins and ends when its own cells will not do."""

import math

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.navigation.grid import (
    BLOCKED,
    EXPANDED,
    OPEN,
    STEP_X,
    STEP_Y,
    TOLERANCE,
    Cells,
    Grid,
    Heap,
    Nodes,
)
from ecs_keep.systems.navigation.grid_bounds import GridBounds
from ecs_keep.systems.navigation.kernels.heap import lift, pop
from ecs_keep.systems.navigation.kernels.raycast import cell_at, centre, distance

WALL_PENALTY = 1000.0  # Whoever is inside a wall leaves it first, and does not tunnel along it.


@kernel
def claim_points(frame: GridBounds, number: int, points: Floats2, numbers: Ints) -> None:
    """Give a map's number to each point that lies on it, unless another map has."""
    for at in range(len(points)):
        column = (points[at, 0] - frame.left) / frame.cell_width
        row = (points[at, 1] - frame.top) / frame.cell_height
        if numbers[at] < 0 and 0 <= column < frame.columns and 0 <= row < frame.rows:
            numbers[at] = number


@kernel
def nearest_cells(
    grid: Grid,
    pieces: Cells,
    areas: Cells,
    wanted: Ints,
    x: float,
    y: float,
    limit: float,
    found: Cells,
) -> tuple[int, int]:
    """Write the open cells that are nearest to a point, and within `limit`, to `found`.

    If any areas are `wanted`, only their cells count. It looks in widening rings, and gives the
    number of cells found and the number looked at.
    """
    columns, rows = grid.stride - 2, len(grid.cells) // grid.stride - 2
    inside_x = min(max(x, grid.left), grid.left + columns * grid.cell_width)
    inside_y = min(max(y, grid.top), grid.top + rows * grid.cell_height)
    column = min(int((inside_x - grid.left) / grid.cell_width) + 1, columns)
    row = min(int((inside_y - grid.top) / grid.cell_height) + 1, rows)
    outside, cell_side = distance(x, y, inside_x, inside_y), min(grid.cell_width, grid.cell_height)
    slack = TOLERANCE * cell_side
    count = looked_at = 0
    for ring in range(max(columns, rows)):
        if distance(0.0, 0.0, outside, max(ring - 0.5, 0.0) * cell_side) > limit + slack:
            break
        for side in range(4 if ring else 1):
            left, top, right, bottom = _side_of_ring(column, row, ring, side)
            left, top, right, bottom = (
                max(left, 1),
                max(top, 1),
                min(right, columns),
                min(bottom, rows),
            )
            for line in range(top, bottom + 1 if left <= right else top):
                looked_at += right - left + 1
                for cell in range(line * grid.stride + left, line * grid.stride + right + 1):
                    if grid.cells[cell] != OPEN or not _is_among(areas[pieces[cell]], wanted):
                        continue
                    centre_x, centre_y = centre(grid, cell)
                    gap = distance(x, y, centre_x, centre_y)
                    if gap < limit - slack:
                        count, limit = 0, gap
                    if gap <= limit + slack and count < len(found):
                        found[count] = cell
                        count += 1
    return count, looked_at


@inlined
def _side_of_ring(column: int, row: int, ring: int, side: int) -> tuple[int, int, int, int]:
    """The first and last column and row of a square ring's top, bottom, left or right side."""
    offset = ring if side & 1 else -ring
    if side < 2:
        return column - ring, row + offset, column + ring, row + offset
    return column + offset, row - ring + 1, column + offset, row + ring - 1


@inlined
def _is_among(area: int, wanted: Ints) -> bool:
    index = 0
    while index < len(wanted) and wanted[index] != area:
        index += 1
    return index < len(wanted) or len(wanted) == 0


@kernel
def step_out(
    grid: Grid, nodes: Nodes, heap: Heap, visit: int, x: float, y: float, found: Cells
) -> tuple[int, int]:
    """Dijkstra's search from a point to the nearest open cells, by ways that enter no wall.

    Writes those cells to `found`; each node's `before` leads back. Gives their number and the
    cells expanded.
    """
    start = cell_at(grid, x, y)
    nodes[start]["visit"], nodes[start]["cost"] = visit, 0.0
    lift(heap, nodes, 0, 0.0, start)
    size, count, expanded, nearest = 1, 0, 0, math.inf
    while size and heap[0]["key"] <= nearest and count < len(found):
        size, expanded = size - 1, expanded + 1
        cell = pop(heap, nodes, size)
        if grid.cells[cell] == OPEN:
            found[count] = cell
            count += 1
            nearest = min(nearest, nodes[cell]["cost"] + TOLERANCE * grid.cell_width)
            continue
        from_x, from_y = (x, y) if cell == start else centre(grid, cell)
        for direction in range(8 if grid.diagonal else 4):
            across, down = STEP_X[direction], STEP_Y[direction] * grid.stride
            beside, node = cell + across + down, nodes[cell + across + down]
            if not _may_pass(grid, cell, across, down):
                continue
            to_x, to_y = centre(grid, beside)
            penalty = WALL_PENALTY if grid.cells[beside] > BLOCKED else 1.0
            cost = nodes[cell]["cost"] + distance(from_x, from_y, to_x, to_y) * penalty
            if node["visit"] != visit:
                node["visit"], node["place"] = visit, size
                size += 1
            elif node["place"] == EXPANDED or node["cost"] <= cost:
                continue
            node["cost"], node["before"] = cost, cell
            lift(heap, nodes, node["place"], cost, beside)
    return count, expanded


@inlined
def _may_pass(grid: Grid, cell: int, across: int, down: int) -> bool:
    """A straight move may stay within the wall that it is in. A diagonal passes no wall."""
    cells = grid.cells
    if across and down:
        return bool(
            max(cells[cell + across], cells[cell + down], cells[cell + across + down]) <= BLOCKED
        )
    return bool(cells[cell + across + down] <= cells[cell])
