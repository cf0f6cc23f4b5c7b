"""Makes nodes from a user's arguments, or refuses them and makes nothing."""

import copy
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import (
    Component,
    KeepError,
    Node,
    Pair,
    Transform,
    Vec2,
    as_point,
    as_text,
    batches,
    fields_of,
    hierarchy,
    write,
)
from ecs_keep.core.bulk import for_each, slot_copies
from ecs_keep.core.columns import ColumnComponent, columns_like
from ecs_keep.core.component import Checked
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.inner import new_handles
from ecs_keep.core.validation import is_record
from ecs_keep.runtime.state import State


def spawn(
    state: State,
    name: str,
    components: Iterable[object],
    placed: tuple[Pair, float, Pair],
    parent: Node | None,
    groups: Iterable[str],
    visible: bool,
) -> Node:
    store = state.store
    born = state.step_number + store.branch
    node = Node(store, as_text(name, "spawn: the first argument, the name,"), born)
    transform = Transform(position=placed[0], rotation=placed[1], scale=placed[2])
    components = [store.upgrade(component) for component in components]
    store.check([transform, *components], node)
    if parent is not None:
        hierarchy.check_parent(node, parent)
    names = _group_names(node, groups)
    with store.esper:  # One switch of esper's world serves them all.
        store.insert(node, transform)
        for component in components:
            store.attach(node, component)
    for group in names:
        node.add_to_group(group)
    if parent is not None:
        node.parent = parent
    node.visible = visible
    return node


def _group_names(node: Node, groups: Iterable[str]) -> list[str]:
    if isinstance(groups, str):
        return [groups]
    if not isinstance(groups, Iterable):
        raise KeepError(f"{node}: groups must be a list of names, not {groups!r}.")
    return [as_text(group, "a group's name", node) for group in groups]


@collection_paused()
def spawn_many(
    state: State,
    name: str,
    components: Iterable[object],
    positions: Iterable[Pair],
    groups: Iterable[str],
) -> list[Node]:
    store = state.store
    sample = Node(store, as_text(name, "spawn_many: the first argument, the name,"))
    models = [store.upgrade(_copy_of(sample, each)) for each in components]
    store.check([Transform(), *models], sample)
    names, points = tuple(dict.fromkeys(_group_names(sample, groups))), _points(sample, positions)
    if not len(points):
        return []
    copies = [_copies(sample, model, len(points)) for model in models]
    nodes = new_handles(store, name, state.step_number + store.branch, names, len(points))
    batches.insert_all(store, nodes, {"position_x": points[:, 0], "position_y": points[:, 1]})
    for model, made in zip(models, copies, strict=True):
        if isinstance(model, ColumnComponent):
            batches.seat_all(store, type(model), nodes, columns_like(model))
        else:
            batches.attach_all(store, type(model), nodes, made)
    return nodes


def _points(node: Node, positions: Iterable[Pair]) -> NDArray[np.float64]:
    if not isinstance(positions, Iterable):
        raise KeepError(f"{node}: positions must be a list of points, not {positions!r}.")
    if isinstance(positions, np.ndarray) and positions.dtype.kind in "iuf":
        array = positions.astype(np.float64)
        if array.shape[1:] == (2,) and np.isfinite(array).all():
            return array
    points = [as_point(each, "each of the positions", node) for each in positions]
    return np.fromiter(chain.from_iterable(points), np.float64).reshape(-1, 2)


def _copy_of(node: Node, component: object) -> Any:
    """What is no component is left for the check to refuse."""
    if isinstance(component, ColumnComponent):
        return copy.copy(component)
    return _copies(node, component, 1)[0] if is_record(type(component)) else component


def _copies(node: Node, model: Any, count: int) -> list[Any]:
    """They share nothing that can be changed. A column component needs none: its row is filled."""
    cls = type(model)
    if isinstance(model, ColumnComponent):
        return []
    values = {name: getattr(model, name) for name in fields_of(cls) if hasattr(model, name)}
    if isinstance(model, Checked):  # Its values cannot change.
        if isinstance(model, Component):
            return list(map(cls.__copy__, repeat(model, count)))
        return slot_copies(cls(**values), count)
    values |= getattr(model, "__dict__", {})
    try:
        own = {n: v for n, v in values.items() if type(v) is not Vec2 and copy.deepcopy(v) is not v}
    except TypeError as error:
        raise KeepError(f"{node}: its {cls.__name__} cannot be copied: {error}.") from None
    if isinstance(model, msgspec.Struct):
        made = list(map(cls.__copy__, repeat(model, count)))
    else:
        made = list(map(object.__new__, repeat(cls, count)))
        for name, value in values.items():
            for_each(object.__setattr__, made, repeat(name), repeat(value))
    for each in made if own else ():
        for name, value in copy.deepcopy(own).items():
            write(each, name, value)
    return made


@collection_paused()
def despawn_many(state: State, nodes: Iterable[Node]) -> None:
    batches.despawn_all(state.store, state.store.own_nodes(nodes, "despawn_many: the argument"))
