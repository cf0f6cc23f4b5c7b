"""Bends each avoiding agent's stride round its neighbours."""

import math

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

GIVE = 0.03
"""Discs may overlap by this share of their two radii, which is how a push is passed on."""
RESTING = 0.005
"""An overlap of a smaller share is left alone, so that a crowd comes to rest."""
DEEP = 0.2
"""Discs that overlap by a greater share are in a heap, and may go through each other to part."""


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
        wish_x, wish_y = _wish(walk, me, discs, found, gaps, count, crowd_radii[own], dt)
        used = _neighbour_planes(walk, me, discs, found, gaps, count, dt, planes)
        is_free = wish_x == me.wish_x and wish_y == me.wish_y and not walk.astray
        for i in range(WALL_PLANES, used):
            is_free &= not breaks(planes, i, wish_x, wish_y)
        if not is_free:
            _bend(walk, points, grid, planes, used, wish_x, wish_y, dt)


@subkernel
def _wish(
    walk: Walk,
    me: Disc,
    discs: Records,
    found: Indexes,
    gaps: Floats,
    count: int,
    crowd_radius: float,
    dt: float,
) -> tuple[float, float]:
    """The velocity along its route, changed by those whom it touches."""
    wish_x, wish_y, part_x, part_y = me.wish_x, me.wish_y, 0.0, 0.0
    for i in range(count):
        other: Disc = discs[found[i]]
        radii = me.radius + other.radius
        if gaps[i] >= manners.TOUCH * radii + walk.speed * dt:
            break
        away_x, away_y = manners.away_from(me, other, gaps[i])
        if gaps[i] < -RESTING * radii:
            parting = -gaps[i] / dt * (1.0 if other.fixed else 0.5)
            part_x, part_y = part_x + away_x * parting, part_y + away_y * parting
        wish_x, wish_y = manners.give_way(me, other, away_x, away_y, wish_x, wish_y)
        manners.queue_behind(walk, me, other)
        walk.joins_crowd |= manners.joins_crowd(me, other, crowd_radius, dt)
    if walk.joins_crowd and me.settled:
        wish_x = wish_y = 0.0
    return wish_x + part_x, wish_y + part_y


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
        radii = me.radius + other.radius
        if gaps[i] > 2 * walk.speed * dt:
            break
        if gaps[i] > -DEEP * radii:
            planes[used, 0], planes[used, 1] = manners.away_from(me, other, gaps[i])
            planes[used, 2] = -max(gaps[i] + GIVE * radii, 0.0) / dt / 2
            used += 1
    for i in range(count):
        other = discs[found[i]]
        if gaps[i] > 0 and (me.walking or other.walking):
            planes[used, 0], planes[used, 1], planes[used, 2] = orca_plane(me, other)
            used += 1
    return used


@subkernel
def _bend(
    walk: Walk,
    points: Records,
    grid: Grid,
    planes: Floats,
    used: int,
    wish_x: float,
    wish_y: float,
    dt: float,
) -> None:
    for side in range(WALL_PLANES):
        planes[side, 0], planes[side, 1], planes[side, 2], planes[side, 3] = 0.0, 0.0, 0.0, math.inf
    is_on_map = cell_at(grid, walk.x, walk.y) != 0
    if is_on_map:
        wall_planes(grid, walk.x, walk.y, _wall_margin(walk, points), walk.speed * dt, dt, planes)
    vx, vy = closest_allowed(planes, used, wish_x, wish_y, walk.speed)
    if is_on_map:
        vx, vy = confine(grid, walk.x, walk.y, vx, vy, dt)
    walk.bent = vx != walk.velocity_x or vy != walk.velocity_y
    walk.velocity_x, walk.velocity_y = vx, vy


@inlined
def _wall_margin(walk: Walk, points: Records) -> float:
    """Its radius, but less on the way to a goal or a link, which may lie by a wall."""
    if walk.next < walk.end and (walk.next + 1 == walk.end or points[walk.next + 1].leg > 0):
        to_go = length(points[walk.next].x - walk.x, points[walk.next].y - walk.y)
        return min(walk.radius, to_go / 2)
    return walk.radius
