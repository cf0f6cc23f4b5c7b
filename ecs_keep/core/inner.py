"""What the layers above may read and set of a node, beyond what a game may.

The readers skip the test that it is alive, and are as quick as a call can be.
"""

from collections.abc import Callable, Iterable
from math import isfinite
from operator import attrgetter
from typing import Any

from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.node import Node
from ecs_keep.core.store import Store
from ecs_keep.core.vec2 import Vec2

store_of: Callable[[Node], Store] = attrgetter("_store")
entity_of: Callable[[Node], int] = attrgetter("_entity")
row_of: Callable[[Node | ColumnComponent], int] = attrgetter("_row")
"""A node's row of the transforms, negative once it is dead; or a component's, of its table."""
parent_of: Callable[[Node], Node | None] = attrgetter("_parent")
children_of: Callable[[Node], Iterable[Node] | None] = attrgetter("_children")
is_visible: Callable[[Node], bool] = attrgetter("_visible")
groups_of: Callable[[Node], tuple[str, ...]] = attrgetter("_groups")
components_of: Callable[[Node], dict[type, Any]] = attrgetter("_components")
callbacks_of: Callable[[Node], Callbacks | None] = attrgetter("_callbacks")
history_of: Callable[[Node], tuple[int, int, int]] = attrgetter("_born", "_ordinal", "_draws")
name_of: Callable[[Node], str] = attrgetter("_name")
facts_of: Callable[[Node], tuple[Any, ...]] = attrgetter(
    "_entity", "_name", "_born", "_ordinal", "_groups", "_visible", "_draws", "_parent"
)
live_row = Node._live_row
placement_of = Node._placement


def is_shown(node: Node) -> bool:
    return node._row >= 0 and node._store.transforms.cells["shown"][node._row]


def whereabouts(node: Node | None) -> Vec2 | None:
    """Where a node is in the world, or was if it died in this step, which no save can split."""
    if node is None:
        return None
    if node._row >= 0:
        return node.global_position
    return store_of(node).last_places.get(node._entity)


def put(node: Node, x: float, y: float) -> None:
    """Set a living node's `position`."""
    if not isfinite(x + y):
        node.position = x, y
        return
    cells, row = node._store.transforms.cells, node._row
    cells["position_x"][row], cells["position_y"][row] = x, y
    node._store.note_move(node)


def set_callbacks(node: Node, callbacks: Callbacks | None) -> None:
    node._callbacks = callbacks


def reorder_components(node: Node, order: Iterable[type]) -> None:
    node._components = {cls: node._components[cls] for cls in order}


def new_handles(
    store: Store, name: str, born: int, groups: tuple[str, ...], count: int
) -> list[Node]:
    """For `insert_all`, with the next ids and ordinals."""
    entities = range(first := store.esper.take_entity(), first + count)
    nodes = [Node(store, name, born, entity) for entity in entities]
    for ordinal, node in enumerate(nodes, store.name_counts.take(name, count)):
        node._ordinal, node._groups = ordinal, groups
    return nodes
