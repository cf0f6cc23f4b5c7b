"""Replaces a world's state with a world file's."""

from __future__ import annotations

import os
import secrets
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.json_reader import Decoder, misfit, read_json, refusal
from ecs_keep.core import KeepError, LoadError, Node, Store, Transform, suggest
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.inner import callbacks_of, set_callbacks, set_history
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.saves.decoding import WorldDecoder
from ecs_keep.saves.format import VERSION, NodeEntry, WorldFile, refuse_newer
from ecs_keep.saves.lost_callbacks import LostCallbacks
from ecs_keep.saves.scratch import real_file
from ecs_keep.saves.type_registry import TypeRegistry


@collection_paused()
def prepare_file(state: State, path: Path) -> Callable[[], None]:
    """Read and check a file, and give the function that puts it in the world."""
    path = real_file(path, to_write=False)
    return prepare_document(state, path, read_json(path))


def prepare_document(state: State, path: Path, raw: Any) -> Callable[[], None]:
    refuse_newer(path, raw, VERSION)
    file: WorldFile = Decoder(path).decode(raw, WorldFile)
    del raw
    assets = _assets_folder(state, path, file)
    loader = _Loader(path, file, TypeRegistry(state, file, assets), assets)
    # A rehearsal in a spare world finds every mistake while the real one is untouched.
    spare = State(Store(None), state.seed, state.steps_per_second, Assets(assets))
    spare.store.vetting = state.store.vetting
    spare.resources.update((cls, part) for cls, part in state.resources.items() if cls.lasting)
    loader.fill(spare)
    return lambda: _replace(state, loader)


@collection_paused()
def _replace(state: State, loader: _Loader) -> None:
    callbacks = {node: callbacks_of(node) for node in state.store.nodes.values()}
    listeners = state.signals.listeners
    state.clear()
    loader.fill(state)
    state.signals.listeners = listeners
    state.store.branch = secrets.randbits(48)
    for node in state.store.nodes.values():
        set_callbacks(node, callbacks.pop(node, None))
    state.resource(LostCallbacks).note(callbacks)


def _assets_folder(state: State, path: Path, file: WorldFile) -> Path:
    """The game's own folder if it has all that the save needs, so that saves can be moved."""
    own = state.assets.folder
    if file.files is not None and all(os.path.isfile(own / name) for name in file.files):  # noqa: PTH113
        return own
    return (path.parent.resolve() / file.assets).resolve()


class _Loader:
    def __init__(self, path: Path, file: WorldFile, registry: TypeRegistry, assets: Path) -> None:
        self._path, self._file, self._registry, self._assets = path, file, registry, assets

    def fill(self, state: State) -> None:
        """Put the file into a world that has no nodes."""
        self._set_clock(state)
        decoder = WorldDecoder(self._path, state.store)
        nodes = self._make_nodes(state)
        for index, node in nodes.items():
            entry, place = self._file.nodes[index], f".nodes[{index}]"
            if entry.parent is not None:
                parent = decoder.decode(entry.parent, Node, f"{place}.parent")
                with self._at(f"{place}.parent"):
                    node.parent = parent
            node.visible = entry.visible
        for index, node in nodes.items():
            self._add_components(decoder, node, self._file.nodes[index], f".nodes[{index}]")
        self._restore_systems(state, decoder)

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except KeepError as error:
            raise self._refusal(place, f"is refused: {error}") from None

    def _refusal(self, place: str, complaint: str) -> LoadError:
        return refusal(self._path, misfit(place, complaint))

    def _set_clock(self, state: State) -> None:
        file = self._file
        state.assets.folder = self._assets
        state.seed = state.seed if file.seed is None else file.seed
        state.steps_per_second = file.steps_per_second or state.steps_per_second
        state.steps, state.paused = file.steps, file.paused
        state.input.load(file.input)
        state.random.seed(state.seed)
        if file.random is not None:
            try:
                words = struct.unpack(">625I", bytes.fromhex(file.random.words))
                state.random.setstate((state.random.VERSION, words, file.random.spare_gauss))
            except (ValueError, struct.error):
                raise self._refusal(".random.words", "is damaged. Remove `random`.") from None

    def _make_nodes(self, state: State) -> dict[int, Node]:
        """Bare nodes in spawn order, each under its index in the file."""
        store, nodes = state.store, {}
        store.name_counts.clear()
        for entity, index in sorted(self._ids().items()):
            entry = self._file.nodes[index]
            ordinal = store.name_counts[entry.name] if entry.ordinal is None else entry.ordinal
            node = store.departed.pop((entity, entry.name, entry.born, ordinal), None)
            node = nodes[index] = node or Node(store, entry.name, entry.born)
            transform = Transform(
                position=entry.position, rotation=entry.rotation, scale=entry.scale
            )
            store.set_next_entity(entity)
            store.insert(node, transform)
            set_history(node, ordinal, entry.draws)
            for group in entry.groups:
                node.add_to_group(group)
        store.set_next_entity(max(self._file.next_id, max(store.nodes, default=0) + 1))
        for name, count in self._file.name_counts.items():
            store.name_counts[name] = count
        return nodes

    def _ids(self) -> dict[int, int]:
        """The index of the entry with each id. One with no id follows the entry before it."""
        taken: dict[int, int] = {}
        for index, entry in enumerate(self._file.nodes):
            if entry.id is not None and taken.setdefault(entry.id, index) != index:
                complaint = f"is that of nodes[{taken[entry.id]}] too. Change it, or leave it out."
                raise self._refusal(f".nodes[{index}].id", complaint)
        free = 1
        for index, entry in enumerate(self._file.nodes):
            free = max(free, entry.id or 0)
            while entry.id is None and taken.setdefault(free, index) != index:
                free += 1
        return taken

    def _add_components(
        self, decoder: WorldDecoder, node: Node, entry: NodeEntry, place: str
    ) -> None:
        order = {key: rank for rank, key in enumerate(entry.script_order)}
        for key in sorted(entry.components, key=lambda key: order.get(key, -1)):
            here = f"{place}.components[{key!r}]"
            with self._at(here):
                cls = self._registry.find(key)
            if cls is not None:
                fields: Any = self._registry.carry_over(decoder, key, entry.components[key])
                component = decoder.decode(fields, cls, here)
                with self._at(here):
                    node.add(component)

    def _restore_systems(self, state: State, decoder: WorldDecoder) -> None:
        for name, raw in sorted(self._file.systems.items()):
            if name not in SavedResource.by_name:
                hint = suggest(name, SavedResource.by_name)
                raise self._refusal(".systems", f'has no field "{name}".{hint}')
            cls, data_type = SavedResource.by_name[name]
            data = decoder.decode(raw, data_type, f".systems.{name}")
            with self._at(f".systems.{name}"):
                state.resource(cls).restore(data)
