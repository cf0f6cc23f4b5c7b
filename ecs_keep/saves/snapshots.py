"""A world's state as bytes in memory, and copies of a world."""

import copy
from collections.abc import Callable
from pathlib import Path

import msgspec

from ecs_keep.core.inner import callbacks_of, set_callbacks
from ecs_keep.runtime.state import State
from ecs_keep.saves.restoring import prepare_document
from ecs_keep.saves.saving import describe


def snapshot(state: State) -> bytes:
    return msgspec.json.encode(describe(state) | {"assets": str(state.assets.folder)})


def prepare_snapshot(state: State, data: bytes) -> Callable[[], None]:
    return prepare_document(state, Path("<snapshot>"), msgspec.json.decode(data))


def copy_state(original: State, state: State) -> None:
    """Fill a new world's state."""
    state.assets.folder = original.assets.folder
    state.input = copy.deepcopy(original.input)
    state.input.end_step()
    state.prefabs, state.drawers = dict(original.prefabs), list(original.drawers)
    for cls, resource in list(original.resources.items()):
        if cls.lasting:
            resource.copy_setup(state)
    state.store.register(original.store.indexes)
    prepare_snapshot(state, snapshot(original))()
    state.signals.listeners = list(original.signals.listeners)
    for entity, node in original.store.nodes.items():
        set_callbacks(state.store.nodes[entity], callbacks_of(node))
