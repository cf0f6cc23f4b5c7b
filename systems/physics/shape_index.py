"""Finds the colliders and bodies near a place, without looking at the rest."""

import itertools
import math
from typing import ClassVar, NamedTuple

from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.node import Node
from ecs_keep.components.sprites import SpriteShape
from ecs_keep.systems.part import Part
from ecs_keep.systems.physics.geometry import boxes_meet
from ecs_keep.systems.physics.shapes import (
    Box,
    Shape,
    box_polygon,
    centered_box,
    collider_shape,
    solid_shapes,
)
from ecs_keep.systems.state import State

_CELL = 64.0
_MOST_CELLS = 256  # A larger shape or question is quicker to test against everything.
_FEW = 12  # So are this few nodes.
_EVERYWHERE = None


class Placed(NamedTuple):
    """A shape in the world."""

    node: Node
    shape: Shape
    layer: int
    box: Box
    solid: bool = True


class ShapeIndex(Part):
    """A spatial hash that catches up with the scene when it is asked."""

    follows: ClassVar[tuple[type, ...]]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changes = self.watch(*self.follows, placement=True)
        self._shapes: dict[Node, list[Placed]] = {}
        self._buckets: dict[tuple[int, int] | None, set[Node]] = {}

    def shapes_of(self, node: Node) -> list[Placed]:
        self.refresh()
        return self._shapes.get(node, [])

    def near(self, box: Box) -> list[Placed]:
        """The shapes whose bounds meet a box, in spawn order."""
        self.refresh()
        if len(self._shapes) <= _FEW or (keys := _keys(box)) == [_EVERYWHERE]:
            nodes = set(self._shapes)
        else:
            nodes = set().union(*(self._buckets.get(key, ()) for key in (*keys, _EVERYWHERE)))
        found = [each for node in nodes for each in self._shapes[node] if boxes_meet(each.box, box)]
        return sorted(found, key=lambda placed: placed.node._entity)

    def refresh(self) -> None:
        while self._changes:
            node = self._changes.pop()
            old = {key for placed in self._shapes.pop(node, ()) for key in _keys(placed.box)}
            shapes = self._measure(node) if node.alive else []
            if shapes:
                self._shapes[node] = shapes
            new = {key for placed in shapes for key in _keys(placed.box)}
            for key in old - new:
                self._buckets[key].remove(node)
                if not self._buckets[key]:
                    del self._buckets[key]
            for key in new - old:
                self._buckets.setdefault(key, set()).add(node)

    def _measure(self, node: Node) -> list[Placed]:
        raise NotImplementedError


def _keys(box: Box) -> list[tuple[int, int] | None]:
    left, top, right, bottom = (edge / _CELL for edge in box)
    if not (right - left + 1) * (bottom - top + 1) <= _MOST_CELLS:
        return [_EVERYWHERE]
    columns = range(math.floor(left), math.floor(right) + 1)
    return list(itertools.product(columns, range(math.floor(top), math.floor(bottom) + 1)))


class Colliders(ShapeIndex):
    follows = (Collider, SpriteShape)

    def _measure(self, node: Node) -> list[Placed]:
        shapes = [Placed(node, shape, layer, shape.bounds()) for shape, layer in solid_shapes(node)]
        collider = node.get(Collider)
        if collider is not None and not collider.solid and node._shown:
            area = collider_shape(node, collider)
            shapes.append(Placed(node, area, collider.layer, area.bounds(), solid=False))
        return shapes


class Bodies(ShapeIndex):
    follows = (CharacterBody,)

    def _measure(self, node: Node) -> list[Placed]:
        if (body := node.get(CharacterBody)) is None:
            return []
        box = centered_box(node.global_position, body.size)
        return [Placed(node, box_polygon(box), body.layer, box)]
