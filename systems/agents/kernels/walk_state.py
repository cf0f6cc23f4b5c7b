"""Begins and ends one walk, and asks about it. Python is slow to reach a record's fields."""

from ecs_keep.runtime.jit import kernel
from ecs_keep.systems.agents.records import (
    ARRIVED,
    NO_ERRAND,
    STEPPING_OUT,
    Agents,
    Walk,
    WalkRecords,
)

GOES_ON, HAS_ARRIVED, HAS_ENDED = range(3)


@kernel
def was_set_off(row: int, walks: WalkRecords, agents: Agents) -> bool:
    """Whether a walk has been stopped through `moving`, and has yet to be ended."""
    walk: Walk = walks[row]
    return not agents.moving[row] and bool(walk.number or (walk.walking and not walk.errand))


@kernel
def begin(row: int, walks: WalkRecords, agents: Agents, x: float, y: float, number: int) -> None:
    walk: Walk = walks[row]
    if walk.goal_x != x or walk.goal_y != y:
        walk.goal_x, walk.goal_y, walk.new_goal = x, y, True
    agents.target_x[row], agents.target_y[row], agents.moving[row] = x, y, True
    walk.number = number


@kernel
def end(row: int, walks: WalkRecords, agents: Agents, outcome: int) -> bool:
    """False for an errand, which nobody hears of."""
    walk: Walk = walks[row]
    is_errand = walk.errand != NO_ERRAND and not (agents.moving[row] or walk.number)
    if outcome == ARRIVED and walk.number:
        walk.arrived_number = walk.number
    if walk.crossing:  # It keeps that leg, so that its next walk gets it out of the wall.
        walk.end = walk.next + 1
    else:
        walk.next = walk.end = 0
    if is_errand and walk.errand == STEPPING_OUT:  # That is no place of its own.
        walk.settled = False
    walk.walking = walk.astray = walk.detours = False
    walk.number = walk.ticket = walk.ending = walk.errand = walk.yields = 0
    if walk.striding:  # Stopped by a system that runs between `navigation` and `movement`.
        walk.striding, agents.velocity_x[row], agents.velocity_y[row] = False, 0.0, 0.0
    agents.moving[row] = False
    return not is_errand


@kernel
def progress(row: int, walks: WalkRecords, agents: Agents, number: int) -> int:
    """What has become of the walk with that number."""
    walk: Walk = walks[row]
    keeps_goal = agents.target_x[row] == walk.goal_x and agents.target_y[row] == walk.goal_y
    if walk.number == number and agents.moving[row] and keeps_goal:
        return GOES_ON
    return HAS_ARRIVED if walk.arrived_number == number else HAS_ENDED
