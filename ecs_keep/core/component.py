"""What every built-in and scripted component shares: checked fields, and a note of each change."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any, Self, dataclass_transform

import msgspec

from ecs_keep.core.bulk import for_each
from ecs_keep.core.errors import KeepError, suggest
from ecs_keep.core.node import Node
from ecs_keep.core.validation import BadValueError, fields_of, write


def assign(component: Checked, name: str, value: object) -> None:
    cls, node = type(component), getattr(component, "__node__", None)
    field = fields_of(cls).get(name)
    if field is None:
        raise KeepError(_on(node) + no_such_field(cls, name))
    try:
        write(component, name, field.check(value))
    except BadValueError as error:
        raise KeepError(error.explain(f"{_on(node)}{cls.__name__}.{name}")) from None
    if node is not None:
        node._store.note_change(node, cls)


class _Owned:
    __slots__ = ("__node__",)


class Checked(_Owned):
    """Checks what is assigned to a field, and tells the store that the component changed."""

    __slots__ = ()

    @classmethod
    def _from_checked(cls, values: dict[str, Any]) -> Self:
        """A subclass may have a way that does not check them again."""
        return cls(**values)

    if not TYPE_CHECKING:  # A type checker would take it to allow any name.
        __setattr__ = assign


def owner_of(component: Checked) -> Node | None:
    """The node that carries this component."""
    return getattr(component, "__node__", None)


# msgspec hides a Struct of plain numbers from the garbage collector, and only its own setter
# undoes that. The cycle through its node would otherwise keep the whole world alive.
_set_and_track: Any = msgspec.Struct.__setattr__


def set_owner(component: Checked, node: Node | None) -> None:
    setter = _set_and_track if isinstance(component, Component) else object.__setattr__
    setter(component, "__node__", node)


def set_owners(cls: type, components: Iterable[Checked], nodes: Iterable[Node | None]) -> None:
    setter = _set_and_track if issubclass(cls, Component) else object.__setattr__
    for_each(setter, components, repeat("__node__"), nodes)


def no_such_field(cls: type, name: str) -> str:
    return f'{cls.__name__} has no field "{name}".{suggest(name, _shown(cls))}'


def tidy_arguments(cls: type, values: dict[str, Any]) -> None:
    """Turn a constructor's arguments into their declared types.

    A bad value is left for `spawn` or `add` to refuse, since they can name the node.
    """
    fields = fields_of(cls)
    for name, value in values.items():
        if name not in fields:
            raise KeepError(no_such_field(cls, name))
        try:
            values[name] = fields[name].check(value)
        except BadValueError:
            continue


def _on(node: Node | None) -> str:
    return "" if node is None else f"{node}: "


class ComponentMeta(msgspec.StructMeta):
    def __new__(mcs, name: str, bases: tuple[type, ...], space: dict[str, Any]) -> ComponentMeta:
        return super().__new__(mcs, name, bases, space, kw_only=True)

    if not TYPE_CHECKING:

        def __call__(cls, /, *args, **values):  # noqa: N805
            if args:
                raise KeepError(f"Give {cls.__name__}'s fields by name: {', '.join(_shown(cls))}.")
            tidy_arguments(cls, values)
            return super().__call__(**values)


def _shown(cls: type) -> list[str]:
    return [field.name for field in fields_of(cls).values() if not field.hidden]


class _OwnedStruct(_Owned, msgspec.Struct):
    """Python lets a Struct's own setter be called only where the first base has that setter."""


@dataclass_transform(kw_only_default=True)
class Component(_OwnedStruct, Checked, metaclass=ComponentMeta):
    """The base of built-in and scripted components: plain data with keyword fields."""

    def __repr__(self) -> str:
        return describe(self)


def describe(component: Checked) -> str:
    cls = type(component)
    values = ", ".join(f"{name}={getattr(component, name)!r}" for name in _shown(cls))
    return f"{cls.__name__}({values})"


def rebuilt(cls: type, values: dict[str, Any]) -> Any:
    """A record with checked values. A `__post_init__` has had its turn, and cannot change them."""
    if issubclass(cls, Component):
        return msgspec.StructMeta.__call__(cls, **values)
    if issubclass(cls, Checked):
        return cls._from_checked(values)
    if not dataclasses.is_dataclass(cls):
        record = cls(**values)
        if not hasattr(cls, "__post_init__"):
            return record
    else:
        record = object.__new__(cls)
    for name, field in fields_of(cls).items():
        if name in values:
            write(record, name, values[name])
        elif field.make_default and dataclasses.is_dataclass(cls):
            write(record, name, field.make_default())
    return record
