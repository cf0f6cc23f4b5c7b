"""One node's place in the world, for systems that ask on every step.

Up a chain of parents these are several times quicker than `Node`'s own sums, and give the same.
"""

import math

from ecs_keep.runtime.jit import kernel
from ecs_keep.systems.spatial.kernels.transforms import placement, world_position
from ecs_keep.systems.spatial.records import Transforms


@kernel
def position_at(transforms: Transforms, row: int) -> tuple[float, float]:
    x, y = world_position(transforms, row)
    return float(x), float(y)


@kernel
def rotation_at(transforms: Transforms, row: int) -> float:
    return float(placement(transforms, row)[2])


@kernel
def turn_to(transforms: Transforms, row: int, angle: float) -> bool:
    """Give it that angle in the world, unless its own would not be finite."""
    parent = transforms.parent[row]
    own = angle - placement(transforms, parent)[2] if parent >= 0 else angle
    if math.isfinite(own):
        transforms.rotation[row] = own
    return math.isfinite(own)
