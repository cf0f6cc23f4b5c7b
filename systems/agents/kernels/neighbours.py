"""Finding each avoiding agent's nearest neighbours, in time that is linear in their number.

Agents of about one size share a layer: a grid with cells to suit them. Its cells are numbered row
by row, modulo the size of a table, so that an agent far away costs nothing; and its agents are
sorted by that number, so that those in one row of cells lie side by side.
"""

import math

import numpy as np

from ecs_keep.systems.agents.kernels.queueing import distance_left
from ecs_keep.systems.agents.records import BY_KEYS, Floats, Indexes, Records, Walk, dtype_of
from ecs_keep.systems.kernels import inlined, kernel, subkernel

HORIZON = 0.5
"""In seconds: how far ahead collisions are avoided."""
HELD_UP = 0.7
"""A walker is held up when it goes forward at less than this share of its speed."""
NEIGHBOURS = 10
ENOUGH_CANDIDATES = 16
MOST_PER_CELL = 16
"""More than fit in a cell side by side. Of a heap, only this many are looked at."""
MOST_RINGS = 15
LAYERS = 5
LAYER_RATIO = 2.5
"""Between the largest radius in a layer and the smallest."""
FARTHEST_CELL = 2.0**40


class Disc:
    """An avoiding agent as the others see it, before any of them has changed its mind."""

    x: float
    y: float
    radius: float
    velocity_x: float
    velocity_y: float
    wish_x: float
    wish_y: float
    goal_x: float
    goal_y: float
    to_go: float
    """Infinite for one that stands."""
    rank: float
    """The lower has the right of way."""
    shove_x: float
    shove_y: float
    """The velocity that others are holding it back from, or zero."""
    row: int
    entity: int
    idle: int
    walking: bool
    settled: bool
    fixed: bool
    """It will not give way."""


class Layer:
    count: int
    first_disc: int
    first_bucket: int
    buckets: int
    """A power of two."""
    width: int
    cell: float
    radius: float
    """The largest."""
    speeds: float
    left: float
    top: float
    right: float
    bottom: float


DISC, LAYER = dtype_of(Disc), dtype_of(Layer)


@kernel
def sort_into_cells(
    rows: Indexes,
    walks: Records,
    points: Records,
    entities: Indexes,
    discs: Records,
    layers: Records,
) -> Indexes:
    """Fill `discs` and `layers` by a counting sort. Gives each bucket's first disc."""
    places = np.empty(len(rows), np.int64)
    _measure_layers(rows, walks, layers, places)
    starts = np.empty(_lay_out(layers) + 1, np.int64)
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for i in range(len(rows)):
        walk: Walk = walks[rows[i]]
        layer: Layer = layers[places[i]]
        places[i] = layer.first_bucket + (_cell_number(layer, walk.x, walk.y) & layer.buckets - 1)
        starts[places[i]] += 1
    total = 0
    for bucket in range(len(starts)):
        total += starts[bucket]
        starts[bucket] = total
    for i in range(len(rows) - 1, -1, -1):
        starts[places[i]] -= 1
        _fill(discs[starts[places[i]]], walks[rows[i]], points, rows[i], entities[rows[i]])
    return starts


@subkernel
def _measure_layers(rows: Indexes, walks: Records, layers: Records, choices: Indexes) -> None:
    largest = 0.0
    for row in rows:
        largest = max(largest, walks[row].radius)
    for i in range(len(rows)):
        walk: Walk = walks[rows[i]]
        choice, smallest = 0, largest / LAYER_RATIO
        while walk.radius < smallest and choice < LAYERS - 1:
            choice, smallest = choice + 1, smallest / LAYER_RATIO
        choices[i] = choice
        layer: Layer = layers[choice]
        if layer.count == 0:
            layer.left, layer.top, layer.right, layer.bottom = walk.x, walk.y, walk.x, walk.y
        layer.count += 1
        layer.speeds += walk.speed
        layer.radius = max(layer.radius, walk.radius)
        layer.left, layer.right = min(layer.left, walk.x), max(layer.right, walk.x)
        layer.top, layer.bottom = min(layer.top, walk.y), max(layer.bottom, walk.y)


@subkernel
def _lay_out(layers: Records) -> int:
    """Size each layer's cells and table, and give the number of buckets in all."""
    discs = buckets = 0
    for index in range(len(layers)):
        layer: Layer = layers[index]
        if layer.count == 0:
            continue
        speed = min(layer.speeds / layer.count, 20 * layer.radius / HORIZON)
        layer.cell = max(max(2.5 * layer.radius, speed * HORIZON / 4), 1e-6)
        # With room round the edges, so that no square of cells meets a bucket twice.
        columns = (layer.right - layer.left) / layer.cell + 2 * MOST_RINGS + 2
        cells = columns * ((layer.bottom - layer.top) / layer.cell + 2 * MOST_RINGS + 2)
        layer.buckets = 1024
        while layer.buckets < min(cells, 16.0 * layer.count):
            layer.buckets *= 2
        layer.width = int(columns if cells <= layer.buckets else math.sqrt(layer.buckets) + 1)
        layer.first_disc, layer.first_bucket = discs, buckets
        discs, buckets = discs + layer.count, buckets + layer.buckets
    return buckets


