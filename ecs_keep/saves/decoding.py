"""Turns the plain JSON of a world file back into values."""

import base64
import contextlib
import functools
import zlib
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Union

import msgspec
import numpy as np

from ecs_keep.assets.cache import MAX_FILE_BYTES
from ecs_keep.assets.json_reader import Decoder, MisfitError
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import BadValueError, FileName, Node, Store, Vec2, checker, fields_of
from ecs_keep.core.component import rebuilt
from ecs_keep.core.errors import KeepError, did_you_mean
from ecs_keep.core.fields import BuiltIn, is_built_in
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.schema import Schema, schema_of
from ecs_keep.core.sorted_sets import SORTED
from ecs_keep.core.tile_grid import MAX_CELLS, TileGrid
from ecs_keep.core.validation import is_record, members_of
from ecs_keep.runtime import migration
from ecs_keep.runtime.migration import GoneVariantError, Layout, Lose
from ecs_keep.saves.encoding import TAGGED, has_encoding, is_named_tuple
from ecs_keep.saves.format import Count, Id, Json

_FLOAT, _VEC2 = schema_of(float), schema_of(Vec2)
_as_tiles: Callable[[Any], TileGrid] = checker(TileGrid)


class _Despawned(msgspec.Struct, BuiltIn):
    despawned: Id
    name: str


class _PackedTiles(msgspec.Struct, BuiltIn):
    width: Annotated[int, msgspec.Meta(ge=1)]
    height: Annotated[int, msgspec.Meta(ge=1)]
    zlib: str


class _Array(msgspec.Struct, BuiltIn):
    dtype: Json
    shape: tuple[Count, ...]
    base64: str


class _Deque(msgspec.Struct, BuiltIn):
    items: Json
    maxlen: Count | None = None


class _TextMap(msgspec.Struct, BuiltIn):
    """The short way to write a tile map by hand."""

    text: tuple[str, ...]
    tile_size: Annotated[float, msgspec.Meta(gt=0)] = 16.0
    solid: str = "#"
    texture: FileName | None = None
    regions: dict[str, str] = {}


