"""A world's state as bytes in memory, and copies of a world."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from ecs_keep.core import BadValueError, KeepError, LoadError, Node, Transform, Vec2
from ecs_keep.core.batches import attach_all, insert_all, link_all, seat_all
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.columns import ColumnComponent, columns_of
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.inner import callbacks_of, components_of, facts_of, row_of, set_callbacks
from ecs_keep.core.set_aside import Identity, SetAside
from ecs_keep.core.validation import fields_of, is_frozen
from ecs_keep.runtime import migration
from ecs_keep.runtime.input import InputFrame
from ecs_keep.runtime.losses import note_loss
from ecs_keep.runtime.resource import SavedResource, saved_resources
from ecs_keep.runtime.state import State
from ecs_keep.saves import class_table
from ecs_keep.saves.class_table import Entry
from ecs_keep.saves.packing import Column, Packer, Unpacker, pack_array, unpack_array
from ecs_keep.saves.replacing import replace_game

_HEAD = b"ecs-keep 1.1 snapshot\n"


class _Components(msgspec.Struct, array_like=True):
    """Every component of one type, in spawn order."""

    cls: int
    carriers: Column
    layout: dict[str, str]
    records: Column | None = None
    arrays: dict[str, list[Any]] = {}
    """Of a `ColumnComponent`, in place of `records`; and so are the next two."""
    objects: dict[str, Column] = {}
    choices: dict[str, Column] = {}


class _Game(msgspec.Struct, array_like=True):
    settings: Column
    input: Column
    facts: list[Column]
    """Of the nodes, as `facts_of` lists them."""
    shown: list[Any]
    type_orders: list[list[int]]
    type_order_of: list[int]
    components: list[_Components]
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

    def game(self) -> _Game:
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
        return _Game(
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

    def _components(self, cls: type) -> _Components:
        index, packer = self._store.indexes[cls], self._packer
        nodes, components = index.nodes(), index.values()
        made = _Components(self._number_of(cls), packer.pack(nodes), migration.layout_of(cls))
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

    def _columns(self, cls: type[ColumnComponent], views: list[Any], made: _Components) -> None:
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


class SnapshotRestore:
    """A snapshot that has been read, with its components' classes found."""

    def __init__(self, state: State, data: bytes) -> None:
        self._state, self._game = state, _read(data)
        self._callbacks = data.callbacks if isinstance(data, Snapshot) else {}
        self._classes = {
            each.cls: class_table.component_class(state, self._game.classes[each.cls])
            for each in self._game.components
        }
        self._holder: type = InputFrame

    def rehearse(self) -> None:
        """A snapshot was checked by being taken."""

    def __call__(self) -> None:
        replace_game(self._state, self._fill)

    def _class_at(self, number: int) -> type:
        return self._classes.get(number) or class_table.held_class(
            self._game.classes[number], self._holder
        )

    def _fill(self, former: SetAside) -> None:
        state, store, game = self._state, self._state.store, self._game
        unpacker = Unpacker(store, functools.cache(self._class_at))
        settings = unpacker.unpack(game.settings)
        state.seed, state.steps_per_second, state.steps, state.paused = settings[:4]
        folder, random, next_entity, name_counts, dead_names = settings[4:]
        state.assets.folder = Path(folder)
        state.random.setstate(random)
        state.input.load(*unpacker.unpack(game.input))
        if game.facts:
            self._make_nodes(former, unpacker)
        store.set_next_entity(next_entity)
        store.name_counts.update(name_counts)
        store.name_counts.set_dead(dead_names)
        for name, column in game.systems.items():
            cls, self._holder = SavedResource.by_name[name]
            (data,) = unpacker.unpack(column)
            if data != self._holder() or (cls.lasting and cls in state.resources):
                state.resource(cls).recover(data)

    def _make_nodes(self, former: SetAside, unpacker: Unpacker) -> None:
        store, game = self._state.store, self._game
        *identities, groups, visible, draws = map(unpacker.unpack, game.facts[:-1])
        orders = [list(filter(None, map(self._classes.get, order))) for order in game.type_orders]
        types = map(orders.__getitem__, game.type_order_of)
        nodes = former.handles(zip(*identities, strict=True), groups, visible, draws, types)
        transforms, *others = game.components
        places = {name: unpack_array(each) for name, each in transforms.arrays.items()}
        places["shown"] = unpack_array(game.shown)
        unpacker.met += insert_all(store, nodes, places, former.components(Transform, nodes))
        parents = unpacker.unpack(game.facts[-1])
        children = [node for node, parent in zip(nodes, parents, strict=True) if parent]
        link_all(store, children, filter(None, parents))
        for components in others:
            self._add(former, unpacker, components)
        for identity, callbacks in self._callbacks.items():
            if not former.had(node := store.nodes[identity[0]]):
                set_callbacks(node, callbacks.copy())

    def _add(self, former: SetAside, unpacker: Unpacker, saved: _Components) -> None:
        store = self._state.store
        entry, cls = self._game.classes[saved.cls], self._classes[saved.cls]
        nodes, misfits = unpacker.unpack(saved.carriers), unpacker.misfits
        is_same = cls is not None and (
            cls is class_table.original(entry)
            or (not entry.script and saved.layout == migration.layout_of(cls))
        )
        self._holder = cls or object
        if saved.records is not None:
            unpacker.as_dicts = not is_same
            if cls and is_same and not is_frozen(cls):
                unpacker.shells = former.components(cls, nodes)
            values = unpacker.unpack(saved.records)
            is_same &= misfits == unpacker.misfits
        else:
            columns: dict[str, Any] = {
                name: unpacker.unpack(each) for name, each in saved.objects.items()
            }
            columns |= {name: unpack_array(each) for name, each in saved.arrays.items()}
            choices = {name: tuple(unpacker.unpack(each)) for name, each in saved.choices.items()}
            if cls and is_same and misfits == unpacker.misfits and _has_columns(cls, choices):
                unpacker.met += seat_all(store, cls, nodes, columns, former.components(cls, nodes))
                return
            values, is_same = _rows(saved.layout, columns, choices, len(nodes)), False
            unpacker.met += values
        if cls is None:
            assert entry.script is not None
            for node in nodes:
                note_loss(node, migration.lost_component(entry.name, entry.script[1]))
            return
        if not is_same:
            layout = saved.layout if entry.script else {}
            values = list(map(_mended, repeat(cls), values, repeat(layout), nodes))
        attach_all(store, cls, nodes, values)


def _has_columns(cls: type, choices: dict[str, tuple[Any, ...]]) -> bool:
    fields = fields_of(cls)
    is_alike = all(fields[name].schema.choices == each for name, each in choices.items())
    return issubclass(cls, ColumnComponent) and is_alike


def _rows(
    names: Sequence[str] | dict[str, str],
    columns: dict[str, Any],
    choices: dict[str, tuple[Any, ...]],
    count: int,
) -> list[Any]:
    """A table's columns as the fields of each row."""
    listed = {
        name: each if isinstance(each, list) else each.tolist() for name, each in columns.items()
    }
    for name in names:
        if name in choices:
            listed[name] = [choices[name][number] for number in listed[name]]
        elif name not in listed:
            listed[name] = list(map(Vec2, listed[f"{name}_x"], listed[f"{name}_y"]))
    return [{name: listed[name][row] for name in names} for row in range(count)]


def _mended(cls: type, old: Any, layout: migration.Layout, node: Node) -> Any:
    values = old if isinstance(old, dict) else {name: getattr(old, name) for name in fields_of(cls)}
    try:
        return migration.remade(cls, values, layout, migration.losses_of(node))
    except BadValueError as error:
        raise LoadError(error.explain(f"The snapshot's {cls.__name__} on {node}")) from None


def _read(data: bytes) -> _Game:
    if not data.startswith(_HEAD):
        raise LoadError(
            "These bytes are no snapshot of this release. Give `restore` what `snapshot` gave, "
            "or the path of a world file."
        )
    body = memoryview(data)[len(_HEAD) + 4 :]
    if zlib.crc32(body).to_bytes(4) != data[len(_HEAD) : len(_HEAD) + 4]:
        raise LoadError("The snapshot is damaged, or cut short.")
    return msgspec.msgpack.decode(body, type=_Game)
