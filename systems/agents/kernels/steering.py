"""Bends each avoiding agent's stride round its neighbours."""

import math
from typing import NamedTuple

import numpy as np

from ecs_keep.systems.agents.kernels import manners
from ecs_keep.systems.agents.kernels.neighbours import NEIGHBOURS, Disc, nearest
from ecs_keep.systems.agents.kernels.orca import breaks, closest_allowed, orca_plane
from ecs_keep.systems.agents.kernels.queueing import length
from ecs_keep.systems.agents.kernels.walls import WALL_PLANES, confine, wall_planes
from ecs_keep.systems.agents.records import Floats, Indexes, Records, Walk
from ecs_keep.systems.kernels import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import OPEN, Grid
from ecs_keep.systems.navigation.kernels.lines import cell_at

GIVE = 0.02
"""Discs may come to overlap by this share of their two radii, so that a crush can still flow."""
RESTING = 0.005
"""An overlap of a smaller share is left alone, so that a crowd comes to rest."""
PARTING = 0.3
"""The share of an overlap that each disc undoes in a step. With more, a packed crowd trembles."""
COASTING = 0.8
"""The share of its velocity that one in a heap keeps, which spreads a heap many times sooner."""
JOSTLING_SECONDS = 0.05
"""How long it takes one in a crush to change its mind."""
PUSHING_SECONDS = 0.2
"""After this long with no headway, a walker uses its right of way."""


class Urge(NamedTuple):
    """What an agent would like to do, and the velocity that it must add to undo overlaps."""

    x: float
    y: float
    parting_x: float
    parting_y: float


@kernel
def steer(
    members: Indexes,
    discs: Records,
    layers: Records,
    starts: Indexes,
    crowd_radii: Floats,
    walks: Records,
    points: Records,
    grid: Grid,
    dt: float,
) -> None:
    """Choose the velocities of the discs that stand on one grid."""
    found, gaps = np.empty(NEIGHBOURS + 1, np.int64), np.empty(NEIGHBOURS + 1, np.float64)
    planes = np.empty((WALL_PLANES + 2 * NEIGHBOURS, 4))
    for own in members:
        me: Disc = discs[own]
        walk: Walk = walks[me.row]
        cell = cell_at(grid, me.x, me.y)
        if me.fixed or (cell != 0 and grid.cells[cell] != OPEN):
            continue
        count = nearest(discs, layers, starts, own, walk.speed, dt, found, gaps)
        urge = _urge(walk, me, discs, found, gaps, count, crowd_radii[own], dt)
        used = _neighbour_planes(walk, me, discs, found, gaps, count, dt, planes)
        keeps_stride = urge.x == me.wish_x and urge.y == me.wish_y and not walk.astray
        keeps_stride &= urge.parting_x == 0 and urge.parting_y == 0
        for i in range(WALL_PLANES, used):
            keeps_stride &= not breaks(planes, i, urge.x, urge.y)
        if not keeps_stride:
            _bend(walk, points, grid, planes, used, urge, dt)


@subkernel
def _urge(
    walk: Walk,
    me: Disc,
    discs: Records,
    found: Indexes,
    gaps: Floats,
    count: int,
    crowd_radius: float,
    dt: float,
) -> Urge:
    """The velocity along its route, changed by those whom it touches."""
    x, y, parting_x, parting_y = me.wish_x, me.wish_y, 0.0, 0.0
    touched, shover = 0, -1
    for i in range(count):
        other: Disc = discs[found[i]]
        radii = me.radius + other.radius
        if gaps[i] >= manners.TOUCH * radii + walk.speed * dt:
            break
        touched += 1
        away_x, away_y = manners.away_from(me, other, gaps[i])
        if gaps[i] < -RESTING * radii:
            parting_x -= away_x * gaps[i] * PARTING / dt
            parting_y -= away_y * gaps[i] * PARTING / dt
        is_first = shover < 0 or other.rank < discs[found[shover]].rank
        if is_first and manners.is_shoved(me, other, away_x, away_y):
            shover = i
        manners.queue_behind(walk, me, other)
        walk.joins_crowd |= manners.joins_crowd(me, other, crowd_radius, dt)
    if shover >= 0:
        x, y = manners.give_way(walk, me, discs[found[shover]], gaps[shover])
    if shover >= 0 or (touched and walk.astray):
        kept = JOSTLING_SECONDS / (JOSTLING_SECONDS + dt)
        x, y = x + (me.velocity_x - x) * kept, y + (me.velocity_y - y) * kept
    elif (parting_x or parting_y) and not me.walking:
        parting_x += me.velocity_x * COASTING
        parting_y += me.velocity_y * COASTING
    if walk.joins_crowd and me.settled:
        x = y = 0.0
    return Urge(x, y, parting_x, parting_y)


@subkernel
def _neighbour_planes(
    walk: Walk,
    me: Disc,
    discs: Records,
    found: Indexes,
    gaps: Floats,
    count: int,
    dt: float,
    planes: Floats,
) -> int:
    """Write the planes after those of the walls, and give the number in all."""
    used = WALL_PLANES
    # Each takes at most half of a gap in one step. Standing still keeps all of these, so they
    # hold even in a crush, where the velocity obstacles cannot.
    for i in range(count):
        other: Disc = discs[found[i]]
        if gaps[i] > 2 * walk.speed * dt:
            break
        planes[used, 0], planes[used, 1] = manners.away_from(me, other, gaps[i])
        planes[used, 2] = -max(gaps[i] + GIVE * (me.radius + other.radius), 0.0) / dt / 2
        used += 1
    pushes = walk.lent_rank > 0 or (me.walking and me.idle * dt > PUSHING_SECONDS)
    for i in range(count):
        other = discs[found[i]]
        is_pushed = pushes and me.rank < other.rank and not other.fixed
        if gaps[i] > 0 and (me.walking or other.walking) and not is_pushed:
            planes[used, 0], planes[used, 1], planes[used, 2] = orca_plane(me, other)
            used += 1
    return used


@subkernel
def _bend(
    walk: Walk, points: Records, grid: Grid, planes: Floats, used: int, urge: Urge, dt: float
) -> None:
    for side in range(WALL_PLANES):
        planes[side, 0], planes[side, 1], planes[side, 2], planes[side, 3] = 0.0, 0.0, 0.0, math.inf
    is_on_map = cell_at(grid, walk.x, walk.y) != 0
    if is_on_map:
        wall_planes(grid, walk.x, walk.y, _wall_margin(walk, points), walk.speed * dt, dt, planes)
    x, y = closest_allowed(planes, used, urge.x, urge.y, walk.speed)
    if urge.parting_x or urge.parting_y:
        x, y = x + urge.parting_x, y + urge.parting_y
        x, y = closest_allowed(planes, WALL_PLANES, x, y, walk.speed)
    if is_on_map:
        x, y = confine(grid, walk.x, walk.y, x, y, dt)
    walk.bent = x != walk.velocity_x or y != walk.velocity_y
    walk.velocity_x, walk.velocity_y = x, y


@inlined
def _wall_margin(walk: Walk, points: Records) -> float:
    """Its radius, but less on the way to a goal or a link, which may lie by a wall."""
    if walk.next < walk.end and (walk.next + 1 == walk.end or points[walk.next + 1].leg > 0):
        to_go = length(points[walk.next].x - walk.x, points[walk.next].y - walk.y)
        return min(walk.radius, to_go / 2)
    return walk.radius
