"""Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011).

Each neighbour leaves a half-plane of velocities. A row (x, y, least) of `planes` allows those with
x * vx + y * vy >= least, and a row of zeros allows all.
"""

import math

from ecs_keep.systems.agents.kernels.neighbours import HORIZON, Disc
from ecs_keep.systems.agents.kernels.queueing import length
from ecs_keep.systems.agents.records import Floats
from ecs_keep.systems.kernels import inlined, subkernel

SLACK = 1e-7


@inlined
def orca_plane(me: Disc, other: Disc) -> tuple[float, float, float]:
    """My share of the least change of velocity that keeps two discs apart until the horizon."""
    x, y, radii = other.x - me.x, other.y - me.y, me.radius + other.radius
    vx, vy = me.velocity_x - other.velocity_x, me.velocity_y - other.velocity_y
    # From the centre of the circle that cuts off the velocity obstacle's tip.
    wx, wy = vx - x / HORIZON, vy - y / HORIZON
    w_squared, along = wx * wx + wy * wy, wx * x + wy * y
    faces_tip = along < 0 and along * along > radii * radii * w_squared
    # By the tip, two that meet head-on would only brake, for ever. By a side they pass.
    if faces_tip and w_squared * HORIZON * HORIZON > radii * radii:
        w = math.sqrt(w_squared)
        normal_x, normal_y, depth = wx / w, wy / w, radii / HORIZON - w
    else:
        squared = x * x + y * y
        side = math.sqrt(max(squared - radii * radii, 0.0))
        if x * wy - y * wx < -SLACK * squared:  # On a tie, each keeps to its right.
            side = -side
        normal_x, normal_y = -(x * radii + y * side) / squared, (x * side - y * radii) / squared
        depth = -(vx * normal_x + vy * normal_y)
    share = 1.0 if other.fixed else 0.5
    return normal_x, normal_y, me.velocity_x * normal_x + me.velocity_y * normal_y + share * depth


@inlined
def breaks(planes: Floats, index: int, vx: float, vy: float) -> bool:
    return bool(planes[index, 0] * vx + planes[index, 1] * vy < planes[index, 2] - SLACK)


@subkernel
def closest_allowed(
    planes: Floats, count: int, wish_x: float, wish_y: float, speed: float
) -> tuple[float, float]:
    """The velocity nearest the wish, by Seidel's incremental linear programming.

    The planes come in order of importance: one that cannot be kept with those before is dropped.
    """
    too_fast = length(wish_x, wish_y) / speed
    if too_fast > 1 + SLACK:
        wish_x, wish_y = wish_x / too_fast, wish_y / too_fast
    vx, vy = wish_x, wish_y
    for i in range(count):
        if not breaks(planes, i, vx, vy):
            continue
        # The answer now lies on this plane's edge, between `low` and `high` along it.
        x, y, least = planes[i, 0], planes[i, 1], planes[i, 2]
        high = math.sqrt(speed * speed - least * least) if abs(least) <= speed else -1.0
        low = -high
        for j in range(i):
            slope = planes[j, 1] * x - planes[j, 0] * y
            lack = planes[j, 2] - least * (planes[j, 0] * x + planes[j, 1] * y)
            if slope > SLACK:
                low = max(low, lack / slope)
            elif slope < -SLACK:
                high = min(high, lack / slope)
            elif lack > SLACK:
                low = math.inf
        if low <= high + SLACK:
            along = min(max(wish_y * x - wish_x * y, low), high)
            vx, vy = least * x - along * y, least * y + along * x
        else:
            planes[i, 0] = planes[i, 1] = planes[i, 2] = 0.0
    return vx, vy
