"""A* for a disc among walls as they really lie, over a visibility graph that is made as it goes.

The map is cut into square blocks. A block's nodes are the middle of each stretch of its border on
which the disc fits, and the corners of a polygon round each end of an edge. Two nodes of one block
are joined if the disc can go straight from one to the other. A shortest way within a block bends
only round the ends of edges, so the graph finds every gap that is wide enough for the polygons.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats2, Ints, Layout
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import EXPANDED, Grid, Heap, Links, Nodes, Walls
from ecs_keep.systems.navigation.kernels.heap import lift, pop
from ecs_keep.systems.navigation.kernels.raycast import cost_along, distance
from ecs_keep.systems.navigation.kernels.walls import (
    SLACK,
    THINNEST,
    edge_at,
    gather,
    needed,
    passes,
)

FOUND, SHUT_IN, GAVE_UP, FULL = range(4)
START, GOAL, FIRST_LINK = range(3)
"""The first nodes. Each link has two."""
WITHIN, WEST_BORDER, NORTH_BORDER = range(3)
"""A block's three lots of nodes. Its other borders belong to the blocks beside it."""
ROUGHNESS = 0.01
"""A polygon's corners stand out from its circle by at most this share of a cell or the radius."""
MOST_SIDES = 256
UNSEEN = -2

LOT = np.dtype([("visit", np.int32), ("first", np.int32), ("end", np.int32)])
Lots: TypeAlias = Annotated[NDArray[np.void], Layout(record=LOT)]


class Roadmap(NamedTuple):
    radius: float
    side: float
    columns: int
    """Of blocks, with a spare one after the last."""
    lots: Lots
    places: Floats2
    homes: Ints
    """Each node's lot."""
    nodes: Nodes
    heap: Heap
    tally: Ints
    """The number of the search, and of its nodes."""


@kernel
def search(
    grid: Grid,
    walls: Walls,
    roads: Roadmap,
    links: Links,
    ends: tuple[float, float, float, float],
    trust: float,
    bound: float,
    limit: int,
) -> tuple[int, int]:
    """Look for a way that costs less than `bound`. Gives how it went, and the nodes expanded."""
    nodes, places, fixed = roads.nodes, roads.places, FIRST_LINK + 2 * len(links)
    roads.tally[0], roads.tally[1] = roads.tally[0] + 1, 0
    if fixed >= len(places):
        return FULL, 0
    for at in range(fixed):
        x, y = (ends[0], ends[1]) if at == START else (ends[2], ends[3])
        if at >= FIRST_LINK:
            link = links[(at - FIRST_LINK) >> 1]
            x, y = (link["end_x"], link["end_y"]) if at & 1 else (link["start_x"], link["start_y"])
        _add(roads, x, y, 3 * _block_at(walls, roads, x, y))
    size, expanded = _offer(roads, 0, START, START, 0.0, trust * grid.least_cost), 0
    while size:
        if roads.tally[1] == len(places):
            return FULL, expanded
        if expanded == limit or roads.heap[0]["key"] >= bound:
            return GAVE_UP, expanded
        size, expanded = size - 1, expanded + 1
        node = pop(roads.heap, nodes, size)
        if node == GOAL:
            return FOUND, expanded
        if FIRST_LINK <= node < fixed and not node & 1:
            cost = nodes[node]["cost"] + links[(node - FIRST_LINK) >> 1]["cost"]
            if _is_cheaper(nodes, node + 1, cost):
                size = _offer(roads, size, node + 1, node, cost, trust * grid.least_cost)
        block, kind = roads.homes[node] // 3, roads.homes[node] % 3
        for _ in range(1 + (kind != WITHIN)):
            size = _expand(grid, walls, roads, size, node, block, fixed, trust * grid.least_cost)
            block -= 1 if kind == WEST_BORDER else roads.columns
    return FULL if roads.tally[1] == len(places) else SHUT_IN, expanded


