"""Whom each cone sees."""

import math
from typing import NamedTuple

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.jit import kernel
from ecs_keep.systems.physics.kernels.rays import is_clear
from ecs_keep.systems.physics.records import Walls
from ecs_keep.systems.spatial.kernels.points import distance_to, sort_by
from ecs_keep.systems.spatial.kernels.transforms import is_under, placement
from ecs_keep.systems.spatial.kernels.tree import ROOT, next_in_box, skip
from ecs_keep.systems.spatial.records import ITEM, LEFT, ORDER, TOP, Transforms, Tree

_SLACK = 1e-9


class Cones(NamedTuple):
    row: Ints
    range: Floats
    half_angle: Floats
    mask: Ints


@kernel
def watch(
    walls: Walls,
    cones: Cones,
    targets: Tree,
    transforms: Transforms,
    ends: Ints,
    seen: Ints,
    distances: Floats,
) -> int:
    """Fill `seen` with each cone's targets by their order, nearest first, up to its end.

    Says how much room that takes, which may be more than there is.
    """
    count = 0
    for cone, row in enumerate(cones.row):
        x, y, facing, _, _ = placement(transforms, row)
        reach, half, start = cones.range[cone], cones.half_angle[cone], count
        cos, sin = math.cos(facing), math.sin(facing)
        widest = math.cos(half) - _SLACK if half < math.pi else -2.0
        wide = reach * (1 + _SLACK) + _SLACK
        box = x - wide, y - wide, x + wide, y + wide
        leaf = next_in_box(targets, ROOT, box)
        while leaf:
            to_x, to_y = targets[leaf, LEFT], targets[leaf, TOP]
            dx, dy = to_x - x, to_y - y
            if (
                dx * cos + dy * sin >= widest * math.sqrt(dx * dx + dy * dy)
                and distance_to(targets, leaf, x, y) <= reach
                and not is_under(transforms.parent, row, int(targets[leaf, ITEM]))
                and is_clear(walls, x, y, to_x, to_y, cones.mask[cone], row)
            ):
                if count < len(seen):
                    seen[count] = int(targets[leaf, ORDER])
                    distances[count] = distance_to(targets, leaf, x, y)
                count += 1
            leaf = next_in_box(targets, skip(leaf), box)
        if count <= len(seen):
            sort_by(distances[start:count], seen[start:count], count - start)
        ends[cone] = count
    return count
