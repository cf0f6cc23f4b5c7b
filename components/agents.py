"""Things that find their own way."""

from collections.abc import Mapping
from typing import Annotated, Literal

from ecs_keep.core import Node, Vec2
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.fields import BuiltIn, Point, about, default
from ecs_keep.core.frozen_map import FrozenMap


class NavAgent(ColumnComponent, BuiltIn):
    """Walks its node to a target, round whatever is in the way."""

    __slots__ = ()
    speed: Annotated[float, about("How fast it walks.", "u/s", ge=0)] = 80.0
    target: Annotated[Point, about("Where it is going, in the world.", "u")] = default(Vec2())
    moving: Annotated[bool, about("It is on a walk. Set it to start or stop one.")] = False
    arrive_distance: Annotated[float, about("How near the end counts as there.", "u", ge=0)] = 4.0
    face_walk: Annotated[bool, about("Flip the sprite while it goes left.")] = False
    use_links: Annotated[bool, about("Its routes may take links.")] = True
    radius: Annotated[float, about("The room it keeps from walls and agents.", "u", ge=0)] = 0.0
    smooth: Annotated[bool, about("Straighten its routes.")] = True
    repath_interval: Annotated[float, about("The least time between plans.", "s", ge=0)] = 0.0
    allow_partial: Annotated[bool, about("With no way, go as near as it can.")] = False
    costs: Annotated[
        Mapping[str, float],
        about("Its own cost for each `NavCost.kind`; infinity forbids one.", gt=0, finite=False),
    ] = default(FrozenMap())
    avoidance: Annotated[bool, about("Keep clear of other avoiding agents.")] = False
    nav_map: Annotated[Node | None, about("The map's node; None for the one it stands in.")] = None
    moves: Annotated[Literal["self", "parent", "none"], about("Which node it moves.")] = "self"
    velocity: Annotated[Point, about("How it moves this step.", "u/s", readonly=True)] = default(
        Vec2()
    )
    outcome: Annotated[
        Literal["none", "arrived", "unreachable", "partial", "stopped", "stuck"],
        about("How its last walk ended.", readonly=True),
    ] = "none"
    priority: Annotated[float, about("Among those who avoid, the lower gives way.")] = 0.0
