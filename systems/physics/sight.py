"""Lines of sight, by exact geometry."""

from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.core import Node, Pair, Vec2, as_point, as_whole
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.geometry import Contact, first_contact, holds, line_box
from ecs_keep.systems.physics.shape_index import Colliders, Placed
from ecs_keep.systems.physics.shapes import is_walker
from ecs_keep.systems.physics.tile_walls import TileWalls
from ecs_keep.systems.verbs.nodes import within


class Hit(NamedTuple):
    """Where a line meets a wall. `normal` has length 1, and points out of the wall."""

    node: Node
    point: Vec2
    normal: Vec2


def raycast(state: State, a: Vec2, b: Vec2, mask: int) -> Hit | None:
    contacts = list(_tile_contacts(state, a, b, mask))
    for wall in _walls_near(state, a, b, mask):
        if (contact := first_contact(wall.shape, a, b)) and not holds(wall.shape, a):
            contacts.append((contact, wall.node))
    if not contacts:
        return None
    (t, normal), node = min(contacts, key=lambda found: found[0].t)
    return Hit(node, a.lerp(b, t), normal)


def _tile_contacts(state: State, a: Vec2, b: Vec2, mask: int) -> Iterator[tuple[Contact, Node]]:
    for lattice in state.resource(TileWalls).lattices(mask):
        if found := lattice.first_contact(a, b):
            yield found


def _walls_near(state: State, a: Vec2, b: Vec2, mask: int) -> Iterator[Placed]:
    for placed in state.resource(Colliders).near(line_box(a, b), mask):
        if placed.solid and not is_walker(placed.node):
            yield placed


@verb
def can_see(node: Node, point: Pair, mask: int = 1) -> bool:
    """Is the line to a point free of walls on those layers?"""
    state, mask = state_of(node), as_whole(mask, "can_see: the mask", node)
    # Always traced the same way round, so that rounding cannot make sight one-sided.
    a, b = sorted((node.global_position, as_point(point, "can_see: the point", node)))
    if any(_tile_contacts(state, a, b, mask)):
        return False
    return not any(
        first_contact(wall.shape, a, b) and not holds(wall.shape, a) and not holds(wall.shape, b)
        for wall in _walls_near(state, a, b, mask)
        if wall.node is not node
    )


@verb
def nearest_seen(node: Node, group: str, mask: int = 1) -> Node | None:
    """The closest of the group's other shown members that this node can see, or nobody."""
    others, here = within(node, group, float("inf")), node.global_position
    for other in sorted(others, key=lambda other: here.distance_to(other.global_position)):
        if can_see(node, other.global_position, mask):
            return other
    return None
