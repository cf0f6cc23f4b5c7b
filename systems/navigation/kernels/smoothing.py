"""From the cells that a search found to the points of a route.

A route is built in place, as `points` with the kind of each of the `legs` that ends there. Each
pass takes the number of points and gives the number that it leaves.
"""

import math

import numpy as np

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import (
    HOP,
    OPEN,
    STEP_X,
    STEP_Y,
    TOLERANCE,
    WALK,
    Cells,
    Grid,
    Links,
)
from ecs_keep.systems.navigation.kernels.raycast import (
    cell_at,
    centre,
    cost_along,
    distance,
    is_clear,
)

NO_DEARER = 1 + 1e-13  # Equal costs may differ by this much in rounding.
FINEST_SLIDE = 0.5  # In cells.


@kernel
def build_route(
    grid: Grid,
    links: Links,
    trail: Cells,
    steps_out: int,
    ends: tuple[float, float, float, float],
    smooth: bool,
) -> tuple[Floats2, Ints, float, float]:
    """The points, legs, length and cost of a trail, whose first `steps_out` moves step out."""
    points = np.empty((2 * len(trail) + 2, 2))
    legs = np.empty(len(points), np.int64)
    count = _lay_out(grid, links, trail, steps_out, ends, points, legs)
    if not grid.diagonal:
        count = _square(grid, points, legs, count)
    count = _trim(grid, points, legs, count)
    if grid.diagonal and smooth:
        count = _pull(grid, points, legs, count)
        if _slide(grid, points, legs, count):
            count = _pull(grid, points, legs, count)
    length, cost = measure(grid, links, points, legs, count)
    return points[:count], legs[:count], length, cost


@inlined
def _set(points: Floats2, legs: Ints, index: int, x: float, y: float, leg: int) -> None:
    points[index, 0], points[index, 1], legs[index] = x, y, leg


@inlined
def point_at(points: Floats2, index: int) -> tuple[float, float]:
    return points[index, 0], points[index, 1]


@subkernel
def _append(
    points: Floats2, legs: Ints, count: int, x: float, y: float, leg: int, slack: float
) -> int:
    """Add a leg, unless it goes nowhere. A walk that goes straight on lengthens the last."""
    last_x, last_y = point_at(points, count - 1)
    if leg <= WALK and distance(last_x, last_y, x, y) <= slack:
        return count
    if leg == WALK and legs[count - 1] == WALK and _goes_on(points, count - 1, x, y, slack) > 0:
        count -= 1
    _set(points, legs, count, x, y, leg)
    return count + 1


@subkernel
def _goes_on(points: Floats2, index: int, x: float, y: float, slack: float) -> int:
    """1 if going on from a point to (x, y) keeps the heading, -1 if it turns right back, else 0."""
    (before_x, before_y), (at_x, at_y) = point_at(points, index - 1), point_at(points, index)
    in_x, in_y, out_x, out_y = at_x - before_x, at_y - before_y, x - at_x, y - at_y
    longer = max(abs(in_x) + abs(in_y), abs(out_x) + abs(out_y))
    if abs(in_x * out_y - in_y * out_x) > slack * longer:
        return 0
    return 1 if in_x * out_x + in_y * out_y > 0 else -1


@inlined
def _slack(grid: Grid) -> float:
    return TOLERANCE / 16 * min(grid.cell_width, grid.cell_height)


@inlined
def _lay_out(
    grid: Grid,
    links: Links,
    trail: Cells,
    steps_out: int,
    ends: tuple[float, float, float, float],
    points: Floats2,
    legs: Ints,
) -> int:
    """Go from the exact start through each cell's centre and each link to the exact goal."""
    start_x, start_y, goal_x, goal_y = ends
    slack = _slack(grid)
    _set(points, legs, 0, start_x, start_y, HOP)
    count = 1
    for index in range(len(trail)):
        if trail[index] >= 0:
            x, y = centre(grid, trail[index])
            leg = HOP if index <= steps_out or trail[index - 1] < 0 else WALK
            count = _append(points, legs, count, x, y, leg, slack)
        else:
            link = links[-1 - trail[index]]
            count = _append(points, legs, count, link["start_x"], link["start_y"], HOP, slack)
            count = _append(
                points, legs, count, link["end_x"], link["end_y"], link["entity"], slack
            )
    count = _append(points, legs, count, goal_x, goal_y, HOP, slack)
    _set(points, legs, max(count - 1, 1), goal_x, goal_y, legs[count - 1])
    return max(count, 2)


