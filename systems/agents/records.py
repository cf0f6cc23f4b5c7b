"""What the kernels know of an agent and its route, as numpy records and columns."""

from typing import Annotated, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Flags, Floats, Ints, Layout
from ecs_keep.runtime.jit import KERNELS_ARE_PYTHON

Int8s: TypeAlias = NDArray[np.int8]
Int8: TypeAlias = Annotated[int, np.int8]
Int32: TypeAlias = Annotated[int, np.int32]

# The choices of NavAgent.outcome and NavAgent.moves, as their columns hold them.
OUTCOMES = ("none", "arrived", "unreachable", "partial", "stopped", "stuck")
NONE, ARRIVED, UNREACHABLE, PARTIAL, STOPPED, STUCK = range(6)
MOVES_SELF, MOVES_PARENT, MOVES_NONE = range(3)

# What moves an agent's node: we do, its body does, the keys do, or whoever reads `velocity` does.
BY_US, BY_BODY, BY_KEYS, BY_READER = range(4)

# The walks that an agent takes of its own accord. Nobody hears of them.
NO_ERRAND, GOING_BACK, STEPPING_OUT = range(3)

LAST_IN_QUEUE = 1 << 48
"""Added to the ticket of one whose route is good, and may only have become the worse one."""


class Walk:
    """One agent's record. Every field starts as zero."""

    # What a saved game holds. `saving.SavedWalk` has the same fields.
    walking: bool
    number: int
    """Given by `walk_to`, for whoever awaits this walk. 0 for one begun through the fields."""
    arrived_number: int
    """That of the last walk that arrived."""
    goal_x: float
    goal_y: float
    """The target, as last noticed."""
    new_goal: bool
    """`navigation` has not run since the goal changed."""
    x: float
    y: float
    """Where the last step left it. If it is found elsewhere, something else has moved it."""
    pick_map: bool
    """Its next plan looks for a map afresh."""
    ending: Int8
    """The outcome at the end of its route. NONE if that is cut short, or leads to an old goal."""
    crossing: bool
    """It is part of the way along a link."""
    astray: bool
    """It has been pushed off its route."""
    settled: bool
    """It has arrived at its goal, or at the crowd round it."""
    ticket: int
    """The step on which it asked for a plan; 0 if it wants none."""
    planned: int
    """The step of its last plan; 0 if the next may not wait for `repath_interval`."""
    anchor_x: float
    anchor_y: float
    """Where it last made headway."""
    idle: Int32
    """For how many steps it has made none."""
    lent_rank: float
    shove_x: float
    shove_y: float
    """From the last step: any right of way that it was lent, and where it tried to go."""
    detours: bool
    """One who will not give way has held it up, so its routes go round all such."""
    displaced: bool
    """It has been pushed since it arrived at a place of its own."""
    errand: Int8
    returns: Int8
    """How often it has gone back since a walker last came by."""
    yields: Int32
    """For how many more steps it stands, to let a stream that comes the other way go first."""

    # What is saved in another form.
    map: int
    """The entity of its map's node, or 0."""
    style: Int32
    """An index into `Walks.styles`."""
    next: Int32
    end: Int32
    """The waypoints still to go, in the pool. Its leg starts at `next - 1`. No route has end 0."""

    # What lasts for one step.
    striding: bool
    """It has a stride that `movement` has not taken yet."""
    driver: Int8
    speed: float
    radius: float
    priority: float
    avoids: bool
    to_x: float
    to_y: float
    to_next: Int32
    to_crossing: bool
    """Where the stride ends."""
    on_link: bool
    """The stride has a link in it, so nothing may bend or stop it."""
    bent: bool
    """Avoidance changed the stride."""
    joins_crowd: bool
    """Those who have arrived at its goal are in its way."""
    is_jammed: bool
    """It waits among others who are on their way too."""
    heading: Int8
    """-1 if its route leads left, 1 if right."""
    velocity_x: float
    velocity_y: float
    was_velocity_x: float
    was_velocity_y: float
    """How it means to move, and how it moved on the step before."""


class Waypoint:
    """One point of a route."""

    x: float
    y: float
    leg: int
    """The kind of leg that ends here: WALK, HOP, TIGHT, or the entity of a link."""
    instant: bool
    to_end: float
    """The length of the route from here on."""
    links_left: Int32
    """With this leg."""


def dtype_of(record: type) -> np.dtype[np.void]:
    """The numpy type with a class's fields, the widest first so that none needs padding."""
    fields = [
        (name, np.dtype(get_args(kind)[1] if get_args(kind) else kind))
        for name, kind in record.__annotations__.items()
    ]
    plain = np.dtype(sorted(fields, key=lambda field: -field[1].itemsize), align=True)
    # numba reads fields as attributes of any record. Python does of this slower kind alone.
    return np.dtype((np.record, plain)) if KERNELS_ARE_PYTHON else plain


WALK_RECORD, WAYPOINT = dtype_of(Walk), dtype_of(Waypoint)
WalkRecords: TypeAlias = Annotated[NDArray[np.void], Layout(record=WALK_RECORD)]
Waypoints: TypeAlias = Annotated[NDArray[np.void], Layout(record=WAYPOINT)]


class Agents(NamedTuple):
    """The columns of `NavAgent` that kernels read."""

    transform: Ints
    moves: Int8s
    moving: Flags
    target_x: Floats
    target_y: Floats
    speed: Floats
    radius: Floats
    priority: Floats
    avoidance: Flags
    arrive_distance: Floats
    face_walk: Flags
    velocity_x: Floats
    velocity_y: Floats


class Transforms(NamedTuple):
    """The columns of `Transform`, and three that we add to them."""

    parent: Ints
    position_x: Floats
    position_y: Floats
    rotation: Floats
    scale_x: Floats
    scale_y: Floats
    watched: Flags
    driver: Int8s
    """What would move the node for an agent."""
    girth: Floats
    """Half its body's diagonal."""
    facing: Int8s
    """The heading that its sprite is known to show, or 0."""
