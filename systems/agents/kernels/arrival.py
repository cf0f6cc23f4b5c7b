"""Those who have arrived at one goal: the room that they take, and keeping them round it."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arithmetic import length
from ecs_keep.runtime.arrays import Ints, Layout
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.agents.kernels.discs import Disc, Discs, stand_still
from ecs_keep.systems.agents.records import dtype_of

PACKING = 0.7
"""The share of the ground that a crowd at rest covers."""
LOPSIDED = 0.2
"""A crowd moves up when its middle is further from its goal than this share of its radius."""
SHUFFLING = 0.6
"""The share of its speed at which it does so."""


class Gathering:
    goal_x: float
    goal_y: float
    squares: float
    """The sum of its members' squared radii."""
    off_x: float
    off_y: float
    """The sum of their ways to the goal, each times that square."""
    grows: bool
    """More are close to joining."""


GATHERING = dtype_of(Gathering)
Gatherings: TypeAlias = Annotated[NDArray[np.void], Layout(record=GATHERING)]


@kernel
def settle(discs: Discs) -> None:
    """Work out each disc's `crowd_radius`, and the wishes of those who are in a crowd."""
    size = 2
    while size < 2 * len(discs):
        size *= 2
    table, homes = np.empty(size, np.int64), np.empty(len(discs), np.int64)
    for slot in range(size):
        table[slot] = -1
    gatherings, count = np.empty(len(discs), GATHERING), 0
    for disc in discs:
        if disc.settled:
            slot = _slot(table, gatherings, disc)
            if table[slot] < 0:
                _found(gatherings[count], disc)
                table[slot], count = count, count + 1
            _join(gatherings[table[slot]], disc)
    for i in range(len(discs)):
        homes[i] = table[_slot(table, gatherings, discs[i])]
        if homes[i] >= 0:
            _approach(gatherings[homes[i]], discs[i])
    for i in range(len(discs)):
        if discs[i].settled:
            _stand_in(gatherings[homes[i]], discs[i])


@inlined
def _slot(table: Ints, gatherings: Gatherings, disc: Disc) -> int:
    """A goal's place in a hash table with open addressing."""
    mixed = abs(disc.goal_x * 0.7548776662466927 + disc.goal_y * 0.5698402909980532) * 977.0
    slot = int(min(mixed, 2.0**60)) & len(table) - 1
    while table[slot] >= 0:
        gathering: Gathering = gatherings[table[slot]]
        if gathering.goal_x == disc.goal_x and gathering.goal_y == disc.goal_y:
            break
        slot = (slot + 1) & len(table) - 1
    return slot


@inlined
def _found(gathering: Gathering, disc: Disc) -> None:
    gathering.goal_x, gathering.goal_y, gathering.grows = disc.goal_x, disc.goal_y, False
    gathering.squares = gathering.off_x = gathering.off_y = 0.0


@inlined
def _join(gathering: Gathering, disc: Disc) -> None:
    square = disc.radius * disc.radius
    gathering.squares += square
    gathering.off_x += (disc.goal_x - disc.x) * square
    gathering.off_y += (disc.goal_y - disc.y) * square


@inlined
def _approach(gathering: Gathering, disc: Disc) -> None:
    others = gathering.squares - disc.settled * disc.radius * disc.radius
    disc.crowd_radius = math.sqrt(max(others, 0.0) / PACKING)
    gathering.grows |= not disc.settled and disc.to_go < 2 * (disc.crowd_radius + disc.radius)


@inlined
def _stand_in(gathering: Gathering, disc: Disc) -> None:
    if disc.walking:
        if disc.crowd_radius == 0 or disc.to_go > 2 * (disc.crowd_radius + disc.radius):
            return
        disc.stays = True
        stand_still(disc)
    # Newcomers all come from one side, and would leave the goal at the crowd's far edge.
    off = length(gathering.off_x, gathering.off_y)
    if gathering.grows and off > (LOPSIDED * disc.crowd_radius + disc.radius) * gathering.squares:
        disc.swayed = True
        disc.wish_x = gathering.off_x / off * SHUFFLING * disc.speed
        disc.wish_y = gathering.off_y / off * SHUFFLING * disc.speed
