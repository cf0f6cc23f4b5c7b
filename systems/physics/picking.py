"""Which nodes are at a place."""

from collections.abc import Iterable

import numpy as np

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.sprites import Sprite, SpriteShape
from ecs_keep.core import Node, Vec2
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import groups_of, is_shown, placement_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.animation import looks_of
from ecs_keep.systems.animation.appearance import Reaches
from ecs_keep.systems.physics.space import Space
from ecs_keep.systems.spatial.groups import Crowd, Groups, rows_of
from ecs_keep.systems.spatial.records import transforms_of


class Pictures(Resource):
    """The nodes that have a sprite, each as the square that its pictures keep within."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._edited = self.watch(Sprite, AnimatedSprite)
        self._reaches = Reaches(state)
        self._radii: dict[Node, float] = {}
        self._crowd: Crowd | None = None

    def near(self, point: Vec2) -> list[Node]:
        if self._reaches.folder != self.state.assets.folder:
            self._reaches = Reaches(self.state)
            self._edited.update(self._radii)
        for node in self._edited:
            radius, before = self._reaches.of(node), self._radii.pop(node, None)
            if radius is not None:
                self._radii[node] = radius
            if radius != before:
                self._crowd = None
        self._edited.clear()
        if self._crowd is None:
            radii = np.array(list(self._radii.values()), np.float64) * (1 + 1e-9)
            self._crowd = Crowd(self.state, rows_of(list(self._radii)), radii)
        return self._crowd.in_box(*point, *point)

    def end_if_unused(self) -> None:
        """Or its notes would keep despawned nodes for ever."""
        if len(self._edited) > 64 + len(self._radii):
            self.state.resources.pop(Pictures).close()


def nodes_at(state: State, point: Vec2, group: str | None) -> list[Node]:
    near = _counted(state.resource(Pictures).near(point), group)
    found = {node for node in near if _sprite_covers(state, node, point)}
    if any(map(state.store.count, (Collider, SpriteShape, CharacterBody))):
        space, nodes = state.resource(Space), state.store.transforms.nodes
        scene = space.walls().solids, space.areas.arrays, space.walkers(), transforms_of(state)
        rows = space.gather(space.overlaps.covering, *scene, *point)[:, 1].tolist()
        found.update(_counted(filter(None, map(nodes.__getitem__, rows)), group))
    return sorted(found, key=spawn_order)


def _counted(nodes: Iterable[Node], group: str | None) -> Iterable[Node]:
    return (
        node for node in nodes if is_shown(node) and (group is None or group in groups_of(node))
    )


def _sprite_covers(state: State, node: Node, point: Vec2) -> bool:
    if (sprite := node.get(Sprite)) is not None and sprite.screen:
        return False
    look, placed = looks_of(state, node)[-1], placement_of(node)
    size, anchor = look.size, look.anchor
    x, y = placed.to_local(point) + Vec2(size.x * anchor.x, size.y * anchor.y)
    return bool(placed.scale_x and placed.scale_y) and 0 <= x <= size.x and 0 <= y <= size.y


def nodes_in_circle(state: State, center: Vec2, radius: float, group: str | None) -> list[Node]:
    return state.resource(Groups).crowd(group).within(*center, -1, radius)


def nodes_in_rect(state: State, a: Vec2, b: Vec2, group: str | None) -> list[Node]:
    (left, right), (top, bottom) = sorted((a.x, b.x)), sorted((a.y, b.y))
    return state.resource(Groups).crowd(group).in_box(left, top, right, bottom)
