"""What is asked of a map, and what it answers."""

from typing import NamedTuple, TypeAlias

import msgspec

from ecs_keep.core import BuiltIn, Vec2
from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints

Places: TypeAlias = tuple[float, float, float, float]
"""The x and y of a start, and of a goal."""

OwnCosts: TypeAlias = tuple[tuple[str, float], ...]
"""A walker's own cost for each kind of ground, in the order of the kinds."""

Resume: TypeAlias = tuple[float, float, int]
"""A goal whose shared search is unfinished, and the work already paid for it. It is game state.

The work is 0 once the map has changed.
"""


class Route(msgspec.Struct, BuiltIn, frozen=True):
    """A way across a `NavMap`, in world units."""

    points: tuple[Vec2, ...]
    """The start, each turn, and the end."""
    length: float
    cost: float
    """The length, with each stretch weighed by the cost of its ground, and links at their cost."""
    partial: bool
    """It does not reach the goal, and ends as near as it can get."""


class Options(NamedTuple):
    """All of a question but its two ends. See `NavMap.find_path`."""

    radius: float = 0.0
    smooth: bool = True
    use_links: bool = True
    partial: bool = False
    costs: OwnCosts = ()
    diagonal: bool | None = None
    snap: bool = True


class Found(NamedTuple):
    """A route as arrays."""

    points: Floats
    legs: Ints
    """For each point, the leg that ends there: `WALK`, `HOP`, `TIGHT` or a link's entity."""
    length: float
    cost: float
    partial: bool


class Routes(NamedTuple):
    """The answers to some of a queue of requests."""

    served: Ints
    """Which requests."""
    first: Ints
    """Route `n` is rows `first[n]` up to `first[n + 1]` of `points` and `legs`; none for no way."""
    points: Floats2
    legs: Ints
    partial: Flags


class Plans(NamedTuple):
    """What came of one step's planning."""

    routes: Routes
    work: int
    """A unit is the expanding of one cell."""
    resume: Resume | None
    """To be handed back with the rest of the queue."""