class WorldDecoder(Decoder):
    """Adds nodes, tile grids and self-describing values. The store's nodes exist by now."""

    def __init__(self, path: Path, store: Store) -> None:
        super().__init__(path)
        self._store = store
        self._despawned: dict[int, Node] = {}
        self._unpacked_bytes = 0
        self._lose: Lose | None = None
        self._layout_of = functools.cache(migration.layout_of)
        self._schema_of = functools.cache(schema_of)
        self._members_of = functools.cache(members_of)

    def build(self, raw: Any, schema: Schema) -> Any:
        bare = schema.type
        if bare is Json:
            return raw
        if bare in self._plans and bare is not TileMap:  # A record, and the commonest case.
            return self.record(raw, bare)
        if bare is Node:
            return self._node(raw)
        if bare is TileGrid:
            return self._tiles(raw)
        if bare is Vec2 and isinstance(raw, list):
            return checker(_VEC2)([self.build(part, _FLOAT) for part in raw])
        if bare is TileMap and isinstance(raw, dict) and "text" in raw:
            return self._text_map(self.record(raw, _TextMap))
        if bare is Union and isinstance(raw, dict) and raw.keys() == {"$option", "value"}:
            return self._option(raw, schema.options)
        if bare in (np.ndarray, deque) or is_named_tuple(bare):
            return self._described(raw, schema)
        if not has_encoding(schema):
            return self._anything(raw)
        built = super().build(raw, schema)
        return SORTED[bare](built) if bare in SORTED else built

    def _described(self, raw: Any, schema: Schema) -> Any:
        """Release 1.0 took such a field as it takes `Any`, so it may hold a plain value too."""
        keys = raw.keys() if isinstance(raw, dict) else ()
        if schema.type is np.ndarray and "dtype" in keys:
            return self._array(raw)
        if schema.type is deque and schema.parts and "items" in keys:
            return self._deque(raw, schema)
        if is_named_tuple(schema.type) and keys == {"$items"}:
            return self._named_tuple(raw["$items"], schema.type)
        return self._anything(raw)

    def component(self, raw: Any, cls: type, layout: Layout, node: Node | None) -> Any:
        """With a `node`, the file is a save, and what no longer fits the class is that node's loss.

        A `layout` is a script's, whose fields start afresh at any misfit.
        """
        try:
            if node is None or is_built_in(cls) or not isinstance(raw, dict):
                return self.build(raw, self._schema_of(cls))
            self._lose = migration.losses_of(node)
            return self._patched(raw, cls, layout, self._lose)
        except RecursionError:
            raise MisfitError("nests too deep to read.") from None
        finally:
            self._lose = None

    def _patched(self, raw: dict[str, Any], cls: type, layout: Layout, lose: Lose) -> Any:
        fields = fields_of(cls)
        if layout and (typos := raw.keys() - layout.keys() - fields.keys()):
            return super().record(dict.fromkeys(sorted(typos)), cls)  # Which refuses them.
        if raw.keys() != fields.keys() or (layout and layout != self._layout_of(cls)):
            raw = migration.kept_fields(cls, raw, layout, lose)
        with contextlib.suppress(BadValueError):
            return super().record(raw, cls)
        fitting = {}
        for name, item in raw.items():
            field = fields[name]
            try:
                built = self.build(item, field.schema)
            except BadValueError as error:
                is_patch = isinstance(error, GoneVariantError)
                is_patch |= bool(layout) and _holds_record(field.schema)
                if not is_patch or field.make_default is None:
                    raise error.inside(f".{name}") from None
                lose(migration.lost_value(cls, name, error))
            else:
                is_ranged = layout and field.schema.type in (int, float)
                fitting[name] = migration.within_range(built, field.schema) if is_ranged else item
        return super().record(fitting, cls)

    def record(self, raw: Any, cls: type) -> Any:
        if isinstance(raw, dict) and not is_built_in(cls) and raw.keys() != fields_of(cls).keys():
            raw = migration.kept_fields(cls, raw, {}, self._lose)
        return super().record(raw, cls)

    def construct(self, cls: type, values: dict[str, Any]) -> Any:
        try:
            return rebuilt(cls, values)
        except (TypeError, ValueError) as error:
            raise MisfitError(f"is refused by {cls.__name__}: {error}") from None

    def _variant(self, raw: Any, cls: Any) -> Any:
        if isinstance(raw, str) and (self._lose or migration.present_name(cls, raw) != raw):
            return migration.variant(cls, raw)
        return super()._variant(raw, cls)

    def _array(self, raw: dict[str, Any]) -> Any:
        packed: _Array = self.record(raw, _Array)
        try:
            dtype = np.lib.format.descr_to_dtype(raw["dtype"])
            items = np.frombuffer(base64.b64decode(packed.base64, validate=True), dtype)
            return items.reshape(packed.shape).copy()
        except (TypeError, ValueError, OverflowError, SyntaxError) as error:
            raise MisfitError(f"is no array: {error}.") from None

    def _deque(self, raw: dict[str, Any], schema: Schema) -> Any:
        packed: _Deque = self.record(raw, _Deque)
        items = Schema(list, schema.parts, repeats=True)
        return deque(checker(items)(self.build(packed.items, items)), packed.maxlen)

    def _named_tuple(self, raw: Any, cls: Any) -> Any:
        """It may have gained items that have defaults."""
        if not isinstance(raw, list) or not (
            len(cls._fields) - len(cls._field_defaults) <= len(raw) <= len(cls._fields)
        ):
            raise BadValueError(f"the {len(cls._fields)} items of a {cls.__name__}", raw)
        items = Schema(tuple, self._members_of(cls)[: len(raw)])
        given = checker(items)(self.build(raw, items)) if raw else ()
        return cls._make([*given, *map(cls._field_defaults.get, cls._fields[len(raw) :])])

    def _node(self, raw: Any) -> Node:
        store = self._store
        if isinstance(raw, dict):
            entity, name = msgspec.structs.astuple(self.record(raw, _Despawned))
            if entity not in self._despawned:
                self._despawned[entity] = Node(store, name, entity=entity)
            return self._despawned[entity]
        node = store.find(raw) if isinstance(raw, str) else None
        if type(raw) is int:
            node = store.nodes.get(raw)
        if node is None:
            hint = did_you_mean(raw, store.named) if isinstance(raw, str) else ""
            raise BadValueError("the id or the name of a node in this file", raw, hint)
        return node

    def _tiles(self, raw: Any) -> TileGrid:
        if not isinstance(raw, dict):
            return _as_tiles(raw)
        packed: _PackedTiles = self.record(raw, _PackedTiles)
        if packed.width * packed.height > MAX_CELLS:
            raise MisfitError(f"has more than the limit of {MAX_CELLS:,} cells.")
        size = packed.width * packed.height * 4
        self._unpacked_bytes += size
        if self._unpacked_bytes > MAX_FILE_BYTES:
            raise MisfitError(f"unpacks past the file's limit of {MAX_FILE_BYTES >> 20} MB.")
        try:
            cells = zlib.decompressobj().decompress(base64.b64decode(packed.zlib), size + 1)
        except (ValueError, zlib.error) as error:
            raise MisfitError(f"cannot be unpacked: {error}.") from None
        if len(cells) != size:
            raise MisfitError(f"does not unpack to {packed.width} by {packed.height} tiles.")
        return _as_tiles(np.frombuffer(cells, "<i4").reshape(packed.height, packed.width))

    def _text_map(self, given: _TextMap) -> TileMap:
        text, tile_size, solid, texture, regions = msgspec.structs.astuple(given)
        try:
            return TileMap.from_text(
                "\n".join(text), tile_size, solid, texture=texture, regions=regions
            )
        except KeepError as error:
            raise MisfitError(f"cannot be made: {error}") from None

    def _option(self, raw: dict[str, Any], options: list[Schema]) -> Any:
        if type(raw["$option"]) is not int or not 0 <= raw["$option"] < len(options):
            raise BadValueError(f"an option from 0 to {len(options) - 1}", raw["$option"])
        option = options[raw["$option"]]
        return checker(option)(self.build(raw["value"], option))

    def _anything(self, raw: Any) -> Any:
        if isinstance(raw, list):
            return tuple(map(self._anything, raw))
        if not isinstance(raw, dict):
            return raw
        if len(raw) == 1 and (tag := next(iter(raw))) in TAGGED:
            return checker(TAGGED[tag])(self.build(raw[tag], TAGGED[tag]))
        return FrozenMap({key: self._anything(item) for key, item in raw.items()})


def _holds_record(schema: Schema) -> bool:
    return is_record(schema.type) or any(map(_holds_record, schema.parts))
