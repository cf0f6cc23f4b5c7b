"""Replaces a world's state with a world file's."""

from __future__ import annotations

import os
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ecs_keep.assets.json_reader import Decoder, misfit, read_json, refusal
from ecs_keep.core import BadValueError, KeepError, LoadError, Node, Transform, suggest
from ecs_keep.core.batches import attach_all, insert_all
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.set_aside import Identity, SetAside
from ecs_keep.runtime import migration
from ecs_keep.runtime.losses import note_loss
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State
from ecs_keep.saves.decoding import WorldDecoder
from ecs_keep.saves.format import VERSION, NodeEntry, WorldFile, refuse_newer
from ecs_keep.saves.patches import Patches
from ecs_keep.saves.replacing import replace_game
from ecs_keep.saves.scratch import real_file
from ecs_keep.saves.sharing import share_again
from ecs_keep.saves.type_registry import TypeRegistry

_PLACE = ("position_x", "position_y", "rotation", "scale_x", "scale_y")


class FileRestore:
    """A world file that has been read, with its classes found."""

    @collection_paused()
    def __init__(self, state: State, path: Path) -> None:
        self._state, self._path = state, real_file(path, to_write=False)
        raw = read_json(self._path)
        refuse_newer(self._path, raw, VERSION)
        self._file: WorldFile = Decoder(self._path).decode(raw, WorldFile)
        state.resource(Patches).refuse_newer(self._path, self._file.game_version)
        self._assets = _assets_folder(state, self._path, self._file)
        ids = sorted(self._ids().items())
        self._entities, self._order = [each for each, _ in ids], [index for _, index in ids]
        self._classes = self._find_classes(TypeRegistry(state, self._file, self._assets))

    def rehearse(self) -> None:
        """Find every mistake now, and leave the world as it is."""
        replace_game(self._state, self._fill, rehearsal=True)

    def __call__(self) -> None:
        patches, saved = self._state.resource(Patches), self._file.game_version

        def fill_and_mend(former: SetAside) -> None:
            self._fill(former)
            if self._file.files is not None:  # A scene written by hand is of no version.
                patches.mend(self._path, saved)

        replace_game(self._state, fill_and_mend)
        patches.adopt(saved)

    def _fill(self, former: SetAside) -> None:
        self._set_clock()
        decoder = WorldDecoder(self._path, self._state.store)
        nodes = dict(zip(self._order, self._make_nodes(former), strict=True))
        for index, node in nodes.items():
            entry = self._file.nodes[index]
            if entry.parent is not None:
                parent = decoder.decode(entry.parent, Node, place := f".nodes[{index}].parent")
                with self._at(place):
                    node.parent = parent
            if not entry.visible:
                node.visible = False
        self._add_components(decoder, nodes)
        share_again(self._state.store, self._file.shared, self._classes)
        self._restore_systems(decoder)

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except KeepError as error:
            raise self._refusal(place, f"is refused: {error}") from None

    def _refusal(self, place: str, complaint: str) -> LoadError:
        return refusal(self._path, misfit(place, complaint))

    def _find_classes(self, registry: TypeRegistry) -> dict[str, type | None]:
        classes: dict[str, type | None] = {}
        for index, entry in enumerate(self._file.nodes):
            for key in entry.components:
                if key not in classes:
                    with self._at(_place_of(index, key)):
                        classes[key] = registry.find(key)
        return classes

    def _set_clock(self) -> None:
        state, file = self._state, self._file
        state.assets.folder = self._assets
        state.seed = state.seed if file.seed is None else file.seed
        state.set_rate(file.steps_per_second or state.steps_per_second)
        state.steps, state.paused = file.steps, file.paused
        state.input.load(file.input)
        state.random.seed(state.seed)
        if file.random is not None:
            try:
                words = struct.unpack(">625I", bytes.fromhex(file.random.words))
                state.random.setstate((state.random.VERSION, words, file.random.spare_gauss))
            except (ValueError, struct.error):
                raise self._refusal(".random.words", "is damaged. Remove `random`.") from None

    def _make_nodes(self, former: SetAside) -> list[Node]:
        """Bare nodes in spawn order."""
        store, file = self._state.store, self._file
        entries = [file.nodes[index] for index in self._order]
        counts: Counter[str] = Counter()
        identities: list[Identity] = []
        for entity, entry in zip(self._entities, entries, strict=True):
            ordinal = counts[entry.name] if entry.ordinal is None else entry.ordinal
            identities.append((entity, entry.name, entry.born, ordinal))
            counts[entry.name] += 1
        nodes = former.handles(
            identities,
            [tuple(dict.fromkeys(entry.groups)) for entry in entries],
            [True] * len(entries),
            [entry.draws for entry in entries],
            map(self._types_on, self._order),
        )
        places = np.array([(*e.position, e.rotation, *e.scale) for e in entries]).reshape(-1, 5)
        insert_all(store, nodes, dict(zip(_PLACE, places.T, strict=True)))
        store.set_next_entity(max(file.next_id, store.next_entity))
        store.name_counts.update({**counts, **file.name_counts})
        listed = (*file.dead_names, *file.name_counts)
        store.name_counts.set_dead(n for n in listed if n in file.name_counts and n not in counts)
        return nodes

    def _types_on(self, index: int) -> list[type]:
        """In the order that the node is to have them."""
        entry: NodeEntry = self._file.nodes[index]
        keys = list(entry.components)
        if entry.script_order:
            ranks = {key: rank for rank, key in enumerate(entry.script_order)}
            keys.sort(key=lambda key: ranks.get(key, -1))
        types: list[type] = [Transform, *filter(None, map(self._classes.get, keys))]
        if len(set(types)) < len(types):
            twice = Counter(types).most_common(1)[0][0].__name__
            raise self._refusal(f".nodes[{index}].components", f"has two of {twice}. Remove one.")
        return types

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

    def _add_components(self, decoder: WorldDecoder, nodes: dict[int, Node]) -> None:
        store, is_save = self._state.store, self._file.files is not None
        layouts = {key: self._layout(key) for key in self._classes}
        carriers: dict[type, tuple[list[Node], list[Any]]] = {}
        for index, node in nodes.items():
            for key, raw in self._file.nodes[index].components.items():
                if (cls := self._classes[key]) is None:
                    script, _, name = key.rpartition(":")
                    note_loss(node, migration.lost_component(name, script))
                    continue
                layout = layouts[key]
                try:
                    component = decoder.component(
                        raw, cls, layout, node if is_save or layout else None
                    )
                except BadValueError as error:
                    raise refusal(self._path, error.inside(_place_of(index, key))) from None
                if cls in store.vetting:
                    with self._at(_place_of(index, key)):
                        store.vet(component, node)
                on, components = carriers.setdefault(cls, ([], []))
                on.append(node)
                components.append(component)
        for cls, (on, components) in carriers.items():
            attach_all(store, cls, on, components)

    def _layout(self, key: str) -> migration.Layout:
        script, _, name = key.rpartition(":")
        entry = self._file.scripts.get(script)
        return {} if entry is None else entry.layouts.get(name, {})

    def _restore_systems(self, decoder: WorldDecoder) -> None:
        for name, raw in sorted(self._file.systems.items()):
            if name not in SavedResource.by_name:
                hint = suggest(name, SavedResource.by_name)
                raise self._refusal(".systems", f'has no field "{name}".{hint}')
            cls, data_type = SavedResource.by_name[name]
            data = decoder.decode(raw, data_type, f".systems.{name}")
            with self._at(f".systems.{name}"):
                self._state.resource(cls).restore(data)


def _place_of(index: int, key: str) -> str:
    return f".nodes[{index}].components[{key!r}]"


def _assets_folder(state: State, path: Path, file: WorldFile) -> Path:
    """The game's own folder if it has all that the save needs, so that saves can be moved."""
    own = state.assets.folder
    if file.files is not None and all(os.path.isfile(own / name) for name in file.files):  # noqa: PTH113
        return own
    return (path.parent.resolve() / file.assets).resolve()