@inlined
def _trim(grid: Grid, points: Floats2, legs: Ints, count: int) -> int:
    """Leave out a centre where a hop would reach it only to turn back, or to stay in its cell."""
    kept = 2
    for index in range(2, count):
        (before_x, before_y), (at_x, at_y) = point_at(points, kept - 2), point_at(points, kept - 1)
        (x, y), leg, last_leg = point_at(points, index), legs[index], legs[kept - 1]
        if max(leg, last_leg) <= WALK and min(leg, last_leg) == HOP:
            if cell_at(grid, before_x, before_y) == cell_at(grid, x, y):
                kept, leg = kept - 1, HOP
            elif _goes_on(points, kept - 1, x, y, _slack(grid)) < 0:
                is_longer = distance(at_x, at_y, x, y) > distance(at_x, at_y, before_x, before_y)
                kept, leg = kept - 1, leg if is_longer else last_leg
        _set(points, legs, kept, x, y, leg)
        kept += 1
    return kept


@subkernel
def _cost(grid: Grid, x0: float, y0: float, x1: float, y1: float) -> float:
    """Of a line over open cells."""
    if grid.uniform:
        return distance(x0, y0, x1, y1) * grid.least_cost
    return cost_along(grid, x0, y0, x1, y1)


@inlined
def _square(grid: Grid, points: Floats2, legs: Ints, count: int) -> int:
    """Replace three legs along rows and columns by two, wherever that is clear and no dearer."""
    kept, slack = 1, _slack(grid)
    for index in range(1, count):
        x, y = point_at(points, index)
        kept = _append(points, legs, kept, x, y, legs[index], slack) if index > 1 else 2
        while kept > 3 and legs[kept - 1] == legs[kept - 2] == legs[kept - 3] == WALK:
            elbow_x, elbow_y = _elbow(grid, points, kept - 4)
            if math.isnan(elbow_x):
                break
            kept = _append(points, legs, kept - 3, elbow_x, elbow_y, WALK, slack)
            kept = _append(points, legs, kept, x, y, WALK, slack)
    return kept


@inlined
def _elbow(grid: Grid, points: Floats2, first: int) -> tuple[float, float]:
    """The one turn that does as well as the two after `first`, or NaN."""
    (x0, y0), (x1, y1) = point_at(points, first), point_at(points, first + 3)
    cost = 0.0
    for index in range(first, first + 3):
        cost += _cost(grid, *point_at(points, index), *point_at(points, index + 1))
    for x, y in ((x1, y0), (x0, y1)):
        clear = is_clear(grid, x0, y0, x, y) and is_clear(grid, x, y, x1, y1)
        if clear and _cost(grid, x0, y0, x, y) + _cost(grid, x, y, x1, y1) <= cost * NO_DEARER:
            return x, y
    return math.nan, math.nan


@subkernel
def _pull(grid: Grid, points: Floats2, legs: Ints, count: int) -> int:
    """String pulling: drop each turn whose neighbours a clear, no dearer line can join."""
    kept = 1
    for index in range(1, count):
        (x, y), leg = point_at(points, index), legs[index]
        while kept > 1 and max(leg, legs[kept - 1]) <= WALK:
            (from_x, from_y), (by_x, by_y) = point_at(points, kept - 2), point_at(points, kept - 1)
            if _is_taut(grid, from_x, from_y, by_x, by_y, x, y):
                break
            if not _can_cut(grid, from_x, from_y, by_x, by_y, x, y):
                break
            kept, leg = kept - 1, WALK
        _set(points, legs, kept, x, y, leg)
        kept += 1
    return kept


