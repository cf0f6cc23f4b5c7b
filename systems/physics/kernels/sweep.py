"""When a moving box first touches a wall. The box is shrunk to a point, and the wall grown."""

import math
from typing import TypeAlias

from ecs_keep.runtime.arrays import Floats2
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.physics.kernels.geometry import Line, edge, enter_circle, holds
from ecs_keep.systems.physics.kernels.placing import box_corner
from ecs_keep.systems.physics.records import CIRCLE, SKIN, Shape
from ecs_keep.systems.spatial.kernels.arithmetic import hypot, normalized
from ecs_keep.systems.spatial.kernels.tree import NOWHERE, Box

Sweep: TypeAlias = tuple[float, float, float, float, float, float]
"""The box's middle, half its size, and its motion."""
Slab: TypeAlias = tuple[float, float, float, float]
"""A unit axis, and the least and the most that a convex wall reaches along it."""
Touch: TypeAlias = tuple[float, bool, float, float, Box]
"""The fraction of the motion, whether on a corner, the normal, and the grown wall's bounds."""

NO_TOUCH = (math.inf, False, 0.0, 0.0, NOWHERE)


@inlined
def precedence(touch: Touch, together: float) -> tuple[float, int]:
    """Of the touches up to the time `together`, a corner yields to a face, so no seam snags."""
    return max(touch[0], together), int(touch[1])


@inlined
def sooner(best: Touch, touch: Touch, together: float) -> Touch:
    return touch if precedence(touch, together) < precedence(best, together) else best


@inlined
def swept_box(sweep: Sweep) -> Box:
    x, y, across, down, dx, dy = sweep
    left, top, right, bottom = min(x, x + dx), min(y, y + dy), max(x, x + dx), max(y, y + dy)
    return left - across, top - down, right + across, bottom + down


@subkernel
def against_box(sweep: Sweep, box: Box) -> Touch:
    return _against_slabs(sweep, box, (0.0, 0.0, 0.0, 0.0))


@subkernel
def against_shape(sweep: Sweep, shape: Shape, corners: Floats2, box: Box, together: float) -> Touch:
    if shape["kind"] == CIRCLE:
        return _against_circle(sweep, shape["x"], shape["y"], shape["radius"], together)
    if shape["is_box"]:
        return against_box(sweep, box)
    best = NO_TOUCH
    if not holds(shape, corners, sweep[0], sweep[1]):  # One that was shut inside may walk out.
        for at in range(shape["first"], shape["end"] - 1):
            best = sooner(best, _against_edge(sweep, edge(corners, at)), together)
    return best


@subkernel
def _against_edge(sweep: Sweep, line: Line) -> Touch:
    ax, ay, bx, by = line
    if ax == bx and ay == by:
        return NO_TOUCH
    x, y = normalized(ay - by, bx - ax)
    along, reach = ax * x + ay * y, abs(x) * sweep[2] + abs(y) * sweep[3]
    box = min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)
    return _against_slabs(sweep, box, (x, y, along - reach, along + reach))


@subkernel
def _against_circle(sweep: Sweep, x: float, y: float, radius: float, together: float) -> Touch:
    """Grown by the box, a circle is two crossed boxes with a circle on each corner."""
    from_x, from_y, across, down, dx, dy = sweep
    middles = x - across, y - down, x + across, y + down
    grown = middles[0] - radius, middles[1] - radius, middles[2] + radius, middles[3] + radius
    off_x, off_y = from_x - x, from_y - y
    gap_x, gap_y = off_x - min(max(off_x, -across), across), off_y - min(max(off_y, -down), down)
    if hypot(gap_x, gap_y) < radius - SKIN:
        out_x, out_y = normalized(gap_x, gap_y) if gap_x or gap_y else normalized(off_x, off_y)
        return _hold_out(sweep, out_x, out_y, grown)
    best = against_box(sweep, (x - radius, y, x + radius, y))
    best = sooner(best, against_box(sweep, (x, y - radius, x, y + radius)), together)
    line = from_x, from_y, from_x + dx, from_y + dy
    for number in range(4):
        corner_x, corner_y = box_corner(middles, number)
        t, normal_x, normal_y = enter_circle(corner_x, corner_y, radius, line)
        best = sooner(best, (t, False, normal_x, normal_y, grown), together)
    return best


@subkernel
def _against_slabs(sweep: Sweep, box: Box, slant: Slab) -> Touch:
    """The separating axis test, over time. The slant counts only if it is not upright."""
    x, y, across, down, dx, dy = sweep
    grown = box[0] - across, box[1] - down, box[2] + across, box[3] + down
    slabs = slant, (1.0, 0.0, grown[0], grown[2]), (0.0, 1.0, grown[1], grown[3])
    first = 0 if slant[0] and slant[1] else 1
    enters, leaves, way_out = -1.0, math.inf, (math.inf, 0.0, 0.0)
    for index in range(first, 3):
        axis_x, axis_y, low, high = slabs[index]
        at, speed = x * axis_x + y * axis_y, dx * axis_x + dy * axis_y
        if max(at, at + speed) <= low + SKIN or min(at, at + speed) >= high - SKIN:
            return NO_TOUCH
        enters = max(enters, _entry(at, speed, low, high))
        for out in ((at - low, 0.0 - axis_x, 0.0 - axis_y), (high - at, axis_x, axis_y)):
            way_out = out if out < way_out else way_out
        if speed:
            leaves = min(leaves, ((high - SKIN if speed > 0 else low + SKIN) - at) / speed)
    if enters < 0:
        return _hold_out(sweep, way_out[1], way_out[2], grown)
    if enters >= leaves:
        return NO_TOUCH
    faces, slowest = 0, (math.inf, 0.0, 0.0)
    for index in range(first, 3):
        axis_x, axis_y, low, high = slabs[index]
        at, speed = x * axis_x + y * axis_y, dx * axis_x + dy * axis_y
        t = _entry(at, speed, low, high)
        if t >= 0 and (enters - t) * abs(speed) <= SKIN:
            is_low = at <= low + SKIN
            face = (
                abs(speed),
                0.0 - axis_x if is_low else axis_x,
                0.0 - axis_y if is_low else axis_y,
            )
            faces, slowest = faces + 1, face if face < slowest else slowest
    return enters, faces > 1, slowest[1], slowest[2], grown


@inlined
def _entry(at: float, speed: float, low: float, high: float) -> float:
    """When a point that is bound for a slab enters it; -1 if it is in it."""
    if at <= low + SKIN:
        return max((low - at) / speed, 0.0)
    return max((high - at) / speed, 0.0) if at >= high - SKIN else -1.0


@inlined
def _hold_out(sweep: Sweep, out_x: float, out_y: float, grown: Box) -> Touch:
    """A box that already overlaps a wall may move any way but deeper."""
    is_deeper = sweep[4] * out_x + sweep[5] * out_y < -SKIN
    return (0.0, False, out_x, out_y, grown) if is_deeper else NO_TOUCH
