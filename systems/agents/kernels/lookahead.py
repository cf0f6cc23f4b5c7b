"""Planning from a little way ahead, for those whom a fresh start would turn back.

A route that is not straightened begins with the centre of the cell that it starts in. One who has
just passed that centre, or whose body cannot reach it, would go back for it with every new plan.
"""

from ecs_keep.runtime.arithmetic import length
from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.agents.records import BY_BODY, Walk, WalkRecords, Waypoint, Waypoints
from ecs_keep.systems.navigation.grid import HOP, WALK, Grid
from ecs_keep.systems.navigation.kernels.raycast import cell_at, centre

NOTHING = 1e-6


@kernel
def lead_on(
    rows: Ints, walks: WalkRecords, points: Waypoints, grid: Grid, by_centres: bool, starts: Floats2
) -> None:
    """Move each start on to the next centre that its walker was making for anyway."""
    for i in range(len(rows)):
        walk: Walk = walks[rows[i]]
        cell = cell_at(grid, walk.x, walk.y)
        if walk.next >= walk.end or walk.planned == 0:  # Its route has been cut, or has failed it.
            continue
        if cell == cell_at(grid, walk.goal_x, walk.goal_y):
            continue
        ahead: Waypoint = points[walk.next]
        to_go = length(ahead.x - walk.x, ahead.y - walk.y)
        is_near = to_go <= length(grid.cell_width, grid.cell_height) * 1.5
        slides = walk.astray and walk.driver == BY_BODY and not walk.avoids
        keeps_to_cells = by_centres and not walk.astray
        if ahead.leg == HOP and walk.next + 1 < walk.end and is_near and (slides or keeps_to_cells):
            starts[i, 0], starts[i, 1] = ahead.x, ahead.y
        elif ahead.leg == WALK and keeps_to_cells:
            x, y = _next_centre(grid, cell, walk, ahead)
            if length(x - walk.x, y - walk.y) <= to_go + NOTHING:
                starts[i, 0], starts[i, 1] = x, y


@inlined
def _next_centre(grid: Grid, cell: int, walk: Walk, ahead: Waypoint) -> tuple[float, float]:
    across = int(ahead.x - walk.x > NOTHING) - int(walk.x - ahead.x > NOTHING)
    down = int(ahead.y - walk.y > NOTHING) - int(walk.y - ahead.y > NOTHING)
    x, y = centre(grid, cell)
    if (x - walk.x) * across + (y - walk.y) * down < -NOTHING:
        return centre(grid, cell + down * grid.stride + across)
    return x, y
