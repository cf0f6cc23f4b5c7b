"""Lines to move along."""

from typing import Annotated, Literal

from ecs_keep.core import Component, Node, Vec2
from ecs_keep.core.fields import BuiltIn, Point, Points, about, default


class Path(Component, BuiltIn):
    """A line through some points, for a `PathFollow`."""

    points: Annotated[Points, about("Relative to the node.", "u")] = default(())
    closed: Annotated[bool, about("Join the last point to the first.")] = False
    smooth: Annotated[bool, about("Curve through the points, as a Catmull-Rom spline.")] = False


class PathFollow(Component, BuiltIn):
    """Moves its node along a `Path`."""

    path: Annotated[Node | None, about("The node with the path; None for the parent.")] = None
    progress: Annotated[float, about("The distance along the path.", "u")] = 0.0
    speed: Annotated[float, about("Below 0 it runs backwards.", "u/s")] = 60.0
    playing: Annotated[bool, about("When off, it stands at its progress.")] = True
    rotate: Annotated[bool, about("Face the way it moves.")] = False
    offset: Annotated[Point, about("From the path. It turns only with `rotate`.", "u")] = default(
        Vec2()
    )
    at_end: Annotated[
        Literal["stop", "ping_pong", "loop"], about("What it does at the end of an open path.")
    ] = "stop"