@subkernel
def _can_cut(
    grid: Grid, x0: float, y0: float, by_x: float, by_y: float, x1: float, y1: float
) -> bool:
    """Whether the straight line is clear, and no dearer than going by a third point."""
    if not is_clear(grid, x0, y0, x1, y1):
        return False
    if grid.uniform:
        return True
    detour = cost_along(grid, x0, y0, by_x, by_y) + cost_along(grid, by_x, by_y, x1, y1)
    return cost_along(grid, x0, y0, x1, y1) <= detour * NO_DEARER


@subkernel
def _is_taut(grid: Grid, x0: float, y0: float, x: float, y: float, x1: float, y1: float) -> bool:
    """Whether the turn at (x, y) is wrapped round a blocked cell's corner."""
    cell = cell_at(grid, x, y)
    if centre(grid, cell) != (x, y):
        return False
    turn = (x0 - x) * (y1 - y) - (y0 - y) * (x1 - x)
    for direction in range(4, 8):
        if grid.cells[cell + STEP_Y[direction] * grid.stride + STEP_X[direction]] != OPEN:
            out_x, out_y = STEP_X[direction] * grid.cell_width, STEP_Y[direction] * grid.cell_height
            past_first = ((x0 - x) * out_y - (y0 - y) * out_x) * turn > 0
            if past_first and (out_x * (y1 - y) - out_y * (x1 - x)) * turn > 0:
                return True
    return False


@inlined
def _slide(grid: Grid, points: Floats2, legs: Ints, count: int) -> bool:
    """Move each slack turn along its next leg, then back along its last. True if any moved."""
    moved = False
    for index in range(1, count - 1):
        (x0, y0), (x, y) = point_at(points, index - 1), point_at(points, index)
        x1, y1 = point_at(points, index + 1)
        if max(legs[index], legs[index + 1]) > WALK or _is_taut(grid, x0, y0, x, y, x1, y1):
            continue
        if legs[index + 1] == WALK and _slide_turn(grid, points, index, 1):
            moved, legs[index] = True, WALK
        if legs[index] == WALK and _slide_turn(grid, points, index, -1):
            moved, legs[index + 1] = True, WALK
    return moved


@subkernel
def _slide_turn(grid: Grid, points: Floats2, index: int, way: int) -> bool:
    """Bisect for how far a turn can go towards one neighbour and still be cut to from the other."""
    (from_x, from_y), (far_x, far_y) = point_at(points, index - way), point_at(points, index + way)
    x, y = point_at(points, index)
    finest = FINEST_SLIDE * min(grid.cell_width, grid.cell_height)
    while distance(x, y, far_x, far_y) > 2 * finest:
        middle_x, middle_y = (x + far_x) / 2, (y + far_y) / 2
        if _can_cut(grid, from_x, from_y, x, y, middle_x, middle_y):
            x, y = middle_x, middle_y
        else:
            far_x, far_y = middle_x, middle_y
    moved = (x, y) != point_at(points, index)
    points[index, 0], points[index, 1] = x, y
    return moved


@kernel
def measure(
    grid: Grid, links: Links, points: Floats2, legs: Ints, count: int
) -> tuple[float, float]:
    """A route's length and cost."""
    length = cost = 0.0
    for index in range(1, count):
        (x0, y0), (x1, y1) = point_at(points, index - 1), point_at(points, index)
        length += distance(x0, y0, x1, y1)
        if legs[index] == WALK:
            cost += _cost(grid, x0, y0, x1, y1)
        elif legs[index] < WALK:
            cost += cost_along(grid, x0, y0, x1, y1)
        else:
            which = 0
            while links[which]["entity"] != legs[index]:
                which += 1
            cost += links[which]["cost"]
    return length, cost
