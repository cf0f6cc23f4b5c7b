"""Bends each avoiding agent's stride round its neighbours."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arithmetic import length, uint
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.jit import inlined, wide_kernel
from ecs_keep.systems.agents.kernels import right_of_way, walls
from ecs_keep.systems.agents.kernels.discs import Disc, Discs, Layers, Starts
from ecs_keep.systems.agents.kernels.neighbours import (
    BATCH,
    LANES,
    NEIGHBOURS,
    Batch,
    Batches,
    Candidates,
    find_neighbours,
    join,
    neighbour,
    room_for_candidates,
)
from ecs_keep.systems.agents.kernels.orca import (
    PLANE,
    Planes,
    closest_allowed,
    first_broken,
    orca_planes,
)
from ecs_keep.systems.agents.kernels.path_queue import ask_for_plan
from ecs_keep.systems.agents.kernels.right_of_way import CHOICE, Choice, Choices
from ecs_keep.systems.agents.kernels.walls import WALL_PLANES, Floor
from ecs_keep.systems.agents.records import Walk, WalkRecords, Waypoints
from ecs_keep.systems.navigation.grid import OPEN
from ecs_keep.systems.navigation.kernels.raycast import cell_at

GIVE = 0.02
"""Discs may come to overlap by this share of their two radii, so that a crush can still flow."""
RESTING = 0.005
"""An overlap of a smaller share is left alone, so that a crowd comes to rest."""
HEAP = 0.05
"""An overlap of a greater share was not of their own making."""
PARTING = 0.3
"""The share of an overlap that each disc undoes in a step. With more, a packed crowd trembles."""
COASTING = 0.8
"""The share of its velocity that one in a heap keeps, which spreads a heap many times sooner."""
JOSTLING_SECONDS = 0.05
"""How long it takes one in a crush to change its mind."""
SQUEEZE = 0.5
"""After a second with no headway, a walker keeps this much less of its radius from walls."""


class Urge(NamedTuple):
    """What an agent would like to do, and the velocity that it must add to undo overlaps."""

    x: float
    y: float
    parting_x: float
    parting_y: float


class Room(NamedTuple):
    """Arrays to work in. The planes are of walls, then of contact, then of velocity obstacles."""

    candidates: Candidates
    batch: Batches
    planes: Planes
    choices: Choices


def new_room(discs: int) -> Room:
    planes = np.empty(WALL_PLANES + 2 * NEIGHBOURS, PLANE)
    return Room(room_for_candidates(), np.zeros(1, BATCH), planes, np.empty(discs, CHOICE))


class Crowd(NamedTuple):
    """The discs in their cells, and the velocity columns of their agents."""

    discs: Discs
    layers: Layers
    starts: Starts
    velocity_x: Floats
    velocity_y: Floats


@wide_kernel
def steer(
    members: Ints,
    crowd: Crowd,
    walks: WalkRecords,
    points: Waypoints,
    floor: Floor,
    now: int,
    dt: float,
    room: Room,
) -> None:
    """Choose the velocities of the discs that stand on one grid."""
    discs = crowd.discs
    batch: Batch = room.batch[0]
    for first in range(0, len(members), LANES):
        batch.lanes = 0
        for i in range(first, min(first + LANES, len(members))):
            me: Disc = discs[uint(members[i])]
            choice: Choice = room.choices[uint(i)]
            _keep_stride(choice, me)
            if me.fixed or _is_in_a_wall(floor, me, dt):
                choice.velocity_x = walks[me.row].velocity_x
                choice.velocity_y = walks[me.row].velocity_y
            else:
                join(batch, i, members[i], me)
        find_neighbours(batch, discs, crowd.layers, crowd.starts, dt, room.candidates)
        orca_planes(batch)
        for lane in range(batch.lanes):
            choice = room.choices[uint(batch.member[lane])]
            _choose(choice, batch, lane, discs, walks, points, floor, now, dt, room.planes)
    # In a loop of its own, since the walks lie all over memory.
    for i in range(len(members)):
        row = discs[members[i]].row
        walk: Walk = walks[row]
        _hand_back(room.choices[i], walk, now)
        crowd.velocity_x[row], crowd.velocity_y[row] = walk.velocity_x, walk.velocity_y


@inlined
def _is_in_a_wall(floor: Floor, me: Disc, dt: float) -> bool:
    cell = cell_at(floor.grid, me.x, me.y)
    if cell != 0 and floor.grid.cells[cell] != OPEN:
        return True
    return _edges_near(floor, cell, me, dt) < 0


@inlined
def _edges_near(floor: Floor, cell: int, me: Disc, dt: float) -> int:
    reach = me.radius + me.speed * dt
    return walls.edges_near(floor, cell, me.x, me.y, reach) if len(floor.walls.edges) else 0


@inlined
def _choose(
    choice: Choice,
    batch: Batch,
    lane: int,
    discs: Discs,
    walks: WalkRecords,
    points: Waypoints,
    floor: Floor,
    now: int,
    dt: float,
    planes: Planes,
) -> None:
    me: Disc = discs[uint(batch.disc[lane])]
    urge = _urge(choice, me, discs, batch, lane, dt)
    firm = _contact_planes(me, discs, batch, lane, dt, planes)
    end = _orca_planes(choice, me, discs, batch, lane, planes, firm)
    parts = urge.parting_x != 0 or urge.parting_y != 0
    on_route = urge.x == me.wish_x and urge.y == me.wish_y and not (me.astray or me.swayed)
    if on_route and not parts and first_broken(planes, WALL_PLANES, end, urge.x, urge.y) == end:
        return
    grid, cell = floor.grid, cell_at(floor.grid, me.x, me.y)
    edges, reach = _edges_near(floor, cell, me, dt), me.radius + me.speed * dt
    by_wall = cell != 0 and (edges > 0 or not walls.is_in_the_open(grid, cell, reach))
    first = 0 if by_wall else WALL_PLANES
    if by_wall:
        margin = _wall_margin(walks[me.row], points, dt)
        walls.wall_planes(grid, me.x, me.y, margin, me.speed * dt, dt, planes)
        walls.edge_planes(floor.walls, edges, me.x, me.y, margin, dt, planes)
        _shove_along_walls(choice, planes)
    x, y = closest_allowed(planes, first, end, urge.x, urge.y, me.speed)
    if parts:
        # Only one deep in a heap may press further into anybody to get out.
        end = WALL_PLANES if batch.gap[0, lane] < -HEAP * batch.radii[0, lane] else firm
        x, y = closest_allowed(planes, first, end, x + urge.parting_x, y + urge.parting_y, me.speed)
    if by_wall:
        x, y = walls.confine(floor, me.x, me.y, x, y, dt)
    choice.velocity_x, choice.velocity_y = x, y
    choice.bent = me.swayed | (x != me.wish_x) | (y != me.wish_y)
    choice.displaced = choice.bent & me.settled & (me.crowd_radius == 0) & (not me.walking)
    for rank in range(batch.count[lane] if me.waits | choice.displaced | (me.yields > 0) else 0):
        other: Disc = discs[uint(neighbour(batch, rank, lane))]
        right_of_way.take_note(choice, me, other, batch.gap[rank, lane])
        if me.waits or me.yields:
            right_of_way.take_turns(choice, me, other, batch.gap[rank, lane], now, dt)


@inlined
def _keep_stride(choice: Choice, me: Disc) -> None:
    choice.bent, choice.joins_crowd, choice.idle = False, me.stays, me.idle * (me.yields == 0)
    choice.yields = max(me.yields - 1, 0)
    choice.detours = choice.displaced = choice.is_passed = choice.is_jammed = False
    choice.velocity_x, choice.velocity_y = me.wish_x, me.wish_y
    choice.lent_rank, choice.shove_x, choice.shove_y = 0.0, me.wish_x, me.wish_y


@inlined
def _shove_along_walls(choice: Choice, planes: Planes) -> None:
    """One that slides along a wall presses on whoever is in that way, wherever its route leads."""
    force = length(choice.shove_x, choice.shove_y)
    x, y = closest_allowed(planes, 0, WALL_PLANES, choice.shove_x, choice.shove_y, force)
    left = length(x, y)
    if left > 0:
        choice.shove_x, choice.shove_y = x * force / left, y * force / left


@inlined
def _hand_back(choice: Choice, walk: Walk, now: int) -> None:
    walk.velocity_x, walk.velocity_y, walk.bent = choice.velocity_x, choice.velocity_y, choice.bent
    walk.lent_rank, walk.shove_x, walk.shove_y = choice.lent_rank, choice.shove_x, choice.shove_y
    walk.idle, walk.joins_crowd = choice.idle, choice.joins_crowd
    walk.yields, walk.is_jammed = choice.yields, choice.is_jammed
    if choice.displaced:
        walk.displaced, walk.returns = True, walk.returns * (not choice.is_passed)
    if choice.detours and not walk.detours:
        walk.detours, walk.planned = True, 0
        ask_for_plan(walk, now)


@inlined
def _urge(choice: Choice, me: Disc, discs: Discs, batch: Batch, lane: int, dt: float) -> Urge:
    """The velocity along its route, changed by those whom it touches."""
    x, y, parting_x, parting_y = me.wish_x, me.wish_y, 0.0, 0.0
    touched, shover, shover_gap, shover_rank = 0, -1, 0.0, 0.0
    for rank in range(batch.count[lane]):
        gap, radii = batch.gap[rank, lane], batch.radii[rank, lane]
        if gap >= right_of_way.TOUCH * radii + me.speed * dt:
            break
        touched += 1
        index = neighbour(batch, rank, lane)
        other: Disc = discs[uint(index)]
        away_x, away_y = right_of_way.away_from(me, other, gap)
        if gap < -RESTING * radii and other.firmness >= me.priority:
            parting_x -= away_x * gap * PARTING / dt
            parting_y -= away_y * gap * PARTING / dt
        is_first = (shover < 0) | (other.rank < shover_rank)
        if is_first & right_of_way.is_shoved(me, other, away_x, away_y):
            shover, shover_gap, shover_rank = index, gap, other.rank
        right_of_way.queue_behind(choice, me, other)
        choice.joins_crowd |= right_of_way.joins_crowd(me, other, dt)
    if shover >= 0:
        x, y = right_of_way.give_way(choice, me, discs[shover], shover_gap)
    if shover >= 0 or (touched and me.astray):
        kept = JOSTLING_SECONDS / (JOSTLING_SECONDS + dt)
        x, y = x + (me.velocity_x - x) * kept, y + (me.velocity_y - y) * kept
    elif (parting_x or parting_y) and not me.walking:
        parting_x += me.velocity_x * COASTING
        parting_y += me.velocity_y * COASTING
    return Urge(x, y, parting_x, parting_y)


@inlined
def _contact_planes(
    me: Disc, discs: Discs, batch: Batch, lane: int, dt: float, planes: Planes
) -> int:
    """Each takes at most half of a gap in one step. Gives the end of the planes.

    Standing still keeps all of these, so they hold in a crush, where velocity obstacles cannot.
    """
    end = WALL_PLANES
    for rank in range(batch.count[lane]):
        gap = batch.gap[rank, lane]
        if gap > 2 * me.speed * dt:
            break
        other: Disc = discs[uint(neighbour(batch, rank, lane))]
        planes[end].x, planes[end].y = right_of_way.away_from(me, other, gap)
        planes[end].least = -max(gap + GIVE * batch.radii[rank, lane], 0.0) / dt / 2
        end += 1
    return end


@inlined
def _orca_planes(
    choice: Choice, me: Disc, discs: Discs, batch: Batch, lane: int, planes: Planes, end: int
) -> int:
    """Add those of the neighbours that it has to steer round."""
    for rank in range(batch.count[lane] if choice.lent_rank > 0 or me.waits else 0):
        other: Disc = discs[uint(neighbour(batch, rank, lane))]
        batch.share[rank, lane] *= not right_of_way.may_push(me, other)
    for rank in range(batch.count[lane]):
        plane = planes[uint(end)]
        plane.x, plane.y = batch.plane_x[rank, lane], batch.plane_y[rank, lane]
        plane.least = batch.plane_least[rank, lane]
        end += batch.share[rank, lane] > 0
    return end


@inlined
def _wall_margin(walk: Walk, points: Waypoints, dt: float) -> float:
    """Its radius; but less in a jam, and on the way to a goal or link, which may lie by a wall."""
    margin = walk.radius * (1 - SQUEEZE * min(walk.idle * dt, 1.0) * walk.walking)
    if walk.next < walk.end and (walk.next + 1 == walk.end or points[walk.next + 1].leg > 0):
        to_go = length(points[walk.next].x - walk.x, points[walk.next].y - walk.y)
        return min(margin, to_go / 2)
    return margin
