"""Which nodes are at a place."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Node, Vec2
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import groups_of, is_shown, placement_of, row_of
from ecs_keep.core.transform import placements
from ecs_keep.runtime.state import State
from ecs_keep.systems.animation import looks_of
from ecs_keep.systems.physics.geometry import SKIN, depth, line_box
from ecs_keep.systems.physics.shape_index import Bodies, Colliders

Floats = NDArray[np.float64]


def nodes_at(state: State, point: Vec2, group: str | None) -> list[Node]:
    found = {
        placed.node
        for index in (state.resource(Colliders), state.resource(Bodies))
        for placed in index.near(line_box(point, point))
        if depth(placed.shape, point) >= -SKIN
    }
    drawn = {node for cls in (Sprite, AnimatedSprite) for node, _ in state.store.all(cls)}
    found.update(node for node in _counted(drawn, group) if _sprite_covers(state, node, point))
    return sorted(_counted(found, group), key=spawn_order)


def _counted(nodes: Iterable[Node], group: str | None) -> Iterable[Node]:
    return (
        node for node in nodes if is_shown(node) and (group is None or group in groups_of(node))
    )


def _sprite_covers(state: State, node: Node, point: Vec2) -> bool:
    look, placed = looks_of(state, node)[-1], placement_of(node)
    size, anchor = look.size, look.anchor
    x, y = placed.to_local(point) + Vec2(size.x * anchor.x, size.y * anchor.y)
    return bool(placed.scale_x and placed.scale_y) and 0 <= x <= size.x and 0 <= y <= size.y


def nodes_in_circle(state: State, center: Vec2, radius: float, group: str | None) -> list[Node]:
    return _standing(state, group, lambda xs, ys: np.hypot(xs - center.x, ys - center.y) <= radius)


def nodes_in_rect(state: State, a: Vec2, b: Vec2, group: str | None) -> list[Node]:
    left, top, right, bottom = line_box(a, b)
    return _standing(
        state, group, lambda xs, ys: (xs >= left) & (xs <= right) & (ys >= top) & (ys <= bottom)
    )


def _standing(
    state: State, group: str | None, test: Callable[[Floats, Floats], NDArray[np.bool_]]
) -> list[Node]:
    transforms = state.store.transforms
    if group is None:
        rows = transforms.rows()
    else:
        rows = np.array([row_of(node) for node in state.store.group(group)], np.int64)
    xs, ys = placements(transforms, rows)[:2]
    inside = rows[test(xs, ys) & transforms["shown"][rows]]
    return [node for row in inside.tolist() if (node := transforms.nodes[row])]
