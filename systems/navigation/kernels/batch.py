"""Many plain requests in one call."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.navigation.grid import OPEN, WALK, Cells, Grid, Heap, Links, Nodes
from ecs_keep.systems.navigation.kernels.astar import descend
from ecs_keep.systems.navigation.kernels.jps import jump_search
from ecs_keep.systems.navigation.kernels.raycast import cell_at, centre, is_best_straight
from ecs_keep.systems.navigation.kernels.smoothing import build_route, point_at
from ecs_keep.systems.navigation.route import Routes

WORK_PER_ROUTE = 20
WORK_PER_TURN = 20
WORK_PER_CELL = 0.75
"""Of a way down a flood."""


class Desk(NamedTuple):
    """What requests are answered from."""

    grid: Grid
    links: Links
    pieces: Cells
    areas: Cells
    smooth: bool
    starts: Floats2
    goals: Floats2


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
def triage(desk: Desk, routes: Routes, may_go_straight: bool, may_refuse: bool) -> Ints:
    """Answer the requests that need no search: straight lines, then refusals. Gives the rest."""
    total, line, legs = len(desk.starts), np.empty((2, 2)), np.full(2, WALK, np.int64)
    waiting, refused = np.empty(total, np.int64), np.empty(total, np.int64)
    count = waiting_count = refused_count = 0
    for request in range(total):
        (x0, y0), (x1, y1) = point_at(desk.starts, request), point_at(desk.goals, request)
        start, goal = cell_at(desk.grid, x0, y0), cell_at(desk.grid, x1, y1)
        here, there = _area(desk, start), _area(desk, goal)
        fits = here >= 0 and there >= 0
        if fits and may_refuse and here != there:
            refused[refused_count] = request
            refused_count += 1
        elif fits and may_go_straight and is_best_straight(desk.grid, desk.links, x0, y0, x1, y1):
            line[0, 0], line[0, 1], line[1, 0], line[1, 1] = x0, y0, x1, y1
            keep(routes, count, request, line, legs, False)
            count += 1
        else:
            waiting[waiting_count] = request
            waiting_count += 1
    for index in range(refused_count):
        keep(routes, count + index, refused[index], line[:0], legs[:0], False)
    return waiting[:waiting_count]


@kernel
def jump_all(
    desk: Desk,
    routes: Routes,
    count: int,
    requests: Ints,
    budget: int,
    fee: int,
    nodes: Nodes,
    heap: Heap,
    trail: Cells,
) -> tuple[int, int]:
    """Search for each, on a map of one cost with no links. The routes go after the first `count`.

    It stops at the first that it cannot answer, and gives how many it did and the work done,
    which includes a `fee` for each.
    """
    grid, work = desk.grid, 0
    for done in range(len(requests)):
        request = requests[done]
        (x0, y0), (x1, y1) = point_at(desk.starts, request), point_at(desk.goals, request)
        start, goal = cell_at(grid, x0, y0), cell_at(grid, x1, y1)
        if work >= budget or not 0 <= _area(desk, start) == _area(desk, goal):
            return done, work
        turns, _, searched = jump_search(grid, nodes, heap, start, goal, trail)
        route = build_route(grid, desk.links, trail[:turns], 0, (x0, y0, x1, y1), desk.smooth)
        if not keep(routes, count + done, request, route[0], route[1], False):
            return done, work
        work += searched + fee + WORK_PER_TURN * turns
    return len(requests), work


@kernel
def descend_all(
    desk: Desk,
    routes: Routes,
    count: int,
    requests: Ints,
    budget: int,
    costs: Floats,
    frontier: float,
    area: int,
    partial: bool,
    trail: Cells,
) -> tuple[int, int]:
    """The same for those in one area, down a flood whose costs are final below its frontier."""
    grid, work = desk.grid, 0
    for done in range(len(requests)):
        request = requests[done]
        (x0, y0), (x1, y1) = point_at(desk.starts, request), point_at(desk.goals, request)
        start = cell_at(grid, x0, y0)
        if work >= budget or _area(desk, start) != area or costs[start] >= frontier:
            return done, work
        turns, _ = descend(grid, costs, desk.links, start, trail)
        if trail[turns - 1] != cell_at(grid, x1, y1):
            x1, y1 = centre(grid, trail[turns - 1])
        route = build_route(grid, desk.links, trail[:turns], 0, (x0, y0, x1, y1), desk.smooth)
        if not keep(routes, count + done, request, route[0], route[1], partial):
            return done, work
        cells = route[2] / min(grid.cell_width, grid.cell_height)
        work += int(min(cells, len(costs)) * WORK_PER_CELL) + WORK_PER_ROUTE + WORK_PER_TURN * turns
    return len(requests), work


@inlined
def _area(desk: Desk, cell: int) -> int:
    """Or -1 for a cell that is not open."""
    return desk.areas[desk.pieces[cell]] if desk.grid.cells[cell] == OPEN else -1


@kernel
def keep(
    routes: Routes, index: int, request: int, points: Floats2, legs: Ints, partial: bool
) -> bool:
    """Copy in a route after those before it, if there is room."""
    first = routes.first[index]
    if first + len(legs) > len(routes.legs):
        return False
    for at in range(len(legs)):
        routes.points[first + at, 0], routes.points[first + at, 1] = point_at(points, at)
        routes.legs[first + at] = legs[at]
    routes.served[index], routes.partial[index] = request, partial
    routes.first[index + 1] = first + len(legs)
    return True
