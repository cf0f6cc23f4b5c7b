"""Exact questions about shapes. Merely touching an edge or a corner never counts."""

import itertools
import math
from typing import NamedTuple

from ecs_keep.core import Vec2
from ecs_keep.systems.physics.shapes import Box, Circle, Polygon, Shape

SKIN = 1e-7
"""Shapes this close are touching, so that rounding never puts one inside another."""


class Contact(NamedTuple):
    """Where a line or a moving box meets a wall."""

    t: float
    """The fraction of the way."""
    normal: Vec2


def line_box(a: Vec2, b: Vec2) -> Box:
    return min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y)


def segment_distance(point: Vec2, a: Vec2, b: Vec2) -> float:
    dx, dy, px, py = b.x - a.x, b.y - a.y, point.x - a.x, point.y - a.y
    square = dx * dx + dy * dy
    t = min(max((px * dx + py * dy) / square, 0.0), 1.0) if square else 0.0
    return math.hypot(px - dx * t, py - dy * t)


def depth(shape: Shape, point: Vec2) -> float:
    """How far inside a shape a point is; negative outside."""
    if isinstance(shape, Circle):
        return shape.radius - math.dist(shape.center, point)
    distance = min(segment_distance(point, a, b) for a, b in shape.edges())
    return distance if shape.filled and _encloses(shape, point) else -distance


def holds(shape: Shape, point: Vec2) -> bool:
    if isinstance(shape, Polygon) and not (shape.filled and _encloses(shape, point)):
        return False
    return depth(shape, point) > SKIN


def _encloses(polygon: Polygon, point: Vec2) -> bool:
    """The even-odd rule."""
    x, y = point
    inside = False
    for (ax, ay), (bx, by) in polygon.edges():
        if (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay):
            inside = not inside
    return inside


def overlap(a: Shape, b: Shape) -> bool:
    """Do two filled shapes share some area? A circle of radius 0 is a point."""
    if isinstance(a, Circle):
        return depth(b, a.center) + a.radius > SKIN
    if isinstance(b, Circle):
        return overlap(b, a)
    for one, other in ((a, b), (b, a)):
        if any(first_contact(other, start, end) for start, end in one.edges()):
            return True
    # No edge enters the other shape: they are apart, or one and the same.
    return all(abs(depth(b, corner)) <= SKIN for corner in a.corners) and all(
        abs(depth(a, corner)) <= SKIN for corner in b.corners
    )


def first_contact(shape: Shape, a: Vec2, b: Vec2) -> Contact | None:
    """Where the line from a to b first enters a shape, or crosses an outline."""
    if a == b:
        return None
    if isinstance(shape, Circle):
        return _enter_circle(shape, a, b)
    return _enter_polygon(shape, a, b) if shape.filled else _cross_outline(shape, a, b)


def _enter_circle(circle: Circle, a: Vec2, b: Vec2) -> Contact | None:
    if segment_distance(circle.center, a, b) >= circle.radius - SKIN:
        return None
    length = a.distance_to(b)
    direction, to_center = (b - a) / length, circle.center - a
    aside = direction.x * to_center.y - direction.y * to_center.x
    half_chord = math.sqrt(max(circle.radius**2 - aside**2, 0.0))
    t = max(direction.dot(to_center) - half_chord, 0.0) / length
    return Contact(t, (a.lerp(b, t) - circle.center).normalized())


def _along_and_aside(corners: tuple[Vec2, ...], a: Vec2, b: Vec2) -> list[tuple[float, float]]:
    """Each corner as a fraction along the line, and a distance to its side: 0 if on it."""
    length = a.distance_to(b)
    dx, dy = (b.x - a.x) / length, (b.y - a.y) / length
    placed = []
    for x, y in corners:
        x, y = x - a.x, y - a.y
        aside = dx * y - dy * x
        placed.append(((dx * x + dy * y) / length, aside if abs(aside) > SKIN else 0.0))
    return placed


def _meetings(polygon: Polygon, placed: list[tuple[float, float]], way: Vec2) -> list[Contact]:
    """Where each edge that is not along the line meets it, edge by edge."""
    meetings = []
    for edge, ((t0, side0), (t1, side1)) in enumerate(itertools.pairwise(placed)):
        if side0 * side1 <= 0 and side0 != side1:
            x, y = (polygon.corners[edge + 1] - polygon.corners[edge]).normalized()
            normal = Vec2(y, 0.0 - x) if way.dot((y, -x)) < 0 else Vec2(0.0 - y, x)
            meetings.append(Contact(t0 + (t1 - t0) * side0 / (side0 - side1), normal))
    return meetings


def _enter_polygon(polygon: Polygon, a: Vec2, b: Vec2) -> Contact | None:
    placed = _along_and_aside(polygon.corners, a, b)
    _, sides = zip(*placed, strict=True)
    if not min(sides) < 0 < max(sides):
        return None
    for start, end in itertools.pairwise(sorted(_meetings(polygon, placed, b - a))):
        enters, leaves = max(start.t, 0.0), min(end.t, 1.0)
        if enters < leaves and holds(polygon, a.lerp(b, (enters + leaves) / 2)):
            return Contact(enters, start.normal)
    return None


def _cross_outline(outline: Polygon, a: Vec2, b: Vec2) -> Contact | None:
    corners = outline.corners
    placed = _along_and_aside(corners, a, b)
    off_line = [index for index, (_, side) in enumerate(placed) if side]
    if off_line and corners[0] == corners[-1]:  # Start it off the line, to see across the join.
        first = off_line[0]
        corners, placed = (
            corners[first:] + corners[1 : first + 1],
            placed[first:] + placed[1 : first + 1],
        )
        off_line = [index for index, (_, side) in enumerate(placed) if side]
    margin = SKIN / a.distance_to(b)
    crossings = []
    for before, after in itertools.pairwise(off_line):
        if placed[before][1] * placed[after][1] < 0:
            stretch = slice(before, after + 1)
            meetings = _meetings(Polygon(corners[stretch]), placed[stretch], b - a)
            if all(margin < meeting.t < 1 - margin for meeting in meetings):
                crossings.append(min(meetings))
    return min(crossings, default=None)
