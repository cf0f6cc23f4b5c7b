"""Finds the colliders and bodies near a place, without looking at the rest."""

import itertools
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.sprites import SpriteShape
from ecs_keep.core import Node
from ecs_keep.core.inner import components_of, entity_of, is_shown
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.physics.shapes import (
    OUTLINE_LAYER,
    Box,
    Shape,
    box_polygon,
    centered_box,
    collider_shape,
    solid_shapes,
)

_CELL = 64.0
_MOST_CELLS = 256  # A larger shape or question is quicker to test against everything.
_FEW = 12  # So are this few nodes.
_EVERYWHERE = None


class Placed(NamedTuple):
    """A shape in the world."""

    node: Node
    outline: Shape | None
    """None where the shape is `box` itself."""
    layer: int
    box: Box
    solid: bool = True

    @property
    def shape(self) -> Shape:
        return self.outline or box_polygon(self.box)


class ShapeIndex(Resource):
    """A spatial hash that catches up with the scene when it is asked."""

    follows: ClassVar[tuple[type, ...]]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._edited = self.watch(*self.follows)
        self._stale = self.watch(*self.follows, placement=True)
        self._layers = 0  # Every layer that a shape has been on.
        self._shapes: dict[Node, list[Placed]] = {}
        self._keys: dict[Node, list[tuple[int, int] | None]] = {}
        self._buckets: dict[tuple[int, int] | None, set[Node]] = {}

    def shapes_of(self, node: Node) -> list[Placed]:
        self._catch_up()
        return self._shapes.get(node, [])

    def near(self, box: Box, mask: int | None = None) -> list[Placed]:
        """The shapes whose bounds meet a box, in spawn order: all, or those in a mask."""
        if self._edited:
            self.note_edits()
        if mask is not None and not mask & self._layers:
            return []
        self._catch_up()
        nodes: Iterable[Node] = self._shapes
        if len(self._shapes) > _FEW and (keys := _keys(box)) != [_EVERYWHERE]:
            nodes = {node for key in (*keys, _EVERYWHERE) for node in self._buckets.get(key, ())}
        left, top, right, bottom = box
        found = [
            each
            for node in nodes
            for each in self._shapes[node]
            if (own := each.box)[0] <= right and left <= own[2]
            if own[1] <= bottom and top <= own[3] and (mask is None or each.layer & mask)
        ]
        return sorted(found, key=lambda placed: entity_of(placed.node)) if found[1:] else found

    def note_edits(self) -> None:
        """Learn of new layers and let go of despawned nodes, without measuring anything."""
        while self._edited:
            node = self._edited.pop()
            if not components_of(node).keys().isdisjoint(self.follows):
                self._layers |= self._layers_of(node)
            else:
                self._stale.discard(node)
                self._file(node, [])

    def _catch_up(self) -> None:
        while self._stale:
            node = self._stale.pop()
            self._file(node, self._measure(node) if node.alive else [])

    def _file(self, node: Node, shapes: list[Placed]) -> None:
        self._shapes.pop(node, None)
        old, new = self._keys.pop(node, []), [key for each in shapes for key in _keys(each.box)]
        if shapes:
            self._shapes[node], self._keys[node] = shapes, new
        if old != new:
            for key in set(old):
                self._buckets[key].remove(node)
                if not self._buckets[key]:
                    del self._buckets[key]
            for key in new:
                self._buckets.setdefault(key, set()).add(node)

    def _layers_of(self, node: Node) -> int:
        raise NotImplementedError

    def _measure(self, node: Node) -> list[Placed]:
        raise NotImplementedError


def _keys(box: Box) -> list[tuple[int, int] | None]:
    left, top, right, bottom = box[0] // _CELL, box[1] // _CELL, box[2] // _CELL, box[3] // _CELL
    if left == right and top == bottom:
        return [(int(left), int(top))]
    if not (right - left + 1) * (bottom - top + 1) <= _MOST_CELLS:
        return [_EVERYWHERE]
    columns, rows = range(int(left), int(right) + 1), range(int(top), int(bottom) + 1)
    return list(itertools.product(columns, rows))


class Colliders(ShapeIndex):
    follows = (Collider, SpriteShape)

    def _layers_of(self, node: Node) -> int:
        collider = node.get(Collider)
        return (collider.layer if collider else 0) | OUTLINE_LAYER * (SpriteShape in node)

    def _measure(self, node: Node) -> list[Placed]:
        shapes = [_placed(node, shape, layer) for shape, layer in solid_shapes(node)]
        collider = node.get(Collider)
        if collider is not None and not collider.solid and is_shown(node):
            area = _placed(node, collider_shape(node, collider), collider.layer)
            shapes.append(area._replace(solid=False))
        return shapes


def _placed(node: Node, shape: Shape, layer: int) -> Placed:
    return Placed(node, shape, layer, shape.bounds())


class Bodies(ShapeIndex):
    follows = (CharacterBody,)

    def _layers_of(self, node: Node) -> int:
        body = node.get(CharacterBody)
        return body.layer if body else 0

    def _measure(self, node: Node) -> list[Placed]:
        if (body := components_of(node).get(CharacterBody)) is None:
            return []
        return [Placed(node, None, body.layer, centered_box(node.global_position, body.size))]
