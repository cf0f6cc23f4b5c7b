"""Where an agent is in the world, whatever its parents are."""

import math

import numpy as np

from ecs_keep.runtime.arithmetic import uint
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.agents.records import MOVES_PARENT, Agents, Transforms


@inlined
def mover_row(agents: Agents, transforms: Transforms, row: int) -> int:
    """The transform that an agent moves."""
    own: int = agents.transform[row]
    if agents.moves[row] == MOVES_PARENT and transforms.parent[own] >= 0:
        own = transforms.parent[own]
    return uint(own)  # type: ignore[no-any-return]


@inlined
def world_position(transforms: Transforms, row: int) -> tuple[float, float]:
    if transforms.parent[row] < 0:
        return transforms.position_x[row], transforms.position_y[row]
    x, y, _, _, _ = _placement(transforms, int(np.int64(row)))
    return x, y


@inlined
def set_world_position(transforms: Transforms, row: int, x: float, y: float) -> None:
    if transforms.parent[row] >= 0:
        left, top, rotation, scale_x, scale_y = _placement(transforms, transforms.parent[row])
        cos, sin = math.cos(rotation), math.sin(rotation)
        along, across = (x - left) * cos + (y - top) * sin, (y - top) * cos - (x - left) * sin
        x = along / scale_x if scale_x else 0.0
        y = across / scale_y if scale_y else 0.0
    transforms.position_x[row], transforms.position_y[row] = x, y


@subkernel
def _placement(transforms: Transforms, row: int) -> tuple[float, float, float, float, float]:
    """`transform.placement`, from the top of the tree down, with no recursion."""
    x, y, rotation, scale_x, scale_y = 0.0, 0.0, 0.0, 1.0, 1.0
    placed = -1
    while placed != row:
        child = row
        while transforms.parent[child] != placed:
            child = transforms.parent[child]
        along = transforms.position_x[child] * scale_x
        across = transforms.position_y[child] * scale_y
        cos, sin = math.cos(rotation), math.sin(rotation)
        x += along * cos - across * sin
        y += along * sin + across * cos
        rotation += transforms.rotation[child]
        scale_x *= transforms.scale_x[child]
        scale_y *= transforms.scale_y[child]
        placed = child
    return x, y, rotation, scale_x, scale_y
