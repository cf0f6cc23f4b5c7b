"""A* over priced ground and links, spreading from the goal. With no estimate it is Dijkstra's.

Costs are rounded to whole numbers, so sums are exact. The flood goes on until it has expanded every
cell of every cheapest way, and `descend` then picks among those by a fixed rule. So the route is
the same whichever estimate guided the flood, from whichever end, and however far it has spread.

The queue is Dial's: a ring of buckets, and a heap for what lies beyond it. A bucket is expanded all
at once, which leaves the processor almost no branches to guess. A cell that then proves cheaper
than it seemed is queued again.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import clamp, greater
from ecs_keep.runtime.arrays import Bytes, Floats, Ints, Layout
from ecs_keep.runtime.jit import inlined, kernel, subkernel, wide_kernel
from ecs_keep.systems.navigation.grid import (
    EXPANDED,
    STEP_X,
    STEP_Y,
    Cells,
    Grid,
    Heap,
    Links,
    Nodes,
)
from ecs_keep.systems.navigation.kernels.heap import lift, pop
from ecs_keep.systems.navigation.kernels.landmarks import Distances, least_between
from ecs_keep.systems.navigation.kernels.raycast import distance, move_lengths, octile

CHEAPEST_MOVE = 2.0**29
DEAREST_MOVE = 1e250  # So that no sum is infinite.
BUCKET_WIDTH = CHEAPEST_MOVE / 2
BUCKETS = 256
LANDMARK_UNIT = CHEAPEST_MOVE / 8

SETTLED, PAUSED, LOG_FULL = range(3)

ENTRY = np.dtype([("cell", np.uint32), ("next", np.int32)])
TALLY = np.dtype(
    [
        ("cursor", np.float64),  # The key of the bucket whose turn it is.
        ("bucket", np.int64),
        ("in_ring", np.int64),
        ("in_heap", np.int64),
        ("logged", np.int64),
        ("expanded", np.int64),
        ("visit", np.int64),
        ("offers", np.float64, 8),  # What the cell being expanded offers in each direction.
    ]
)

_TOLLS = np.where(np.arange(16)[:, None] >> np.arange(4) & 1, 0.0, math.inf)
"""For four bits of `Grid.moves`: nothing on a move that is allowed."""

Log: TypeAlias = Annotated[NDArray[np.void], Layout(record=ENTRY)]
Tally: TypeAlias = Annotated[NDArray[np.void], Layout(record=TALLY)]
Lengths: TypeAlias = tuple[float, float, float]


class Flood(NamedTuple):
    costs: Floats
    """From each cell to the goal; infinite where the flood has not been."""
    queued: Bytes
    log: Log
    """An `ENTRY` for each time that a cell got cheaper. The buckets are lists through it."""
    buckets: Cells
    due: NDArray[np.uint32]
    """The cells being expanded."""
    nodes: Nodes
    heap: Heap
    tally: Tally
    """One `TALLY`."""
    links: Links
    """In the order of their exit cells."""
    trust: float
    """The share of the cost over open floor that no route can beat. 0 spreads evenly."""
    landmarks: Distances
    """Each cell's distance from each landmark in `LANDMARK_UNIT`s, or nothing."""


@wide_kernel
def spread(grid: Grid, flood: Flood, goals: Ints, target: int, limit: int) -> int:
    """Spread until the target's cost is final, or `limit` cells in all have been expanded.

    Giving `goals` begins a new flood from those cells. Giving none goes on with the last.
    """
    tally, first = flood.tally[0], flood.tally[0]["logged"]
    if len(goals):
        first = _begin(flood, goals)
    while True:
        _queue(grid, flood, first, target)
        if not _advance(flood) or tally["cursor"] * BUCKET_WIDTH > flood.costs[target]:
            return SETTLED
        if tally["expanded"] >= limit:
            return PAUSED
        first = tally["logged"]
        if first + 8 * (tally["in_ring"] + tally["in_heap"]) + len(flood.links) >= len(flood.log):
            return LOG_FULL
        _expand(grid, flood, _take_due(flood))


