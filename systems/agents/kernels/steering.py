"""Bends each avoiding agent's stride round its neighbours."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.agents.kernels import right_of_way, walls
from ecs_keep.systems.agents.kernels.arithmetic import either, length, uint
from ecs_keep.systems.agents.kernels.neighbours import (
    MOST_CANDIDATES,
    NEAR,
    NEIGHBOURS,
    Disc,
    Discs,
    Layers,
    Near,
    Nears,
    Starts,
    nearest,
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

    candidates: Ints
    near: Nears
    planes: Planes
    choices: Choices


def new_room(discs: int) -> Room:
    planes = np.empty(WALL_PLANES + 2 * NEIGHBOURS, PLANE)
    return Room(
        np.empty(MOST_CANDIDATES, np.int64), np.zeros(1, NEAR), planes, np.empty(discs, CHOICE)
    )


class Crowd(NamedTuple):
    """The discs in their cells, and the velocity columns of their agents."""

    discs: Discs
    layers: Layers
    starts: Starts
    velocity_x: Floats
    velocity_y: Floats


@kernel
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
    discs, planes, grid = crowd.discs, room.planes, floor.grid
    near: Near = room.near[0]
    for i in range(len(members)):
        me: Disc = discs[members[i]]
        choice: Choice = room.choices[i]
        _keep_stride(choice, me)
        cell = cell_at(grid, me.x, me.y)
        reach = me.radius + me.speed * dt
        edges = walls.edges_near(floor, cell, me.x, me.y, reach) if len(floor.walls.edges) else 0
        if me.fixed or (cell != 0 and grid.cells[cell] != OPEN) or edges < 0:
            choice.velocity_x = walks[me.row].velocity_x
            choice.velocity_y = walks[me.row].velocity_y
            continue
        count = nearest(discs, crowd.layers, crowd.starts, members[i], dt, room.candidates, near)
        urge = _urge(choice, me, discs, near, count, dt)
        firm = _contact_planes(me, discs, near, count, dt, planes)
        end = _orca_planes(choice, me, discs, near, count, dt, planes, firm)
        parts = urge.parting_x != 0 or urge.parting_y != 0
        on_route = urge.x == me.wish_x and urge.y == me.wish_y and not (me.astray or me.swayed)
        if on_route and not parts and first_broken(planes, WALL_PLANES, end, urge.x, urge.y) == end:
            continue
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
            end = WALL_PLANES if near.gap[0] < -HEAP * near.radii[0] else firm
            x, y = x + urge.parting_x, y + urge.parting_y
            x, y = closest_allowed(planes, first, end, x, y, me.speed)
        if by_wall:
            x, y = walls.confine(floor, me.x, me.y, x, y, dt)
        choice.velocity_x, choice.velocity_y = x, y
        choice.bent = me.swayed | (x != me.wish_x) | (y != me.wish_y)
        choice.displaced = choice.bent & me.settled & (me.crowd_radius == 0) & (not me.walking)
        for at in range(count if me.waits | choice.displaced | (me.yields > 0) else 0):
            other: Disc = discs[near.disc[at]]
            right_of_way.take_note(choice, me, other, near.gap[at])
            if me.waits or me.yields:
                right_of_way.take_turns(choice, me, other, near.gap[at], now, dt)
    # In a loop of its own, since the walks lie all over memory.
    for i in range(len(members)):
        row = discs[members[i]].row
        walk: Walk = walks[row]
        _hand_back(room.choices[i], walk, now)
        crowd.velocity_x[row], crowd.velocity_y[row] = walk.velocity_x, walk.velocity_y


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
def _urge(choice: Choice, me: Disc, discs: Discs, near: Near, count: int, dt: float) -> Urge:
    """The velocity along its route, changed by those whom it touches."""
    x, y, parting_x, parting_y = me.wish_x, me.wish_y, 0.0, 0.0
    touched, shover = 0, -1
    for i in range(count):
        other: Disc = discs[near.disc[i]]
        radii = me.radius + other.radius
        if near.gap[i] >= right_of_way.TOUCH * radii + me.speed * dt:
            break
        touched += 1
        away_x, away_y = right_of_way.away_from(me, other, near.gap[i])
        if near.gap[i] < -RESTING * radii and (other.fixed or other.priority >= me.priority):
            parting_x -= away_x * near.gap[i] * PARTING / dt
            parting_y -= away_y * near.gap[i] * PARTING / dt
        is_first = shover < 0 or other.rank < discs[near.disc[shover]].rank
        if is_first and right_of_way.is_shoved(me, other, away_x, away_y):
            shover = i
        right_of_way.queue_behind(choice, me, other)
        choice.joins_crowd |= right_of_way.joins_crowd(me, other, dt)
    if shover >= 0:
        x, y = right_of_way.give_way(choice, me, discs[near.disc[shover]], near.gap[shover])
    if shover >= 0 or (touched and me.astray):
        kept = JOSTLING_SECONDS / (JOSTLING_SECONDS + dt)
        x, y = x + (me.velocity_x - x) * kept, y + (me.velocity_y - y) * kept
    elif (parting_x or parting_y) and not me.walking:
        parting_x += me.velocity_x * COASTING
        parting_y += me.velocity_y * COASTING
    return Urge(x, y, parting_x, parting_y)


@inlined
def _contact_planes(
    me: Disc, discs: Discs, near: Near, count: int, dt: float, planes: Planes
) -> int:
    """Each takes at most half of a gap in one step. Gives the end of the planes.

    Standing still keeps all of these, so they hold in a crush, where velocity obstacles cannot.
    """
    end = WALL_PLANES
    for i in range(count):
        if near.gap[i] > 2 * me.speed * dt:
            break
        other: Disc = discs[near.disc[i]]
        planes[end].x, planes[end].y = right_of_way.away_from(me, other, near.gap[i])
        planes[end].least = -max(near.gap[i] + GIVE * (me.radius + other.radius), 0.0) / dt / 2
        end += 1
    return end


@inlined
def _orca_planes(
    choice: Choice,
    me: Disc,
    discs: Discs,
    near: Near,
    count: int,
    dt: float,
    planes: Planes,
    end: int,
) -> int:
    pushes = choice.lent_rank > 0 or me.waits
    for i in range(count):
        other: Disc = discs[uint(near.disc[i])]
        is_firm = right_of_way.stands_firm(other, me)
        is_pushed = pushes and right_of_way.may_push(me, other)
        is_pushed |= (other.priority < me.priority) & (not is_firm)
        counts = near.gap[i] > 0 and (me.walking or other.walking) and not is_pushed
        near.share[i] = either(counts, either(is_firm, 1.0, 0.5), 0.0)
    orca_planes(me.velocity_x, me.velocity_y, near)
    for i in range(count):
        if near.share[i]:
            plane = planes[uint(end)]
            plane.x, plane.y, plane.least = near.plane_x[i], near.plane_y[i], near.plane_least[i]
            end += 1
    return end


@inlined
def _wall_margin(walk: Walk, points: Waypoints, dt: float) -> float:
    """Its radius; but less in a jam, and on the way to a goal or link, which may lie by a wall."""
    margin = walk.radius * (1 - SQUEEZE * min(walk.idle * dt, 1.0) * walk.walking)
    if walk.next < walk.end and (walk.next + 1 == walk.end or points[walk.next + 1].leg > 0):
        to_go = length(points[walk.next].x - walk.x, points[walk.next].y - walk.y)
        return min(margin, to_go / 2)
    return margin
