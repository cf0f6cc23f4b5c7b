"""Lines of sight and rays, by exact geometry."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ecs_keep.core import Node, Pair, Vec2, as_point, as_reach
from ecs_keep.core.inner import row_of
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.space import Space, as_mask
from ecs_keep.systems.spatial.groups import Groups, rows_of
from ecs_keep.systems.spatial.records import transforms_of


class Hit(NamedTuple):
    """Where a line meets a wall. `normal` has length 1, and points out of the wall."""

    node: Node
    point: Vec2
    normal: Vec2


def first_hit(
    state: State, caller: str, a: Pair, b: Pair, mask: int, bodies: bool, ignore: Iterable[Node]
) -> Hit | None:
    line = *as_point(a, f"{caller}: a"), *as_point(b, f"{caller}: b")
    mask, space = as_mask(mask, f"{caller}: the mask"), state.resource(Space)
    ignored = rows_of(state.store.own_nodes(ignore, f"{caller}: ignore"))
    scene = space.walls(), space.walkers(), space.scratch, transforms_of(state)
    row, x, y, *normal = space.rays.first_hit(*scene, line, mask, bool(bodies), ignored)
    node = state.store.transforms.nodes[row] if row >= 0 else None
    return None if node is None else Hit(node, Vec2(x, y), Vec2(*normal))


@verb
def can_see(node: Node, point: Pair, mask: int = 1) -> bool:
    """Is the line to a point free of walls on those layers?"""
    space, (x, y) = state_of(node).resource(Space), node.global_position
    to_x, to_y = as_point(point, "can_see: the point", node)
    mask = as_mask(mask, "can_see: the mask", node)
    is_clear: bool = space.rays.can_see(space.walls(), x, y, to_x, to_y, mask, row_of(node))
    return is_clear


@verb
def nearest_seen(node: Node, group: str, mask: int = 1, within: float = math.inf) -> Node | None:
    """The closest of the group's other shown members that this node can see, or nobody."""
    state, (x, y) = state_of(node), node.global_position
    mask = as_mask(mask, "nearest_seen: the mask", node)
    reach = as_reach(within, "nearest_seen: within", node)
    space, tree = state.resource(Space), state.resource(Groups).crowd(group).tree()
    row = space.rays.nearest_seen(space.walls(), tree, x, y, row_of(node), mask, reach)
    return state.store.transforms.nodes[row] if row >= 0 else None


@verb
def raycast(node: Node, a: Pair, b: Pair, mask: int = 1, bodies: bool = False) -> Node | None:
    """What a ray from a to b hits first, or nobody. It passes through this node."""
    hit = first_hit(state_of(node), "raycast", a, b, mask, bodies, [node])
    return None if hit is None else hit.node


@verb
def ray_end(node: Node, a: Pair, b: Pair, mask: int = 1, bodies: bool = False) -> Vec2:
    """Where that ray hits, or else b."""
    hit = first_hit(state_of(node), "ray_end", a, b, mask, bodies, [node])
    return as_point(b, "ray_end: b", node) if hit is None else hit.point


@verb
def ray_normal(node: Node, a: Pair, b: Pair, mask: int = 1, bodies: bool = False) -> Vec2:
    """The way out of what that ray hits, or else zero."""
    hit = first_hit(state_of(node), "ray_normal", a, b, mask, bodies, [node])
    return Vec2() if hit is None else hit.normal