@inlined
def _begin(flood: Flood, goals: Ints) -> int:
    tally = flood.tally[0]
    _wipe(flood)
    for bucket in range(BUCKETS):
        flood.buckets[bucket] = -1
    for entry in range(len(goals)):
        flood.log[entry]["cell"], flood.costs[goals[entry]] = goals[entry], 0.0
    tally["cursor"], tally["logged"] = 0.0, len(goals)
    tally["bucket"] = tally["in_ring"] = tally["in_heap"] = tally["expanded"] = 0
    return 0


@inlined
def _wipe(flood: Flood) -> None:
    for entry in range(flood.tally[0]["logged"]):
        flood.costs[flood.log[entry]["cell"]] = math.inf


@inlined
def _queue(grid: Grid, flood: Flood, first: int, target: int) -> None:
    """Queue the cells in the log from `first` on.

    The keys have a loop to themselves: a store whose place depends on one holds up later loads.
    """
    tally = flood.tally[0]
    cursor, bucket, in_ring = tally["cursor"], tally["bucket"], tally["in_ring"]
    for entry in range(np.uint64(first), np.uint64(tally["logged"])):
        key = _key(grid, flood, int(flood.log[entry]["cell"]), target)
        flood.log[entry]["next"] = int(clamp(key - cursor, 0.0, float(BUCKETS)))
    for entry in range(np.uint64(first), np.uint64(tally["logged"])):
        cell, ahead = int(flood.log[entry]["cell"]), flood.log[entry]["next"]
        flood.queued[cell] = 1
        if ahead < BUCKETS:
            slot = (bucket + ahead) & (BUCKETS - 1)
            flood.log[entry]["next"], flood.buckets[slot] = flood.buckets[slot], entry
            in_ring += 1
        else:
            key = np.floor(_key(grid, flood, cell, target))
            _queue_far(flood.heap, flood.nodes, flood.tally, key, cell)
    tally["in_ring"] = in_ring


@inlined
def _key(grid: Grid, flood: Flood, cell: int, target: int) -> float:
    """A cell's cost and the estimate of the rest, in buckets."""
    rest = _estimate(grid, flood, cell, target) if flood.trust else 0.0
    key: float = (flood.costs[np.uint64(cell)] + rest) / BUCKET_WIDTH
    return key


@inlined
def _estimate(grid: Grid, flood: Flood, cell: int, target: int) -> float:
    across, down, slant = _least_moves(grid, flood.trust)
    rows = np.floor((cell + 0.5) * (1 / grid.stride)) - np.floor((target + 0.5) * (1 / grid.stride))
    rest = octile(cell - target - rows * grid.stride, rows, across, down, slant)
    if len(flood.landmarks):
        return greater(rest, least_between(flood.landmarks, cell, target) * LANDMARK_UNIT)
    return rest


@subkernel
def _queue_far(heap: Heap, nodes: Nodes, tallies: Tally, key: float, cell: int) -> None:
    tally, node = tallies[0], nodes[cell]
    if node["visit"] != tally["visit"] or node["place"] == EXPANDED:
        node["visit"], node["place"] = tally["visit"], tally["in_heap"]
        tally["in_heap"] += 1
    lift(heap, nodes, node["place"], key, cell)


@inlined
def _advance(flood: Flood) -> bool:
    """Move the cursor on to the least key in the queue. False if it is empty."""
    tally = flood.tally[0]
    while flood.buckets[tally["bucket"]] < 0:
        if tally["in_heap"] and (not tally["in_ring"] or flood.heap[0]["key"] <= tally["cursor"]):
            tally["cursor"] = max(tally["cursor"], flood.heap[0]["key"])
            break
        if not tally["in_ring"]:
            return False
        tally["cursor"] += 1
        tally["bucket"] = (tally["bucket"] + 1) & (BUCKETS - 1)
    return True


