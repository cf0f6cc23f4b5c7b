"""Which of a batch's routes need a second opinion."""

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.navigation.grid import HOP
from ecs_keep.systems.navigation.kernels.raycast import distance
from ecs_keep.systems.navigation.kernels.smoothing import point_at
from ecs_keep.systems.navigation.route import Routes

ROUNDABOUT = 1.5


@inlined
def is_roundabout(length: float, straight: float, slack: float) -> bool:
    """Whether a route is long enough, beside the straight line, to look for a short cut."""
    return length > ROUNDABOUT * straight + slack


@kernel
def find_doubts(
    routes: Routes, faults: Flags, starts: Floats2, goals: Floats2, slack: float
) -> tuple[Ints, Flags, Floats]:
    """The routes in doubt; and for every route, whether it is merely roundabout, and its length."""
    total = len(routes.served)
    doubted, is_long = np.empty(total, np.int64), np.empty(total, np.bool_)
    count, lengths, so_far = 0, np.empty(total), np.empty(len(routes.points))
    _add_up(routes.points, so_far)
    for index in range(total):
        first, end, request = routes.first[index], routes.first[index + 1], routes.served[index]
        start, goal = point_at(starts, request), point_at(goals, request)
        lengths[index] = so_far[end - 1] - so_far[first] if first < end else 0.0
        is_sound = _is_sound(routes, faults, index, goal)
        is_long[index] = is_sound and is_roundabout(lengths[index], distance(*start, *goal), slack)
        if is_long[index] or not is_sound:
            doubted[count] = index
            count += 1
    return doubted[:count], is_long, lengths


@inlined
def _add_up(points: Floats2, so_far: Floats) -> None:
    """The length of the line from the origin through every point, up to each."""
    length, last = 0.0, (0.0, 0.0)
    for at in range(len(points)):
        length += distance(*last, *point_at(points, at))
        so_far[at], last = length, point_at(points, at)


@inlined
def _is_sound(routes: Routes, faults: Flags, index: int, goal: tuple[float, float]) -> bool:
    """False for no route, one that ends short, a faulty one, or one that steps out."""
    first, end = routes.first[index], routes.first[index + 1]
    if first == end or routes.partial[index] or point_at(routes.points, end - 1) != goal:
        return False
    for at in range(first, end):
        if faults[at]:
            return False
    return not (end - first > 3 and routes.legs[first + 1] == routes.legs[first + 2] == HOP)
