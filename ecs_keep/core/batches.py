"""Many nodes or components into the store at once, or out. Each ends as it would one by one."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import attrgetter, setitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import hierarchy
from ecs_keep.core.bulk import for_each, set_each
from ecs_keep.core.columns import ColumnComponent, move_in_all, move_out_all, views_of
from ecs_keep.core.component import Checked, set_owners
from ecs_keep.core.index import Index, spawn_order
from ecs_keep.core.node import Node
from ecs_keep.core.store import Store
from ecs_keep.core.table import Table
from ecs_keep.core.transform import Transform

_components = attrgetter("_components")
_row = attrgetter("_row")


def insert_all(
    store: Store, nodes: list[Node], places: Mapping[str, Any], former: Sequence[Any] = ()
) -> list[Transform]:
    """Bring to life handles that have their ids, in spawn order, and their groups.

    `places` has an array or a single value for some of the transforms' columns.
    """
    entities = list(map(spawn_order, nodes))
    store.esper.create_entities(entities)
    store.set_next_entity(max([store.next_entity - 1, *entities[-1:]]) + 1)
    store.nodes.update(zip(entities, nodes, strict=True))
    for name, run in itertools.groupby(nodes, attrgetter("_name")):
        store.named.setdefault(name, {}).update(zip(run, repeat(None)))
    members: dict[str, list[Node]] = {}
    for groups, run in itertools.groupby(nodes, attrgetter("_groups")):
        alike = list(run)
        for group in groups:
            members.setdefault(group, []).extend(alike)
    for group, joining in members.items():
        store.groups.setdefault(group, Index()).extend(joining, repeat(None))
    transforms = seat_all(store, Transform, nodes, places, former)
    if store.on_spawn is not None:
        for_each(store.on_spawn, nodes)
    store.moves += 1
    return transforms


def link_all(store: Store, nodes: Iterable[Node], parents: Iterable[Node]) -> None:
    """Give new nodes their parents, unchecked. Whether they are shown is left as it is."""
    parent_rows = store.transforms.cells["parent"]
    for node, parent in zip(nodes, parents, strict=True):
        node._parent, parent_rows[node._row] = parent, parent._row
        if parent._children is None:
            parent._children = Index()
        parent._children.add(node, None)
        if store.transforms.cells["watched"][node._row]:
            store.mark_watched(parent)


def seat_all(
    store: Store,
    cls: type[ColumnComponent],
    nodes: list[Node],
    columns: Mapping[str, Any],
    former: Sequence[Any] = (),
) -> list[Any]:
    """Give each node a column component that has these columns, and defaults in the rest."""
    table = store.table(cls)
    rows = _claim(store, table, nodes)
    for name, values in columns.items():
        table.put(name, rows, values)
    views = views_of(cls, table, rows, former)
    _enrol(store, cls, nodes, views)
    return views


def attach_all(store: Store, cls: type, nodes: list[Node], components: list[Any]) -> None:
    """Put a checked component of one type on each of some nodes, which are in spawn order."""
    if issubclass(cls, ColumnComponent):
        table = store.table(cls)
        move_in_all(components, table, _claim(store, table, nodes))
    _enrol(store, cls, nodes, components)


def _claim(store: Store, table: Table, nodes: list[Node]) -> NDArray[np.int64]:
    rows = table.claim_all(nodes)
    if table is store.transforms:
        set_each(Node, "_row", nodes, rows.tolist())
    else:
        table["transform"][rows] = list(map(_row, nodes))
    return rows


def _enrol(store: Store, cls: type, nodes: list[Node], components: list[Any]) -> None:
    store.esper.add_components(cls, list(map(spawn_order, nodes)), components)
    for_each(setitem, map(_components, nodes), repeat(cls), components)
    store.index_for(cls).extend(nodes, components)
    for query in store._queries_with.get(cls, ()):
        for_each(query.consider, nodes)
    if issubclass(cls, Checked):
        set_owners(cls, components, nodes)
    else:
        store._owners.update(zip(map(id, components), nodes, strict=True))
    if store._placement_watchers.get(cls):
        for_each(store.mark_watched, nodes)
    store.note_changes(nodes, cls)


def despawn_all(store: Store, tops: Sequence[Node]) -> None:
    doomed: dict[Node, None] = {}
    for top in tops:
        if top.alive and top not in doomed:
            for node in reversed([top, *hierarchy.descendants(top)]):
                store.take_from_tree(node)
                doomed[node] = None
    carriers: dict[type, list[Node]] = {}
    for node in doomed:
        for cls in node._components:
            carriers.setdefault(cls, []).append(node)
    for cls, nodes in carriers.items():
        _detach_all(store, cls, nodes)
    with store.esper:
        for node in doomed:
            store.forget(node)


def _detach_all(store: Store, cls: type, nodes: list[Node]) -> None:
    components = list(map(dict.pop, map(_components, nodes), repeat(cls)))
    for_each(store.indexes[cls].remove, nodes)
    for query in store._queries_with.get(cls, ()):
        for_each(query.discard, nodes)
    if issubclass(cls, Checked):
        set_owners(cls, components, repeat(None))
    else:
        for_each(store._owners.pop, map(id, components))
    if issubclass(cls, ColumnComponent):
        move_out_all(components, store.table(cls))
    if cls is not Transform:
        store.note_changes(nodes, cls)
