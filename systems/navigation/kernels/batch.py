"""Many plain requests in one call. Each kernel stops at the first that it cannot answer."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import OPEN, Cells, Grid, Heap, Links, Nodes
from ecs_keep.systems.navigation.kernels.astar import descend
from ecs_keep.systems.navigation.kernels.jps import jump_search
from ecs_keep.systems.navigation.kernels.raycast import cell_at, centre
from ecs_keep.systems.navigation.kernels.smoothing import build_route

WORK_PER_ROUTE = 20
WORK_PER_TURN = 20
WORK_PER_CELL = 0.75
"""Of a way down a flood."""


class Desk(NamedTuple):
    """What requests are answered from, and where the routes go."""

    grid: Grid
    links: Links
    pieces: Cells
    areas: Cells
    smooth: bool
    starts: Floats2
    goals: Floats2
    sizes: Ints
    """For each request answered, the number of its points."""
    points: Floats2
    legs: Ints


class Plain(NamedTuple):
    """All that a search needs on a map of one cost with no links."""

    grid: Grid
    links: Links
    pieces: Cells
    areas: Cells
    nodes: Nodes
    heap: Heap
    trail: Cells


@kernel
def jump_one(
    plain: Plain, ends: tuple[float, float, float, float], smooth: bool
) -> tuple[Floats2, Ints, float, float]:
    """A route from end to end, or one with no points if its ends are awkward."""
    grid, trail = plain.grid, plain.trail
    start, goal = cell_at(grid, ends[0], ends[1]), cell_at(grid, ends[2], ends[3])
    is_open = grid.cells[start] == grid.cells[goal] == OPEN
    if not is_open or plain.areas[plain.pieces[start]] != plain.areas[plain.pieces[goal]]:
        return np.empty((0, 2)), np.empty(0, np.int64), 0.0, 0.0
    turns, _, _ = jump_search(grid, plain.nodes, plain.heap, start, goal, trail)
    return build_route(grid, plain.links, trail[:turns], 0, ends, smooth)


@kernel
def jump_all(
    desk: Desk, requests: Ints, budget: int, nodes: Nodes, heap: Heap, trail: Cells
) -> tuple[int, int]:
    """Search for each, on a map of one cost with no links. Gives how many, and the work done."""
    grid, used, work = desk.grid, 0, 0
    for done in range(len(requests)):
        request = requests[done]
        x0, y0 = desk.starts[request, 0], desk.starts[request, 1]
        x1, y1 = desk.goals[request, 0], desk.goals[request, 1]
        start, goal = cell_at(grid, x0, y0), cell_at(grid, x1, y1)
        if work >= budget or not 0 <= _area(desk, start) == _area(desk, goal):
            return done, work
        turns, _, searched = jump_search(grid, nodes, heap, start, goal, trail)
        route = build_route(grid, desk.links, trail[:turns], 0, (x0, y0, x1, y1), desk.smooth)
        if not _keep(desk, done, used, route[0], route[1]):
            return done, work
        used += desk.sizes[done]
        work += searched + WORK_PER_ROUTE + WORK_PER_TURN * turns
    return len(requests), work


@kernel
def descend_all(
    desk: Desk, requests: Ints, budget: int, costs: Floats, frontier: float, area: int, trail: Cells
) -> tuple[int, int]:
    """Lead those in one area down a flood, whose costs are final below its frontier."""
    grid, used, work = desk.grid, 0, 0
    for done in range(len(requests)):
        request = requests[done]
        x0, y0 = desk.starts[request, 0], desk.starts[request, 1]
        x1, y1 = desk.goals[request, 0], desk.goals[request, 1]
        start = cell_at(grid, x0, y0)
        if work >= budget or _area(desk, start) != area or costs[start] >= frontier:
            return done, work
        turns, _ = descend(grid, costs, desk.links, start, trail)
        if trail[turns - 1] != cell_at(grid, x1, y1):
            x1, y1 = centre(grid, trail[turns - 1])
        route = build_route(grid, desk.links, trail[:turns], 0, (x0, y0, x1, y1), desk.smooth)
        if not _keep(desk, done, used, route[0], route[1]):
            return done, work
        used += desk.sizes[done]
        cells = route[2] / min(grid.cell_width, grid.cell_height)
        work += int(min(cells, len(costs)) * WORK_PER_CELL) + WORK_PER_ROUTE + WORK_PER_TURN * turns
    return len(requests), work


@inlined
def _area(desk: Desk, cell: int) -> int:
    """Or -1 for a cell that is not open."""
    return desk.areas[desk.pieces[cell]] if desk.grid.cells[cell] == OPEN else -1


@subkernel
def _keep(desk: Desk, done: int, used: int, points: Floats2, legs: Ints) -> bool:
    """Copy a route out, if there is room."""
    if used + len(legs) > len(desk.legs):
        return False
    for at in range(len(legs)):
        desk.points[used + at, 0], desk.points[used + at, 1] = points[at, 0], points[at, 1]
        desk.legs[used + at] = legs[at]
    desk.sizes[done] = len(legs)
    return True
