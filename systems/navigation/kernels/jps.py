"""Jump point search (Harabor and Grastien), for ground that costs the same everywhere.

Of all equally short ways it looks only at the one that sweeps first and then runs straight. A sweep
is diagonal, or along a row where diagonals are not allowed. Straight runs come from a table.

Few cells are jump points, so their nodes are numbered as they are met, and found by a hash table
with linear probing. Both stay in the processor's cache, as an entry for every cell would not.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from ecs_keep.runtime.arithmetic import uint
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
FEWEST_SLOTS = 4096
SLOTS_PER_NODE = 8  # At least, so that the first probe nearly always settles it.
EMPTY = -1
_GOLDEN = 0x9E3779B1  # Fibonacci hashing.
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class Search(NamedTuple):
    nodes: Nodes
    heap: Heap
    numbers: Cells
    """The hash table: a node's number in each slot, or `EMPTY`."""
    stride: int
    target_x: int
    target_y: int
    lengths: tuple[float, float, float]


Counts: TypeAlias = tuple[int, int]
"""Of the nodes in the heap, and of all that have been met."""


@kernel
def jump_search(
    grid: Grid, nodes: Nodes, heap: Heap, start: int, goal: int, trail: Cells
) -> tuple[int, float, int]:
    """Write the turns of a shortest way to `trail`. Gives their number, its length, and the work.

    The two cells must be in one area. The search runs from the goal, so that the trail reads
    forwards. Until then the trail's memory holds the hash table.
    """
    target, lengths = _place(grid, start), move_lengths(grid)
    search = Search(nodes, heap, trail[:FEWEST_SLOTS], grid.stride, *target, lengths)
    _rehash(search, 0)
    x, y = _place(grid, goal)
    size, met = _reach(search, (0, 0), x, y, 0.0, 0)
    work = number = 0
    while size:
        number = pop(heap, nodes, size - 1)
        if nodes[uint(number)]["cell"] == start:
            break
        if len(search.numbers) < min(SLOTS_PER_NODE * met, len(trail)):
            slots = trail[: 4 * len(search.numbers)]
            search = Search(nodes, heap, slots, grid.stride, *target, lengths)
            _rehash(search, met)
        (size, met), steps = _expand(grid, search, (size - 1, met), number)
        work += 4 + steps // 3
    return _retrace(grid, nodes, number, trail), nodes[number]["cost"], work


@inlined
def _expand(grid: Grid, search: Search, counts: Counts, origin: int) -> tuple[Counts, int]:
    """Reach every jump point that follows a node. Also gives the number of cells swept."""
    node = search.nodes[uint(origin)]
    first: int = node["cell"]
    first_x, first_y = _place(grid, first)
    wanted = _directions(grid, first, first_x, first_y, search.nodes[uint(node["before"])]["cell"])
    swept = 0
    while wanted:
        direction, wanted = _LOWEST_BIT[uint(wanted)], wanted & (wanted - 1)
        x, y, cell, cost = first_x, first_y, first, node["cost"]
        if direction < 4 and (grid.diagonal or direction & 1):
            counts = _run(grid, search, counts, cell, x, y, direction, cost, origin)
            continue
        one, other = (direction & 3, (direction + 1) & 3) if grid.diagonal else (SOUTH, NORTH)
        length = search.lengths[2] if grid.diagonal else search.lengths[0]
        step_x, step_y = STEP_X[uint(direction)], STEP_Y[uint(direction)]
        for steps in range(1, LONGEST_SWEEP + 1):
            if not grid.moves[uint(cell)] >> direction & 1:
                break
            x, y, cell = x + step_x, y + step_y, cell + step_y * grid.stride + step_x
            cost, swept = cost + length, swept + 1
            if steps == LONGEST_SWEEP or (x == search.target_x and y == search.target_y):
                counts = _reach(search, counts, x, y, cost, origin)
                break
            # From most cells both runs end at a wall, which one test can tell.
            farther = max(grid.jumps[uint(cell), uint(one)], grid.jumps[uint(cell), uint(other)])
            if farther > 0 or x == search.target_x or y == search.target_y:
                counts = _run(grid, search, counts, cell, x, y, one, cost, origin)
                counts = _run(grid, search, counts, cell, x, y, other, cost, origin)
    return counts, swept


