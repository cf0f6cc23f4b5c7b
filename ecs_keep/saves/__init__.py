"""World files, state hashes and recordings."""

from collections.abc import Callable
from pathlib import Path

from ecs_keep.runtime.state import State
from ecs_keep.saves.restoring import prepare_file
from ecs_keep.saves.saving import save, state_hash
from ecs_keep.saves.slots import checked_note, read_note, user_folder
from ecs_keep.saves.snapshots import copy_state, prepare_snapshot, snapshot

__all__ = [
    "checked_note",
    "copy_state",
    "prepare_restore",
    "read_note",
    "save",
    "snapshot",
    "state_hash",
    "user_folder",
]


def prepare_restore(state: State, source: Path | bytes) -> Callable[[], None]:
    """Read and check a world file or a snapshot, and give the function that restores it."""
    if isinstance(source, bytes):
        return prepare_snapshot(state, source)
    return prepare_file(state, source)