@inlined
def _fill(disc: Disc, walk: Walk, points: Records, row: int, entity: int) -> None:
    disc.x, disc.y, disc.radius, disc.row, disc.entity = walk.x, walk.y, walk.radius, row, entity
    disc.velocity_x, disc.velocity_y = walk.was_velocity_x, walk.was_velocity_y
    disc.wish_x, disc.wish_y = walk.velocity_x, walk.velocity_y
    disc.goal_x, disc.goal_y, disc.idle = walk.goal_x, walk.goal_y, walk.idle
    disc.walking, disc.settled = walk.walking, walk.settled
    disc.to_go = distance_left(walk, points) if walk.walking else math.inf
    wanted = disc.wish_x * disc.wish_x + disc.wish_y * disc.wish_y
    is_held = disc.wish_x * disc.velocity_x + disc.wish_y * disc.velocity_y < HELD_UP * wanted
    if walk.lent_rank:
        disc.rank, disc.shove_x, disc.shove_y = walk.lent_rank, walk.shove_x, walk.shove_y
    else:
        disc.rank = disc.to_go
        disc.shove_x, disc.shove_y = disc.wish_x * is_held, disc.wish_y * is_held
    walk.lent_rank = walk.shove_x = walk.shove_y = 0.0
    disc.fixed = walk.on_link or walk.crossing or walk.speed == 0 or walk.driver == BY_KEYS


@inlined
def _cell_number(layer: Layer, x: float, y: float) -> int:
    column = math.floor(min(max(x / layer.cell, -FARTHEST_CELL), FARTHEST_CELL))
    row = math.floor(min(max(y / layer.cell, -FARTHEST_CELL), FARTHEST_CELL))
    return row * layer.width + column


@inlined
def _span(layer: Layer, starts: Indexes, middle: int, rings: int) -> tuple[int, int]:
    """The discs in one row of cells. They may run off the layer's end, and on from its start."""
    first, last = (middle - rings) & layer.buckets - 1, (middle + rings) & layer.buckets - 1
    end: int = starts[layer.first_bucket + last + 1]
    return starts[layer.first_bucket + first], end if first <= last else end + layer.count


@inlined
def _rings(layer: Layer, starts: Indexes, cell: int, least: float, most: float) -> int:
    """How many rings of cells to search: as few as hold enough candidates."""
    rings = int(min(least / layer.cell + 1, MOST_RINGS))
    widest = int(min(most / layer.cell + 1, MOST_RINGS))
    while rings < widest:
        count = 0
        for row in range(-rings, rings + 1):
            first, end = _span(layer, starts, cell + row * layer.width, rings)
            count += end - first
        if count >= ENOUGH_CANDIDATES:
            break
        rings = min(rings + 1 + rings // 3, widest)
    return rings


@subkernel
def nearest(
    discs: Records,
    layers: Records,
    starts: Indexes,
    own: int,
    speed: float,
    dt: float,
    found: Indexes,
    gaps: Floats,
) -> int:
    """List a disc's neighbours and the gaps between their rims, nearest first. Gives how many."""
    me: Disc = discs[own]
    count = 0
    for index in range(len(layers)):
        layer: Layer = layers[index]
        if layer.count == 0:
            continue
        cell, touching = _cell_number(layer, me.x, me.y), me.radius + layer.radius
        closing = speed + layer.speeds / layer.count
        rings = _rings(layer, starts, cell, touching + speed * dt, touching + closing * HORIZON)
        reach, most = rings * layer.cell, MOST_PER_CELL * (2 * rings + 1)
        for row in range(-rings, rings + 1):
            at, end = _span(layer, starts, cell + row * layer.width, rings)
            step = 1 if end - at <= most else (end - at) // most + 1
            if step > 1:
                at += me.entity % step
            while at < end:
                other = at if at < layer.first_disc + layer.count else at - layer.count
                across, down = discs[other].x - me.x, discs[other].y - me.y
                squared = across * across + down * down
                if squared < reach * reach and other != own:
                    gap = math.sqrt(squared) - me.radius - discs[other].radius
                    count = _insert(found, gaps, count, other, gap)
                at += step
    return count


@inlined
def _insert(found: Indexes, gaps: Floats, count: int, other: int, gap: float) -> int:
    """One round of insertion sort. The lists have a spare place, for whoever drops off the end."""
    at = count
    while at > 0 and gaps[at - 1] > gap:
        found[at], gaps[at] = found[at - 1], gaps[at - 1]
        at -= 1
    found[at], gaps[at] = other, gap
    return min(count + 1, NEIGHBOURS)
