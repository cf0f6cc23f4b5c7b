"""A node's place in the world, through all its parents."""

import math
from typing import Any, NamedTuple

from ecs_keep.core.vec2 import Pair, Vec2


class Placement(NamedTuple):
    """A transform in world terms: scale, then turn, then move."""

    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0
    scale_x: float = 1.0
    scale_y: float = 1.0

    def to_world(self, point: Pair) -> Vec2:
        x, y = point[0] * self.scale_x, point[1] * self.scale_y
        if self.rotation:
            cos, sin = math.cos(self.rotation), math.sin(self.rotation)
            x, y = x * cos - y * sin, x * sin + y * cos
        return Vec2(self.x + x, self.y + y)

    def to_local(self, point: Pair) -> Vec2:
        """The inverse of `to_world`. An axis that is scaled to nothing gives 0."""
        x, y = Vec2(point[0] - self.x, point[1] - self.y).rotated(-self.rotation)
        return Vec2(self.scale_x and x / self.scale_x, self.scale_y and y / self.scale_y)


def placement(cells: dict[str, Any], row: int) -> Placement:
    """One row of the transforms' cells, in the world."""
    xs, ys, rotations = cells["position_x"], cells["position_y"], cells["rotation"]
    scales_x, scales_y, parent = cells["scale_x"], cells["scale_y"], cells["parent"][row]
    if parent < 0:
        return Placement(xs[row], ys[row], rotations[row], scales_x[row], scales_y[row])
    above = placement(cells, parent)
    return Placement(
        *above.to_world((xs[row], ys[row])),
        above.rotation + rotations[row],
        above.scale_x * scales_x[row],
        above.scale_y * scales_y[row],
    )
