"""One step along a route: working it out, taking it, and seeing what came of it.

The sweeps go to and fro, so that each begins with the records that the last left in the cache.
"""

import math

import numpy as np

from ecs_keep.runtime.arithmetic import is_within, length, uint
from ecs_keep.runtime.arrays import Floats, Floats2, Ints, Ints2
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.runtime.state import EPSILON
from ecs_keep.systems.agents.kernels import driving
from ecs_keep.systems.agents.kernels.path_queue import SAME_PLACE, ask_for_plan
from ecs_keep.systems.agents.kernels.transforms import mover_row, set_world_position, world_position
from ecs_keep.systems.agents.records import (
    BY_BODY,
    BY_READER,
    BY_US,
    NONE,
    STEPPING_OUT,
    STUCK,
    Agents,
    Transforms,
    Walk,
    WalkRecords,
    Waypoint,
    Waypoints,
)

HEADWAY_SECONDS = 0.1
"""Headway is getting as far as it would walk in this time."""
HELD_SECONDS = 0.15
RETRY_SECONDS = 1.0
STUCK_SECONDS = 2.0
JAMMED_SECONDS = 10.0
"""The same among other walkers, since a jam may take a while to clear."""


@kernel
def stride(
    active: Ints, walks: WalkRecords, points: Waypoints, out_x: Floats, out_y: Floats, dt: float
) -> None:
    """Work out where each agent's route takes it on this step, and so its velocity."""
    rate = 1 / dt
    for i in range(len(active) - 1, -1, -1):
        row = uint(active[i])
        walk: Walk = walks[row]
        walk.striding, walk.bent, walk.joins_crowd, walk.on_link = True, False, False, False
        walk.to_x, walk.to_y, walk.is_jammed = walk.x, walk.y, False
        walk.to_next, walk.to_crossing = walk.next, walk.crossing
        jump_x, jump_y = _follow_route(walk, points, walk.speed * dt)
        if walk.driver == BY_READER:  # It has only the velocity to get across an instant link by.
            jump_x = jump_y = 0.0
        across, down = walk.to_x - walk.x - jump_x, walk.to_y - walk.y - jump_y
        walk.heading = int(across >= SAME_PLACE) - int(across <= -SAME_PLACE)
        out_x[row] = walk.velocity_x = across * rate
        out_y[row] = walk.velocity_y = down * rate


@inlined
def _follow_route(walk: Walk, points: Waypoints, reach: float) -> tuple[float, float]:
    """Take the end of the stride `reach` along the route. Gives what instant links added."""
    jump_x = jump_y = 0.0
    while walk.walking and walk.to_next < walk.end and reach > 0:
        point: Waypoint = points[uint(walk.to_next)]
        across, down = point.x - walk.to_x, point.y - walk.to_y
        gap = length(across, down)
        walk.on_link |= point.leg > 0
        if point.instant:
            jump_x, jump_y, gap = jump_x + across, jump_y + down, 0.0
        if gap > reach + EPSILON:
            walk.to_x += across / gap * reach
            walk.to_y += down / gap * reach
            walk.to_crossing = point.leg > 0
            break
        walk.to_x, walk.to_y, walk.to_crossing = point.x, point.y, False
        walk.to_next += 1
        # A stride round a corner is a chord, and off the route there may be a wall across it.
        reach = 0.0 if walk.astray else reach - gap
    return jump_x, jump_y


@kernel
def take_strides(
    active: Ints,
    walks: WalkRecords,
    points: Waypoints,
    agents: Agents,
    transforms: Transforms,
    dt: float,
) -> tuple[Ints, Floats2, Ints]:
    """Move the agents.

    Gives the watched transforms that moved, the drives for the bodies that are to do it, and the
    agents that `conclude` must still look at.
    """
    moved, bodied = np.empty(len(active), np.int64), np.empty((len(active), driving.WIDTH))
    rest = np.empty(len(active), np.int64)
    moved_count = bodied_count = rest_count = 0
    for i in range(len(active)):
        row = uint(active[i])
        walk: Walk = walks[row]
        if not walk.striding:
            continue
        mover = mover_row(agents, transforms, row)
        x, y = world_position(transforms, mover)
        to_x, to_y = walk.to_x, walk.to_y
        if walk.bent:
            to_x, to_y = walk.x + walk.velocity_x * dt, walk.y + walk.velocity_y * dt
        if walk.driver == BY_BODY and (walk.walking or walk.bent):
            drive = bodied[bodied_count]
            drive[driving.MOVER], drive[driving.ON_LINK] = mover, walk.on_link
            drive[driving.X], drive[driving.Y] = walk.velocity_x, walk.velocity_y
            bodied_count += 1
        is_ours = walk.driver == BY_US or (walk.driver == BY_BODY and walk.on_link)
        if is_ours and (to_x != walk.x or to_y != walk.y):
            is_plain = transforms.parent[mover] < 0 and not _turns(
                walk, agents, transforms, row, mover
            )
            if abs(x - walk.x) + abs(y - walk.y) > SAME_PLACE:  # Moved since `navigation` ran.
                to_x, to_y, walk.map = x + to_x - walk.x, y + to_y - walk.y, 0
                is_plain = False
            set_world_position(transforms, mover, to_x, to_y)
            if transforms.watched[mover]:
                moved[moved_count] = mover
                moved_count += 1
            if is_plain and _cruises(walk, points, agents.arrive_distance[row], dt):
                continue
        rest[rest_count] = row
        rest_count += 1
    return moved[:moved_count], bodied[:bodied_count], rest[:rest_count]


