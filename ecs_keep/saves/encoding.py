"""Turns values into plain JSON, by their declared types."""

import base64
import enum
import functools
import hashlib
import math
import numbers
import os
import types
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, Union

import msgspec
import numpy as np

from ecs_keep.core import Node, Vec2
from ecs_keep.core.fields import FileName, is_built_in
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.inner import entity_of, store_of
from ecs_keep.core.schema import Schema, schema_of
from ecs_keep.core.sorted_sets import SORTED
from ecs_keep.core.tile_grid import TileGrid, tile_array
from ecs_keep.core.validation import (
    BadValueError,
    check_each,
    checker,
    fields_of,
    is_record,
    members_of,
)
from ecs_keep.runtime.state import Resource, State
from ecs_keep.saves.format import Json

Encode: TypeAlias = Callable[[Any], Any]

_TAGGED_TYPES = (float, Vec2, Node, list[Any], set[Any], frozenset[Any], dict[Any, Any])
TAGGED = {f"${cls.__name__.lower()}": schema_of(cls) for cls in _TAGGED_TYPES}
TAGGED |= {"$array": schema_of(np.ndarray), "$deque": schema_of(deque[Any])}
"""How a value says what it is, in a field whose annotation does not."""
PLAIN_TYPES = (bool, int, float, str)
WHAT_IS_PLAIN = (
    " A save holds numbers, text, Vec2s, Nodes, tuples, lists, deques, sets, dicts and arrays;"
    " and enums, NamedTuples, dataclasses and Structs where the field declares them."
)
_READABLE_CELLS = 4096  # Larger tile layers are compressed.


