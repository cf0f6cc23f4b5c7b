"""Jump point search (Harabor and Grastien), for ground that costs the same everywhere.

Of all equally short ways it looks only at the one that sweeps first and then runs straight. A sweep
is diagonal, or along a row where diagonals are not allowed. Straight runs come from a table.
"""

from typing import NamedTuple

from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import (
    EAST,
    EXPANDED,
    NORTH,
    SOUTH,
    STEP_X,
    STEP_Y,
    WEST,
    Cells,
    Grid,
    Heap,
    Nodes,
)
from ecs_keep.systems.navigation.kernels.heap import lift, pop
from ecs_keep.systems.navigation.kernels.raycast import move_lengths, octile

LONGEST_SWEEP = 16  # Then it waits its turn in the heap, for it may lead away from the target.
EAGERNESS = 1 + 1e-11  # Breaks ties towards the target, and is too small to change a length.


class Search(NamedTuple):
    nodes: Nodes
    heap: Heap
    visit: int
    stride: int
    target_x: int
    target_y: int
    lengths: tuple[float, float, float]


@kernel
def jump_search(
    grid: Grid, nodes: Nodes, heap: Heap, visit: int, start: int, goal: int, trail: Cells
) -> tuple[int, float, int]:
    """Write the turns of a shortest way to `trail`. Gives their number, its length, and the work.

    The two cells must be in one area. The search runs from the goal, so that the trail reads
    forwards.
    """
    stride = grid.stride
    search = Search(nodes, heap, visit, stride, start % stride, start // stride, move_lengths(grid))
    size = _reach(search, 0, goal % stride, goal // stride, 0.0, goal)
    work = 0
    while size:
        size -= 1
        cell = pop(heap, nodes, size)
        if cell == start:
            break
        size, steps = _expand(grid, search, size, cell)
        work += 4 + steps // 3
    return _retrace(grid, nodes, start, goal, trail), nodes[start]["cost"], work


@inlined
def _expand(grid: Grid, search: Search, size: int, origin: int) -> tuple[int, int]:
    """Reach every jump point that follows a cell. Gives the heap's size and the cells swept."""
    origin_y = origin // grid.stride
    origin_x = origin - origin_y * grid.stride
    wanted = _directions(grid, origin, origin_x, origin_y, search.nodes[origin]["before"])
    swept = 0
    for direction in range(8):
        if not wanted >> direction & 1:
            continue
        x, y, cell, cost = origin_x, origin_y, origin, search.nodes[origin]["cost"]
        if direction < 4 and (grid.diagonal or direction & 1):
            size = _run(grid, search, size, cell, x, y, direction, cost, origin)
            continue
        one, other = (direction & 3, (direction + 1) & 3) if grid.diagonal else (SOUTH, NORTH)
        length = search.lengths[2] if grid.diagonal else search.lengths[0]
        step_x, step_y = STEP_X[direction], STEP_Y[direction]
        for steps in range(1, LONGEST_SWEEP + 1):
            if not grid.moves[cell] >> direction & 1:
                break
            x, y, cell = x + step_x, y + step_y, cell + step_y * grid.stride + step_x
            cost, swept = cost + length, swept + 1
            if steps == LONGEST_SWEEP or (x == search.target_x and y == search.target_y):
                size = _reach(search, size, x, y, cost, origin)
                break
            size = _run(grid, search, size, cell, x, y, one, cost, origin)
            size = _run(grid, search, size, cell, x, y, other, cost, origin)
    return size, swept


@inlined
def _directions(grid: Grid, cell: int, x: int, y: int, before: int) -> int:
    """The bits of the directions worth taking from a cell, given where it was reached from."""
    moves: int = grid.moves[cell]
    if before == cell:
        return moves if grid.diagonal else moves & 0b1111
    before_y = before // grid.stride
    across, down = x - (before - before_y * grid.stride), y - before_y
    level, upright = EAST if across > 0 else WEST, SOUTH if down > 0 else NORTH
    if grid.diagonal and abs(across) == abs(down):
        slant = 4 + (level if (level + 1) & 3 == upright else upright)
        return moves & (1 << level | 1 << upright | 1 << slant)
    if not grid.diagonal and down == 0:
        return moves & (1 << level | 1 << SOUTH | 1 << NORTH)
    ahead = level if grid.diagonal and abs(across) > abs(down) else upright
    opened = moves & ~grid.moves[cell - STEP_Y[ahead] * grid.stride - STEP_X[ahead]]
    wanted = 1 << ahead
    right, left = (ahead + 1) & 3, (ahead + 3) & 3
    if opened >> right & 1:
        wanted |= 1 << right | grid.diagonal << (4 + ahead)
    if opened >> left & 1:
        wanted |= 1 << left | grid.diagonal << (4 + left)
    return moves & wanted


@inlined
def _run(
    grid: Grid,
    search: Search,
    size: int,
    cell: int,
    x: int,
    y: int,
    direction: int,
    cost: float,
    origin: int,
) -> int:
    """Go straight on to the next jump point, or to the target, if either comes before a wall."""
    steps = grid.jumps[cell, direction]
    step_x, step_y = STEP_X[direction], STEP_Y[direction]
    if (x == search.target_x) if direction & 1 else (y == search.target_y):
        to_target = (search.target_x - x) * step_x + (search.target_y - y) * step_y
        if 0 < to_target < abs(steps):
            steps = to_target
    if steps <= 0:
        return size
    cost += steps * (search.lengths[1] if direction & 1 else search.lengths[0])
    return _reach(search, size, x + steps * step_x, y + steps * step_y, cost, origin)


@inlined
def _reach(search: Search, size: int, x: int, y: int, cost: float, origin: int) -> int:
    """Note a way to a cell, if it is the shortest so far. Gives the heap's size."""
    cell = y * search.stride + x
    node = search.nodes[cell]
    if node["visit"] != search.visit:
        node["visit"], node["place"] = search.visit, size
        size += 1
    elif node["place"] == EXPANDED or node["cost"] <= cost * (2 - EAGERNESS):
        return size
    node["cost"], node["before"] = cost, origin
    across, down, slant = search.lengths
    rest = octile(search.target_x - x, search.target_y - y, across, down, slant)
    lift(search.heap, search.nodes, node["place"], cost + rest * EAGERNESS, cell)
    return size


@subkernel
def _retrace(grid: Grid, nodes: Nodes, cell: int, goal: int, trail: Cells) -> int:
    """Follow the jump points, and put back the elbow between each one's sweep and run."""
    trail[0] = cell
    count = 1
    while cell != goal:
        before = nodes[cell]["before"]
        down = cell // grid.stride - before // grid.stride
        across = cell - before - down * grid.stride
        elbow = before + across
        if grid.diagonal:
            both = min(abs(across), abs(down))
            elbow = before + both * (
                (1 if across > 0 else -1) + (1 if down > 0 else -1) * grid.stride
            )
        if elbow != cell and elbow != before:
            trail[count] = elbow
            count += 1
        trail[count] = cell = before
        count += 1
    return count
