"""A node's place in the world, through all its parents."""

import math
from typing import Any, NamedTuple

from ecs_keep.core.vec2 import Pair, Vec2

_new = tuple.__new__  # Twice as fast as calling the class.


class Placement(NamedTuple):
    """A transform in world terms: scale, then turn, then move."""

    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0
    scale_x: float = 1.0
    scale_y: float = 1.0

    def to_world(self, point: Pair) -> Vec2:
        left, top, rotation, scale_x, scale_y = self
        x, y = point[0] * scale_x, point[1] * scale_y
        if rotation:
            x, y = _turned(x, y, rotation)
        return _new(Vec2, (left + x, top + y))

    def to_local(self, point: Pair) -> Vec2:
        """The inverse of `to_world`. An axis that is scaled to nothing gives 0."""
        left, top, rotation, scale_x, scale_y = self
        x, y = _turned(point[0] - left, point[1] - top, -rotation)
        return _new(Vec2, (scale_x and x / scale_x, scale_y and y / scale_y))


def placement(cells: dict[str, Any], row: int) -> Placement:
    """One row of the transforms' cells, in the world."""
    return _new(Placement, placed(cells, row))


def placed(cells: dict[str, Any], row: int) -> tuple[float, float, float, float, float]:
    """`placement` as a plain tuple, which is quicker to make."""
    x, y, rotation = cells["position_x"][row], cells["position_y"][row], cells["rotation"][row]
    scale_x, scale_y, parent = cells["scale_x"][row], cells["scale_y"][row], cells["parent"][row]
    if parent < 0:
        return x, y, rotation, scale_x, scale_y
    left, top, turn, wide, tall = placed(cells, parent)
    x, y = _turned(x * wide, y * tall, turn) if turn else (x * wide, y * tall)
    return left + x, top + y, turn + rotation, wide * scale_x, tall * scale_y


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def world_rotation(cells: dict[str, Any], row: int) -> float:
    """That part of `placement` alone."""
    rotation: float = cells["rotation"][row]
    parent = cells["parent"][row]
    return rotation if parent < 0 else world_rotation(cells, parent) + rotation
