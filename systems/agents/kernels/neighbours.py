"""Finding the nearest neighbours of a batch of discs.

Each disc of a batch has a lane. A loop over the lanes has no branch, so it compiles to vector code.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import either, greater, length, lesser, uint
from ecs_keep.runtime.arrays import Floats, Ints, Layout
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.agents.kernels.discs import (
    HORIZON,
    MOST_RINGS,
    Disc,
    Discs,
    Layer,
    Layers,
    Starts,
    cell_number,
)
from ecs_keep.systems.agents.records import dtype_of

NEIGHBOURS = 10
LANES = 16
ENOUGH, TOO_MANY = 12, 64
"""How many candidates to choose the neighbours from."""
SHORT_ROW = 8
"""Rows up to this long are all listed alike, which is quicker than a loop of unknown length."""
MOST_PER_CELL = 32
"""More than fit in a cell side by side. Of a heap, only this many are looked at."""
MOST_PER_ROW = 200
MOST_CANDIDATES = (2 * MOST_RINGS + 1) * MOST_PER_ROW
MOST_DISCS = 2**24
GRAINS = 2.0**16
"""A sort key is a gap, in about this many grains to a cell, times MOST_DISCS and plus a disc."""
NO_KEY = 2.0**52

ByLane: TypeAlias = Annotated[Floats, (np.float64, LANES)]
IntsByLane: TypeAlias = Annotated[Ints, (np.int64, LANES)]
ByRank: TypeAlias = Annotated[Floats, (np.float64, (NEIGHBOURS, LANES))]
"""A row for the nearest neighbour of each disc, one for the second nearest, and so on."""


class Batch:
    lanes: int
    member: IntsByLane
    disc: IntsByLane
    own_x: ByLane
    own_y: ByLane
    own_radius: ByLane
    own_velocity_x: ByLane
    own_velocity_y: ByLane
    own_priority: ByLane
    own_walking: IntsByLane
    own_key: ByLane
    sight: ByLane
    candidates: IntsByLane
    count: IntsByLane
    """Of neighbours."""

    key: ByRank
    x: ByRank
    y: ByRank
    """From the disc to the neighbour."""
    radii: ByRank
    gap: ByRank
    """Between the rims."""
    velocity_x: ByRank
    velocity_y: ByRank
    firmness: ByRank
    walking: Annotated[Ints, (np.int64, (NEIGHBOURS, LANES))]

    share: ByRank
    """How much of the avoiding falls to the disc."""
    plane_x: ByRank
    plane_y: ByRank
    plane_least: ByRank


BATCH = dtype_of(Batch)
Batches: TypeAlias = Annotated[NDArray[np.void], Layout(record=BATCH)]


class Candidates(NamedTuple):
    discs: Ints
    """Those of one lane."""
    keys: Floats
    """The first of every lane, then the second of every lane, and so on."""


def room_for_candidates() -> Candidates:
    return Candidates(np.empty(MOST_CANDIDATES, np.int64), np.empty(MOST_CANDIDATES * LANES))


@inlined
def join(batch: Batch, member: int, disc: int, me: Disc) -> None:
    lane = uint(batch.lanes)
    batch.lanes += 1
    batch.member[lane], batch.disc[lane], batch.sight[lane] = member, disc, 0.0
    batch.own_x[lane], batch.own_y[lane], batch.own_radius[lane] = me.x, me.y, me.radius
    batch.own_velocity_x[lane], batch.own_velocity_y[lane] = me.velocity_x, me.velocity_y
    batch.own_priority[lane], batch.own_walking[lane] = me.priority, me.walking


@inlined
def neighbour(batch: Batch, rank: int, lane: int) -> int:
    """Its index among the discs."""
    return int(batch.key[rank, lane]) & MOST_DISCS - 1


@subkernel
def find_neighbours(
    batch: Batch, discs: Discs, layers: Layers, starts: Starts, dt: float, room: Candidates
) -> None:
    for rank in range(NEIGHBOURS):
        for lane in range(LANES):
            batch.key[rank, lane] = NO_KEY
    for index in range(len(layers)):
        layer: Layer = layers[index]
        if layer.count == 0:
            continue
        most = 0
        for lane in range(batch.lanes):
            me: Disc = discs[uint(batch.disc[lane])]
            sight = (me.speed + layer.speed) * greater(HORIZON, dt)
            batch.sight[lane] = greater(batch.sight[lane], sight)
            batch.candidates[lane] = count = _gather(layer, starts, me, dt, room.discs)
            grains = GRAINS / ((me.radius + layer.radius + layers[0].cell / 1024) * layers[0].cell)
            _write_keys(batch, lane, discs, grains, room)
            most = max(most, count)
        for at in range(most):
            _insert(batch, at, room.keys)
    for rank in range(NEIGHBOURS):
        _copy_out(batch, rank, discs)
    _measure(batch)


@inlined
def _write_keys(batch: Batch, lane: int, discs: Discs, grains: float, room: Candidates) -> None:
    """The gap in a key is the power of a point, which takes no square root."""
    x, y, radius = batch.own_x[lane], batch.own_y[lane], batch.own_radius[lane]
    batch.own_key[lane] = _key(0.0, 0.0, 2 * radius, grains, batch.disc[lane])
    for at in range(batch.candidates[lane]):
        index = room.discs[at]
        other: Disc = discs[uint(index)]
        key = _key(other.x - x, other.y - y, radius + other.radius, grains, index)
        room.keys[uint(at * LANES + lane)] = key


@inlined
def _key(across: float, down: float, radii: float, grains: float, disc: int) -> float:
    key: float = np.floor((across * across + down * down - radii * radii) * grains)
    return key * MOST_DISCS + disc


@inlined
def _insert(batch: Batch, at: int, keys: Floats) -> None:
    """One round of insertion sort in every lane. The greatest key drops out."""
    for lane in range(batch.lanes):
        key = keys[uint(at * LANES + lane)]
        key = either((at < batch.candidates[lane]) & (key != batch.own_key[lane]), key, NO_KEY)
        # With `lesser` last, LLVM would store only the lanes that change, which is slower.
        nearer = -NO_KEY
        for rank in range(NEIGHBOURS):
            held = batch.key[rank, lane]
            batch.key[rank, lane], nearer = greater(lesser(key, held), nearer), held


@inlined
def _copy_out(batch: Batch, rank: int, discs: Discs) -> None:
    for lane in range(batch.lanes):
        other: Disc = discs[uint(neighbour(batch, rank, lane))]
        batch.x[rank, lane], batch.y[rank, lane] = other.x, other.y
        batch.velocity_x[rank, lane] = other.velocity_x
        batch.velocity_y[rank, lane] = other.velocity_y
        batch.radii[rank, lane], batch.firmness[rank, lane] = other.radius, other.firmness
        batch.walking[rank, lane] = other.walking


@inlined
def _measure(batch: Batch) -> None:
    """Make the neighbours' places relative, and count them up to the last that is in sight."""
    for lane in range(LANES):
        batch.count[lane] = 0
    for rank in range(NEIGHBOURS):
        for lane in range(batch.lanes):
            x, y = batch.x[rank, lane] - batch.own_x[lane], batch.y[rank, lane] - batch.own_y[lane]
            radii = batch.own_radius[lane] + batch.radii[rank, lane]
            batch.x[rank, lane], batch.y[rank, lane], batch.radii[rank, lane] = x, y, radii
            batch.gap[rank, lane] = gap = length(x, y) - radii
            is_seen = (batch.key[rank, lane] < NO_KEY) & (gap <= batch.sight[lane])
            batch.count[lane] += is_seen * (rank + 1 - batch.count[lane])


