"""A* over priced ground and links, spreading from the goal. With no estimate it is Dijkstra's.

Costs are rounded to whole numbers, so sums are exact. The flood goes on until it has expanded every
cell of every cheapest way, and `descend` then picks among those by a fixed rule. So the route is
the same whichever estimate guided the flood, and however much further it has spread.

The queue is Dial's: a ring of buckets, each a circular list through a node of its own at the end of
`nodes`. What lies beyond the ring waits in a heap.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_keep.systems.kernels import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import (
    EXPANDED,
    IN_BUCKET,
    STEP_X,
    STEP_Y,
    Cells,
    Grid,
    Ints,
    Records,
)
from ecs_keep.systems.navigation.kernels.heap import lift, pop
from ecs_keep.systems.navigation.kernels.lines import distance, move_lengths, octile

CHEAPEST_MOVE = 2.0**29
DEAREST_MOVE = 1e250  # So that no sum is infinite.
BUCKET_WIDTH = CHEAPEST_MOVE / 16
BUCKETS = 512
LANDMARKS = 8
LANDMARK_UNIT = 2.0**19
FARTHEST_LANDMARK = 2.0**48  # Up to here sums are exact, and distances fit their table.

QUEUE = np.dtype(
    [
        ("cursor", np.float64),  # The key of the bucket that is being emptied.
        ("bucket", np.int64),
        ("in_ring", np.int64),
        ("in_heap", np.int64),
        ("expanded", np.int64),
        ("visit", np.int64),
    ]
)


class Flood(NamedTuple):
    nodes: Records
    heap: Records
    queue: Records
    """One `QUEUE` record."""
    links: Records
    """In the order of their exit cells."""
    trust: float
    """The share of the cost over open floor that no route can beat. 0 spreads evenly."""
    landmarks: Cells
    """Each cell's distance from each landmark, or nothing."""


@kernel
def spread(grid: Grid, flood: Flood, goals: Ints, target: int, limit: int) -> bool:
    """Spread until the target's cost is final, or `limit` cells in all have been expanded.

    Giving `goals` begins a new flood from those cells. Giving none goes on with the last.
    """
    return _spread(grid, flood, goals, target, limit)


@subkernel
def _spread(grid: Grid, flood: Flood, goals: Ints, target: int, limit: int) -> bool:
    nodes, queue = flood.nodes, flood.queue[0]
    if len(goals):
        _begin(flood, goals)
    weights, scale = _weights(grid)
    floor = _floor_costs(grid, flood.trust, scale)
    target_y, target_x = target // grid.stride, target % grid.stride
    while _advance(flood):
        reached = nodes[target]["visit"] == queue["visit"]
        if reached and queue["cursor"] * BUCKET_WIDTH > nodes[target]["cost"]:
            break
        if queue["expanded"] >= limit:
            return False
        cell = _take(flood)
        cost, moves = nodes[cell]["cost"], grid.moves[cell]
        y = cell // grid.stride
        columns, rows = cell - y * grid.stride - target_x, y - target_y
        for direction in range(8 if grid.diagonal else 4):
            if not moves >> direction & 1:
                continue
            beside = cell + STEP_Y[direction] * grid.stride + STEP_X[direction]
            total = _add(cost, (grid.costs[cell] + grid.costs[beside]) * _of(weights, direction))
            if _improves(flood, beside, total):
                across, down = columns + STEP_X[direction], rows + STEP_Y[direction]
                rest = octile(across, down, floor[0], floor[1], floor[2])
                if len(flood.landmarks):
                    rest = max(rest, _by_landmarks(flood.landmarks, beside, target))
                _put(flood, beside, total, total + rest)
        if len(flood.links):
            _follow_links(flood, cell, scale)
    return True


