"""The avoiding agents as discs, sorted into cells in time that is linear in their number.

Agents of about one size share a layer: a grid with cells to suit them. Its cells are numbered row
by row, modulo the size of a table, so that an agent far away costs nothing; and its agents are
sorted by that number, so that those in one row of cells lie side by side.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import clamp, either, greater, lesser, uint
from ecs_keep.runtime.arrays import Ints, Layout
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.agents.kernels.path_queue import distance_left
from ecs_keep.systems.agents.records import (
    BY_KEYS,
    GOING_BACK,
    Int32,
    Walk,
    WalkRecords,
    Waypoints,
    dtype_of,
)

HORIZON = 0.5
"""In seconds: how far ahead collisions are avoided."""
HELD_UP = 0.7
"""A walker is held up when it goes forward at less than this share of its speed."""
WAITING_SECONDS = 0.2
"""After this long with no headway, a walker uses its right of way."""
ON_ERRAND = 2.0**30
"""Added to the way to go of one who only goes back, so that it gives way to every walker."""
MOST_RINGS = 15
"""Of cells round a disc, that a search may cover."""
LAYERS = 5
LAYER_RATIO = 2.5
"""Between the largest radius in a layer and the smallest."""
FARTHEST_CELL = 2.0**40

Starts: TypeAlias = NDArray[np.int32]


class Disc:
    """An avoiding agent as the others see it, before any of them has changed its mind."""

    x: float
    y: float
    radius: float
    speed: float
    velocity_x: float
    velocity_y: float
    firmness: float
    """It gives way to nobody of a lower priority than this."""
    wish_x: float
    wish_y: float
    goal_x: float
    goal_y: float
    crowd_radius: float
    """The room that those who have arrived at its goal take up round it."""
    to_go: float
    """Infinite for one that stands."""
    priority: float
    rank: float
    """Of two with one priority, the lower has the right of way."""
    shove_x: float
    shove_y: float
    """The velocity that others are holding it back from, or zero."""
    entity: int
    row: Int32
    idle: Int32
    yields: Int32
    walking: bool
    waits: bool
    is_lent: bool
    """Its rank is that of one whom it gives way to."""
    astray: bool
    settled: bool
    swayed: bool
    """Its wish is that of the crowd that it is in, and not its own."""
    stays: bool
    """It has been sent again to the crowd that it is in."""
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
    per_cell: float
    rings: int
    """How many rings of cells the last search covered."""
    radius: float
    """The largest."""
    speed: float
    """The mean."""
    left: float
    top: float
    right: float
    bottom: float


DISC, LAYER = dtype_of(Disc), dtype_of(Layer)
Discs: TypeAlias = Annotated[NDArray[np.void], Layout(record=DISC)]
Layers: TypeAlias = Annotated[NDArray[np.void], Layout(record=LAYER)]


@kernel
def avoiders(active: Ints, walks: WalkRecords) -> tuple[Ints, bool, bool]:
    """Those who avoid on this step, whether any has no map, and whether any has settled."""
    rows, count, mapless, settled = np.empty(len(active), np.int64), 0, False, False
    for row in active:
        walk: Walk = walks[row]
        if walk.avoids and walk.striding:
            rows[count] = row
            count += 1
            mapless, settled = mapless or walk.map == 0, settled or walk.settled
    return rows[:count], mapless, settled


@kernel
def sort_into_cells(
    rows: Ints,
    walks: WalkRecords,
    points: Waypoints,
    entities: Ints,
    discs: Discs,
    layers: Layers,
    dt: float,
) -> Starts:
    """Fill `discs` and `layers` by a counting sort. Gives each bucket's first disc."""
    places = np.empty(len(rows), np.int64)
    _measure_layers(rows, walks, layers, places)
    starts = np.empty(_lay_out(layers) + 1, np.int32)
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for i in range(len(rows)):
        walk: Walk = walks[rows[i]]
        layer: Layer = layers[places[i]]
        places[i] = layer.first_bucket + (cell_number(layer, walk.x, walk.y) & layer.buckets - 1)
        starts[places[i]] += 1
    total = 0
    for bucket in range(len(starts)):
        total += starts[bucket]
        starts[bucket] = total
    for i in range(len(rows) - 1, -1, -1):
        starts[places[i]] -= 1
        _fill(
            discs[starts[places[i]]], walks[uint(rows[i])], points, rows[i], entities[rows[i]], dt
        )
    return starts


