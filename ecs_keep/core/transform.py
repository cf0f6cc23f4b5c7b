"""Where a node is."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.fields import BuiltIn, Point, about, default
from ecs_keep.core.table import Table
from ecs_keep.core.vec2 import Vec2


class Transform(ColumnComponent, BuiltIn):
    """A node's place, relative to its parent. Every node has one; `node.position` reads it."""

    __slots__ = ()
    position: Annotated[Point, about("Where it stands.", "u")] = default(Vec2())
    rotation: Annotated[float, about("Its turn: 0 is right, a quarter turn down.", "rad")] = 0.0
    scale: Annotated[Point, about("Its stretch along each axis.")] = default(Vec2(1.0, 1.0))


_COLUMNS = ("position_x", "position_y", "rotation", "scale_x", "scale_y")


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
