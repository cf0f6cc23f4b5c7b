"""What a change to a map does to the routes on it."""

import numpy as np

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.agents.kernels.path_queue import cut_route
from ecs_keep.systems.agents.records import LAST_IN_QUEUE, Walk, WalkRecords, Waypoint, Waypoints
from ecs_keep.systems.navigation.grid import TIGHT, WALK, Grid, Walls
from ecs_keep.systems.navigation.kernels.raycast import leg_is_cut
from ecs_keep.systems.navigation.kernels.walls import is_free


@kernel
def suspects(
    active: Ints,
    walks: WalkRecords,
    points: Waypoints,
    map_entity: int,
    closed: Floats2,
    cell: float,
    eased: bool,
    now: int,
) -> Ints:
    """The walkers on a map whose routes pass near a box that closed.

    If it also `eased`, all of them queue to look for a better route.
    """
    found, count = np.empty(len(active), np.int64), 0
    for row in active:
        walk: Walk = walks[row]
        if walk.map != map_entity or not walk.walking:
            continue
        if eased and walk.ticket == 0:
            walk.ticket = LAST_IN_QUEUE + now
        for at in range(walk.next, walk.end):
            if _is_near(points[at - 1], points[at], closed, walk.radius + cell):
                found[count] = row
                count += 1
                break
    return found[:count]


@kernel
def cut_blocked(
    rows: Ints,
    walks: WalkRecords,
    points: Waypoints,
    grid: Grid,
    closed: Floats2,
    cell: float,
    now: int,
) -> None:
    """Cut each route short at its first leg that can no longer be walked."""
    for row in rows:
        walk: Walk = walks[row]
        for at in range(walk.next, walk.end):
            start: Waypoint = points[at - 1]
            end: Waypoint = points[at]
            if (
                end.leg <= 0
                and _is_near(start, end, closed, walk.radius + cell)
                and leg_is_cut(grid, start.x, start.y, end.x, end.y, end.leg)
            ):
                cut_route(walk, at, now)
                break


@kernel
def cut_at_walls(rows: Ints, walks: WalkRecords, points: Waypoints, walls: Walls, now: int) -> None:
    """The same for what the cells cannot tell: tight legs, and walls that are off the grid."""
    for row in rows:
        walk: Walk = walks[row]
        for at in range(walk.next, walk.end):
            start: Waypoint = points[at - 1]
            end: Waypoint = points[at]
            line, room = (start.x, start.y, end.x, end.y), walk.radius - walls.clearance
            may_be_cut = end.leg == TIGHT or (end.leg == WALK and len(walls.edges) > 0)
            # Only a route's own ends, and those of links, were ever allowed too near a wall.
            loose = int(at == walk.next or start.leg > WALK)
            loose |= int(at + 1 == walk.end or points[at + 1].leg > WALK) << 1
            if may_be_cut and not is_free(walls, *line, room, loose, end.leg == TIGHT):
                cut_route(walk, at, now)
                break


@kernel
def cut_at(rows: Ints, walks: WalkRecords, waypoints: Ints, now: int) -> None:
    for i in range(len(rows)):
        cut_route(walks[rows[i]], waypoints[i], now)


@inlined
def _is_near(start: Waypoint, end: Waypoint, boxes: Floats2, margin: float) -> bool:
    """Whether a leg passes through one of the boxes, grown by a margin: separating axes."""
    half_x, half_y = (end.x - start.x) / 2, (end.y - start.y) / 2
    for i in range(len(boxes)):
        reach_x = (boxes[i, 2] - boxes[i, 0]) / 2 + margin
        reach_y = (boxes[i, 3] - boxes[i, 1]) / 2 + margin
        off_x = start.x + half_x - (boxes[i, 0] + boxes[i, 2]) / 2
        off_y = start.y + half_y - (boxes[i, 1] + boxes[i, 3]) / 2
        if (
            abs(off_x) <= reach_x + abs(half_x)
            and abs(off_y) <= reach_y + abs(half_y)
            and abs(off_x * half_y - off_y * half_x)
            <= reach_x * abs(half_y) + reach_y * abs(half_x)
        ):
            return True
    return False
