"""Points that any node may post, and any read."""

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Node, Pair, Vec2, as_point, as_text
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb

MAX_NAME = 1000
MAX_POINTS = 100_000


class Notices(msgspec.Struct, BuiltIn):
    points: dict[str, Vec2] = {}


class Blackboard(SavedResource[Notices], saved_as="notice_board", data=Notices):
    ends_with_scene = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.points: dict[str, Vec2] = {}

    def snapshot(self) -> Notices:
        return Notices(self.points)

    def restore(self, data: Notices) -> None:
        self.points = data.points


@verb
def keep_point(node: Node, name: str, point: Pair) -> None:
    """Post a point on the world's notice board."""
    points = state_of(node).resource(Blackboard).points
    if len(name := as_text(name, "keep_point: the name", node)) > MAX_NAME:
        raise KeepError(f"{node}: keep_point: a name has at most {MAX_NAME:,} characters.")
    if len(points) >= MAX_POINTS and name not in points:
        raise KeepError(
            f"{node}: keep_point: the board is at its limit of {MAX_POINTS:,} names. "
            "Post under a name again, or keep the points in a field."
        )
    points[name] = as_point(point, "keep_point: it", node)


@verb
def kept_point(node: Node, name: str, fallback: Pair) -> Vec2:
    """The point last posted under that name, or else `fallback`."""
    point = state_of(node).resource(Blackboard).points.get(name)
    return Vec2(*fallback) if point is None else point
