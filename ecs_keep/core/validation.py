"""Checks a value against its annotation, and gives it back as exactly that type."""

import dataclasses
import enum
import inspect
import math
import numbers
import os
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import StructMeta
from msgspec.structs import force_setattr

from ecs_keep.core.errors import did_you_mean
from ecs_keep.core.fields import Field, FileName
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.schema import NO_META, Schema, schema_of
from ecs_keep.core.sorted_sets import SORTED
from ecs_keep.core.vec2 import Vec2

Check: TypeAlias = Callable[[Any], Any]

# msgspec wraps default_factory, and empty lists and dicts, in a type that it does not export.
_FACTORY: Any = type(msgspec.defstruct("Sample", [("items", list, [])]).__struct_defaults__[0])
_EMPTY_MAP: FrozenMap[Any, Any] = FrozenMap()


class BadValueError(Exception):
    """A value does not fit its type. Whoever knows the place turns this into a `KeepError`."""

    def __init__(self, expected: str, value: object, hint: str = "") -> None:
        super().__init__(expected)
        self.expected, self.value, self.hint = expected, value, hint
        self.path = ""

    def inside(self, step: str) -> "BadValueError":
        self.path = step + self.path
        return self

    def explain(self, place: str) -> str:
        given = reprlib.repr(self.value)
        return f"{place}{self.path} must be {self.expected}, not {given}.{self.hint}"


def is_record(cls: object) -> bool:
    """Is this a class with declared fields: a Struct or a dataclass?"""
    return isinstance(cls, type) and (
        issubclass(cls, msgspec.Struct) or dataclasses.is_dataclass(cls)
    )


def is_frozen(cls: Any) -> bool:
    """Can the fields of this Struct or dataclass not be assigned?"""
    is_struct = issubclass(cls, msgspec.Struct)
    return bool((cls.__struct_config__ if is_struct else cls.__dataclass_params__).frozen)


def fields_of(cls: type) -> dict[str, Field]:
    """A Struct's or dataclass's fields by name, in order."""
    # Kept on the class, so that a script's classes are freed with their script.
    fields: dict[str, Field] | None = cls.__dict__.get("__keep_fields__")
    if fields is None:
        fields = _read_fields(cls)
        type.__setattr__(cls, "__keep_fields__", fields)
    return fields


def members_of(cls: type) -> tuple[Schema, ...]:
    """The type of each item of a NamedTuple; and none for any other class."""
    if not issubclass(cls, tuple) or not (names := getattr(cls, "_fields", ())):
        return ()
    typed = set().union(*map(inspect.get_annotations, cls.__mro__))
    return tuple(schema_of(_hint(cls, name) if name in typed else Any) for name in names)


def checker(annotation: Any, outer: msgspec.Meta = NO_META) -> Check:
    """The check for an annotation or its schema. Types that we do not know pass as they are."""
    schema = schema_of(annotation)
    if outer is not NO_META and schema.meta is NO_META:
        return _check_for(schema, outer)
    schema.check = schema.check or _check_for(schema, schema.meta)
    return schema.check


def _check_for(schema: Schema, meta: msgspec.Meta) -> Check:
    kind, parts = schema.type, schema.parts
    if kind is float or kind is int:
        return _number(kind, meta)
    if kind is Vec2:
        return _pair(_number(float, meta))
    if kind is bool:
        return _flag
    if kind is FileName:
        return _file_name
    if kind is Literal:
        return _choice(schema.choices)
    if kind is typing.Union:
        return _union([checker(part, meta) for part in parts], len(schema.options) < len(parts))
    if kind is tuple and parts:
        return _tuple(schema, meta)
    if kind is Mapping and parts:
        return _mapping(checker(parts[0]), checker(parts[1], meta))
    if kind is list and parts:
        return _list(checker(parts[0]))
    if kind is dict and parts:
        return _dict(_mapping(*map(checker, parts)))
    if own := getattr(kind, "_checked", None):
        return typing.cast(Check, own)
    if is_record(kind) and not parts:
        return _record(kind)
    if kind in (str, types.NoneType) or schema.is_enum:
        return _instance(kind)
    return lambda value: value


