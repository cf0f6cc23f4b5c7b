"""Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011)."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import clamp, either, greater, length, lesser, uint
from ecs_keep.runtime.arrays import Layout
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.agents.kernels.discs import HORIZON
from ecs_keep.systems.agents.kernels.neighbours import NEIGHBOURS, Batch
from ecs_keep.systems.agents.records import dtype_of

SLACK = 1e-7


class Plane:
    """Allows the velocities with x * vx + y * vy >= least. With zeros, it allows all."""

    x: float
    y: float
    least: float
    gap: float
    """For a wall's plane, how far off the wall is."""


PLANE = dtype_of(Plane)
Planes: TypeAlias = Annotated[NDArray[np.void], Layout(record=PLANE)]


@subkernel
def orca_planes(batch: Batch) -> None:
    """For each disc and neighbour: the disc's share of the least change that avoids the other."""
    for rank in range(NEIGHBOURS):
        for lane in range(batch.lanes):
            batch.share[rank, lane] = _share(batch, rank, lane)
            _orca_plane(batch, rank, lane)


@inlined
def _share(batch: Batch, rank: int, lane: int) -> float:
    firmness, priority = batch.firmness[rank, lane], batch.own_priority[lane]
    one_walks = (batch.own_walking[lane] | batch.walking[rank, lane]) != 0
    counts = (batch.gap[rank, lane] > 0) & one_walks & (firmness >= priority)
    return either(counts, either(firmness > priority, 1.0, 0.5), 0.0)


@inlined
def _orca_plane(batch: Batch, rank: int, lane: int) -> None:
    own_x, own_y = batch.own_velocity_x[lane], batch.own_velocity_y[lane]
    x, y, radii = batch.x[rank, lane], batch.y[rank, lane], batch.radii[rank, lane]
    vx, vy = own_x - batch.velocity_x[rank, lane], own_y - batch.velocity_y[rank, lane]
    # From the centre of the circle that cuts off the velocity obstacle's tip.
    wx, wy, tip = vx - x / HORIZON, vy - y / HORIZON, radii / HORIZON
    w_squared, along, squared = wx * wx + wy * wy, wx * x + wy * y, x * x + y * y
    # By the tip, two that meet head-on would only brake, for ever. By a side they pass.
    by_tip = (along * abs(along) < -radii * radii * w_squared) & (w_squared > tip * tip)
    root = math.sqrt(either(by_tip, w_squared, greater(squared - radii * radii, 0.0)))
    side = math.copysign(root, x * wy - y * wx + SLACK * squared)  # On a tie, keep right.
    scale = 1 / either(by_tip, root, squared)
    normal_x = either(by_tip, wx, -x * radii - y * side) * scale
    normal_y = either(by_tip, wy, x * side - y * radii) * scale
    depth = either(by_tip, tip - root, -vx * normal_x - vy * normal_y)
    batch.plane_x[rank, lane], batch.plane_y[rank, lane] = normal_x, normal_y
    least = own_x * normal_x + own_y * normal_y + batch.share[rank, lane] * depth
    batch.plane_least[rank, lane] = least


@inlined
def first_broken(planes: Planes, first: int, end: int, vx: float, vy: float) -> int:
    """The first of these planes that forbids a velocity, or else `end`."""
    for index in range(first, end):
        plane: Plane = planes[uint(index)]
        if plane.x * vx + plane.y * vy < plane.least - SLACK:
            return index
    return end


@subkernel
def closest_allowed(
    planes: Planes, first: int, end: int, wish_x: float, wish_y: float, speed: float
) -> tuple[float, float]:
    """The velocity nearest the wish, by Seidel's incremental linear programming.

    The planes come in order of importance: one that cannot be kept with those before is dropped.
    """
    if wish_x * wish_x + wish_y * wish_y > speed * speed * (1 + SLACK):
        share = speed / length(wish_x, wish_y)
        wish_x, wish_y = wish_x * share, wish_y * share
    vx, vy = wish_x, wish_y
    index = first_broken(planes, first, end, vx, vy)
    while index < end:
        # The answer now lies on this plane's edge, between `low` and `high` along it.
        plane: Plane = planes[uint(index)]
        x, y, least = plane.x, plane.y, plane.least
        high = math.sqrt(speed * speed - least * least) if abs(least) <= speed else -1.0
        low = -high
        for earlier in range(first, index):
            other: Plane = planes[uint(earlier)]
            slope = other.y * x - other.x * y
            lack = other.least - least * (other.x * x + other.y * y)
            # For parallel edges this is an infinity, which shuts out all or nothing.
            bound = (lack - SLACK / 2) / slope
            is_floor = math.copysign(1.0, slope) > 0
            low = greater(either(is_floor, bound, -math.inf), low)
            high = lesser(either(is_floor, math.inf, bound), high)
        if low <= high:
            along = clamp(wish_y * x - wish_x * y, low, high)
            vx, vy = least * x - along * y, least * y + along * x
        else:
            plane.x = plane.y = plane.least = 0.0
        index = first_broken(planes, index + 1, end, vx, vy)
    return vx, vy
