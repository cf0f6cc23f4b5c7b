"""Keeping an agent that is off its route out of the walls, and bringing it back."""

import math
from typing import NamedTuple

from ecs_keep.runtime.arithmetic import length
from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.agents.kernels.orca import Plane, Planes
from ecs_keep.systems.agents.kernels.path_queue import ask_for_plan
from ecs_keep.systems.agents.records import Walk, WalkRecords, Waypoint, Waypoints
from ecs_keep.systems.navigation.grid import OPEN, TIGHT, WALL, Grid, Walls
from ecs_keep.systems.navigation.kernels.raycast import cell_at, cost_along, in_cells, is_clear
from ecs_keep.systems.navigation.kernels.walls import edge_at, from_edge, gather, is_free, level_at

WALL_PLANES = 4
EVERY_WAY = 0xFF
LOOK_EVERY = 8
"""In steps. Agents take turns at looking further than the waypoint at their feet."""
LOOK_CELLS = 12
CORNER_RADII = 6.0
"""From this near a corner of its route, an agent in a crowd may cut it."""
MOST_CELLS_AWAY = 8
"""The widest margin that is kept from walls, which bounds the work for a giant."""


class Floor(NamedTuple):
    """What an agent may be pushed about on."""

    grid: Grid
    """Its `cells` leave out the walls that are off the grid. Its tables do not."""
    walls: Walls