class Encoder(Resource):
    """A world keeps its encoder, since reading the annotations is most of a small scene's hash."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._for_hash = False
        self._plans: dict[tuple[type, bool], list[tuple[str, Encode, object]]] = {}
        self._tagged = {t.type: (tag, self.for_type(t)) for tag, t in TAGGED.items()}
        self._tagged |= {kind: self._tagged[plain] for plain, kind in SORTED.items()}
        self._relative: dict[str, str] = {}

    def begin(self, *, for_hash: bool) -> Self:
        """Start a document. For hashing it takes more than a file could give back, such as NaN."""
        self._for_hash, self._relative = for_hash, {}
        # A script's classes are replaced at each reload, and must not pile up here.
        self._plans = {key: plan for key, plan in self._plans.items() if is_built_in(key[0])}
        return self

    @property
    def files(self) -> list[str]:
        """Every file named so far."""
        return sorted(set(self._relative.values()))

    def record(self, value: object) -> dict[str, Any]:
        fields = {}
        for name, encode, default in self._plan(type(value)):
            item = getattr(value, name)
            # Equal is not enough: -0.0 equals 0.0, and does not always act like it.
            if item is default or (_is_equal(item, default) and repr(item) == repr(default)):
                continue
            try:
                fields[name] = encode(item)
            except BadValueError as error:
                if not self._for_hash:
                    raise error.inside(f".{name}") from None
                fields[name] = self._hash_misfit(item, name)
        return fields

    def file_name(self, name: str) -> str:
        """Relative to the assets folder, so that the game can move."""
        if name not in self._relative:
            assets = self.state.assets
            self._relative[name] = relative_path(assets.path(name), assets.folder)
        return self._relative[name]

    def for_type(self, schema: Schema) -> Encode:
        bare, check = schema.type, checker(schema)
        if not has_encoding(schema):
            return self._anything
        if bare is Json:
            return lambda value: value
        if bare is float:
            return lambda value: self._float(check(value))
        if bare is Vec2:
            return lambda value: [self._float(part) for part in check(value)]
        if bare is str:
            return lambda value: value if type(value) is str else _as_text(check(value))
        if bare in PLAIN_TYPES or bare is types.NoneType or bare is Literal:
            return check
        special: dict[Any, Encode] = {FileName: self.file_name, Node: self._node}
        if encode := (special | {TileGrid: self._tiles}).get(bare):
            return lambda value: encode(check(value))
        if schema.is_enum:
            return lambda value: _variant(check(value))
        if bare is Union:
            return self._union(schema)
        if bare in (list, tuple, set, frozenset):
            return self._collection(schema)
        if bare in (dict, Mapping):
            return self._mapping(*schema.parts)
        if bare is np.ndarray:
            return lambda value: _array(value) if type(value) is bare else self._anything(value)
        if bare is deque:
            return self._deque(schema)
        if not is_record(bare):
            return self._named_tuple(bare)
        return self._exactly(bare)

    def _plan(self, cls: type) -> list[tuple[str, Encode, object]]:
        if (key := (cls, self._for_hash)) not in self._plans:
            # A user's defaults may change between saving and loading. Ours never do.
            is_ours = is_built_in(cls)
            self._plans[key] = [
                (
                    name,
                    self.for_type(field.schema),
                    field.make_default() if is_ours and field.make_default else msgspec.NODEFAULT,
                )
                for name, field in fields_of(cls).items()
                if field.hashed or not self._for_hash
            ]
        return self._plans[key]

    def _float(self, number: float) -> float | str:
        if math.isfinite(number):
            return number
        if math.isnan(number) and not self._for_hash:
            raise BadValueError("a number", number)
        return str(number)

    def _node(self, node: Node) -> Any:
        if store_of(node) is not self.state.store:
            raise BadValueError("a node of this world", node)
        return entity_of(node) if node.alive else {"despawned": entity_of(node), "name": node.name}

    def _tiles(self, grid: TileGrid) -> Any:
        if grid.width * grid.height <= _READABLE_CELLS:
            return [list(row) for row in grid]
        cells = tile_array(grid).astype("<i4", copy=False).tobytes()
        packed = hashlib.sha256(cells).digest() if self._for_hash else zlib.compress(cells, 1)
        return {
            "width": grid.width,
            "height": grid.height,
            "zlib": base64.b64encode(packed).decode(),
        }

    def _exactly(self, cls: type) -> Encode:
        def encode(value: object) -> Any:
            if type(value) is not cls:
                raise BadValueError(f"exactly a {cls.__name__}", value)
            return self.record(value)

        return encode

    def _named_tuple(self, cls: type) -> Encode:
        # Made on first need, since a NamedTuple may hold others of its own class.
        items = functools.cache(lambda: self._collection(Schema(tuple, members_of(cls))))

        def encode(value: object) -> Any:
            # A plain value in such a field has always been saved, as it describes itself.
            return {"$items": items()(value)} if type(value) is cls else self._anything(value)

        return encode

    def _deque(self, schema: Schema) -> Encode:
        items = self._collection(Schema(list, schema.parts, repeats=True))

        def encode(value: object) -> Any:
            if not isinstance(value, deque):
                return self._anything(value)
            return {"items": items(list(value)), "maxlen": value.maxlen}

        return encode

    def _union(self, union: Schema) -> Encode:
        bare = [option.type for option in union.options]
        encoders = [self.for_type(option) for option in union.options]

        def encode(value: object) -> Any:
            if value is None and len(bare) < len(union.parts):
                return None
            errors = []
            kind = type(value)
            for index in sorted(range(len(bare)), key=lambda i: bare[i] is not kind):
                try:
                    raw = encoders[index](value)
                except BadValueError as error:
                    errors.append(error)
                else:
                    is_clear = all(_differs(other, raw, value) for other in bare[:index])
                    return raw if is_clear else {"$option": index, "value": raw}
            raise errors[0]

        return encode

    def _collection(self, schema: Schema) -> Encode:
        origin, repeats = schema.type, schema.repeats
        encoders = [self.for_type(part) for part in schema.parts]
        is_set = origin in (set, frozenset)

        def encode(values: Any) -> list[Any]:
            fits = isinstance(values, set | frozenset if is_set else list | tuple)
            if not fits or not (repeats or len(values) == len(encoders)):
                raise BadValueError(f"a {origin.__name__}", values)
            items = check_each(encoders * len(values) if repeats else encoders, values)
            return sorted(items, key=repr) if is_set else items

        return encode

    def _mapping(self, key_type: Schema, item_type: Schema) -> Encode:
        encode_pair = self._collection(Schema(tuple, (key_type, item_type)))

        def encode(mapping: Any) -> Any:
            if not isinstance(mapping, Mapping):
                raise BadValueError("a mapping", mapping)
            pairs = []
            for key, item in mapping.items():
                try:
                    pairs.append(encode_pair((key, item)))
                except BadValueError as error:
                    error.path = error.path.partition("]")[2]
                    raise error.inside(f"[{key!r}]") from None
            return dict(pairs) if key_type.type is str else pairs

        return encode

    def _anything(self, value: Any) -> Any:
        kind = type(value)
        if value is None or (kind in PLAIN_TYPES and (kind is not float or math.isfinite(value))):
            return value
        if kind is tuple:
            return check_each([self._anything] * len(value), value)
        if kind is FrozenMap and all(type(key) is str and key[:1] != "$" for key in value):
            return {key: self._anything(item) for key, item in value.items()}
        if (tagged := self._tagged.get(dict if kind is FrozenMap else kind)) is not None:
            return {tagged[0]: tagged[1](value)}
        if self._for_hash and is_record(kind):
            return [kind.__name__, self.record(value)]
        if self._for_hash and isinstance(value, enum.Enum):
            return [kind.__name__, value.name]
        if isinstance(value, numbers.Real) and not isinstance(value, enum.Enum):  # Such as numpy's.
            return self._anything(
                int(value) if isinstance(value, numbers.Integral) else float(value)
            )
        if isinstance(value, np.bool_):
            return bool(value)
        raise BadValueError("plain data", value, WHAT_IS_PLAIN)

    def _hash_misfit(self, item: object, name: str) -> Any:
        try:
            return self._anything(item)
        except BadValueError as error:
            raise error.inside(f".{name}") from None


def has_encoding(schema: Schema) -> bool:
    """Does this annotation say enough about a value that the value need not describe itself?"""
    if (bare := schema.type) in (list, tuple, set, frozenset, dict, Mapping, deque):
        return bool(schema.parts)
    is_simple = bare in (*PLAIN_TYPES, types.NoneType, Json, Vec2, FileName, Node, TileGrid)
    is_class = schema.is_enum or is_record(bare) or is_named_tuple(bare)
    return is_simple or bare in (Literal, Union, np.ndarray) or is_class


def is_named_tuple(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and bool(getattr(cls, "_fields", ()))


def _array(array: np.ndarray[Any, Any]) -> dict[str, Any]:
    """The bytes of its items, row by row, so that NaN and every width of number come back."""
    if array.dtype.hasobject:
        raise BadValueError("an array of numbers, flags or text", array)
    return {
        "dtype": np.lib.format.dtype_to_descr(array.dtype),
        "shape": array.shape,
        "base64": base64.b64encode(array.tobytes()).decode(),
    }


def _as_text(text: str) -> str:
    """Of a subclass, such as numpy's, which JSON does not take."""
    return str.__str__(text)


def _is_equal(item: object, default: object) -> bool:
    return type(item) is type(default) and bool(item == default)


def _variant(member: enum.Enum) -> Any:
    return member.value if isinstance(member, enum.Flag) else member.name


def _differs(earlier_option: Any, raw: object, value: object) -> bool:
    """Is it certain that a reader will not take `raw` for this other option of a union?"""
    if earlier_option is float and raw in ("inf", "-inf"):
        return False
    if earlier_option in PLAIN_TYPES:
        return type(raw) is type(value) or isinstance(raw, list | dict)
    return is_record(earlier_option) and not isinstance(raw, dict)


def relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another Windows drive.
        return path.as_posix()