@inlined
def _take_due(flood: Flood) -> int:
    """Move the cells at the cursor to `due`, but for those expanded since. Gives their number."""
    tally, count = flood.tally[0], 0
    entry, flood.buckets[tally["bucket"]] = flood.buckets[tally["bucket"]], -1
    in_ring = tally["in_ring"]
    while entry >= 0:
        logged = flood.log[np.uint64(entry)]
        count, entry, in_ring = _make_due(flood, count, logged["cell"]), logged["next"], in_ring - 1
    tally["in_ring"] = in_ring
    while tally["in_heap"] and flood.heap[0]["key"] <= tally["cursor"]:
        tally["in_heap"] -= 1
        count = _make_due(flood, count, np.uint32(pop(flood.heap, flood.nodes, tally["in_heap"])))
    tally["expanded"] += count
    return count


@inlined
def _make_due(flood: Flood, count: int, cell: np.uint32) -> int:
    flood.due[np.uint64(count)] = cell
    is_queued: int = flood.queued[cell]
    flood.queued[cell] = 0
    return count + is_queued


@inlined
def _expand(grid: Grid, flood: Flood, count: int) -> None:
    """Offer each due cell's cost to those beside it, and log the ones that it makes cheaper."""
    weights, logged, offers = _weights(grid), flood.tally[0]["logged"], flood.tally[0]["offers"]
    allowed = 0b1111_1111 if grid.diagonal else 0b1111
    for index in range(count):
        cell = flood.due[index]
        cost, moves = flood.costs[cell], grid.moves[cell] & allowed
        _offer_four(grid, weights, cell, cost, moves, 0, offers)
        _offer_four(grid, weights, cell, cost, moves, 4, offers)
        cheaper = 0
        for direction in range(8):
            beside = _beside(grid, cell, direction)
            offer, known = offers[direction], flood.costs[beside]
            flood.costs[beside] = min(offer, known)
            cheaper |= (offer < known) << direction
        for direction in range(8):
            flood.log[np.uint64(logged)]["cell"] = _beside(grid, cell, direction)
            logged += cheaper >> direction & 1
        if len(flood.links):
            logged = _follow_links(
                flood.links, flood.costs, flood.log, logged, cell, scale_of(grid)
            )
    flood.tally[0]["logged"] = logged


@inlined
def _offer_four(
    grid: Grid, weights: Lengths, cell: int, cost: float, moves: int, first: int, offers: Floats
) -> None:
    """All four are read before any is written, so that they compile to one vector."""
    tolls = _TOLLS[moves >> first & 0b1111]
    offers[first], offers[first + 1], offers[first + 2], offers[first + 3] = (
        _add(cost, _move(grid, weights, cell, first)) + tolls[0],
        _add(cost, _move(grid, weights, cell, first + 1)) + tolls[1],
        _add(cost, _move(grid, weights, cell, first + 2)) + tolls[2],
        _add(cost, _move(grid, weights, cell, first + 3)) + tolls[3],
    )


@inlined
def _beside(grid: Grid, cell: int, direction: int) -> np.uint64:
    """An unsigned index needs no check for counting from the end."""
    return np.uint64(cell + STEP_Y[direction] * grid.stride + STEP_X[direction])


@inlined
def _move(grid: Grid, weights: Lengths, cell: int, direction: int) -> float:
    both: float = grid.costs[cell] + grid.costs[_beside(grid, cell, direction)]
    return both * _of(weights, direction)


@subkernel
def _follow_links(
    links: Links, costs: Floats, log: Log, logged: int, cell: int, scale: float
) -> int:
    index, end = 0, len(links)
    while index < end:
        middle = (index + end) >> 1
        index, end = (middle + 1, end) if links[middle]["exit"] < cell else (index, middle)
    while index < len(links) and links[index]["exit"] == cell:
        entry = links[index]["entry"]
        offer = _add(costs[cell], links[index]["full_cost"] * scale + 1)
        if offer < costs[entry]:
            costs[entry], log[logged]["cell"] = offer, entry
            logged += 1
        index += 1
    return logged


@inlined
def scale_of(grid: Grid) -> float:
    """From the world's costs to the flood's."""
    cheapest = min(grid.cell_width, grid.cell_height) * grid.least_cost
    return CHEAPEST_MOVE / max(cheapest, 1 / DEAREST_MOVE)


