"""Finds the fields of a game's own components that a save takes, and does not give back alike."""

import functools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ecs_keep.core import BadValueError, Node, Vec2, fields_of
from ecs_keep.core.component import Checked
from ecs_keep.core.sorted_sets import SORTED, NoOrderError, goes_by_identity, in_order
from ecs_keep.core.validation import is_record
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.saves.decoding import WorldDecoder
from ecs_keep.saves.encoding import Encoder
from ecs_keep.saves.sharing import users_components

_ALWAYS_ALIKE = frozenset((bool, int, float, str, type(None), Node))
_HARMLESS = frozenset(((int, float), (np.float64, float), (tuple, Vec2), *SORTED.items()))
"""What a value is, and what it comes back as: the type that its field declares."""


def problems(state: State) -> Iterator[Problem]:
    """Each field is reported once, on the first node that shows the fault."""
    trial = _Trial(state)
    reported: set[tuple[type, str]] = set()
    for node, component in users_components(state.store):
        cls = type(component)
        for name, fault in trial.faults(component, reported):
            reported.add((cls, name))
            yield problem(node, f"{cls.__name__}.{name} {fault}")


class _Trial:
    """Saves one value and restores it, to see what comes back."""

    def __init__(self, state: State) -> None:
        self._encoder_for = functools.cache(Encoder(state).begin(for_hash=False).for_type)
        self._decoder = WorldDecoder(Path(), state.store)
        self._arrays: dict[int, list[np.ndarray[Any, Any]]] = {}
        """By what owns their memory."""
        self._seen: set[int] = set()

    def faults(self, component: object, known: set[tuple[type, str]]) -> Iterator[tuple[str, str]]:
        cls = type(component)
        for name in _undeclared(component):
            if (cls, name) not in known:
                yield name, "is no field, so a save leaves it out. Give it an annotation."
        for name, field in fields_of(cls).items():
            value = getattr(component, name, None)
            if type(value) in _ALWAYS_ALIKE or (cls, name) in known or id(value) in self._seen:
                continue
            self._seen.add(id(value))
            try:
                written = msgspec.json.encode(self._encoder_for(field.schema)(value))
                back = field.check(self._decoder.build(msgspec.json.decode(written), field.schema))
            except (BadValueError, RecursionError, UnicodeError, msgspec.MsgspecError):
                continue  # `save` refuses it, and names it.
            if fault := self._fault(value, back):
                yield name, fault

    def _fault(self, value: Any, back: Any) -> str | None:
        kind = type(value)
        if kind is not type(back) and (kind, type(back)) not in _HARMLESS:
            return (
                f"holds a {kind.__name__}, which a restore gives back as a {type(back).__name__}. "
                "Keep in it exactly the type that it declares."
            )
        if isinstance(value, set | frozenset):
            return _set_fault(value)
        if isinstance(value, np.ndarray):
            return self._array_fault(value)
        if isinstance(value, Mapping) and any(map(_is_bare_record, value)):
            return (
                "has keys that are equal only to themselves, and a restore makes new ones. "
                "Use nodes, names or frozen dataclasses as keys."
            )
        if undeclared := _undeclared(value):
            return (
                f'holds a {kind.__name__} whose "{undeclared[0]}" is no field, so a save leaves '
                "it out. Give it an annotation."
            )
        faults = map(self._fault, _parts(value), _parts(back))
        return next(filter(None, faults), None)

    def _array_fault(self, array: np.ndarray[Any, Any]) -> str | None:
        others = self._arrays.setdefault(id(array if array.base is None else array.base), [])
        if any(each is not array and np.shares_memory(each, array) for each in others[-100:]):
            return "holds a view of another field's array, and a restore parts them. Keep an index."
        others.append(array)
        return None


def _set_fault(members: set[Any] | frozenset[Any]) -> str | None:
    try:
        in_order(members)
    except NoOrderError:
        return (
            "holds a set of objects that are equal only to themselves, so its order differs from "
            "run to run, and a restore makes new ones. Use a list."
        )
    if len(members) > 1 and type(members) in SORTED:
        return (
            "holds a set whose order may differ from run to run, and after a restore. Use a list "
            "or a dict; or give the field its set when spawning, and change that one in place."
        )
    return None


def _is_bare_record(key: object) -> bool:
    return is_record(type(key)) and goes_by_identity(key)


def _undeclared(value: object) -> list[str]:
    """The attributes of a record that are not its fields, nor what a `cached_property` keeps."""
    cls = type(value)
    if not hasattr(value, "__dict__") or not is_record(cls) or isinstance(value, Checked):
        return []
    others = (name for name in vars(value) if name not in fields_of(cls) and name[:2] != "__")
    return [n for n in others if not isinstance(getattr(cls, n, None), functools.cached_property)]


def _parts(value: Any) -> Iterable[Any]:
    if is_record(type(value)):
        return [getattr(value, name) for name in fields_of(type(value))]
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    return value if isinstance(value, list | tuple | deque) else ()
