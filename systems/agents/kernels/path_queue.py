"""Who needs a new route, and handing it to them."""

import numpy as np

from ecs_keep.runtime.arithmetic import length, uint
from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.agents.kernels.transforms import mover_row, world_position
from ecs_keep.systems.agents.records import (
    ARRIVED,
    BY_KEYS,
    BY_READER,
    BY_US,
    GOING_BACK,
    LAST_IN_QUEUE,
    MOVES_NONE,
    NO_ERRAND,
    NONE,
    PARTIAL,
    Agents,
    Transforms,
    Walk,
    WalkRecords,
    Waypoint,
    Waypoints,
)
from ecs_keep.systems.navigation.grid import HOP
from ecs_keep.systems.navigation.route import Routes

SAME_PLACE = 1e-6
"""Rounding, as in going through a parent's transform, moves an agent by less than this."""
MOST_RETURNS = 8
"""So that two whose places overlap do not push each other off them for ever."""


@inlined
def distance_left(walk: Walk, points: Waypoints) -> float:
    if walk.next >= walk.end:
        return 0.0
    point: Waypoint = points[walk.next]
    last: Waypoint = points[walk.end - 1]
    return length(point.x - walk.x, point.y - walk.y) + point.to_end - last.to_end


@inlined
def ask_for_plan(walk: Walk, now: int) -> None:
    """Join the queue, or keep a place in it."""
    if walk.ticket == 0 or walk.ticket >= LAST_IN_QUEUE:
        walk.ticket = now


@inlined
def cut_route(walk: Walk, at: int, now: int) -> None:
    """Drop the waypoints from `at` on, but for the end of a link that it is on."""
    walk.end = min(walk.end, max(at, walk.next + walk.crossing))
    walk.ending, walk.planned = NONE, 0
    ask_for_plan(walk, now)


@kernel
def survey(
    rows: Ints, walks: WalkRecords, agents: Agents, transforms: Transforms, now: int
) -> tuple[Ints, Ints, Ints, int, int, int]:
    """Notice walks begun, targets changed and agents moved.

    Gives the active rows, those that were stopped or taken off a link, those off their
    routes, and the numbers of walkers, of avoiders and of those who want a plan.
    """
    active, upset = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    strays = np.empty(len(rows), np.int64)
    active_count = upset_count = stray_count = walkers = avoiders = askers = 0
    for i in range(len(rows)):
        row = uint(rows[i])
        walk: Walk = walks[row]
        moving, avoids = agents.moving[row], agents.avoidance[row]
        walk.was_velocity_x, walk.was_velocity_y = agents.velocity_x[row], agents.velocity_y[row]
        coasting = walk.was_velocity_x != 0 or walk.was_velocity_y != 0
        if walk.errand and (moving or walk.number != 0):
            _drop_errand(walk)
        is_begun = (walk.walking and not walk.errand) or walk.number != 0
        if not (moving or avoids or coasting or is_begun or walk.crossing or walk.errand):
            continue
        active[active_count] = row
        active_count += 1
        avoiders += avoids
        mover = mover_row(agents, transforms, row)
        walk.driver = BY_READER if agents.moves[row] == MOVES_NONE else transforms.driver[mover]
        walk.speed, walk.radius, walk.avoids = agents.speed[row], agents.radius[row], avoids
        walk.priority, was_crossing = agents.priority[row], walk.crossing
        _notice_place(walk, *world_position(transforms, mover))
        if moving:
            _notice_target(walk, agents.target_x[row], agents.target_y[row], now)
            walk.displaced, walk.returns = False, 0
        elif walk.displaced and not coasting:
            _think_of_going_back(walk, agents.arrive_distance[row])
        if walk.errand:
            _notice_target(walk, walk.goal_x, walk.goal_y, now)
        walkers += moving or walk.errand != NO_ERRAND
        askers += walk.ticket != 0
        if walk.astray:
            strays[stray_count] = row
            stray_count += 1
        if (is_begun and not moving) or walk.crossing != was_crossing:
            upset[upset_count] = row
            upset_count += 1
            walk.to_crossing = was_crossing
    return (
        active[:active_count],
        upset[:upset_count],
        strays[:stray_count],
        walkers,
        avoiders,
        askers,
    )


@inlined
def _notice_place(walk: Walk, x: float, y: float) -> None:
    moved = abs(x - walk.x) + abs(y - walk.y) > SAME_PLACE
    # With neither a body nor avoidance, only its route keeps an agent out of the walls.
    moved |= walk.astray and walk.driver == BY_US and not walk.avoids
    # A reader of `velocity` may follow it loosely, and no plan can be made from inside a wall.
    if moved and not (walk.crossing and walk.driver == BY_READER):
        walk.map = 0
        walk.crossing = walk.settled = walk.astray = False
        walk.end = min(walk.end, walk.next)
        if walk.errand:
            _drop_errand(walk)
    walk.x, walk.y = x, y


@inlined
def _drop_errand(walk: Walk) -> None:
    walk.errand, walk.walking, walk.detours, walk.ticket = NO_ERRAND, False, False, 0


@inlined
def _think_of_going_back(walk: Walk, near_enough: float) -> None:
    walk.displaced = False
    is_off = length(walk.x - walk.goal_x, walk.y - walk.goal_y) > near_enough + walk.radius / 4
    if is_off and walk.settled and walk.returns < MOST_RETURNS and walk.driver != BY_READER:
        walk.errand, walk.returns, walk.settled = GOING_BACK, walk.returns + 1, False


