"""Turns the plain JSON of a world file back into values."""

import base64
import dataclasses
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Union

import msgspec
import numpy as np

from ecs_keep.assets.cache import MAX_FILE_BYTES
from ecs_keep.assets.json_reader import Decoder, MisfitError
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import BadValueError, FileName, Node, Store, Vec2, checker, fields_of, write
from ecs_keep.core.component import Checked
from ecs_keep.core.errors import KeepError, did_you_mean
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.schema import Schema, schema_of
from ecs_keep.core.tile_grid import MAX_CELLS, TileGrid
from ecs_keep.saves.encoding import TAGGED, has_encoding
from ecs_keep.saves.format import Id

_FLOAT, _VEC2 = schema_of(float), schema_of(Vec2)
_as_tiles: Callable[[Any], TileGrid] = checker(TileGrid)


class _Despawned(msgspec.Struct):
    despawned: Id
    name: str


class _PackedTiles(msgspec.Struct):
    width: Annotated[int, msgspec.Meta(ge=1)]
    height: Annotated[int, msgspec.Meta(ge=1)]
    zlib: str


class _TextMap(msgspec.Struct):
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

    def build(self, raw: Any, schema: Schema) -> Any:
        bare = schema.type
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
        return super().build(raw, schema) if has_encoding(schema) else self._anything(raw)

    def construct(self, cls: type, values: dict[str, Any]) -> Any:
        if issubclass(cls, Checked):
            return cls(**values)
        try:
            # A user's __post_init__ has had its turn already, and must not change the values.
            record = object.__new__(cls) if dataclasses.is_dataclass(cls) else cls(**values)
        except (TypeError, ValueError) as error:
            raise MisfitError(f"is refused by {cls.__name__}: {error}") from None
        for name, field in fields_of(cls).items():
            if name in values:
                write(record, name, values[name])
            elif field.make_default and dataclasses.is_dataclass(cls):
                write(record, name, field.make_default())
        return record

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