@inlined
def _weights(grid: Grid) -> Lengths:
    """What the sum of two cells' costs is multiplied by, for each kind of move."""
    width, height, half = grid.cell_width, grid.cell_height, scale_of(grid) / 2
    return width * half, height * half, distance(0.0, 0.0, width, height) * half


@inlined
def _of(weights: Lengths, direction: int) -> float:
    return weights[2] if direction >= 4 else weights[1] if direction & 1 else weights[0]


@inlined
def _least_moves(grid: Grid, trust: float) -> Lengths:
    """The least that each kind of move can cost, with a margin for rounding."""
    across, down, slant = move_lengths(grid)
    least = grid.least_cost * scale_of(grid) * trust * (1 - 1e-8)
    return across * least, down * least, slant * least


@inlined
def _add(cost: float, move: float) -> float:
    """A sum that is above `cost` even where a float is too coarse to hold it."""
    whole: float = np.rint(min(move, DEAREST_MOVE))
    return max(cost + whole, cost * (1 + 2.0**-51))


@kernel
def turn_round(grid: Grid, flood: Flood, target: int) -> None:
    """Make a flood that has settled its target into one from there, on the cheapest ways alone.

    It can spread no further. There must be no links, and no cost so great that sums are rounded.
    """
    costs, found, weights, total = flood.costs, flood.heap, _weights(grid), flood.costs[target]
    found[0]["cell"], found[0]["key"] = target, total
    done, count = 0, 1
    while done < count:
        cell, cost = found[done]["cell"], found[done]["key"]
        for direction in range(8 if grid.diagonal else 4):
            beside = _beside(grid, cell, direction)
            offer = _add(costs[beside], _move(grid, weights, cell, direction))
            if offer == cost and grid.moves[cell] >> direction & 1:
                found[count]["cell"], found[count]["key"] = beside, costs[beside]
                costs[beside], count = math.inf, count + 1  # So that it is found only once.
        done += 1
    _wipe(flood)
    for entry in range(count):
        cell = found[entry]["cell"]
        flood.log[entry]["cell"], costs[cell] = cell, total - found[entry]["key"]
    flood.tally[0]["logged"] = count


@kernel
def descend(grid: Grid, costs: Floats, links: Links, cell: int, trail: Cells) -> tuple[int, float]:
    """Write the turns of a cheapest way from a settled cell of a flood to `trail`.

    Gives their number and the way's cost. Between the two cells of link `n` comes `-1 - n`.
    """
    cost = costs[cell] / scale_of(grid)
    count, heading = 0, -1
    while costs[cell] > 0:
        direction, by_foot = best_move(grid, costs, cell, heading)
        link = _best_link(grid, costs, links, cell, by_foot) if by_foot > costs[cell] else -1
        if link >= 0 or direction != heading:
            trail[count] = cell
            count += 1
        if link >= 0:
            trail[count] = -1 - link
            count, heading, cell = count + 1, -1, links[link]["exit"]
        else:
            heading, cell = direction, cell + STEP_Y[direction] * grid.stride + STEP_X[direction]
    trail[count] = cell
    return count + 1, cost


@inlined
def best_move(grid: Grid, costs: Floats, cell: int, heading: int) -> tuple[int, float]:
    """The direction of a cheapest way on, and its cost. Of equals, straight ahead wins."""
    weights, best, least = _weights(grid), -1, math.inf
    count = 8 if grid.diagonal else 4
    for turn in range(count):
        direction = (max(heading, 0) + turn) & (count - 1)
        if grid.moves[cell] >> direction & 1:
            beside = _beside(grid, cell, direction)
            total = _add(costs[beside], _move(grid, weights, cell, direction))
            if total < least:
                best, least = direction, total
            if least <= costs[cell]:
                break
    return best, least


@inlined
def _best_link(grid: Grid, costs: Floats, links: Links, cell: int, least: float) -> int:
    """The link out of a cell that beats `least` by most, or -1."""
    best = -1
    for index in range(len(links)):
        total = _add(costs[links[index]["exit"]], links[index]["full_cost"] * scale_of(grid) + 1)
        if links[index]["entry"] == cell and total < least:
            best, least = index, total
    return best
