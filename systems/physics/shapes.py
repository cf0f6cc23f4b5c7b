"""The shapes of colliders, bodies and outlines, in world units."""

import itertools
import math
from typing import NamedTuple, TypeAlias

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.sprites import SpriteShape
from ecs_keep.core import Node, Vec2
from ecs_keep.core.curves import curve_through
from ecs_keep.core.inner import children_of, components_of, is_shown, placement_of

OUTLINE_LAYER = 1

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Circle(NamedTuple):
    center: Vec2
    radius: float

    def bounds(self) -> Box:
        (x, y), radius = self
        return x - radius, y - radius, x + radius, y + radius


class Polygon(NamedTuple):
    """Any polygon, concave too. One that is not `filled` is only the line through its corners."""

    corners: tuple[Vec2, ...]
    """A closed one ends on its first corner."""
    filled: bool = True

    def bounds(self) -> Box:
        xs, ys = zip(*self.corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def edges(self) -> "itertools.pairwise[tuple[Vec2, Vec2]]":
        return itertools.pairwise(self.corners)


Shape: TypeAlias = Circle | Polygon


def box_polygon(box: Box) -> Polygon:
    left, top, right, bottom = box
    first = Vec2(left, top)
    return Polygon((first, Vec2(right, top), Vec2(right, bottom), Vec2(left, bottom), first))


def centered_box(center: Vec2, size: Vec2) -> Box:
    (x, y), (width, height) = center, size
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def collider_shape(node: Node, collider: Collider) -> Shape:
    """A circle stretched unevenly becomes a polygon."""
    placed = placement_of(node)
    if collider.points:
        corners = (*collider.points, collider.points[0])
    elif collider.radius is None:
        corners = box_polygon(centered_box(Vec2(), collider.size)).corners
    elif abs(placed.scale_x) == abs(placed.scale_y):
        return Circle(Vec2(placed.x, placed.y), collider.radius * abs(placed.scale_x))
    else:
        spoke = Vec2(collider.radius, 0.0)
        corners = tuple(spoke.rotated(side % 32 * math.tau / 32) for side in range(33))
    return Polygon(tuple(map(placed.to_world, corners)))


def solid_shapes(node: Node) -> list[tuple[Shape, int]]:
    """The walls that a node's `Collider` and `SpriteShape` make now, each with its layers."""
    shapes: list[tuple[Shape, int]] = []
    if not is_shown(node):
        return shapes
    collider, outline = node.get(Collider), node.get(SpriteShape)
    if collider is not None and collider.solid:
        shapes.append((collider_shape(node, collider), collider.layer))
    if outline is not None and outline.collide and len(outline.points) > 1:
        corners = curve_through(outline.points, outline.closed, outline.smooth).corners
        line = Polygon(tuple(map(placement_of(node).to_world, corners)), filled=False)
        shapes.append((line, OUTLINE_LAYER))
    return shapes


def is_walker(node: Node) -> bool:
    """Does it have a body, or does an agent move it? A walker hides nothing and blocks no map."""
    if CharacterBody in components_of(node):
        return True
    own = components_of(node).get(NavAgent)
    if own is not None and own.moves == "self":
        return True
    below = (components_of(child).get(NavAgent) for child in children_of(node) or ())
    return any(agent is not None and agent.moves == "parent" for agent in below)
