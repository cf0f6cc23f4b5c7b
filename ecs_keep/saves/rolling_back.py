"""Replaces a world's state with a snapshot's."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from ecs_keep.core import BadValueError, LoadError, Node, Transform, Vec2
from ecs_keep.core.batches import attach_all, insert_all, link_all, seat_all
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.inner import set_callbacks
from ecs_keep.core.set_aside import SetAside
from ecs_keep.core.validation import fields_of, is_frozen
from ecs_keep.runtime import migration
from ecs_keep.runtime.input import InputFrame
from ecs_keep.runtime.losses import note_loss
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.saves import class_table
from ecs_keep.saves.packing import Unpacker, unpack_array
from ecs_keep.saves.replacing import replace_game
from ecs_keep.saves.snapshots import PackedComponents, Snapshot, read_snapshot


class SnapshotRestore:
    """A snapshot that has been read, with its components' classes found."""

    def __init__(self, state: State, data: bytes) -> None:
        self._state, self._game = state, read_snapshot(data)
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
        state.seed, rate, state.steps, state.paused = settings[:4]
        state.set_rate(rate)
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

    def _add(self, former: SetAside, unpacker: Unpacker, saved: PackedComponents) -> None:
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
