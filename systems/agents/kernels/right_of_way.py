"""What velocity obstacles leave open: who gives way, who waits, and who has come far enough.

In a crush these tests fall either way at random, so `&` and `|` join them: they take no branch.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import length
from ecs_keep.runtime.arrays import Layout
from ecs_keep.runtime.jit import inlined
from ecs_keep.systems.agents.kernels.discs import ON_ERRAND, Disc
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
JAM_SECONDS = 0.4
"""After this long with no headway against a stream, one of the two streams yields."""
YIELD_SECONDS = 1.0
"""For how long it stands after the last of the other stream has gone by."""
TURN_SECONDS = 30.0
"""How long the streams that go one way have their turn, so that none waits for ever."""
GOLDEN_ANGLE = 2.399963229728653


class Choice:
    """What a disc makes up its mind to. The fields are those of its `Walk`."""

    velocity_x: float
    velocity_y: float
    lent_rank: float
    shove_x: float
    shove_y: float
    idle: Int32
    yields: Int32
    bent: bool
    joins_crowd: bool
    detours: bool
    displaced: bool
    is_jammed: bool
    is_passed: bool
    """A walker is going by."""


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
    return me.waits & other.waits & (me.wish_x * other.wish_x + me.wish_y * other.wish_y > 0)


@inlined
def _is_ahead(me: Disc, other: Disc) -> bool:
    """Of two that go one way, whether I lead. Both come to the same view."""
    way_x, way_y = me.wish_x + other.wish_x, me.wish_y + other.wish_y
    lead = (me.x - other.x) * way_x + (me.y - other.y) * way_y
    return (lead > 0) | ((lead == 0) & (me.entity < other.entity))


@inlined
def is_shoved(me: Disc, other: Disc, away_x: float, away_y: float) -> bool:
    """Whether I hold up one that has the right of way."""
    if me.priority != other.priority:
        goes_first = other.priority > me.priority
    elif _queue_together(me, other):
        goes_first = _is_ahead(other, me)
    else:
        is_tie = other.rank == me.to_go
        goes_first = (other.rank < me.to_go) | (is_tie & (other.entity < me.entity))
    pressing = other.shove_x * away_x + other.shove_y * away_y
    return goes_first & (pressing > GLANCING * length(other.shove_x, other.shove_y))


@inlined
def stands_firm(other: Disc, me: Disc) -> bool:
    """Whether the other will not give way to me at all."""
    return other.firmness > me.priority


@inlined
def may_push(me: Disc, other: Disc) -> bool:
    """Whether the other would give way to me, so that I need not steer round it."""
    goes_first = _is_ahead(me, other) if _queue_together(me, other) else me.rank < other.rank
    return goes_first & (not stands_firm(other, me))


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
    is_ahead = other.walking & ((other.x - me.x) * me.wish_x + (other.y - me.y) * me.wish_y > 0)
    choice.idle -= is_ahead * max(choice.idle - other.idle - 1, 0)


@inlined
def take_note(choice: Choice, me: Disc, other: Disc, gap: float) -> None:
    """For one that waits or has been pushed: see whether a neighbour explains why."""
    choice.is_passed |= other.rank < ON_ERRAND
    is_post = stands_firm(other, me) and (not other.walking or other.speed == 0)
    choice.is_jammed |= (other.walking or other.yields > 0) and not is_post and gap < me.radius
    choice.detours |= me.waits and is_post and gap < me.radius + other.radius


@inlined
def take_turns(choice: Choice, me: Disc, other: Disc, gap: float, now: int, dt: float) -> None:
    """Two crowds that press on a door from both sides lock solid. So one stands, and is parted.

    Which one goes by their goals, since those are alike within a crowd and do not change. The word
    is passed back, a little weaker each time, so that it dies out.
    """
    if gap > me.radius + other.radius or me.priority != other.priority:
        return
    alike = (me.goal_x - me.x) * (other.goal_x - other.x) + (me.goal_y - me.y) * (
        other.goal_y - other.y
    )
    if alike > 0:
        choice.yields = max(choice.yields, other.yields - 2)
    elif other.walking and not other.fixed and other.to_go < ON_ERRAND:
        meet = me.wish_x * other.wish_x + me.wish_y * other.wish_y < 0
        lead = (other.goal_x - me.goal_x) * 0.8 + (other.goal_y - me.goal_y) * 0.6
        has_turn = lead < 0 if int(now * dt / TURN_SECONDS) & 1 else lead > 0
        if has_turn and (me.yields or (meet and me.idle * dt > JAM_SECONDS)):
            choice.yields = int(min(YIELD_SECONDS / dt + 12, 2.0**30))


@inlined
def joins_crowd(me: Disc, other: Disc, dt: float) -> bool:
    """Whether a walker is as near its goal as it can expect, given one that it touches."""
    if not (other.settled and me.walking):
        return False
    if not length(me.goal_x - other.goal_x, me.goal_y - other.goal_y) <= me.radius:
        return False
    return me.to_go <= me.crowd_radius + RIM * me.radius or me.idle * dt >= PATIENCE_SECONDS