def check_record(record: object) -> None:
    """Check every field of a Struct or dataclass, turning pairs into `Vec2`s and the like."""
    for name, field in fields_of(type(record)).items():
        value = getattr(record, name, None)
        if value is field.checked_default:
            continue
        if type(value) in SORTED and _may_be_replaced(value):
            write(record, name, value := SORTED[type(value)](value))
        try:
            checked = field.check(value)
        except BadValueError as error:
            raise error.inside(f".{name}") from None
        if checked is not value:
            write(record, name, checked)


def _may_be_replaced(members: object) -> bool:
    """Not so if the game holds this very set elsewhere, and may go on to change it there."""
    # The record, the caller, this function and the count itself each hold it.
    return type(members) is frozenset or sys.getrefcount(members) <= 4


_set = object.__setattr__


def write(record: object, name: str, value: object) -> None:
    """Set a field with no check and no note of the change, as a system does with its own."""
    setter: Any = force_setattr if isinstance(type(record), StructMeta) else _set
    setter(record, name, value)


write_struct = force_setattr
"""`write` for a `Component`, at a fifth of the cost."""


def _read_fields(cls: Any) -> dict[str, Field]:
    if issubclass(cls, msgspec.Struct):
        names = cls.__struct_fields__
        given = dict(zip(names[::-1], cls.__struct_defaults__[::-1], strict=False))
        defaults = {name: _struct_default(given.get(name, msgspec.NODEFAULT)) for name in names}
    else:
        defaults = {field.name: _dataclass_default(field) for field in dataclasses.fields(cls)}
    fields = {}
    for name, make_default in defaults.items():
        hint = _hint(cls, name)
        schema = schema_of(hint)
        known_good = (
            make_default() if make_default and schema.meta.description else msgspec.NODEFAULT
        )
        fields[name] = Field(name, hint, schema, make_default, checker(schema), known_good)
    return fields


def _hint(cls: type, name: str) -> Any:
    owner = next(base for base in cls.__mro__ if name in inspect.get_annotations(base))
    holder = types.SimpleNamespace(__annotations__={name: owner.__annotations__[name]})
    names = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return typing.get_type_hints(holder, names, {cls.__name__: cls}, include_extras=True)[name]
    except NameError:  # Such as a type imported only for type checkers: it goes unchecked.
        return Any


def _struct_default(value: Any) -> Callable[[], Any] | None:
    if value is msgspec.NODEFAULT:
        return None
    return value.factory if type(value) is _FACTORY else lambda: value


def _dataclass_default(field: "dataclasses.Field[Any]") -> Callable[[], Any] | None:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory
    return None if field.default is dataclasses.MISSING else lambda: field.default


def number_range(meta: msgspec.Meta) -> tuple[float, float]:
    """The least and the greatest number that a field takes."""
    widest = sys.float_info.max if meta.extra and meta.extra.get("finite") else math.inf
    low = math.nextafter(meta.gt, math.inf) if meta.gt is not None else meta.ge
    high = math.nextafter(meta.lt, -math.inf) if meta.lt is not None else meta.le
    return -widest if low is None else low, widest if high is None else high


def _number(kind: type, meta: msgspec.Meta) -> Check:
    finite = bool(meta.extra and meta.extra.get("finite"))
    bounds = {"above": meta.gt, "at least": meta.ge, "below": meta.lt, "at most": meta.le}
    limits = " and ".join(f"{word} {at:.12g}" for word, at in bounds.items() if at is not None)
    noun = "a whole number" if kind is int else "a finite number" if finite else "a number"
    expected = f"{noun} that is {limits}" if limits else noun
    lowest, highest = number_range(meta)
    family = numbers.Integral if kind is int else numbers.Real

    def check(value: Any) -> Any:
        number = value
        if type(value) is not kind:
            if type(value) is not int and (type(value) is bool or not isinstance(value, family)):
                raise BadValueError(expected, value)
            try:
                number = kind(value)
            except OverflowError:
                raise BadValueError(expected, value) from None
        if not lowest <= number <= highest and (finite or limits):
            raise BadValueError(expected, value)
        return number

    return check


def _is_sequence(value: object) -> bool:
    if isinstance(value, (tuple, list)):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _is_pair(value: Any) -> bool:
    """Other libraries' vectors, such as pygame's, have a length and items but are no Sequence."""
    if isinstance(value, (tuple, list)):
        return len(value) == 2
    if isinstance(value, np.ndarray):
        return value.ndim > 0 and len(value) == 2
    is_sized = hasattr(type(value), "__len__") and hasattr(type(value), "__getitem__")
    return is_sized and not isinstance(value, str | bytes | Mapping) and len(value) == 2