@subkernel
def _measure_layers(rows: Ints, walks: WalkRecords, layers: Layers, choices: Ints) -> None:
    largest = 0.0
    for i in range(len(rows) - 1, -1, -1):
        largest = greater(largest, walks[uint(rows[i])].radius)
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
        layer.speed += walk.speed
        layer.radius = greater(layer.radius, walk.radius)
        layer.left, layer.right = lesser(layer.left, walk.x), greater(layer.right, walk.x)
        layer.top, layer.bottom = lesser(layer.top, walk.y), greater(layer.bottom, walk.y)


@subkernel
def _lay_out(layers: Layers) -> int:
    """Size each layer's cells and table, and give the number of buckets in all."""
    discs = buckets = 0
    for index in range(len(layers)):
        layer: Layer = layers[index]
        if layer.count == 0:
            continue
        layer.speed /= layer.count
        roomy = min(layer.speed * HORIZON / 4, 4 * layer.radius)
        layer.cell = max(max(3.0 * layer.radius, roomy), 1e-6)
        layer.per_cell = 1 / layer.cell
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
def _fill(disc: Disc, walk: Walk, points: Waypoints, row: int, entity: int, dt: float) -> None:
    disc.x, disc.y, disc.radius, disc.row, disc.entity = walk.x, walk.y, walk.radius, row, entity
    disc.velocity_x, disc.velocity_y = walk.was_velocity_x, walk.was_velocity_y
    disc.wish_x, disc.wish_y = walk.velocity_x, walk.velocity_y
    disc.goal_x, disc.goal_y, disc.idle = walk.goal_x, walk.goal_y, walk.idle
    disc.walking, disc.settled, disc.speed = walk.walking, walk.settled, walk.speed
    disc.crowd_radius, disc.swayed, disc.stays, disc.priority = 0.0, False, False, walk.priority
    disc.to_go = distance_left(walk, points) if walk.walking else math.inf
    disc.to_go += ON_ERRAND * (walk.errand == GOING_BACK)
    wanted = disc.wish_x * disc.wish_x + disc.wish_y * disc.wish_y
    is_held = disc.wish_x * disc.velocity_x + disc.wish_y * disc.velocity_y < HELD_UP * wanted
    disc.is_lent = walk.lent_rank > 0
    disc.rank, shoves = either(disc.is_lent, walk.lent_rank, disc.to_go), is_held | disc.is_lent
    disc.shove_x, disc.shove_y = walk.shove_x * shoves, walk.shove_y * shoves
    disc.astray, disc.waits = walk.astray, walk.walking & (walk.idle * dt > WAITING_SECONDS)
    disc.fixed = walk.on_link or walk.crossing or walk.speed == 0 or walk.driver == BY_KEYS
    disc.firmness = either(disc.fixed, math.inf, disc.priority)
    disc.yields = walk.yields * walk.walking
    if disc.yields:
        stand_still(disc)


@inlined
def stand_still(disc: Disc) -> None:
    """Let a walker count as one that stands, for this step."""
    disc.swayed, disc.walking, disc.waits, disc.to_go = True, False, False, math.inf
    disc.wish_x = disc.wish_y = 0.0
    if not disc.is_lent:
        disc.rank, disc.shove_x, disc.shove_y = math.inf, 0.0, 0.0


@inlined
def cell_number(layer: Layer, x: float, y: float) -> int:
    column = math.floor(clamp(x * layer.per_cell, -FARTHEST_CELL, FARTHEST_CELL))
    row = math.floor(clamp(y * layer.per_cell, -FARTHEST_CELL, FARTHEST_CELL))
    return row * layer.width + column
