"""What velocity obstacles leave open: who gives way, when to wait, and when a crowd is there."""

import math

import numpy as np

from ecs_keep.systems.agents.kernels.arithmetic import length
from ecs_keep.systems.agents.kernels.neighbours import Disc
from ecs_keep.systems.agents.records import Indexes, Int32, Records, dtype_of
from ecs_keep.systems.kernels import inlined, kernel

TOUCH = 0.25
"""Two discs touch when the gap is less than this share of their two radii."""
FADING = 0.9
"""What is left of a shove each time that it is passed on."""
FAINT = 0.1
"""A shove of less than this share of an agent's speed goes no further."""
GLANCING = 0.1
"""The cosine of the widest angle at which a shove counts."""
ASIDE = 0.5
"""How far one that is shoved steps aside, for each unit that it steps back."""
PACKING = 0.7
"""The share of the ground that a crowd at rest covers."""
PATIENCE_SECONDS = 0.5
"""How long a walker tries to get further into the crowd at its goal."""
GOLDEN_ANGLE = 2.399963229728653


class Choice:
    """What a disc makes up its mind to. The fields are those of its `Walk`."""

    velocity_x: float
    velocity_y: float
    lent_rank: float
    shove_x: float
    shove_y: float
    idle: Int32
    joins_crowd: bool


CHOICE = dtype_of(Choice)


@inlined
def away_from(me: Disc, other: Disc, gap: float) -> tuple[float, float]:
    """The direction from another disc. Those on one spot each have their own."""
    across, down, distance = me.x - other.x, me.y - other.y, gap + me.radius + other.radius
    if distance < 1e-6:
        own, others = me.entity * GOLDEN_ANGLE, other.entity * GOLDEN_ANGLE
        across, down = math.cos(own) - math.cos(others), math.sin(own) - math.sin(others)
        distance = length(across, down)
    return across / distance, down / distance


@inlined
def is_shoved(me: Disc, other: Disc, away_x: float, away_y: float) -> bool:
    """Whether I hold up one that has the right of way."""
    goes_first = other.rank < me.to_go or (other.rank == me.to_go and other.entity < me.entity)
    pressing = other.shove_x * away_x + other.shove_y * away_y
    return goes_first and pressing > GLANCING * length(other.shove_x, other.shove_y)


@inlined
def give_way(choice: Choice, me: Disc, other: Disc, gap: float) -> tuple[float, float]:
    """The velocity with which to back off and aside.

    I borrow the other's right of way, so that those behind me back off in turn. This is priority
    inheritance, and it is what clears a jam in a doorway.
    """
    away_x, away_y = away_from(me, other, gap)
    pressing = FADING * (other.shove_x * away_x + other.shove_y * away_y)
    back = pressing - (me.wish_x * away_x + me.wish_y * away_y)
    shove, wish_x, wish_y = length(other.shove_x, other.shove_y), me.wish_x, me.wish_y
    if back > 0:
        side = 1 if other.shove_x * away_y - other.shove_y * away_x > 0 else -1
        aside = side * ASIDE * pressing / shove
        wish_x += back * away_x - aside * other.shove_y
        wish_y += back * away_y + aside * other.shove_x
    if shove > FAINT * me.speed:
        share = min(1.0, FADING * shove / length(wish_x, wish_y))
        choice.shove_x, choice.shove_y = wish_x * share, wish_y * share
        choice.lent_rank = other.rank + 1e-3
    return wish_x, wish_y


@inlined
def queue_behind(choice: Choice, me: Disc, other: Disc) -> None:
    """One that waits in line is not stuck while those ahead of it move."""
    if other.walking and (other.x - me.x) * me.wish_x + (other.y - me.y) * me.wish_y > 0:
        choice.idle = min(choice.idle, other.idle + 1)


@inlined
def joins_crowd(me: Disc, other: Disc, dt: float) -> bool:
    """Whether a walker is as near its goal as it can expect, given one that it touches."""
    shares_goal = length(me.goal_x - other.goal_x, me.goal_y - other.goal_y) <= me.radius
    if not (me.walking and other.settled and shares_goal):
        return False
    crowd_radius = me.crowd_radius * (1 + me.settled)
    return me.to_go <= crowd_radius or me.idle * dt >= PATIENCE_SECONDS


@kernel
def measure_crowds(discs: Records) -> None:
    """Work out each disc's `crowd_radius`."""
    size = 2
    while size < 2 * len(discs):
        size *= 2
    # A hash table with open addressing, from a goal to the first disc that settled there.
    firsts, squares = np.empty(size, np.int64), np.empty(len(discs), np.float64)
    for slot in range(size):
        firsts[slot] = -1
    for i in range(len(discs)):
        if discs[i].settled:
            slot = _slot(firsts, discs, discs[i])
            if firsts[slot] < 0:
                firsts[slot], squares[i] = i, 0.0
            squares[firsts[slot]] += discs[i].radius * discs[i].radius
    for i in range(len(discs)):
        first = firsts[_slot(firsts, discs, discs[i])]
        if first >= 0:
            discs[i].crowd_radius = math.sqrt(squares[first] / PACKING)


@inlined
def _slot(firsts: Indexes, discs: Records, disc: Disc) -> int:
    mixed = abs(disc.goal_x * 0.7548776662466927 + disc.goal_y * 0.5698402909980532) * 977.0
    slot = int(min(mixed, 2.0**60)) & len(firsts) - 1
    while firsts[slot] >= 0:
        first: Disc = discs[firsts[slot]]
        if first.goal_x == disc.goal_x and first.goal_y == disc.goal_y:
            break
        slot = (slot + 1) & len(firsts) - 1
    return slot
