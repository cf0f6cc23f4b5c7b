"""Where a follower stands on its path."""

import math

from ecs_keep.runtime.arithmetic import clamp
from ecs_keep.runtime.arrays import Floats2
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.spatial.kernels.transforms import placement, rotated, stretched, to_local
from ecs_keep.systems.spatial.records import Transforms

X, Y, DISTANCE = range(3)


@kernel
def pose_on(
    transforms: Transforms,
    row: int,
    path_row: int,
    corners: Floats2,
    progress: float,
    backwards: bool,
    rotates: bool,
    offset: tuple[float, float],
) -> tuple[bool, float, bool, float, float]:
    """Whether it has to turn, and to which world angle; whether to move, and to which position."""
    x, y, across, down = _point_and_chord(corners, progress, backwards)
    left, top, turn, wide, tall = placement(transforms, path_row)
    (aside_x, aside_y), angle, turns = offset, 0.0, False
    if rotates and (across != 0 or down != 0):
        if backwards:
            across, down = -across, -down
        across, down = stretched(across, down, turn, wide, tall)
        angle = math.atan2(down + 0.0, across + 0.0)
        aside_x, aside_y = rotated(aside_x, aside_y, angle)
        turns = placement(transforms, row)[2] != angle
    x, y = stretched(x, y, turn, wide, tall)
    x, y = to_local(transforms, row, left + x + aside_x, top + y + aside_y)
    moves = transforms.position_x[row] != x or transforms.position_y[row] != y
    return turns, angle, moves, float(x), float(y)


@inlined
def _point_and_chord(
    corners: Floats2, distance: float, backwards: bool
) -> tuple[float, float, float, float]:
    """On a corner, the chord is the one that it is about to take."""
    start, end = 0, len(corners) - 1
    length = corners[end, DISTANCE]
    if length == 0:
        return corners[0, X], corners[0, Y], 0.0, 0.0
    distance = clamp(distance, 0.0, length)
    looks_back = distance == length or (backwards and distance > 0)
    while end - start > 1:
        middle = (start + end) // 2
        reached = corners[middle, DISTANCE]
        if reached < distance or (reached == distance and not looks_back):
            start = middle
        else:
            end = middle
    across, down = corners[end, X] - corners[start, X], corners[end, Y] - corners[start, Y]
    begins = corners[start, DISTANCE]
    share = (distance - begins) / (corners[end, DISTANCE] - begins)
    return corners[start, X] + across * share, corners[start, Y] + down * share, across, down
