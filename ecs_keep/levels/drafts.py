"""Nodes that are not yet in a world, so that a level is read whole before anything is spawned."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ecs_keep.components.labels import Label
from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import Sprite
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import KeepError, Node, Vec2
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.validation import BadValueError, check_record
from ecs_keep.world import World

TOP_SORT_LAYER = TileMap().sort_layer
"""Of a level's topmost layer, so that the game's own sprites draw over all of it."""


class Reference(NamedTuple):
    """A custom field's value that means another entity or object."""

    id: str
    otherwise: object = None
    """What it becomes when there is no such node in this level."""


@dataclasses.dataclass(slots=True)
class Draft:
    """The arguments of one `spawn`, and the drafts under it from the lowest drawn to the top."""

    name: str
    components: list[Any]
    position: Vec2 = dataclasses.field(default_factory=Vec2)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    groups: tuple[str, ...] = ()
    visible: bool = True
    children: list[Draft] = dataclasses.field(default_factory=list)
    depth: float = 0.0
    """Siblings are drawn from the least to the greatest, and else in order."""

    def walk(self) -> Iterator[Draft]:
        yield self
        for child in self.children:
            yield from child.walk()

    def looks(self) -> list[Sprite | TileMap | Label]:
        return [each for each in self.components if isinstance(each, Sprite | TileMap | Label)]


def check(root: Draft) -> None:
    """Refuse now what spawning would refuse half-way."""
    for draft in root.walk():
        for component in draft.components:
            try:
                check_record(component)
            except BadValueError as error:
                place = f'"{draft.name}": {type(component).__name__}'
                raise KeepError(error.explain(place)) from None


def spawn(world: World, root: Draft) -> Node:
    _assign_sort_layers(root)
    node = _spawn_tree(world, root, None)
    things = [thing for layer in node.children for thing in layer.children]
    by_id = {thing[Properties].id: thing for thing in things}
    for each in (node, *node.children, *things):
        if (properties := each.get(Properties)) and properties.values:
            properties.values = _resolved(properties.values, by_id)
    return node


def _spawn_tree(world: World, draft: Draft, parent: Node | None) -> Node:
    node = world.spawn(
        draft.name,
        *draft.components,
        position=draft.position,
        rotation=draft.rotation,
        scale=draft.scale,
        parent=parent,
        groups=draft.groups,
        visible=draft.visible,
    )
    for child in draft.children:
        _spawn_tree(world, child, node)
    return node


def _assign_sort_layers(root: Draft) -> None:
    """Keep the editor's order, with a new sort layer wherever sorting by y would break it."""
    sheets = [[root]]
    for layer in root.children:
        sheets.append([layer])
        drawn = [(thing, order) for order, thing in enumerate(layer.children) if thing.looks()]
        last = None
        for thing, order in sorted(drawn, key=lambda pair: pair[0].depth):
            if last is None or (thing.position.y, order) < last:
                sheets.append([])
            sheets[-1].append(thing)
            last = thing.position.y, order
    sheets = [sheet for sheet in sheets if sheet[0].looks()]
    for below_top, sheet in enumerate(reversed(sheets)):
        for look in (look for draft in sheet for look in draft.looks()):
            look.sort_layer = TOP_SORT_LAYER - below_top


def _resolved(value: Any, nodes: Mapping[str, Node]) -> Any:
    """A field's value made immutable, with nodes in place of references."""
    if isinstance(value, Reference):
        return nodes.get(value.id) or _resolved(value.otherwise, nodes)
    if isinstance(value, list):
        return tuple(_resolved(item, nodes) for item in value)
    if isinstance(value, dict):
        return FrozenMap({key: _resolved(value[key], nodes) for key in sorted(value)})
    return value