@subkernel
def is_open_line(floor: Floor, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a line enters no wall."""
    walls = floor.walls
    return _enters_open_cells(floor.grid, x0, y0, x1, y1) and (
        not len(walls.edges) or is_free(walls, x0, y0, x1, y1, -walls.clearance, 1, False)
    )


@inlined
def _enters_open_cells(grid: Grid, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether every cell that a line enters is open, by Amanatides and Woo's traversal."""
    cell, last = cell_at(grid, x0, y0), cell_at(grid, x1, y1)
    if cell == last or cell == 0 or last == 0:
        return cell == last
    (column0, row0), (column1, row1) = in_cells(grid, x0, y0), in_cells(grid, x1, y1)
    row, last_row = cell // grid.stride, last // grid.stride
    column = cell - row * grid.stride
    columns, rows = last - last_row * grid.stride - column, last_row - row
    next_column = (column + (columns > 0) - column0) / (column1 - column0)
    next_row = (row + (rows > 0) - row0) / (row1 - row0)
    while columns or rows:
        if rows == 0 or (columns != 0 and next_column < next_row):
            step = 1 if columns > 0 else -1
            cell, columns = cell + step, columns - step
            next_column += 1 / abs(column1 - column0)
        else:
            step = 1 if rows > 0 else -1
            cell, rows = cell + step * grid.stride, rows - step
            next_row += 1 / abs(row1 - row0)
        if grid.cells[cell] != OPEN:
            return False
    return True


@inlined
def is_in_the_open(grid: Grid, cell: int, reach: float) -> bool:
    """True only if no blocked cell is within reach of any point of this one."""
    return bool(grid.moves[cell] == EVERY_WAY and reach < min(grid.cell_width, grid.cell_height))


@subkernel
def wall_planes(
    grid: Grid, x: float, y: float, margin: float, reach: float, dt: float, planes: Planes
) -> None:
    """On each of four sides, forbid the velocities that end within `margin` of a blocked cell.

    Standing still is always allowed: one that is too near is not pushed away.
    """
    for side in range(WALL_PLANES):
        planes[side].x = planes[side].y = planes[side].least = 0.0
        planes[side].gap = math.inf
    width, height = grid.cell_width, grid.cell_height
    margin = min(max(margin, 1e-3 * width), MOST_CELLS_AWAY * width)
    reach = min(margin + reach, (MOST_CELLS_AWAY + 1) * width)
    first_column, first_row = in_cells(grid, x - reach, y - reach)
    last_column, last_row = in_cells(grid, x + reach, y + reach)
    rows = len(grid.cells) // grid.stride
    for row in range(max(int(first_row), 0), min(int(last_row) + 1, rows)):
        for column in range(max(int(first_column), 0), min(int(last_column) + 1, grid.stride)):
            if grid.cells[row * grid.stride + column] == OPEN:
                continue
            left, top = grid.left + (column - 1) * width, grid.top + (row - 1) * height
            away_x = x - min(max(x, left), left + width)
            away_y = y - min(max(y, top), top + height)
            _keep_off(planes, away_x, away_y, 0.0, margin, dt)


@subkernel
def edges_near(floor: Floor, cell: int, x: float, y: float, reach: float) -> int:
    """Gather the edges within reach of a point, and give their number; or -1 inside a wall."""
    count = gather(floor.walls, x - reach, y - reach, x + reach, y + reach, False)
    may_be_inside = cell != 0 and (count > 0 or floor.grid.moves[cell] == 0)
    return -1 if may_be_inside and level_at(floor.walls, x, y) >= WALL else count


@inlined
def edge_planes(
    walls: Walls, count: int, x: float, y: float, margin: float, dt: float, planes: Planes
) -> None:
    """Let the gathered edges take the place of any farther cells in the wall planes."""
    for at in range(count):
        x0, y0, x1, y1, thickness = edge_at(walls.near, at)
        away_x, away_y = from_edge(x, y, x0, y0, x1, y1)
        least = max(margin, 2e-3 * walls.cell_width)
        _keep_off(planes, away_x, away_y, thickness - walls.clearance, least, dt)


@inlined
def _keep_off(
    planes: Planes, away_x: float, away_y: float, thickness: float, margin: float, dt: float
) -> None:
    distance = length(away_x, away_y)
    side = int(away_x > 0) if abs(away_x) > abs(away_y) else 2 + (away_y > 0)
    plane: Plane = planes[side]
    if distance > 0 and distance - thickness < plane.gap:
        plane.x, plane.y, plane.gap = away_x / distance, away_y / distance, distance - thickness
        plane.least = -max(plane.gap - margin, 0.0) / dt


@subkernel
def confine(
    floor: Floor, x: float, y: float, vx: float, vy: float, dt: float
) -> tuple[float, float]:
    """The velocity, or as much of it along one axis as enters no wall."""
    for attempt in range(3):
        # The whole, then the greater part, then the lesser.
        keeps_x = attempt == 0 or (attempt == 1) == (abs(vx) >= abs(vy))
        keeps_y = attempt == 0 or not keeps_x
        if is_open_line(floor, x, y, x + vx * keeps_x * dt, y + vy * keeps_y * dt):
            return vx * keeps_x, vy * keeps_y
    return 0.0, 0.0


@kernel
def rejoin(
    rows: Ints, walks: WalkRecords, points: Waypoints, entities: Ints, floor: Floor, now: int
) -> None:
    """Let strays pass the waypoints that they will not touch, or plan again if they are lost."""
    for row in rows:
        walk: Walk = walks[row]
        looks = (entities[row] + now) % LOOK_EVERY == 0
        # On its last leg there is no corner to pass, and nothing to do but look.
        if walk.next + (not looks) >= walk.end or walk.crossing or points[walk.next].leg > 0:
            continue
        if walk.next + 1 < walk.end and _may_pass(walk, points, floor, looks):
            walk.next += 1
        elif looks and not _sees(floor, walk, points[walk.next]):
            ask_for_plan(walk, now)


@inlined
def _may_pass(walk: Walk, points: Waypoints, floor: Floor, looks: bool) -> bool:
    grid = floor.grid
    corner: Waypoint = points[walk.next]
    after: Waypoint = points[walk.next + 1]
    off_x, off_y = walk.x - corner.x, walk.y - corner.y
    off, cell = length(off_x, off_y), max(grid.cell_width, grid.cell_height)
    touches = off <= max(walk.radius, cell / 2)
    if after.leg > 0:
        return touches and _sees(floor, walk, corner)
    if not (touches or looks):
        return False
    before: Waypoint = points[walk.next - 1]
    is_past = off_x * (corner.x - before.x) + off_y * (corner.y - before.y) > 0
    if is_past or (touches and walk.avoids):
        return _sees(floor, walk, after)
    is_far = off > CORNER_RADII * walk.radius + cell
    if is_far or (walk.detours and TIGHT in (corner.leg, after.leg)):
        return False
    line, room = (walk.x, walk.y, after.x, after.y), walk.radius - floor.walls.clearance
    if after.leg != TIGHT and not is_clear(grid, *line):
        return False
    is_exact = after.leg == TIGHT or len(floor.walls.edges) > 0
    if is_exact and not is_free(floor.walls, *line, room, 3, after.leg == TIGHT):
        return False
    return grid.uniform or cost_along(grid, walk.x, walk.y, after.x, after.y) <= (
        off * grid.costs[cell_at(grid, walk.x, walk.y)]
        + cost_along(grid, corner.x, corner.y, after.x, after.y)
    )


@subkernel
def _sees(floor: Floor, walk: Walk, point: Waypoint) -> bool:
    """Whether the first stretch of the way to a point is open."""
    across, down = point.x - walk.x, point.y - walk.y
    share = min(1.0, LOOK_CELLS * floor.grid.cell_width / length(across, down))
    return is_open_line(floor, walk.x, walk.y, walk.x + across * share, walk.y + down * share)
