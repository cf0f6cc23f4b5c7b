"""When a moving box first touches a wall. The box is shrunk to a point, and the wall grown."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecs_keep.core import Vec2
from ecs_keep.systems.physics.geometry import SKIN, first_contact, holds
from ecs_keep.systems.physics.shapes import Box, Circle, Shape, box_polygon

Slab = tuple[float, float, float, float]
"""A unit axis, and the least and the most that a convex wall reaches along it."""


class Touch(NamedTuple):
    t: float
    """The fraction of the motion."""
    on_corner: bool
    """Such a touch yields to a face met at the same time, so seams between tiles do not snag."""
    normal: Vec2


class Sweep(NamedTuple):
    center: Vec2
    half: Vec2
    motion: Vec2

    def bounds(self) -> Box:
        (x, y), (across, down), (dx, dy) = self
        left, right = (x + dx, x) if dx < 0 else (x, x + dx)
        top, bottom = (y + dy, y) if dy < 0 else (y, y + dy)
        return left - across, top - down, right + across, bottom + down

    def against_box(self, box: Box) -> Touch | None:
        return self._against_slabs(self._box_slabs(box))

    def against(self, shape: Shape | None, bounds: Box) -> Iterator[Touch | None]:
        if isinstance(shape, Circle):
            yield from self._against_circle(shape)
        elif shape is None or shape == box_polygon(bounds):
            yield self.against_box(bounds)
        elif not holds(shape, self.center):  # One that was shut inside may walk out.
            yield from (self._against_edge(a, b) for a, b in shape.edges() if a != b)

    def _box_slabs(self, box: Box) -> list[Slab]:
        (left, top, right, bottom), (across, down) = box, self.half
        return [(1.0, 0.0, left - across, right + across), (0.0, 1.0, top - down, bottom + down)]

    def _against_edge(self, a: Vec2, b: Vec2) -> Touch | None:
        x, y = Vec2(a.y - b.y, b.x - a.x).normalized()
        along, reach = a.x * x + a.y * y, abs(x) * self.half.x + abs(y) * self.half.y
        slabs = self._box_slabs((min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y)))
        return self._against_slabs(
            [(x, y, along - reach, along + reach), *slabs] if x and y else slabs
        )

    def _against_circle(self, circle: Circle) -> Iterator[Touch | None]:
        """Grown by the box, a circle is two crossed boxes with a circle on each corner."""
        (x, y), radius = circle
        (across, down), offset = self.half, self.center - circle.center
        gap = offset - (min(max(offset.x, -across), across), min(max(offset.y, -down), down))
        if gap.length() < radius - SKIN:
            yield self._hold_out((gap if gap != (0, 0) else offset).normalized())
            return
        yield self.against_box((x - radius, y, x + radius, y))
        yield self.against_box((x, y - radius, x, y + radius))
        for corner in box_polygon((x - across, y - down, x + across, y + down)).corners[:4]:
            found = first_contact(Circle(corner, radius), self.center, self.center + self.motion)
            yield found and Touch(found.t, False, found.normal)

    def _against_slabs(self, slabs: Sequence[Slab]) -> Touch | None:
        """The separating axis test, over time."""
        (x, y), _, (dx, dy) = self
        entries, exits, leaves = [], [], math.inf
        for axis_x, axis_y, low, high in slabs:
            at, speed = x * axis_x + y * axis_y, dx * axis_x + dy * axis_y
            if max(at, at + speed) <= low + SKIN or min(at, at + speed) >= high - SKIN:
                return None
            lower, upper = Vec2(0.0 - axis_x, 0.0 - axis_y), Vec2(axis_x, axis_y)
            if at <= low + SKIN:
                entries.append((max((low - at) / speed, 0.0), abs(speed), lower))
            elif at >= high - SKIN:
                entries.append((max((high - at) / speed, 0.0), abs(speed), upper))
            exits += [(at - low, lower), (high - at, upper)]
            if speed:
                leaves = min(leaves, ((high - SKIN if speed > 0 else low + SKIN) - at) / speed)
        if not entries:
            return self._hold_out(min(exits)[1])
        enters = max(entries)[0]
        if enters >= leaves:
            return None
        faces = [(speed, normal) for t, speed, normal in entries if (enters - t) * speed <= SKIN]
        return Touch(enters, len(faces) > 1, min(faces)[1])

    def _hold_out(self, way_out: Vec2) -> Touch | None:
        """A box that already overlaps a wall may move any way but deeper."""
        return Touch(0.0, False, way_out) if self.motion.dot(way_out) < -SKIN else None
