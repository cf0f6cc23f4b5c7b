"""Straight walks between any two points: whether they are clear, and what they cost."""

import math

from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import (
    EAST,
    HOP,
    SOUTH,
    TOLERANCE,
    WALK,
    WALL,
    Grid,
    Links,
)


@inlined
def in_cells(grid: Grid, x: float, y: float) -> tuple[float, float]:
    """A point as a column and a row, which are whole numbers at a cell's top left corner."""
    return (x - grid.left) / grid.cell_width + 1, (y - grid.top) / grid.cell_height + 1


@inlined
def cell_at(grid: Grid, x: float, y: float) -> int:
    """The cell that holds a point. Off the map it is cell 0, which is padding."""
    column, row = (x - grid.left) / grid.cell_width, (y - grid.top) / grid.cell_height
    if 0 <= column < grid.stride - 2 and 0 <= row < len(grid.cells) / grid.stride - 2:
        return (int(row) + 1) * grid.stride + int(column) + 1
    return 0


@inlined
def centre(grid: Grid, cell: int) -> tuple[float, float]:
    row = cell // grid.stride
    column = cell - row * grid.stride
    return grid.left + (column - 0.5) * grid.cell_width, grid.top + (row - 0.5) * grid.cell_height


@inlined
def distance(x0: float, y0: float, x1: float, y1: float) -> float:
    return math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))


@inlined
def octile(columns: int, rows: int, across: float, down: float, slant: float) -> float:
    """The length of the shortest way over open floor, given the lengths of the three moves."""
    both = min(abs(columns), abs(rows))
    return both * slant + (abs(columns) - both) * across + (abs(rows) - both) * down


@inlined
def move_lengths(grid: Grid) -> tuple[float, float, float]:
    """Across, down and slantwise. With no diagonals the last takes two moves."""
    width, height = grid.cell_width, grid.cell_height
    return width, height, distance(0.0, 0.0, width, height) if grid.diagonal else width + height


@subkernel
def is_clear(grid: Grid, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a box the size of a cell, carried along the line, touches open cells alone."""
    if not (cell_at(grid, x0, y0) and cell_at(grid, x1, y1)):
        return False
    # Take the line a row at a time if it is shallow, and a column at a time if it is steep.
    (along0, lane0), (along1, lane1) = in_cells(grid, x0, y0), in_cells(grid, x1, y1)
    direction, step, lane_step = EAST, 1, grid.stride
    if abs(lane1 - lane0) > abs(along1 - along0):
        along0, lane0, along1, lane1 = lane0, along0, lane1, along1
        direction, step, lane_step = SOUTH, grid.stride, 1
    if lane1 < lane0:
        along0, lane0, along1, lane1 = along1, lane1, along0, lane0
    half = 0.5 - TOLERANCE
    is_level = lane1 - lane0 < TOLERANCE
    slope = 0.0 if is_level else (along1 - along0) / (lane1 - lane0)
    for lane in range(int(lane0 - half), int(lane1 + half) + 1):
        enters = along0 + (max(lane - half, lane0) - lane0) * slope
        leaves = along1 - (lane1 - min(lane + 1 + half, lane1)) * slope
        first, last = int(min(enters, leaves) - half), int(max(enters, leaves) + half)
        jump = grid.jumps[lane * lane_step + first * step, direction]
        while jump > 0 and first + jump < last:
            first += jump
            jump = grid.jumps[lane * lane_step + first * step, direction]
        if jump <= 0 and first - jump <= last:
            return False
    return True


@subkernel
def cost_along(grid: Grid, x0: float, y0: float, x1: float, y1: float) -> float:
    """Each cell's cost times the length walked in it, by Amanatides and Woo's traversal."""
    (column0, row0), (column1, row1) = in_cells(grid, x0, y0), in_cells(grid, x1, y1)
    columns, rows = abs(column1 - column0), abs(row1 - row0)
    if columns + rows < TOLERANCE:
        return 0.0
    # The shares of the line at which it next crosses into another column, and another row.
    next_column, next_row = _first_crossing(column0, column1), _first_crossing(row0, row1)
    column_step = 1 if column1 > column0 else -1
    row_step = grid.stride if row1 > row0 else -grid.stride
    sliver = TOLERANCE / (columns + rows) / 2
    cell = int(row0) * grid.stride + int(column0)
    done = total = 0.0
    while done < 1 - sliver:
        until = min(next_column, next_row)
        if until > 1 - sliver:
            until = 1.0
        # A line through a corner pays nothing for the cells that rounding lets it graze.
        if until > done + sliver:
            total += (until - done) * grid.costs[cell]
            done = until
        if next_column < next_row:
            cell, next_column = cell + column_step, next_column + 1 / columns
        else:
            cell, next_row = cell + row_step, next_row + 1 / rows
    return total * distance(x0, y0, x1, y1)


@inlined
def _first_crossing(start: float, end: float) -> float:
    if start == end:
        return math.inf
    return (int(start) + (end > start) - start) / (end - start)


@subkernel
def leg_is_cut(grid: Grid, x0: float, y0: float, x1: float, y1: float, leg: int) -> bool:
    """Whether a leg of a route can no longer be walked. Walls do not cut a link."""
    if leg == WALK:
        return not is_clear(grid, x0, y0, x1, y1)
    was_walled_in = grid.cells[cell_at(grid, x0, y0)] == WALL
    return leg == HOP and grid.cells[cell_at(grid, x1, y1)] >= WALL + was_walled_in


@kernel
def least_by_link(grid: Grid, links: Links, start: int, goal: int) -> float:
    """A cost that no route between two cells can beat if it takes a link."""
    to_link = from_link = math.inf
    for link in links:
        to_link = min(to_link, _least_walk(grid, start, link["entry"]) + link["full_cost"])
        from_link = min(from_link, _least_walk(grid, link["exit"], goal))
    return to_link + from_link


@subkernel
def _least_walk(grid: Grid, start: int, goal: int) -> float:
    rows = goal // grid.stride - start // grid.stride
    across, down, slant = move_lengths(grid)
    return grid.least_cost * octile(goal - start - rows * grid.stride, rows, across, down, slant)


@kernel
def is_best_straight(grid: Grid, links: Links, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether the straight line is clear, and no route could be cheaper."""
    if not is_clear(grid, x0, y0, x1, y1):
        return False
    least = distance(x0, y0, x1, y1) * grid.least_cost
    if not grid.uniform and cost_along(grid, x0, y0, x1, y1) > least * (1 + 1e-12):
        return False
    start, goal = cell_at(grid, x0, y0), cell_at(grid, x1, y1)
    return _least_walk(grid, start, goal) <= least_by_link(grid, links, start, goal)