@inlined
def _expand(
    grid: Grid,
    walls: Walls,
    roads: Roadmap,
    size: int,
    node: int,
    block: int,
    fixed: int,
    rate: float,
) -> int:
    """Offer a node's cost to each other of a block that it sees. Gives the heap's size."""
    count, x, y = _open_block(walls, roads, block), roads.places[node, 0], roads.places[node, 1]
    so_far = roads.nodes[node]["cost"]
    for which in range(6):
        first, end = GOAL, fixed
        if which < 5:
            lot = roads.lots[_lot(roads, block, which)]
            first, end = lot["first"], lot["end"]
        for other in range(first, end):
            if which == 5 and roads.homes[other] != 3 * block:
                continue
            to_x, to_y = roads.places[other, 0], roads.places[other, 1]
            cost = so_far + distance(x, y, to_x, to_y) * grid.least_cost
            loose = int(FIRST_LINK <= node < fixed) | int(FIRST_LINK <= other < fixed) << 1
            if not _is_cheaper(roads.nodes, other, cost):
                continue
            if count and not passes(walls, count, x, y, to_x, to_y, roads.radius, loose):
                continue
            if not grid.uniform:
                cost = so_far + cost_along(grid, x, y, to_x, to_y)
            if _is_cheaper(roads.nodes, other, cost):
                size = _offer(roads, size, other, node, cost, rate)
    return size


@inlined
def _is_cheaper(nodes: Nodes, node: int, cost: float) -> bool:
    return bool(nodes[node]["place"] != EXPANDED and cost < nodes[node]["cost"])


@subkernel
def _offer(roads: Roadmap, size: int, node: int, before: int, cost: float, rate: float) -> int:
    """The estimate is the octile distance, which is what the graph gives over open ground."""
    known = roads.nodes[node]
    if known["place"] == UNSEEN:
        known["place"], size = size, size + 1
    known["cost"], known["before"] = cost, before
    across = abs(roads.places[node, 0] - roads.places[GOAL, 0])
    down = abs(roads.places[node, 1] - roads.places[GOAL, 1])
    rest = max(across, down) + 0.415 * min(across, down)
    lift(roads.heap, roads.nodes, known["place"], cost + rest * rate, node)
    return size


@inlined
def _block_at(walls: Walls, roads: Roadmap, x: float, y: float) -> int:
    return int((y - walls.top) / roads.side) * roads.columns + int((x - walls.left) / roads.side)


@inlined
def _lot(roads: Roadmap, block: int, which: int) -> int:
    """A block's own three lots, then those of its east and south borders."""
    if which < 3:
        return 3 * block + which
    return (
        3 * (block + 1) + WEST_BORDER if which == 3 else 3 * (block + roads.columns) + NORTH_BORDER
    )


@subkernel
def _add(roads: Roadmap, x: float, y: float, lot: int) -> None:
    node = roads.tally[1]
    if node < len(roads.places):
        roads.places[node, 0], roads.places[node, 1], roads.homes[node] = x, y, lot
        roads.nodes[node]["cost"], roads.nodes[node]["place"] = math.inf, UNSEEN
        roads.tally[1] += 1


@subkernel
def _open_block(walls: Walls, roads: Roadmap, block: int) -> int:
    """Gather a block's edges and give their number. Make those of its nodes that are not made."""
    side, row = roads.side, block // roads.columns
    column = block - row * roads.columns
    left, top = walls.left + column * side, walls.top + row * side
    reach = roads.radius + ROUGHNESS * side + 2 * THINNEST * walls.cell_width
    count = gather(walls, left - reach, top - reach, left + side + reach, top + side + reach, True)
    for which in range(5):
        index = _lot(roads, block, which)
        lot = roads.lots[index]
        if lot["visit"] == roads.tally[0]:
            continue
        lot["visit"], lot["first"] = roads.tally[0], roads.tally[1]
        if which == WITHIN:
            _add_corners(walls, roads, count, left, top, index)
        else:
            x = walls.left + (column + (which == 3)) * side
            y = walls.top + (row + (which == 4)) * side
            _add_middles(walls, roads, count, x, y, index)
        lot["end"] = roads.tally[1]
    return count