@inlined
def _notice_target(walk: Walk, x: float, y: float, now: int) -> None:
    if x != walk.goal_x or y != walk.goal_y:
        walk.goal_x, walk.goal_y, walk.new_goal, walk.number = x, y, True, 0
    if not walk.walking:
        walk.anchor_x, walk.anchor_y, walk.idle = walk.x, walk.y, 0
    if walk.map == 0 or not walk.walking:
        walk.walking = walk.pick_map = True
        cut_route(walk, 0, now)
    if walk.new_goal:
        walk.new_goal = walk.settled = False
        walk.ending, walk.pick_map = NONE, True
        ask_for_plan(walk, now)


@kernel
def waiting(
    active: Ints, walks: WalkRecords, points: Waypoints, intervals: Floats, now: int, dt: float
) -> tuple[Ints, Ints]:
    """Those who want a plan and may have one on this step, and their tickets."""
    queue, tickets, count = np.empty(len(active), np.int64), np.empty(len(active), np.int64), 0
    for row in active:
        walk: Walk = walks[row]
        if walk.ticket == 0 or walk.crossing:
            continue
        is_due = walk.planned == 0 or (now - walk.planned + 1e-6) * dt >= intervals[row]
        runs_out = walk.ending == NONE and distance_left(walk, points) < walk.speed * dt
        if is_due or runs_out:
            queue[count], tickets[count] = row, walk.ticket
            count += 1
    return queue[:count], tickets[:count]


@kernel
def are_alike(rows: Ints, walks: WalkRecords) -> bool:
    """Whether they all have one map and one style."""
    for i in range(1, len(rows)):
        walk: Walk = walks[rows[i]]
        last: Walk = walks[rows[i - 1]]
        if walk.map != last.map or walk.style != last.style:
            return False
    return True


@kernel
def starts_and_goals(rows: Ints, walks: WalkRecords) -> tuple[Floats2, Floats2]:
    starts, goals = np.empty((len(rows), 2)), np.empty((len(rows), 2))
    for i in range(len(rows)):
        walk: Walk = walks[rows[i]]
        starts[i, 0], starts[i, 1] = walk.x, walk.y
        goals[i, 0], goals[i, 1] = walk.goal_x, walk.goal_y
    return starts, goals


@kernel
def standers(
    rows: Ints, walks: WalkRecords, agents: Agents, transforms: Transforms
) -> tuple[Ints, Floats2]:
    """Those who stand though they could walk, and where."""
    found, places, count = np.empty(len(rows), np.int64), np.empty((len(rows), 2)), 0
    for row in rows:
        mover = mover_row(agents, transforms, uint(row))
        is_ours = agents.moves[row] != MOVES_NONE and transforms.driver[mover] != BY_KEYS
        is_busy = agents.moving[row] or walks[row].walking or walks[row].crossing
        if is_ours and agents.speed[row] > 0 and not is_busy:
            found[count] = row
            places[count, 0], places[count, 1] = world_position(transforms, mover)
            count += 1
    return found[:count], places[:count]


@kernel
def hand_out(
    rows: Ints,
    walks: WalkRecords,
    points: Waypoints,
    base: int,
    routes: Routes,
    spare: int,
    now: int,
) -> tuple[int, int]:
    """Copy a batch of routes into the pool at `base`. Count the empty ones, and the links.

    With a `spare` waypoint before each, a route may start a little way ahead of its walker.
    """
    served, first, corners, legs, partial = routes
    unreachable = links = 0
    for i in range(len(served)):
        walk: Walk = walks[rows[served[i]]]
        base += spare
        if first[i] == first[i + 1]:
            unreachable += 1
            continue
        walk.next, walk.end = base + first[i] + 1, base + first[i + 1]
        for k in range(first[i], first[i + 1]):
            _write(points[base + k], corners[k, 0], corners[k, 1], legs[k])
        start: Waypoint = points[walk.next - 1]
        if spare and (start.x != walk.x or start.y != walk.y):
            walk.next, start.leg = walk.next - 1, HOP
            _write(points[walk.next - 1], walk.x, walk.y, HOP)
        else:
            walk.astray = False
        walk.ending = PARTIAL if partial[i] else ARRIVED
        walk.ticket, walk.planned, walk.pick_map = 0, now, False
        to_end, links_left = 0.0, 0
        for at in range(walk.end - 1, walk.next - 2, -1):
            point: Waypoint = points[at]
            links_left += point.leg > 0
            point.to_end, point.links_left = to_end, links_left
            if at >= walk.next:
                to_end += length(point.x - points[at - 1].x, point.y - points[at - 1].y)
        links += links_left
    return unreachable, links


@inlined
def _write(point: Waypoint, x: float, y: float, leg: int) -> None:
    point.x, point.y, point.leg, point.instant = x, y, leg, False


@kernel
def pack_routes(rows: Ints, walks: WalkRecords, points: Waypoints) -> int:
    """Move what is left of these routes, which come in order, to the front. Gives its length."""
    used = 0
    for row in rows:
        walk: Walk = walks[row]
        first, count = walk.next - 1, walk.end - walk.next + 1
        for at in range(count):
            points[used + at] = points[first + at]
        walk.next, walk.end = used + 1, used + count
        used += count
    return used