@inlined
def _weights(grid: Grid) -> tuple[tuple[float, float, float], float]:
    """What the sum of two cells' costs is multiplied by, for each move; and any other cost."""
    width, height = grid.cell_width, grid.cell_height
    scale = CHEAPEST_MOVE / (min(width, height) * max(grid.least_cost, 1 / DEAREST_MOVE))
    half = scale / 2
    return (width * half, height * half, distance(0.0, 0.0, width, height) * half), scale


@inlined
def _of(weights: tuple[float, float, float], direction: int) -> float:
    return weights[2] if direction >= 4 else weights[1] if direction & 1 else weights[0]


@inlined
def _floor_costs(grid: Grid, trust: float, scale: float) -> tuple[float, float, float]:
    """The least that each move can cost, with a margin for rounding."""
    across, down, slant = move_lengths(grid)
    least = grid.least_cost * scale * trust * (1 - 1e-8)
    return across * least, down * least, slant * least


@inlined
def _add(cost: float, move: float) -> float:
    """A sum that is above `cost` even where a float is too coarse to hold it."""
    whole: float = np.rint(min(move, DEAREST_MOVE))
    return max(cost + whole, cost * (1 + 2.0**-51))


@inlined
def _by_landmarks(landmarks: Cells, cell: int, target: int) -> float:
    """The triangle inequality: two cells are at least as far apart as their distances differ."""
    most = 0
    for landmark in range(LANDMARKS):
        most = max(
            most,
            abs(landmarks[cell * LANDMARKS + landmark] - landmarks[target * LANDMARKS + landmark]),
        )
    return (most - 1) * LANDMARK_UNIT


@subkernel
def _follow_links(flood: Flood, cell: int, scale: float) -> None:
    links = flood.links
    index, end = 0, len(links)
    while index < end:
        middle = (index + end) >> 1
        index, end = (middle + 1, end) if links[middle]["exit"] < cell else (index, middle)
    while index < len(links) and links[index]["exit"] == cell:
        total = _add(flood.nodes[cell]["cost"], links[index]["full_cost"] * scale + 1)
        if _improves(flood, links[index]["entry"], total):
            _put(flood, links[index]["entry"], total, total)
        index += 1


@subkernel
def _begin(flood: Flood, goals: Ints) -> None:
    nodes, queue = flood.nodes, flood.queue[0]
    for bucket in range(len(nodes) - BUCKETS, len(nodes)):
        nodes[bucket]["before"] = nodes[bucket]["after"] = bucket
    queue["cursor"] = 0.0
    queue["bucket"] = queue["in_ring"] = queue["in_heap"] = queue["expanded"] = 0
    for goal in goals:
        _put(flood, goal, 0.0, 0.0)


@inlined
def _improves(flood: Flood, cell: int, cost: float) -> bool:
    node = flood.nodes[cell]
    return bool(node["visit"] != flood.queue[0]["visit"] or cost < node["cost"])


@inlined
def _put(flood: Flood, cell: int, cost: float, estimate: float) -> None:
    """Queue a cell, or move it up the queue."""
    nodes, queue, node = flood.nodes, flood.queue[0], flood.nodes[cell]
    place = node["place"] if node["visit"] == queue["visit"] else EXPANDED
    node["visit"], node["cost"] = queue["visit"], cost
    if place == IN_BUCKET:
        _unlink(flood, cell)
    key = np.floor(estimate / BUCKET_WIDTH)
    ahead = max(key - queue["cursor"], 0.0)
    if place >= 0:
        lift(flood.heap, nodes, place, min(key, flood.heap[place]["key"]), cell)
    elif ahead >= BUCKETS:
        lift(flood.heap, nodes, queue["in_heap"], key, cell)
        queue["in_heap"] += 1
    else:
        bucket = len(nodes) - BUCKETS + (queue["bucket"] + int(ahead)) % BUCKETS
        last = nodes[bucket]["before"]
        node["before"], node["after"], node["place"] = last, bucket, IN_BUCKET
        nodes[last]["after"] = nodes[bucket]["before"] = cell
        queue["in_ring"] += 1