@inlined
def _gather(layer: Layer, starts: Starts, me: Disc, dt: float, candidates: Ints) -> int:
    """List those in enough rings of cells round a disc. Gives how many.

    It begins with as many rings as suited the disc before, which stands close by.
    """
    cell, touching = cell_number(layer, me.x, me.y), me.radius + layer.radius
    fewest = int(min((touching + me.speed * dt) * layer.per_cell + 1, MOST_RINGS))
    closing = (me.speed + layer.speed) * HORIZON
    most = max(fewest, int(min((touching + closing) * layer.per_cell + 1, MOST_RINGS)))
    rings = min(max(layer.rings, fewest), most)
    while True:
        count = _list_square(layer, starts, cell, rings, me.entity, candidates)
        if count < ENOUGH and rings < most:
            fewest = rings = rings + 1
        elif count > TOO_MANY and rings > fewest:
            rings -= 1
        else:
            is_ample = count * (2 * rings - 1) ** 2 >= (ENOUGH + 2) * (2 * rings + 1) ** 2
            layer.rings = rings - is_ample
            return count


@inlined
def _list_square(
    layer: Layer, starts: Starts, cell: int, rings: int, luck: int, candidates: Ints
) -> int:
    """A row of the square may run off the end of the layer's table, and on from its start."""
    count, most = 0, min(MOST_PER_CELL * (2 * rings + 1), MOST_PER_ROW)
    for row in range(-rings, rings + 1):
        middle = cell + row * layer.width
        left, right = (middle - rings) & layer.buckets - 1, (middle + rings) & layer.buckets - 1
        first = starts[uint(layer.first_bucket + left)]
        size = starts[uint(layer.first_bucket + right + 1)] - first + layer.count * (left > right)
        for at in range(SHORT_ROW):
            candidates[uint(count + at)] = first + at
        if size > SHORT_ROW or left > right:
            step = 1 if size <= most else size // most + 1
            first, size = first + luck % step, size // step
            for at in range(size):
                disc = first + at * step
                is_past = disc >= layer.first_disc + layer.count
                candidates[uint(count + at)] = disc - layer.count * is_past
        count += size
    return count
