"""Reads our own JSON files into typed values, with errors that name the file and the place."""

import contextlib
import enum
import functools
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, Union

import msgspec

from ecs_keep.assets.cache import read_text
from ecs_keep.assets.json_locations import locate, not_json, place_of_error
from ecs_keep.core import LoadError, Vec2, suggest
from ecs_keep.core.fields import Field
from ecs_keep.core.schema import Schema, schema_of
from ecs_keep.core.validation import BadValueError, Check, check_each, checker, fields_of, is_record

T = TypeVar("T")

INFINITIES = {"inf": math.inf, "-inf": -math.inf}


def read_json(path: Path) -> Any:
    """A file's plain JSON value."""
    text = read_text(path)
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise LoadError(f"{path}: its brackets nest too deep to read.") from None
    except msgspec.MsgspecError as error:
        line, column = place_of_error(text.encode(), error)
        raise LoadError(f"{path}:{line}:{column}: {not_json(error)}") from None


@contextlib.contextmanager
def json_file(path: Path, cls: type[T]) -> Iterator[T]:
    """The file as a Struct. A `misfit` raised in the block is told like a mistake in reading."""
    data = Decoder(path).decode(read_json(path), cls)
    try:
        yield data
    except BadValueError as error:
        raise refusal(path, error) from None


def misfit(place: str, complaint: str) -> BadValueError:
    """A mistake at a place such as `.clips['walk'].frames[2]`."""
    return MisfitError(complaint).inside(place)


def refusal(path: Path, error: BadValueError) -> LoadError:
    where = locate(path, error.path)
    error.path = error.path.removeprefix(".") or "the file"
    return LoadError(error.explain(f"{where}: "))


class Decoder:
    """Builds typed values from plain JSON. A subclass adds types by overriding `build`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._plans: dict[type, _Plan] = {}

    def decode(self, raw: Any, annotation: Any, place: str = "") -> Any:
        """`raw` as that type. `place` is where it stands in the file, such as `.nodes[2]`."""
        try:
            built = self.build(raw, schema := schema_of(annotation))
            return built if is_record(annotation) else checker(schema)(built)
        except BadValueError as error:
            raise refusal(self.path, error.inside(place)) from None
        except RecursionError:
            raise refusal(self.path, misfit(place, "nests too deep to read.")) from None

    def build(self, raw: Any, schema: Schema) -> Any:
        """Give `raw` the shape of its type. The record that holds it checks the rest."""
        kind = schema.type
        if kind in self._plans:
            return self.record(raw, kind)
        if kind is float:
            return INFINITIES.get(raw, raw) if isinstance(raw, str) else raw
        if kind is Union:
            return self._one_of(raw, schema)
        if kind in (list, tuple, set, frozenset) and schema.parts:
            return _gather(kind, self._items(raw, schema.parts, schema.repeats))
        if kind in (dict, Mapping) and schema.parts:
            return self._mapping(raw, *schema.parts)
        if schema.is_enum:
            return self._variant(raw, kind)
        return self.record(raw, kind) if is_record(kind) else raw

    def record(self, raw: Any, cls: type) -> Any:
        if not isinstance(raw, dict):
            raise BadValueError("an object", raw)
        if cls not in self._plans:
            self._plans[cls] = _plan(cls)
        (fields, simple, of_records, required), values = self._plans[cls], {}
        for name, item in raw.items():
            if name in simple:
                try:
                    values[name] = simple[name](item)
                    continue
                except BadValueError:
                    pass  # It may be an infinity. If not, the long way places the mistake.
            if name not in fields:
                shown = [field.name for field in fields.values() if not field.hidden]
                raise MisfitError(f'has no field "{name}".{suggest(name, shown)}')
            try:
                built = self.build(item, fields[name].schema)
                values[name] = built if name in of_records else fields[name].check(built)
            except BadValueError as error:
                raise error.inside(f".{name}") from None
        for name in required:
            if name not in values:
                raise MisfitError(f'needs the field "{name}".')
        return self.construct(cls, values)

    def construct(self, cls: type, values: dict[str, Any]) -> Any:
        return cls(**values)

    def _one_of(self, raw: Any, union: Schema) -> Any:
        if raw is None and len(union.options) < len(union.parts):
            return None
        errors = []
        for option in union.options:
            try:
                built = self.build(raw, option)
                checker(option)(built)
            except BadValueError as error:
                errors.append(error)
            else:
                return built
        raise max(errors, key=lambda error: (len(error.path), isinstance(error, MisfitError)))

    def _items(self, raw: Any, kinds: tuple[Schema, ...], repeats: bool) -> list[Any]:
        if not isinstance(raw, list) or not (repeats or len(raw) == len(kinds)):
            raise BadValueError("a list" if repeats else f"a list of {len(kinds)} items", raw)
        builders = [functools.partial(self.build, schema=kind) for kind in kinds]
        return check_each(builders[:1] * len(raw) if repeats else builders, raw)

    def _mapping(self, raw: Any, key_type: Schema, item_type: Schema) -> Any:
        if key_type.type is not str:  # JSON's keys are strings, so other keys come as pairs.
            return _gather(dict, self._items(raw, (Schema(tuple, (key_type, item_type)),), True))
        if not isinstance(raw, dict):
            raise BadValueError("an object", raw)
        items = {}
        for key, item in raw.items():
            try:
                items[key] = self.build(item, item_type)
            except BadValueError as error:
                raise error.inside(f"[{key!r}]") from None
        return items

    def _variant(self, raw: Any, cls: Any) -> Any:
        if issubclass(cls, enum.Flag) and type(raw) is int:
            with contextlib.suppress(ValueError):
                return cls(raw)
        if not isinstance(raw, str) or raw not in cls.__members__:
            raise BadValueError(f"a {cls.__name__}", raw, suggest(raw, cls.__members__))
        return cls[raw]


class _Plan(NamedTuple):
    fields: dict[str, Field]
    simple: dict[str, Check]
    of_records: set[str]
    """The lists of records, each of which is checked as it is built."""
    required: list[str]


def _plan(cls: type) -> _Plan:
    fields = fields_of(cls)
    lists = {name: f.schema.parts for name, f in fields.items() if f.schema.type is list}
    return _Plan(
        fields,
        {name: field.check for name, field in fields.items() if _is_simple(field.schema)},
        {name for name, parts in lists.items() if parts and is_record(parts[0].type)},
        [name for name, field in fields.items() if field.make_default is None],
    )


def _is_simple(schema: Schema, *, outermost: bool = True) -> bool:
    """Does the check of this type take its JSON as it is, with nothing to build?"""
    # Checking a list converts it in place, which a failure further on could not take back.
    if schema.parts and (schema.type is tuple or (outermost and schema.type is list)):
        return all(_is_simple(part, outermost=False) for part in schema.parts)
    if schema.type is Union:  # But for a float, which may be written as text.
        return all(option.type in (bool, int, str) for option in schema.options)
    return schema.type in (bool, int, float, str, Vec2, Literal)


def _gather(collection: type, items: list[Any]) -> Any:
    try:
        return collection(items)
    except TypeError:
        raise BadValueError("made of numbers, strings and other hashable values", items) from None


class MisfitError(BadValueError):
    """Something wrong at a place in a file, other than a value of the wrong type."""

    def __init__(self, complaint: str) -> None:
        super().__init__(complaint, None)

    def explain(self, place: str) -> str:
        return f"{place}{self.path} {self.expected}"