def _pair(part: Check) -> Check:
    def check(value: Any) -> Vec2:
        if not _is_pair(value):
            raise BadValueError("a pair of numbers", value)
        try:
            x, y = part(value[0]), part(value[1])
        except BadValueError as error:
            raise BadValueError(f"a pair, each {error.expected}", value) from None
        return value if type(value) is Vec2 and x is value[0] and y is value[1] else Vec2(x, y)

    return check


def _flag(value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise BadValueError("True or False", value)
    return bool(value)


def _file_name(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise BadValueError("a file name", value)
    return str(os.fspath(value))


def _instance(cls: Any) -> Check:
    expected = {str: "a string", types.NoneType: "None"}.get(cls, f"a {cls.__name__}")

    def check(value: Any) -> Any:
        if not isinstance(value, cls):
            raise BadValueError(expected, value)
        return value

    return check


def _choice(choices: tuple[Any, ...]) -> Check:
    def check(value: Any) -> Any:
        if not isinstance(value, str | int | enum.Enum | None) or value not in choices:
            hint = did_you_mean(value, [each for each in choices if isinstance(each, str)])
            expected = " or ".join(map(repr, choices))
            raise BadValueError(expected, value, hint)
        return value

    return check


def _union(options: list[Check], takes_none: bool) -> Check:
    def check(value: Any) -> Any:
        if value is None and takes_none:
            return None
        errors, converted = [], []
        for option in options:
            try:
                result = option(value)
            except BadValueError as error:
                if error.path:  # The right kind of thing, with a mistake inside it.
                    raise
                errors.append(error.expected)
            else:
                if result is value:  # So that `float | int` leaves a whole number whole.
                    return value
                converted.append(result)
        if not converted:
            raise BadValueError(", or ".join(errors), value)
        return converted[0]

    return check


def check_each(checks: Sequence[Check], values: Iterable[Any]) -> list[Any]:
    """Run each check on its value, and add the index to the place of a mistake."""
    items: list[Any] = []
    try:
        for check, value in zip(checks, values, strict=True):
            items.append(check(value))
    except BadValueError as error:
        raise error.inside(f"[{len(items)}]") from None
    return items


def _tuple(schema: Schema, meta: msgspec.Meta) -> Check:
    repeats, checks = schema.repeats, [checker(part, meta) for part in schema.parts]
    fewest = (meta.min_length or 0) if repeats else len(checks)
    most = meta.max_length if repeats else len(checks)
    count = f"{fewest} or more" if most is None else f"{fewest} to {most}" if repeats else most
    expected = f"a list of {count} items" if fewest or most else "a list"

    def check(value: Any) -> tuple[Any, ...]:
        if not _is_sequence(value) or not fewest <= len(value) <= (most or len(value)):
            raise BadValueError(expected, value)
        return tuple(check_each(checks * len(value) if repeats else checks, value))

    return check


def _list(item: Check) -> Check:
    def check(value: Any) -> list[Any]:
        if not _is_sequence(value):
            raise BadValueError("a list", value)
        items = check_each([item] * len(value), value)
        if not isinstance(value, list):
            return items
        value[:] = items  # The user may hold this very list.
        return value

    return check


def _mapping(check_key: Check, check_item: Check) -> Check:
    def check(value: Any) -> FrozenMap[Any, Any]:
        if not isinstance(value, Mapping):
            raise BadValueError("a mapping", value)
        items = {}
        for key, item in value.items():
            try:
                items[check_key(key)] = check_item(item)
            except BadValueError as error:
                raise error.inside(f"[{key!r}]") from None
        return FrozenMap(items) if items else _EMPTY_MAP

    return check


def _dict(check_mapping: Check) -> Check:
    def check(value: Any) -> dict[Any, Any]:
        items = check_mapping(value)
        if not isinstance(value, dict) or isinstance(value, FrozenMap):
            return dict(items)
        value.update(items)  # The user may hold this very dict.
        return value

    return check


def _record(cls: type) -> Check:
    is_instance = _instance(cls)

    def check(value: Any) -> Any:
        check_record(is_instance(value))
        return value

    return check
