"""A row's place in the world, by the same sums as `Placement`."""

import math

from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.spatial.records import Transforms


@inlined
def world_position(transforms: Transforms, row: int) -> tuple[float, float]:
    if transforms.parent[row] < 0:
        return transforms.position_x[row], transforms.position_y[row]
    x, y, _, _, _ = placement(transforms, row)
    return x, y


@subkernel
def placement(transforms: Transforms, row: int) -> tuple[float, float, float, float, float]:
    """x, y, rotation and the two scales, from the top of the tree down."""
    x, y, rotation, scale_x, scale_y = -0.0, -0.0, -0.0, 1.0, 1.0  # Adding -0.0 changes nothing.
    placed = -1
    while placed != row:
        child = row
        while transforms.parent[child] != placed:
            child = transforms.parent[child]
        dx, dy = transforms.position_x[child], transforms.position_y[child]
        dx, dy = stretched(dx, dy, rotation, scale_x, scale_y)
        x, y, rotation = x + dx, y + dy, rotation + transforms.rotation[child]
        scale_x, scale_y = scale_x * transforms.scale_x[child], scale_y * transforms.scale_y[child]
        placed = child
    return x, y, rotation, scale_x, scale_y


@subkernel
def set_world_position(transforms: Transforms, row: int, x: float, y: float) -> None:
    transforms.position_x[row], transforms.position_y[row] = to_local(transforms, row, x, y)


@inlined
def to_local(transforms: Transforms, row: int, x: float, y: float) -> tuple[float, float]:
    """The position that puts a row at that point of the world."""
    if transforms.parent[row] >= 0:
        left, top, rotation, scale_x, scale_y = placement(transforms, transforms.parent[row])
        x, y = rotated(x - left, y - top, -rotation)
        x, y = x / scale_x if scale_x else scale_x, y / scale_y if scale_y else scale_y
    return x, y


@inlined
def is_under(parents: Ints, row: int, top: int) -> bool:
    """Is that row `top`, or below it?"""
    while row >= 0 and row != top:
        row = parents[row]
    return row >= 0


@inlined
def stretched(x: float, y: float, turn: float, wide: float, tall: float) -> tuple[float, float]:
    """Scaled, and then turned."""
    return rotated(x * wide, y * tall, turn) if turn else (x * wide, y * tall)


@inlined
def rotated(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos
