"""A world's state as bytes in memory."""

from __future__ import annotations

import zlib
from typing import Any, Literal

import msgspec
import numpy as np

from ecs_keep.core import BadValueError, KeepError, LoadError, Transform
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.columns import ColumnComponent, columns_of
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.inner import callbacks_of, components_of, facts_of, row_of
from ecs_keep.core.set_aside import Identity
from ecs_keep.core.validation import fields_of
from ecs_keep.runtime import migration
from ecs_keep.runtime.resource import SavedResource, saved_resources
from ecs_keep.runtime.state import State
from ecs_keep.saves import class_table
from ecs_keep.saves.class_table import Entry
from ecs_keep.saves.packing import Column, Packer, pack_array

_HEAD = b"ecs-keep 1.1 snapshot\n"


class PackedComponents(msgspec.Struct, array_like=True):
    """Every component of one type, in spawn order."""

    cls: int
    carriers: Column
    layout: dict[str, str]
    records: Column | None = None
    arrays: dict[str, list[Any]] = {}
    """Of a `ColumnComponent`, in place of `records`; and so are the next two."""
    objects: dict[str, Column] = {}
    choices: dict[str, Column] = {}


class PackedGame(msgspec.Struct, array_like=True):
    settings: Column
    input: Column
    facts: list[Column]
    """Of the nodes, as `facts_of` lists them."""
    shown: list[Any]
    type_orders: list[list[int]]
    type_order_of: list[int]
    components: list[PackedComponents]
    systems: dict[str, Column]
    classes: list[Entry]


class Snapshot(bytes):
    """While it is this very object, it also has the callbacks of nodes that are to come back."""

    callbacks: dict[Identity, Callbacks]
    classes: list[type]
    """Held so that they outlive the values that had them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(memoryview(self)),)


@collection_paused()
def snapshot(state: State) -> bytes:
    taker = _Taker(state)
    body = msgspec.msgpack.encode(taker.game())
    made = Snapshot(b"".join((_HEAD, zlib.crc32(body).to_bytes(4), body)))
    listening = filter(callbacks_of, state.store.nodes.values())
    made.callbacks = {facts_of(n)[:4]: each.copy() for n in listening if (each := callbacks_of(n))}
    made.classes = list(taker.numbers)
    return made


class _Taker:
    def __init__(self, state: State) -> None:
        self._state, self._store = state, state.store
        self._packer = Packer(state.store)
        self.numbers, self._number_of = self._packer.classes, self._packer.number_of

    def game(self) -> PackedGame:
        state, store, pack = self._state, self._store, self._packer.pack
        nodes = list(store.nodes.values())
        types = list(map(tuple, map(components_of, nodes)))
        orders = {order: number for number, order in enumerate(dict.fromkeys(types))}
        in_use = [cls for cls, index in store.indexes.items() if index]
        # A field may hold a column component, which must have its row by then.
        in_use.sort(key=lambda cls: (cls is not Transform, not issubclass(cls, ColumnComponent)))
        counts = store.name_counts
        settings = (
            *(state.seed, state.steps_per_second, state.steps, state.paused),
            *(str(state.assets.folder), state.random.getstate(), store.next_entity),
            *(dict(counts), list(counts.dead)),
        )
        return PackedGame(
            pack(settings),
            pack([state.input.frame()]),
            [pack(column) for column in zip(*map(facts_of, nodes), strict=True)],
            pack_array(store.transforms["shown"][list(map(row_of, nodes))]),
            [list(map(self._number_of, order)) for order in orders],
            list(map(orders.__getitem__, types)),
            [self._components(cls) for cls in in_use],
            {name: self._system(name, each) for name, each in saved_resources(state).items()},
            list(map(class_table.entry_of, self.numbers)),
        )

    def _system(self, name: str, resource: SavedResource[Any]) -> Column:
        self._packer.may_share = False
        return self._pack_or_explain(name, resource.capture())

    def _pack_or_explain(self, place: str, record: object) -> Column:
        try:
            return self._packer.pack([record])
        except BadValueError as error:
            raise KeepError(f"Cannot take a snapshot. {error.explain(place)}") from None
        except RecursionError:
            raise KeepError(f"{place} holds itself, or nests too deep.") from None

    def _components(self, cls: type) -> PackedComponents:
        index, packer = self._store.indexes[cls], self._packer
        nodes, components = index.nodes(), index.values()
        made = PackedComponents(self._number_of(cls), packer.pack(nodes), migration.layout_of(cls))
        try:
            if issubclass(cls, ColumnComponent):
                self._columns(cls, components, made)
            else:
                made.records = packer.pack(components)
        except (BadValueError, RecursionError):
            for node, component in index.items():  # One by one, to name the node.
                self._pack_or_explain(f"{node}: {cls.__name__}", component)
            raise
        return made

    def _columns(
        self, cls: type[ColumnComponent], views: list[Any], made: PackedComponents
    ) -> None:
        table, rows = self._store.table(cls), np.array(list(map(row_of, views)), np.int64)
        for name, *_ in columns_of(cls):
            if isinstance(values := table.take(name, rows), list):
                made.objects[name] = self._packer.pack(values)
            else:
                made.arrays[name] = pack_array(values)
        for name, field in fields_of(cls).items():
            if field.schema.type is Literal:
                made.choices[name] = self._packer.pack(field.schema.choices)
        self._packer.meet(views)


def read_snapshot(data: bytes) -> PackedGame:
    if not data.startswith(_HEAD):
        raise LoadError(
            "These bytes are no snapshot of this release. Give `restore` what `snapshot` gave, "
            "or the path of a world file."
        )
    body = memoryview(data)[len(_HEAD) + 4 :]
    if zlib.crc32(body).to_bytes(4) != data[len(_HEAD) : len(_HEAD) + 4]:
        raise LoadError("The snapshot is damaged, or cut short.")
    return msgspec.msgpack.decode(body, type=PackedGame)
