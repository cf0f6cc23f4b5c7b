"""Describes a world as a world file, to write or to hash."""

import hashlib
import random
import struct
import time
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from ecs_keep.assets.cache import MAX_FILE_BYTES, write_whole
from ecs_keep.core import BadValueError, KeepError, Node, Transform
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.inner import components_of, entity_of, groups_of, history_of
from ecs_keep.core.names import PREFIX, yields_name
from ecs_keep.runtime.migration import layout_of
from ecs_keep.runtime.resource import saved_resources
from ecs_keep.runtime.state import State
from ecs_keep.saves.encoding import Encoder, relative_path
from ecs_keep.saves.format import (
    BUILT_IN,
    PYTHON_PREFIX,
    VERSION,
    NodeEntry,
    RandomEntry,
    ScriptEntry,
    WorldFile,
)
from ecs_keep.saves.patches import Patches
from ecs_keep.saves.scratch import real_file
from ecs_keep.saves.sharing import find_shared
from ecs_keep.systems.scripts import origin_of


@collection_paused()
def state_hash(state: State) -> str:
    document = _Description(state, for_hash=True).document()
    return hashlib.sha256(_as_json(document, order="sorted")).hexdigest()[:32]


@collection_paused()
def save(state: State, path: Path, note: dict[str, Any] | None = None) -> None:
    path, description = real_file(path, to_write=True), _Description(state, for_hash=False)
    try:
        document = description.document()
    except KeepError as error:
        raise KeepError(f"{path}: cannot save. {error}") from None
    assets = relative_path(state.assets.folder.resolve(), path.parent.resolve())
    head: dict[str, Any] = {
        "version": VERSION,
        "assets": assets,
        "files": description.encoder.files,
    }
    if version := state.resource(Patches).version_to_save:
        head["game_version"] = version
    if note is not None:
        head |= {"note": note, "saved_at": time.time()}
    text = lay_out(head | document)
    if len(text) > MAX_FILE_BYTES:
        raise KeepError(f"{path}: cannot save past the limit of {MAX_FILE_BYTES >> 20} MB.")
    write_whole(path, text)


def lay_out(document: dict[str, Any]) -> bytes:
    """JSON with a line for each field, and for each item of a field that is a collection."""
    lines = []
    for name, value in document.items():
        text = _as_json(value)
        if len(text) > 80 and isinstance(value, list):
            text = b"[\n    %s\n  ]" % b",\n    ".join(map(_as_json, value))
        elif len(text) > 80 and isinstance(value, dict):
            items = (_as_json({key: item})[1:-1] for key, item in value.items())
            text = b"{\n    %s\n  }" % b",\n    ".join(items)
        lines.append(b'  "%s": %s' % (name.encode(), text))
    return b"{\n%s\n}\n" % b",\n".join(lines)


def _as_json(value: object, **options: Any) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(value, **options), indent=0)
    except UnicodeEncodeError as error:
        raise KeepError(f"Cannot save the text {error.object!r}: it is not Unicode.") from None


class _Description:
    def __init__(self, state: State, *, for_hash: bool) -> None:
        self._state, self._for_hash = state, for_hash
        self.encoder = state.resource(Encoder).begin(for_hash=for_hash)
        self._keys: dict[type, str] = {}
        self._scripts: dict[str, ScriptEntry] = {}
        self._names: Counter[str] = Counter()

    def document(self) -> dict[str, Any]:
        state, store = self._state, self._state.store
        nodes = [self._node(node) for node in store.nodes.values()]
        whole = WorldFile(
            seed=state.seed,
            steps_per_second=state.steps_per_second,
            steps=state.steps,
            paused=state.paused,
            scripts=self._scripts,
            nodes=nodes,
            next_id=store.next_entity,
            name_counts={
                n: count for n, count in store.name_counts.items() if count != self._names[n]
            },
            dead_names=tuple(store.name_counts.dead),
            shared=[]
            if self._for_hash
            else find_shared(store, {Transform: "Transform"} | self._keys),
            random=_random_entry(state),
            input=state.input.frame(self._for_hash),
            systems=self._systems(),
        )
        return self._encode(whole, "the world")

    def _encode(self, record: object, place: str) -> dict[str, Any]:
        try:
            return self.encoder.record(record)
        except BadValueError as error:
            raise KeepError(error.explain(place)) from None
        except RecursionError:
            raise KeepError(f"{place} holds itself, or nests too deep.") from None

    def _node(self, node: Node) -> NodeEntry:
        held: dict[str, Any] = {
            self._key(cls): self._encode(component, f"{node}: {cls.__name__}")
            for cls, component in components_of(node).items()
            if cls is not Transform
        }
        scripted = tuple(self._key(cls) for cls in components_of(node) if origin_of(cls))
        born, ordinal, draws = history_of(node)
        usual_ordinal = self._names[node.name]
        self._names[node.name] += 1
        return NodeEntry(
            id=entity_of(node),
            name=node.name,
            parent=node.parent.entity if node.parent else None,
            position=node.position,
            rotation=node.rotation,
            scale=node.scale,
            visible=node.visible,
            groups=tuple(sorted(groups_of(node))),
            components=held,
            script_order=scripted if len(scripted) > 1 else (),
            born=0 if self._for_hash else born,
            ordinal=None if ordinal == usual_ordinal else ordinal,
            draws=draws,
        )

    def _key(self, cls: type) -> str:
        """What the file calls a component type."""
        if cls not in self._keys:
            key = name = cls.__name__
            if origin_of(cls):
                script = self._script_key(cls)
                self._scripts[script].layouts[name] = layout_of(cls)
                key = f"{script}:{name}"
            elif yields_name(cls):
                key = PREFIX + name
            elif (ours := BUILT_IN.get(name, cls)) is not cls and not yields_name(ours):
                key = PYTHON_PREFIX + name
            while key in self._keys.values():
                if not self._for_hash:
                    raise KeepError(f"Two component classes are called {name}. Rename one.")
                key += "'"
            self._keys[cls] = key
        return self._keys[cls]

    def _script_key(self, cls: type) -> str:
        origin = origin_of(cls)
        assert origin is not None
        if origin.path is not None:
            key = self.encoder.file_name(str(origin.path))
            self._scripts.setdefault(key, ScriptEntry())
            return key
        for key, entry in self._scripts.items():
            if (entry.name, entry.source) == (origin.name, origin.source):
                return key
        key = f"#{len(self._scripts) + 1}"
        self._scripts[key] = ScriptEntry(source=origin.source, name=origin.name)
        return key

    def _systems(self) -> dict[str, Any]:
        snapshots = {
            name: self._encode(resource.snapshot(), name)
            for name, resource in saved_resources(self._state).items()
        }
        return {name: data for name, data in snapshots.items() if data}


def _random_entry(state: State) -> RandomEntry | None:
    now = state.random.getstate()
    if now == random.Random(state.seed).getstate():
        return None
    _, words, spare_gauss = now
    return RandomEntry(struct.pack(f">{len(words)}I", *words).hex(), spare_gauss)
