"""Exact questions about shapes. Merely touching an edge or a corner never counts."""

import math
from typing import TypeAlias

from ecs_keep.runtime.arrays import Floats2
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.physics.records import CIRCLE, OUTLINE, POLYGON, SKIN, Shape, X, Y
from ecs_keep.systems.spatial.kernels.arithmetic import hypot, normalized

Line: TypeAlias = tuple[float, float, float, float]
"""From one point to another."""
Contact: TypeAlias = tuple[float, float, float]
"""The fraction of the way at which a line meets a wall, and the wall's normal there."""

NO_CONTACT = (math.inf, 0.0, 0.0)


@inlined
def edge(corners: Floats2, at: int) -> Line:
    return corners[at, X], corners[at, Y], corners[at + 1, X], corners[at + 1, Y]


@inlined
def point_along(line: Line, t: float) -> tuple[float, float]:
    ax, ay, bx, by = line
    return ax + (bx - ax) * t, ay + (by - ay) * t


@subkernel
def line_distance(x: float, y: float, line: Line) -> float:
    ax, ay, bx, by = line
    dx, dy, px, py = bx - ax, by - ay, x - ax, y - ay
    square = dx * dx + dy * dy
    t = min(max((px * dx + py * dy) / square, 0.0), 1.0) if square else 0.0
    return hypot(px - dx * t, py - dy * t)


@subkernel
def depth(shape: Shape, corners: Floats2, x: float, y: float) -> float:
    """How far inside a shape a point is; negative outside."""
    distance = math.inf
    if shape["kind"] == CIRCLE:
        return float(shape["radius"] - hypot(shape["x"] - x, shape["y"] - y))
    for at in range(shape["first"], shape["end"] - 1):
        distance = min(distance, line_distance(x, y, edge(corners, at)))
    return distance if _encloses(shape, corners, x, y) else -distance


@subkernel
def holds(shape: Shape, corners: Floats2, x: float, y: float) -> bool:
    if shape["kind"] != CIRCLE and not _encloses(shape, corners, x, y):
        return False
    return depth(shape, corners, x, y) > SKIN


@subkernel
def _encloses(shape: Shape, corners: Floats2, x: float, y: float) -> bool:
    """The even-odd rule."""
    inside = False
    if shape["kind"] == POLYGON:
        for at in range(shape["first"], shape["end"] - 1):
            ax, ay, bx, by = edge(corners, at)
            if (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay):
                inside = not inside
    return inside


@subkernel
def first_contact(shape: Shape, corners: Floats2, line: Line) -> Contact:
    """Where a line first enters a shape, or crosses an outline."""
    if line[0] == line[2] and line[1] == line[3]:
        return NO_CONTACT
    if shape["kind"] == CIRCLE:
        return enter_circle(shape["x"], shape["y"], shape["radius"], line)
    if shape["kind"] == OUTLINE:
        return _cross_outline(shape, corners, line)
    return _enter_polygon(shape, corners, line)


@subkernel
def enter_circle(x: float, y: float, radius: float, line: Line) -> Contact:
    ax, ay, bx, by = line
    length = hypot(bx - ax, by - ay)
    if not length or line_distance(x, y, line) >= radius - SKIN:
        return NO_CONTACT
    dx, dy, to_x, to_y = (bx - ax) / length, (by - ay) / length, x - ax, y - ay
    aside = dx * to_y - dy * to_x
    half_chord = math.sqrt(max(radius * radius - aside * aside, 0.0))
    t = max((dx * to_x + dy * to_y) - half_chord, 0.0) / length
    hit_x, hit_y = point_along(line, t)
    normal_x, normal_y = normalized(hit_x - x, hit_y - y)
    return t, normal_x, normal_y


Ruler: TypeAlias = tuple[float, float, float, float, float]
"""A line as its start, its direction and its length."""


@inlined
def _ruler(line: Line) -> Ruler:
    ax, ay, bx, by = line
    length = hypot(bx - ax, by - ay)
    return ax, ay, (bx - ax) / length, (by - ay) / length, length


@inlined
def _measure(ruler: Ruler, corners: Floats2, at: int) -> tuple[float, float]:
    """A corner as a fraction along the line, and a distance to its side: 0 if on it."""
    ax, ay, dx, dy, length = ruler
    x, y = corners[at, X] - ax, corners[at, Y] - ay
    aside = dx * y - dy * x
    return (dx * x + dy * y) / length, aside if abs(aside) > SKIN else 0.0