@inlined
def _cruises(walk: Walk, points: Waypoints, near_enough: float, dt: float) -> bool:
    """Conclude the commonest stride at once: one that goes on along a leg, far from the end."""
    if walk.bent | walk.on_link | walk.joins_crowd | walk.settled | (walk.to_next != walk.next):
        return False
    may_be_stuck = (walk.idle + 2) * dt >= RETRY_SECONDS
    if may_be_stuck or _is_near_end(points[uint(walk.next)], walk.to_x, walk.to_y, near_enough):
        return False
    walk.x, walk.y, walk.striding = walk.to_x, walk.to_y, False
    if not _makes_headway(walk):
        walk.idle += 1
    return True


@kernel
def conclude(
    active: Ints,
    walks: WalkRecords,
    points: Waypoints,
    agents: Agents,
    transforms: Transforms,
    now: int,
    dt: float,
) -> Ints2:
    """See where the agents got to.

    Gives a line for each that Python must attend to: its row, the waypoint it was making for and
    whether it was on a link before, the way to face or 0, and its outcome or NONE.
    """
    news, first = np.empty((len(active), 5), np.int64), len(active)
    for i in range(len(active) - 1, -1, -1):
        row = uint(active[i])
        walk: Walk = walks[row]
        if not walk.striding:
            continue
        walk.striding = False
        mover = mover_row(agents, transforms, row)
        was_next, was_crossing = walk.next, walk.crossing
        x, y = world_position(transforms, mover)
        outcome = NONE
        if walk.driver == BY_READER:
            # It has not moved yet, so it is judged where it is, and trusted to take the stride.
            outcome = _outcome(walk, points, agents.arrive_distance[row], now, dt)
            x, y = walk.x + walk.velocity_x * dt, walk.y + walk.velocity_y * dt
        _move_on(walk, x, y, dt)
        if walk.driver != BY_READER:
            near_enough = agents.arrive_distance[row] * (walk.errand != STEPPING_OUT)
            if walk.astray and walk.idle * dt > HELD_SECONDS:
                near_enough += transforms.girth[mover]  # A goal by a wall has no room for a body.
            outcome = _outcome(walk, points, near_enough, now, dt)
        agents.velocity_x[row], agents.velocity_y[row] = walk.velocity_x, walk.velocity_y
        face = walk.heading if _turns(walk, agents, transforms, row, mover) else 0
        if outcome != NONE or face != 0 or walk.on_link:
            first -= 1
            news[first, 0], news[first, 1], news[first, 2] = row, was_next, was_crossing
            news[first, 3], news[first, 4] = face, outcome
    return news[first:]


@inlined
def _move_on(walk: Walk, x: float, y: float, dt: float) -> None:
    """Record where a stride really ended."""
    if abs(x - walk.to_x) + abs(y - walk.to_y) <= SAME_PLACE:
        walk.astray &= walk.to_next == walk.next
        walk.next, walk.crossing = walk.to_next, walk.to_crossing
    else:
        walk.astray, walk.on_link = walk.walking, False
        if walk.walking or walk.avoids:
            walk.velocity_x, walk.velocity_y = (x - walk.x) / dt, (y - walk.y) / dt
    walk.x, walk.y = x, y


@inlined
def _turns(walk: Walk, agents: Agents, transforms: Transforms, row: int, mover: int) -> bool:
    return bool(agents.face_walk[row] and transforms.facing[mover] != walk.heading)


@inlined
def _is_near_end(ahead: Waypoint, x: float, y: float, near_enough: float) -> bool:
    return is_within(ahead.x - x, ahead.y - y, near_enough + EPSILON - ahead.to_end)


@inlined
def _makes_headway(walk: Walk) -> bool:
    if is_within(walk.x - walk.anchor_x, walk.y - walk.anchor_y, walk.speed * HEADWAY_SECONDS):
        return False
    walk.anchor_x, walk.anchor_y, walk.idle = walk.x, walk.y, 0
    return True


@inlined
def _outcome(walk: Walk, points: Waypoints, near_enough: float, now: int, dt: float) -> int:
    if not walk.walking:
        return NONE
    has_more = walk.next < walk.end
    if walk.ending == NONE:
        walk.settled &= walk.joins_crowd
    elif has_more:
        point: Waypoint = points[uint(walk.next)]
        is_there = walk.joins_crowd or _is_near_end(point, walk.x, walk.y, near_enough)
        walk.settled = is_there and not point.links_left
    else:
        walk.settled = True
    if walk.settled:
        return walk.ending
    if not _makes_headway(walk) and has_more:  # Waiting for a plan is not being stuck.
        walk.idle += 1
        if walk.idle == math.ceil(RETRY_SECONDS / dt - 1e-6):
            walk.planned = 0
            ask_for_plan(walk, now)
        patience = JAMMED_SECONDS if walk.is_jammed and not walk.errand else STUCK_SECONDS
        if walk.idle >= math.ceil(patience / dt - 1e-6):
            return STUCK
    return NONE
