"""Brings values from an older version of a class to the present one.

Restoring a file, restoring a snapshot and reloading a script all follow these rules.
"""

import enum
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar, Union

from ecs_keep.core import BadValueError, KeepError, Node, as_text, checker, fields_of
from ecs_keep.core.component import rebuilt
from ecs_keep.core.schema import Schema
from ecs_keep.core.validation import is_record, number_range
from ecs_keep.runtime.losses import note_loss

T = TypeVar("T", bound=type)
Layout: TypeAlias = Mapping[str, str]
"""The name of each field's type."""
Lose: TypeAlias = Callable[[str], object]

_IF_RENAMED = "If it was renamed, mark the new name with `was`."


class _Former(NamedTuple):
    names: tuple[str, ...] = ()
    members: Mapping[str, tuple[str, ...]] = {}


class GoneVariantError(BadValueError):
    """An enum no longer has the value that was saved."""


def was(*names: str, **members: str | tuple[str, ...]) -> Callable[[T], T]:
    """Decorate a component or an enum with its former names, so that older saves follow a rename.

    Give the class's own by position, and those of its fields or values as `new="old"`.
    """
    former = _Former(
        tuple(as_text(name, "was: a former name") for name in names),
        {new: _names(old, f"was: the former name of {new}") for new, old in members.items()},
    )

    def mark(cls: T) -> T:
        if not isinstance(cls, enum.EnumType) and not is_record(cls):
            raise KeepError(f"@was goes on an enum or a Struct, or above @dataclass: {cls!r}.")
        # Not `fields_of`, which cannot read an annotation that names a class further down.
        held = getattr(cls, "__struct_fields__", None) or getattr(cls, "__dataclass_fields__", ())
        for new in members:
            if new not in getattr(cls, "__members__", held):
                raise KeepError(f'@was: {cls.__name__} has no "{new}". Write it as new="old".')
        type.__setattr__(cls, "__was__", former)
        return cls

    return mark


def _names(given: object, what: str) -> tuple[str, ...]:
    several: Any = given if isinstance(given, tuple | list) else (given,)
    return tuple(as_text(name, what) for name in several)


def _former(cls: type) -> _Former:
    former: _Former = vars(cls).get("__was__", _Former())
    return former


def former_names(cls: type) -> tuple[str, ...]:
    return _former(cls).names


def successor(name: str, classes: Iterable[type]) -> type | None:
    """The class of that name, or else one that used to have it."""
    listed = list(classes)
    named = (cls for cls in listed if cls.__name__ == name)
    return next(named, None) or next((cls for cls in listed if name in former_names(cls)), None)


def present_name(cls: type, name: str) -> str:
    """What a field or an enum's value is called now, if there is none by this name."""
    return next((new for new, old in _former(cls).members.items() if name in old), name)


def variant(cls: Any, name: str) -> Any:
    members = cls.__members__
    if (now := name if name in members else present_name(cls, name)) not in members:
        raise GoneVariantError(f"a {cls.__name__}", name)
    return members[now]


def layout_of(cls: type) -> dict[str, str]:
    return {name: _type_names(field.schema)[0] for name, field in fields_of(cls).items()}


def _type_names(schema: Schema) -> list[str]:
    """The present one first."""
    if schema.parts:
        return [f"[{name}]" if schema.repeats else name for name in _type_names(schema.parts[0])]
    if isinstance(schema.type, type):
        return [schema.type.__name__, *former_names(schema.type)]
    return [str(schema.type)]


def kept_fields(
    cls: type, values: Mapping[str, Any], layout: Layout, lose: Lose | None
) -> dict[str, Any]:
    """The values that a class still has a field for, under their present names.

    With no `lose`, the others are left in for the caller to refuse.
    """
    fields, kept = fields_of(cls), {}
    renamed = {
        old: new for new, olds in _former(cls).members.items() if new not in values for old in olds
    }
    for old, value in values.items():
        name = renamed.get(old, old)
        if lose is not None and name not in fields:
            lose(f'{cls.__name__} no longer has "{old}", so its value is gone. {_IF_RENAMED}')
        elif lose and old in layout and layout[old] not in _type_names(fields[name].schema):
            lose(_starts_afresh(cls, name, "its type has changed"))
        else:
            kept[name] = value
    return kept


def lost_value(cls: type, name: str, error: BadValueError) -> str:
    if isinstance(error, GoneVariantError):
        why = f'"{error.value}" is no longer {error.expected}'
        return f"{_starts_afresh(cls, name, why)} {_IF_RENAMED}"
    return _starts_afresh(cls, name, "the value that it had no longer fits its type")


def lost_component(name: str, script: str) -> str:
    return f"{script} no longer has the component {name}, so it is gone. {_IF_RENAMED}"


def _starts_afresh(cls: type, name: str, why: str) -> str:
    return f"{cls.__name__}.{name} is back at its default, as {why}."


def within_range(value: Any, schema: Schema) -> Any:
    """A number brought into its field's bounds, which may have been narrowed."""
    if schema.type in (int, float) and type(value) in (int, float):
        lowest, highest = number_range(schema.meta)
        return min(max(value, lowest), highest)
    return value


def carried(old: object, cls: type, node: Node | None) -> Any:
    """A component of a class's new version. What it loses is a problem of `node`."""
    values = {name: getattr(old, name) for name in fields_of(type(old))}
    return remade(cls, values, layout_of(type(old)), losses_of(node))


def losses_of(node: Node | None) -> Lose:
    return lambda message: None if node is None else note_loss(node, message)


def remade(cls: type, values: Mapping[str, Any], layout: Layout, lose: Lose) -> Any:
    """A record from the values of an older version. Raises `BadValueError` if it lacks one."""
    fields, kept = fields_of(cls), {}
    for name, value in kept_fields(cls, values, layout, lose).items():
        try:
            kept[name] = fitted(value, fields[name].schema, lose)
        except BadValueError as error:
            lose(lost_value(cls, name, error))
    for name, field in fields.items():
        if name not in kept and field.make_default is None:
            raise BadValueError(f'a {cls.__name__} with the field "{name}"', values)
    return rebuilt(cls, kept)


def fitted(value: Any, schema: Schema, lose: Lose = lambda message: None) -> Any:
    """An older value as this type, or `BadValueError`.

    An enum's value may be given by its name, and a record as a dict of its fields.
    """
    return checker(schema)(_reshaped(within_range(value, schema), schema, lose))


def _reshaped(value: Any, schema: Schema, lose: Lose) -> Any:
    kind, parts = schema.type, schema.parts
    if value is None or (type(value) is kind and not parts):
        return value
    if schema.is_enum and isinstance(value, str | enum.Enum):
        return variant(kind, value.name if isinstance(value, enum.Enum) else value)
    if is_record(kind) and isinstance(value, dict):
        return remade(kind, value, {}, lose)
    if is_record(kind) and is_record(older := type(value)):
        values = {name: getattr(value, name) for name in fields_of(older)}
        return remade(kind, values, layout_of(older), lose)
    if kind is Union and len(schema.options) == 1:
        return _reshaped(value, schema.options[0], lose)
    if schema.repeats and type(value) in (tuple, list):
        return type(value)([_reshaped(item, parts[0], lose) for item in value])
    if kind in (dict, Mapping) and parts and isinstance(value, dict):
        keys = [_reshaped(key, parts[0], lose) for key in value]
        return {
            key: _reshaped(item, parts[1], lose)
            for key, item in zip(keys, value.values(), strict=True)
        }
    return value
