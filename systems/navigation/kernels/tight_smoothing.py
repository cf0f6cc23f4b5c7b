"""From a roadmap's nodes to the points of a route that keeps off the walls as they really lie."""

import numpy as np

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import TIGHT, Grid, Links, Walls
from ecs_keep.systems.navigation.kernels.raycast import cost_along, distance
from ecs_keep.systems.navigation.kernels.roadmap import FIRST_LINK, GOAL, START, Roadmap
from ecs_keep.systems.navigation.kernels.smoothing import point_at
from ecs_keep.systems.navigation.kernels.walls import is_free

LONGEST_ELBOW = 1.1
"""Two turns become one if the way gets no more than this many times as long."""


@kernel
def retrace(
    grid: Grid, walls: Walls, roads: Roadmap, links: Links, margin: float
) -> tuple[Floats2, Ints]:
    """The points and legs of the way that was found, straightened.

    Its turns are then moved up to `margin` further from the walls, where there is room.
    """
    count, node = 1, GOAL
    while node != START:
        count, node = count + 1, roads.nodes[node]["before"]
    points, legs, node = np.empty((count, 2)), np.empty(count, np.int64), GOAL
    for at in range(count - 1, -1, -1):
        before, legs[at] = roads.nodes[node]["before"], TIGHT
        points[at, 0], points[at, 1] = roads.places[node, 0], roads.places[node, 1]
        if FIRST_LINK < node < FIRST_LINK + 2 * len(links) and node & 1 and before == node - 1:
            legs[at] = links[(node - FIRST_LINK) >> 1]["entity"]
        node = before
    for _ in range(2):
        count = _pull(grid, walls, roads.radius, points, legs, count)
        for at in range(1, count - 1):
            if legs[at] == legs[at + 1] == TIGHT:
                _slide(grid, walls, roads.radius, points, at)
    count = _join_turns(grid, walls, roads.radius, points, legs, count)
    for at in range(1, count):
        if margin > 0 and at + 1 < count and legs[at] == legs[at + 1] == TIGHT:
            _ease(walls, roads.radius, points, at, margin)
    return points[:count], legs[:count]


@subkernel
def _can_cut(
    grid: Grid,
    walls: Walls,
    radius: float,
    start: tuple[float, float],
    by: tuple[float, float],
    end: tuple[float, float],
) -> bool:
    """Whether the straight line is free, and no dearer than going by a third point."""
    if not is_free(walls, *start, *end, radius, 0, True):
        return False
    return grid.uniform or cost_along(grid, *start, *end) <= (1 + 1e-12) * (
        cost_along(grid, *start, *by) + cost_along(grid, *by, *end)
    )


@inlined
def _pull(grid: Grid, walls: Walls, radius: float, points: Floats2, legs: Ints, count: int) -> int:
    kept = 1
    for at in range(1, count):
        end, leg = point_at(points, at), legs[at]
        while kept > 1 and leg == legs[kept - 1] == TIGHT:
            if not _can_cut(
                grid, walls, radius, point_at(points, kept - 2), point_at(points, kept - 1), end
            ):
                break
            kept -= 1
        points[kept, 0], points[kept, 1], legs[kept] = end[0], end[1], leg
        kept += 1
    return kept


@inlined
def _slide(grid: Grid, walls: Walls, radius: float, points: Floats2, at: int) -> None:
    """Bisect for how far a turn can go along each leg and still be cut to from the other."""
    for way in range(-1, 2, 2):
        start, far, turn = (
            point_at(points, at - way),
            point_at(points, at + way),
            point_at(points, at),
        )
        while distance(*turn, *far) > walls.cell_width / 2:
            middle = (turn[0] + far[0]) / 2, (turn[1] + far[1]) / 2
            if _can_cut(grid, walls, radius, start, turn, middle):
                turn = middle
            else:
                far = middle
        points[at, 0], points[at, 1] = turn


@inlined
def _join_turns(
    grid: Grid, walls: Walls, radius: float, points: Floats2, legs: Ints, count: int
) -> int:
    """Replace two turns that are close together by one, where the legs outside them meet."""
    kept = 1
    for at in range(1, count):
        x, y = point_at(points, at)
        if kept > 2 and legs[at] == legs[kept - 1] == legs[kept - 2] == TIGHT:
            (x0, y0), (x1, y1) = point_at(points, kept - 3), point_at(points, kept - 2)
            x2, y2 = point_at(points, kept - 1)
            share = ((x2 - x1) * (y - y2) - (y2 - y1) * (x - x2)) / (
                (x1 - x0) * (y - y2) - (y1 - y0) * (x - x2)
            )
            by_x, by_y = x1 + (x1 - x0) * share, y1 + (y1 - y0) * share
            apart = distance(x1, y1, x2, y2)
            round_about = distance(x1, y1, by_x, by_y) + distance(by_x, by_y, x2, y2)
            if (
                round_about <= LONGEST_ELBOW * apart
                and apart <= max(walls.cell_width, 2 * radius)
                and is_free(walls, x0, y0, by_x, by_y, radius, 0, True)
                and is_free(walls, by_x, by_y, x, y, radius, 0, True)
            ):
                kept -= 1
                points[kept - 1, 0], points[kept - 1, 1] = by_x, by_y
        points[kept, 0], points[kept, 1], legs[kept] = x, y, legs[at]
        kept += 1
    return kept


@inlined
def _ease(walls: Walls, radius: float, points: Floats2, at: int, margin: float) -> None:
    """Move a turn outwards, by as much as leaves room on its other side too."""
    (x0, y0), (x, y), (x1, y1) = (
        point_at(points, at - 1),
        point_at(points, at),
        point_at(points, at + 1),
    )
    before, after = distance(x0, y0, x, y), distance(x, y, x1, y1)
    out_x, out_y = (x - x0) / before + (x - x1) / after, (y - y0) / before + (y - y1) / after
    size = distance(0.0, 0.0, out_x, out_y)
    for _ in range(4 if size > 1e-6 else 0):
        to_x, to_y = x + out_x / size * margin, y + out_y / size * margin
        if (
            is_free(walls, to_x, to_y, to_x, to_y, radius + margin / 2, 0, True)
            and is_free(walls, x0, y0, to_x, to_y, radius, 0, True)
            and is_free(walls, to_x, to_y, x1, y1, radius, 0, True)
        ):
            points[at, 0], points[at, 1] = to_x, to_y
            return
        margin /= 2