@subkernel
def _meeting(ruler: Ruler, corners: Floats2, at: int) -> Contact:
    """Where an edge that is not along the endless line meets it."""
    (t0, side0), (t1, side1) = _measure(ruler, corners, at), _measure(ruler, corners, at + 1)
    if side0 * side1 > 0 or side0 == side1:
        return NO_CONTACT
    ax, ay, bx, by = edge(corners, at)
    x, y = normalized(bx - ax, by - ay)
    t = t0 + (t1 - t0) * side0 / (side0 - side1)
    return (t, y, 0.0 - x) if ruler[2] * y - ruler[3] * x < 0 else (t, 0.0 - y, x)


@subkernel
def _enter_polygon(polygon: Shape, corners: Floats2, line: Line) -> Contact:
    """The first stretch between two meetings whose middle is inside."""
    ruler, least, most = _ruler(line), 0.0, 0.0
    for at in range(polygon["first"], polygon["end"]):
        _, side = _measure(ruler, corners, at)
        least, most = min(least, side), max(most, side)
    if not least < 0 < most:
        return NO_CONTACT
    start = -math.inf, 0.0, 0.0
    while start[0] < 1:
        end = NO_CONTACT
        for at in range(polygon["first"], polygon["end"] - 1):
            met = _meeting(ruler, corners, at)
            if start[0] < met[0] < end[0] or (met[0] == end[0] and met > end):
                end = met
        enters, leaves = max(start[0], 0.0), min(end[0], 1.0)
        if start[0] > -math.inf and end[0] < math.inf and enters < leaves:
            x, y = point_along(line, (enters + leaves) / 2)
            if holds(polygon, corners, x, y):
                return enters, start[1], start[2]
        start = end
    return NO_CONTACT


@subkernel
def _cross_outline(outline: Shape, corners: Floats2, line: Line) -> Contact:
    """The first place where an outline goes from one side of the line to the other."""
    ruler, first, edges = _ruler(line), outline["first"], outline["end"] - outline["first"] - 1
    start = 0
    while start < edges and not _measure(ruler, corners, first + start)[1]:
        start += 1
    last = first + edges
    is_closed = corners[first, X] == corners[last, X] and corners[first, Y] == corners[last, Y]
    margin, (_, side) = SKIN / ruler[4], _measure(ruler, corners, first + start)
    best, pending, is_between_ends = NO_CONTACT, NO_CONTACT, True
    # A closed one is started off the line, to see across its join.
    for count in range(start, start + edges if is_closed else edges):
        at = first + count % edges
        met = _meeting(ruler, corners, at)
        if met[0] < math.inf:
            pending = met if met < pending else pending
            is_between_ends &= margin < met[0] < 1 - margin
        _, next_side = _measure(ruler, corners, at + 1)
        if next_side:
            if side * next_side < 0 and is_between_ends and pending < best:
                best = pending
            side, pending, is_between_ends = next_side, NO_CONTACT, True
    return best


@subkernel
def overlap(a: Shape, a_corners: Floats2, b: Shape, b_corners: Floats2) -> bool:
    """Do two filled shapes share some area?"""
    if a["kind"] == CIRCLE:
        return bool(depth(b, b_corners, a["x"], a["y"]) + a["radius"] > SKIN)
    if b["kind"] == CIRCLE:
        return bool(depth(a, a_corners, b["x"], b["y"]) + b["radius"] > SKIN)
    if _cuts(a, a_corners, b, b_corners) or _cuts(b, b_corners, a, a_corners):
        return True
    # No edge enters the other shape: they are apart, or one and the same.
    return _lies_on(a, a_corners, b, b_corners) and _lies_on(b, b_corners, a, a_corners)


@subkernel
def _cuts(a: Shape, a_corners: Floats2, b: Shape, b_corners: Floats2) -> bool:
    at = a["first"]
    while at < a["end"] - 1 and first_contact(b, b_corners, edge(a_corners, at))[0] == math.inf:
        at += 1
    return bool(at < a["end"] - 1)


@subkernel
def _lies_on(a: Shape, a_corners: Floats2, b: Shape, b_corners: Floats2) -> bool:
    at = a["first"]
    while at < a["end"] and abs(depth(b, b_corners, a_corners[at, X], a_corners[at, Y])) <= SKIN:
        at += 1
    return bool(at == a["end"])


@subkernel
def meets_disc_on(shape: Shape, corners: Floats2, line: Line, radius: float) -> bool:
    """Does a disc overlap a shape somewhere between the ends of a line?"""
    if shape["kind"] == CIRCLE:
        return bool(line_distance(shape["x"], shape["y"], line) < shape["radius"] + radius - SKIN)
    for at in range(shape["first"], shape["end"]):
        if line_distance(corners[at, X], corners[at, Y], line) < radius - SKIN:
            return True
    return first_contact(shape, corners, line)[0] < math.inf
