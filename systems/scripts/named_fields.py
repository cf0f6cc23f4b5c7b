"""Shortcuts to the fields that scripts name in strings, as in `number_of(them, "Guard", "speed")`.

Each serves the one class that the names can mean, and leaves every other case to the verb.
"""

# ruff: noqa: SLF001 (a call for each reading of a node would double their cost)

from collections.abc import Callable
from typing import Any, NamedTuple

from ecs_keep.core import Node, Store
from ecs_keep.core.fields import is_built_in
from ecs_keep.systems.scripts import reflection
from ecs_keep.systems.scripts.classes import ScriptComponent


class Meaning(NamedTuple):
    cls: type
    attribute: str
    """For a script's field, its slot. That is stale only while the machine runs the component."""
    axis: int | None


_IN_DOUBT = Meaning(object, "", None)  # No node has that class.


class ByName(dict[tuple[str, str], Any]):
    """What `make` makes of each component's and field's name. Clear it on meeting a new class."""

    def __init__(
        self, store: Store, make: Callable[[Meaning, str, str], Any], *, is_flag: bool
    ) -> None:
        self._store, self._make, self._is_flag = store, make, is_flag

    def __missing__(self, names: tuple[str, str]) -> Any:
        component, field = names
        found = [
            Meaning(cls, _attribute(cls, slot.field), slot.axis)
            for cls in self._store.indexes
            if reflection.is_named(cls, component) and cls not in self._store.successors
            if (slot := reflection.slots_of(cls, self._is_flag).get(field))
        ]
        made = self._make(found[0] if len(found) == 1 else _IN_DOUBT, component, field)
        if found:  # A script can make up any number of other names.
            self[names] = made
        return made


def _attribute(cls: type, name: str) -> str:
    declared = cls.__declared__ if issubclass(cls, ScriptComponent) else ()
    return next((one.slot for one in declared if one.name == name), name)


def flag_reader(meaning: Meaning, component: str, field: str) -> Callable[[Node | None], bool]:
    cls, attribute, _ = meaning
    may_lodge = issubclass(cls, ScriptComponent)

    def flag_of(other: Node | None) -> bool:
        if other is None:
            return False
        holder = other._components.get(cls)
        if holder is None or (may_lodge and holder.__lodging__):
            return reflection.flag_of(other, other, component, field)
        return bool(getattr(holder, attribute))

    return flag_of


def number_reader(meaning: Meaning, component: str, field: str) -> Callable[[Node | None], float]:
    cls, attribute, axis = meaning
    may_lodge = issubclass(cls, ScriptComponent)

    def number_of(other: Node | None) -> float:
        if other is None:
            return 0.0
        holder = other._components.get(cls)
        if holder is None or (may_lodge and holder.__lodging__):
            return reflection.number_of(other, other, component, field)
        value = getattr(holder, attribute)
        return float(value if axis is None else value[axis]) if value else 0.0

    return number_of


def built_in_flag(meaning: Meaning, component: str, field: str) -> tuple[type, str]:
    """Its class and attribute. To set one of these to what it is would change nothing."""
    return (meaning if is_built_in(meaning.cls) else _IN_DOUBT)[:2]
