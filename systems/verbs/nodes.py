"""Verbs that find, place, make and remove nodes."""

import math
from typing import Any

from ecs_keep.components.labels import Label
from ecs_keep.core import (
    KeepError,
    Node,
    Pair,
    Vec2,
    as_number,
    as_point,
    as_reach,
    as_text,
    hierarchy,
    suggest,
)
from ecs_keep.core.inner import components_of, groups_of, is_visible, row_of, store_of
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import order, verb
from ecs_keep.systems.spatial.groups import Groups

# None already means nobody, whom despawn must not take for the node itself.
_ITSELF: Any = ...


@verb
def this(node: Node) -> Node:
    """This node."""
    return node


@verb
def time(node: Node) -> float:
    """The seconds of game time before this step."""
    return state_of(node).time


@verb
def position(node: Node) -> Vec2:
    """Where this node is in the world."""
    return node.global_position


@verb
def rotation(node: Node) -> float:
    """This node's angle in the world."""
    return node.global_rotation


@verb
def position_of(node: Node, other: Node | None) -> Vec2:
    """Where another node is in the world; zero for nobody or a dead node."""
    return other.global_position if other is not None and other.alive else Vec2()


@verb
def rotation_of(node: Node, other: Node | None) -> float:
    """Another node's angle in the world; 0 for nobody or a dead node."""
    return other.global_rotation if other is not None and other.alive else 0.0


@verb
def find(node: Node, name: str) -> Node | None:
    """The first node of that name or path, or nobody."""
    return store_of(node).find(name)


@verb
def alive(node: Node, other: Node | None) -> bool:
    """Is that somebody, and not despawned?"""
    return other is not None and row_of(other) >= 0


@verb
def in_group(node: Node, other: Node | None, group: str) -> bool:
    """Is that node in the group?"""
    return other is not None and group in groups_of(other)


@verb
def add_to_group(node: Node, group: str) -> None:
    """Have this node join a group."""
    node.add_to_group(group)


@verb
def remove_from_group(node: Node, group: str) -> None:
    """Have this node leave a group, if it is in it."""
    node.remove_from_group(group)


@verb
def members(node: Node, group: str) -> list[Node]:
    """Everyone in a group, hidden or not, in spawn order."""
    return list(store_of(node).group(as_text(group, "members: the group", node)))


@verb
def nearest(node: Node, group: str, within: float = math.inf) -> Node | None:
    """The group's closest other shown member at most `within` away, or nobody.

    The earlier spawned wins a tie.
    """
    reach, (x, y) = as_reach(within, "nearest: within", node), node.global_position
    return state_of(node).resource(Groups).of(group).nearest(node, x, y, reach)


@verb
def within(node: Node, group: str, radius: float) -> list[Node]:
    """The group's other shown members at most `radius` away, in spawn order."""
    radius, (x, y) = as_reach(radius, "within: the radius", node), node.global_position
    return state_of(node).resource(Groups).of(group).within(node, x, y, radius)


@verb
def parent(node: Node) -> Node | None:
    """The node that this one is under, or nobody."""
    return node.parent


@verb
def parent_of(node: Node, other: Node | None) -> Node | None:
    """The node that another is under, or nobody."""
    return other.parent if other is not None and other.alive else None


@verb
def child(node: Node, name: str) -> Node | None:
    """This node's first child of that name, or the node at a path below it; or nobody."""
    return hierarchy.follow(
        store_of(node).named, node, as_text(name, "child: the name", node).split("/")
    )


@verb
def children(node: Node) -> list[Node]:
    """The nodes just under this one, in spawn order."""
    return node.children


@verb
def set_parent(node: Node, other: Node | None) -> None:
    """Go under another node, or with nobody to the top, with no move or turn in the world."""
    place, angle = node.global_position, node.global_rotation
    node.parent = None if isinstance(other, Node) and not other.alive else other
    node.global_position, node.global_rotation = place, angle


@verb
def translate(node: Node, by: Pair) -> None:
    """Move by a step in the world, whatever is in the way."""
    node.global_position += as_point(by, "translate: the step", node)


@verb
def move_to(node: Node, point: Pair) -> None:
    """Jump to a point in the world, whatever is in the way. A walk goes on from there."""
    node.global_position = as_point(point, "move_to: the point", node)


@verb
def set_rotation(node: Node, angle: float) -> None:
    """Face an angle in the world at once."""
    node.global_rotation = as_number(angle, "set_rotation: the angle", node)


@verb
def set_visible(node: Node, visible: bool) -> None:
    """Show or hide this node and all under it."""
    if is_visible(node) is not visible or row_of(node) < 0:
        node.visible = visible


@verb
def set_text(node: Node, text: str) -> None:
    """Change this node's `Label`."""
    label = components_of(node).get(Label) or node[Label]
    if label.text != text:
        label.text = text


@order
def spawn(node: Node, prefab: str, point: Pair) -> Node:
    """Make a node from a prefab, at a point in the world. Its hooks start on the next step."""
    prefabs = state_of(node).prefabs
    if prefab not in prefabs:
        hint = suggest(prefab, prefabs) or " Add it with world.add_prefab."
        raise KeepError(f'There is no prefab "{prefab}".{hint}')
    return prefabs[prefab](node.world, as_point(point, "spawn: the point", node))


@verb
def despawn(node: Node, other: Node | None = _ITSELF) -> None:
    """Remove this node, or the one given, with all under it."""
    if other is not None:
        (node if other is _ITSELF else other).despawn()