@inlined
def _place(grid: Grid, cell: int) -> tuple[int, int]:
    """Dividing signed numbers of 64 bits takes several times as long."""
    row = int(np.int64(np.uint32(cell) // np.uint32(grid.stride)))
    return cell - row * grid.stride, row


@inlined
def _directions(grid: Grid, cell: int, x: int, y: int, before: int) -> int:
    """The bits of the directions worth taking from a cell, given where it was reached from."""
    moves: int = grid.moves[uint(cell)]
    if before == cell:
        return moves if grid.diagonal else moves & 0b1111
    before_x, before_y = _place(grid, before)
    across, down = x - before_x, y - before_y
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
    counts: Counts,
    cell: int,
    x: int,
    y: int,
    direction: int,
    cost: float,
    origin: int,
) -> Counts:
    """Go straight on to the next jump point, or to the target, if either comes before a wall."""
    steps = grid.jumps[uint(cell), uint(direction)]
    step_x, step_y = STEP_X[uint(direction)], STEP_Y[uint(direction)]
    if (x == search.target_x) if direction & 1 else (y == search.target_y):
        to_target = (search.target_x - x) * step_x + (search.target_y - y) * step_y
        if 0 < to_target < abs(steps):
            steps = to_target
    if steps <= 0:
        return counts
    cost += steps * (search.lengths[1] if direction & 1 else search.lengths[0])
    return _reach(search, counts, x + steps * step_x, y + steps * step_y, cost, origin)


@inlined
def _reach(search: Search, counts: Counts, x: int, y: int, cost: float, origin: int) -> Counts:
    """Note a way to a cell, if it is the shortest so far."""
    (size, met), cell = counts, y * search.stride + x
    slot = _slot(search, cell)
    number = int(np.int64(search.numbers[slot]))
    node = search.nodes[uint(met if number == EMPTY else number)]
    if number == EMPTY:
        search.numbers[slot] = number = met
        node["cell"], node["place"] = cell, size
        counts = size + 1, met + 1
    elif node["place"] == EXPANDED or node["cost"] <= cost * (2 - EAGERNESS):
        return counts
    node["cost"], node["before"] = cost, origin
    across, down, slant = search.lengths
    rest = octile(search.target_x - x, search.target_y - y, across, down, slant)
    lift(search.heap, search.nodes, node["place"], cost + rest * EAGERNESS, number)
    return counts


@inlined
def _slot(search: Search, cell: int) -> np.uint64:
    """Where a cell's number is in the hash table, or else where it is to go."""
    numbers = search.numbers
    slot: np.uint64 = uint(np.uint32(uint(cell) * uint(_GOLDEN))) * uint(len(numbers)) >> uint(32)
    while numbers[slot] != EMPTY and search.nodes[uint(numbers[slot])]["cell"] != cell:
        slot = (slot or uint(len(numbers))) - uint(1)
    return slot


@inlined
def _rehash(search: Search, met: int) -> None:
    for slot in range(len(search.numbers)):
        search.numbers[slot] = EMPTY
    for number in range(met):
        search.numbers[_slot(search, search.nodes[number]["cell"])] = number


@subkernel
def _retrace(grid: Grid, nodes: Nodes, number: int, trail: Cells) -> int:
    """Follow the jump points, and put back the elbow between each one's sweep and run."""
    trail[0] = cell = nodes[number]["cell"]
    count = 1
    while number:
        number = nodes[number]["before"]
        before = nodes[number]["cell"]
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
