"""Keeps an object that several fields hold as one object, across a save.

The file has its value at every place, and lists the places that are the same.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from ecs_keep.core import Store, Transform, Vec2, fields_of, write
from ecs_keep.core.component import Checked
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.inner import components_of, entity_of
from ecs_keep.core.validation import is_record
from ecs_keep.runtime.migration import present_name

Step: TypeAlias = int | str
Place: TypeAlias = tuple[Step, ...]
"""A node's id, a component's key, and then fields by name and items by number."""

LEAVES = frozenset((bool, int, float, str, type(None), Vec2))


def parts_of(value: Any) -> Iterable[tuple[Step, Any]]:
    """What it holds directly, but for a set's members and a dict's keys."""
    if is_record(type(value)):
        return [(name, getattr(value, name, None)) for name in fields_of(type(value))]
    items = value.values() if isinstance(value, dict) else value
    if isinstance(value, dict | list | tuple | deque) and not LEAVES.issuperset(map(type, items)):
        return enumerate(items)
    return ()


def can_change(value: object) -> bool:
    """Even a frozen record counts, since it may be compared by identity."""
    is_container = isinstance(value, list | dict | set | deque | np.ndarray)
    return (is_container and type(value) is not FrozenMap) or is_record(type(value))


def find_shared(store: Store, keys: Mapping[type, str]) -> list[list[Place]]:
    """The places of each object that has several. A component's own comes first."""
    places: dict[int, list[Place]] = {}

    def walk(holder: object, place: Place) -> None:
        for step, value in parts_of(holder):
            if type(value) in LEAVES:
                continue
            here = (*place, step)
            if id(value) in places:
                places[id(value)].append(here)
            elif is_record(type(value)) and (owner := store.owner(value)):
                if store.nodes.get(entity_of(owner)) is owner:
                    places[id(value)] = [(entity_of(owner), keys[type(value)]), here]
            else:
                if can_change(value):
                    places[id(value)] = [here]
                walk(value, here)

    for node, component in users_components(store):
        walk(component, (entity_of(node), keys[type(component)]))
    return [each for each in places.values() if len(each) > 1]


def users_components(store: Store) -> Iterator[tuple[Any, Any]]:
    """Those whose fields are not checked, and so may hold anything. In spawn order."""
    if all(issubclass(cls, Checked) or not index for cls, index in store.indexes.items()):
        return
    for node in store.nodes.values():
        for component in components_of(node).values():
            if not isinstance(component, Checked):
                yield node, component


def share_again(
    store: Store, shared: Iterable[Iterable[Place]], classes: Mapping[str, type | None]
) -> None:
    """A place that is gone, or holds another type, has been patched out, and is passed over."""
    finder = _Finder(store, classes)
    for places in shared:
        trails = [trail for place in places if (trail := finder.trail(place))]
        for *holders, (_, value) in trails[1:]:
            first = trails[0][-1][1]
            is_open = holders and not any(isinstance(each, Checked) for _, each in holders)
            if is_open and type(value) is type(first) and can_change(first):
                finder.put([*holders, (_, first)])


class _Finder:
    def __init__(self, store: Store, classes: Mapping[str, type | None]) -> None:
        self._store, self._classes = store, classes
        self._keys: dict[int, tuple[object, list[Any]]] = {}

    def trail(self, place: Place) -> list[tuple[Any, Any]]:
        """From the component down: each value, after the key that its holder has it under."""
        try:
            entity, key, *steps = place
            cls: Any = Transform if key == "Transform" else self._classes[str(key)]
            component = components_of(self._store.nodes[int(entity)])[cls]
            trail: list[tuple[Any, Any]] = [(None, component)]
            for step in steps:
                trail.append(self._part(trail[-1][1], step))
        except (LookupError, ValueError, TypeError):
            return []
        return trail

    def _part(self, holder: Any, step: Step) -> tuple[Any, Any]:
        if is_record(cls := type(holder)):
            name = step if step in fields_of(cls) else present_name(cls, str(step))
            return name, getattr(holder, fields_of(cls)[str(name)].name)
        if isinstance(holder, dict):
            if id(holder) not in self._keys:
                self._keys[id(holder)] = holder, list(holder)
            key = self._keys[id(holder)][1][int(step)]
            return key, holder[key]
        if isinstance(holder, list | tuple | deque):
            return int(step), holder[int(step)]
        raise LookupError

    @staticmethod
    def put(trail: list[tuple[Any, Any]]) -> None:
        key, value = trail.pop()
        while isinstance(holder := trail[-1][1], tuple):  # It is made anew, and put in its turn.
            items = list(holder)
            items[key] = value
            key, value = trail.pop()[0], tuple.__new__(type(holder), items)
        if isinstance(holder, dict):
            dict.__setitem__(holder, key, value)
        elif isinstance(holder, list | deque):
            holder[key] = value
        else:
            write(holder, key, value)
