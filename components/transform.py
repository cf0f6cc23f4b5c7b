"""Where a node is."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.columns import ColumnComponent, Table
from ecs_keep.components.fields import BuiltIn, Point, about, default
from ecs_keep.components.vec2 import Pair, Vec2


class Transform(ColumnComponent, BuiltIn):
    """A node's place, relative to its parent. Every node has one; `node.position` reads it."""

    __slots__ = ()
    position: Annotated[Point, about("Where it stands.", "u")] = default(Vec2())
    rotation: Annotated[float, about("Its turn: 0 is right, a quarter turn down.", "rad")] = 0.0
    scale: Annotated[Point, about("Its stretch along each axis.")] = default(Vec2(1.0, 1.0))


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


_COLUMNS = ("position_x", "position_y", "rotation", "scale_x", "scale_y")


def placement(transforms: Table, row: int) -> Placement:
    """One row's transform in the world."""
    cells = transforms.cells
    xs, ys, rotations = cells["position_x"], cells["position_y"], cells["rotation"]
    scales_x, scales_y, parent = cells["scale_x"], cells["scale_y"], cells["parent"][row]
    if parent < 0:
        return Placement(xs[row], ys[row], rotations[row], scales_x[row], scales_y[row])
    above = placement(transforms, parent)
    return Placement(
        *above.to_world((xs[row], ys[row])),
        above.rotation + rotations[row],
        above.scale_x * scales_x[row],
        above.scale_y * scales_y[row],
    )


def placements(transforms: Table, rows: NDArray[np.int64]) -> NDArray[np.float64]:
    """`placement` for many rows at once: a line each for x, y, rotation and the two scales."""
    placed = np.array([transforms[name][rows] for name in _COLUMNS])
    parents = transforms["parent"][rows]
    if (nested := np.flatnonzero(parents >= 0)).size:
        x, y, rotation, scale_x, scale_y = placements(transforms, parents[nested])
        own = placed[:, nested]
        along, across = own[0] * scale_x, own[1] * scale_y
        cos, sin = np.cos(rotation), np.sin(rotation)
        placed[:, nested] = (
            x + (along * cos - across * sin),
            y + (along * sin + across * cos),
            rotation + own[2],
            scale_x * own[3],
            scale_y * own[4],
        )
    return placed
