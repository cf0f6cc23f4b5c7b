"""What velocity obstacles leave open: who gives way, who waits, and who has come far enough."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Layout
from ecs_keep.runtime.jit import inlined
from ecs_keep.systems.agents.kernels.arithmetic import length
from ecs_keep.systems.agents.kernels.neighbours import Disc
from ecs_keep.systems.agents.records import Int32, dtype_of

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
RIM = 1.5
"""A walker is at the rim of a crowd within this many of its own radii."""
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
    bent: bool
    joins_crowd: bool


CHOICE = dtype_of(Choice)
Choices: TypeAlias = Annotated[NDArray[np.void], Layout(record=CHOICE)]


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
def _queue_together(me: Disc, other: Disc) -> bool:
    """Both wait to go one way. The one behind would only wedge the other in by pressing on."""
    return me.waits and other.waits and me.wish_x * other.wish_x + me.wish_y * other.wish_y > 0


@inlined
def _is_ahead(me: Disc, other: Disc) -> bool:
    """Of two that go one way, whether I lead. Both come to the same view."""
    way_x, way_y = me.wish_x + other.wish_x, me.wish_y + other.wish_y
    lead = (me.x - other.x) * way_x + (me.y - other.y) * way_y
    return lead > 0 or (lead == 0 and me.entity < other.entity)


@inlined
def is_shoved(me: Disc, other: Disc, away_x: float, away_y: float) -> bool:
    """Whether I hold up one that has the right of way."""
    if me.priority != other.priority:
        goes_first = other.priority > me.priority
    elif _queue_together(me, other):
        goes_first = _is_ahead(other, me)
    else:
        goes_first = other.rank < me.to_go or (other.rank == me.to_go and other.entity < me.entity)
    pressing = other.shove_x * away_x + other.shove_y * away_y
    return goes_first and pressing > GLANCING * length(other.shove_x, other.shove_y)


@inlined
def stands_firm(other: Disc, me: Disc) -> bool:
    """Whether the other will not give way to me at all."""
    return other.fixed | (other.priority > me.priority)


@inlined
def may_push(me: Disc, other: Disc) -> bool:
    """Whether the other would give way to me, so that I need not steer round it."""
    return not stands_firm(other, me) and (
        _is_ahead(me, other) if _queue_together(me, other) else me.rank < other.rank
    )


@inlined
def give_way(choice: Choice, me: Disc, other: Disc, gap: float) -> tuple[float, float]:
    """The velocity with which to back off and aside.

    I borrow the other's right of way, so that those behind me back off in turn. This is priority
    inheritance, and it is what clears a jam in a doorway.
    """
    away_x, away_y = away_from(me, other, gap)
    pressing = FADING * (other.shove_x * away_x + other.shove_y * away_y)
    shove = length(other.shove_x, other.shove_y)
    # What I wish against the shove would only carry me round the other, and into the wall.
    against = min(me.wish_x * other.shove_x + me.wish_y * other.shove_y, 0.0) / (shove * shove)
    against *= me.waits or other.waits
    wish_x, wish_y = me.wish_x - against * other.shove_x, me.wish_y - against * other.shove_y
    back = pressing - (wish_x * away_x + wish_y * away_y)
    if back > 0:
        side = 1 if other.shove_x * away_y - other.shove_y * away_x > 0 else -1
        aside = side * ASIDE * pressing / shove
        wish_x += back * away_x - aside * other.shove_y
        wish_y += back * away_y + aside * other.shove_x
    if shove > FAINT * me.speed:
        share = min(1.0, FADING * shove / length(wish_x, wish_y))
        choice.shove_x, choice.shove_y = wish_x * share, wish_y * share
        choice.lent_rank = other.rank * (other.priority == me.priority) + 1e-3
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
    return me.to_go <= me.crowd_radius + RIM * me.radius or me.idle * dt >= PATIENCE_SECONDS