@inlined
def _unlink(flood: Flood, cell: int) -> None:
    before, after = flood.nodes[cell]["before"], flood.nodes[cell]["after"]
    flood.nodes[before]["after"], flood.nodes[after]["before"] = after, before
    flood.queue[0]["in_ring"] -= 1


@inlined
def _advance(flood: Flood) -> bool:
    """Move the cursor on to the least key in the queue. False if it is empty."""
    queue = flood.queue[0]
    while True:
        bucket = len(flood.nodes) - BUCKETS + queue["bucket"]
        if flood.nodes[bucket]["after"] != bucket:
            return True
        if queue["in_heap"] and (not queue["in_ring"] or flood.heap[0]["key"] <= queue["cursor"]):
            queue["cursor"] = max(queue["cursor"], flood.heap[0]["key"])
            return True
        if not queue["in_ring"]:
            return False
        queue["cursor"] += 1
        queue["bucket"] = (queue["bucket"] + 1) % BUCKETS


@inlined
def _take(flood: Flood) -> int:
    """The next cell at the cursor."""
    queue = flood.queue[0]
    queue["expanded"] += 1
    bucket = len(flood.nodes) - BUCKETS + queue["bucket"]
    cell: int = flood.nodes[bucket]["after"]
    if cell == bucket:
        queue["in_heap"] -= 1
        return pop(flood.heap, flood.nodes, queue["in_heap"])
    _unlink(flood, cell)
    flood.nodes[cell]["place"] = EXPANDED
    return cell


@kernel
def descend(grid: Grid, flood: Flood, cell: int, trail: Cells) -> tuple[int, float]:
    """Write the turns of a cheapest way from a settled cell to `trail`.

    Gives their number and the way's cost. Between the two cells of link `n` comes `-1 - n`.
    """
    weights, scale = _weights(grid)
    cost = flood.nodes[cell]["cost"] / scale
    count, heading = 0, -1
    while flood.nodes[cell]["cost"] > 0:
        direction, by_foot = _best_move(grid, flood, weights, cell, heading)
        link = (
            _best_link(flood, scale, cell, by_foot) if by_foot > flood.nodes[cell]["cost"] else -1
        )
        if link >= 0 or direction != heading:
            trail[count] = cell
            count += 1
        if link >= 0:
            trail[count] = -1 - link
            count, heading, cell = count + 1, -1, flood.links[link]["exit"]
        else:
            heading, cell = direction, cell + STEP_Y[direction] * grid.stride + STEP_X[direction]
    trail[count] = cell
    return count + 1, cost


@inlined
def _best_move(
    grid: Grid, flood: Flood, weights: tuple[float, float, float], cell: int, heading: int
) -> tuple[int, float]:
    """The direction of a cheapest way on, and its cost. Of equals, straight ahead wins."""
    best, least = -1, math.inf
    count = 8 if grid.diagonal else 4
    for turn in range(count):
        direction = (max(heading, 0) + turn) & (count - 1)
        beside = cell + STEP_Y[direction] * grid.stride + STEP_X[direction]
        node = flood.nodes[beside]
        if grid.moves[cell] >> direction & 1 and node["visit"] == flood.queue[0]["visit"]:
            move = (grid.costs[cell] + grid.costs[beside]) * _of(weights, direction)
            total = _add(node["cost"], move)
            if total < least:
                best, least = direction, total
            if least <= flood.nodes[cell]["cost"]:
                break
    return best, least


@inlined
def _best_link(flood: Flood, scale: float, cell: int, least: float) -> int:
    """The link out of a cell that beats `least` by most, or -1."""
    best = -1
    for index in range(len(flood.links)):
        link = flood.links[index]
        node = flood.nodes[link["exit"]]
        total = _add(node["cost"], link["full_cost"] * scale + 1)
        if link["entry"] == cell and node["visit"] == flood.queue[0]["visit"] and total < least:
            best, least = index, total
    return best