@inlined
def _add_corners(
    walls: Walls, roads: Roadmap, count: int, left: float, top: float, lot: int
) -> None:
    """Each polygon's sides touch its circle, and four of them run along the axes."""
    roughness = ROUGHNESS * max(walls.cell_width, roads.radius)
    first, slack, half = roads.tally[1], SLACK * walls.cell_width, roads.side / 2
    for at in range(2 * count):
        x0, y0, x1, y1, pad = edge_at(walls.near, at >> 1)
        end_x, end_y = (x1, y1) if at & 1 else (x0, y0)
        need = needed(walls, roads.radius, pad)
        if max(abs(end_x - left - half), abs(end_y - top - half)) > half + 1.1 * need:
            continue
        sides, cos = 4, math.sqrt(0.5)  # Of half the angle that a side spans.
        while sides < 8 or (sides < MOST_SIDES and need / cos - need > roughness):
            sides, cos = 2 * sides, math.sqrt((1 + cos) / 2)
        sin = math.sqrt(1 - cos * cos)
        turn_cos, turn_sin = 2 * cos * cos - 1, 2 * sin * cos
        across, down = need, need * sin / cos
        for _ in range(sides):
            x, y = end_x + across, end_y + down
            across, down = across * turn_cos - down * turn_sin, across * turn_sin + down * turn_cos
            is_new = max(abs(x - left - half), abs(y - top - half)) <= half + slack
            for node in range(first, roads.tally[1] if is_new else first):
                is_new &= abs(roads.places[node, 0] - x) + abs(roads.places[node, 1] - y) > slack
            if is_new and passes(walls, count, x, y, x, y, roads.radius, 0):
                _add(roads, x, y, lot)


@inlined
def _add_middles(walls: Walls, roads: Roadmap, count: int, x: float, y: float, lot: int) -> None:
    """Sweep a border from its first end, and add the middle of each stretch that no edge covers."""
    upright, near = lot % 3 == WEST_BORDER, walls.near
    if (x == walls.left) if upright else (y == walls.top):
        return
    for at in range(count):
        x0, y0, x1, y1, pad = edge_at(near, at)
        x0, y0, x1, y1 = x0 - x, y0 - y, x1 - x, y1 - y
        if upright:
            x0, y0, x1, y1 = y0, x0, y1, x1
        need = needed(walls, roads.radius, pad) - SLACK * walls.cell_width / 2
        near[at, 5], near[at, 6] = _covered(x0, y0, x1, y1, need)
    done = 0.0
    while done < roads.side:
        onward, until = done, roads.side
        for at in range(count):
            if near[at, 5] <= done:
                onward = max(onward, near[at, 6])
            else:
                until = min(until, near[at, 5])
        if onward == done:
            middle, onward = (done + until) / 2, until
            _add(roads, x if upright else x + middle, y + middle if upright else y, lot)
        done = onward


@subkernel
def _covered(x0: float, y0: float, x1: float, y1: float, need: float) -> tuple[float, float]:
    """The stretch of the x axis that is within `need` of a segment."""
    low, high = math.inf, -math.inf
    length = distance(x0, y0, x1, y1)
    for end in range(2):
        x, y = (x1, y1) if end else (x0, y0)
        if abs(y) < need:
            half = math.sqrt(need * need - y * y)
            low, high = min(low, x - half), max(high, x + half)
        if y0 != y1:  # Where one of the two lines beside the segment crosses the axis.
            out = (need if end else -need) / length
            share = (y0 + (x1 - x0) * out) / (y0 - y1)
            if 0 <= share <= 1:
                x = x0 - (y1 - y0) * out + (x1 - x0) * share
                low, high = min(low, x), max(high, x)
    return low, high


@kernel
def sees_reached(walls: Walls, roads: Roadmap, x: float, y: float) -> tuple[int, int]:
    """Of the nodes that a point sees, how many the last search reached, and did not."""
    block, reached, others = _block_at(walls, roads, x, y), 0, 0
    if roads.lots[3 * block]["visit"] != roads.tally[0]:
        return 0, 1
    count = _open_block(walls, roads, block)
    for which in range(5):
        lot = roads.lots[_lot(roads, block, which)]
        for node in range(lot["first"], lot["end"]):
            if passes(
                walls, count, x, y, roads.places[node, 0], roads.places[node, 1], roads.radius, 0
            ):
                reached += roads.nodes[node]["place"] == EXPANDED
                others += roads.nodes[node]["place"] != EXPANDED
    return reached, others
