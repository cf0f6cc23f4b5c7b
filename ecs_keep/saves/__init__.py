"""World files, snapshots and state hashes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecs_keep.core import KeepError
from ecs_keep.runtime.state import State
from ecs_keep.saves.cloning import copy_game
from ecs_keep.saves.patches import Patches
from ecs_keep.saves.restoring import FileRestore
from ecs_keep.saves.rolling_back import SnapshotRestore
from ecs_keep.saves.saving import save, state_hash
from ecs_keep.saves.slots import checked_note, read_note
from ecs_keep.saves.snapshots import snapshot
from ecs_keep.saves.user_folders import user_folder

__all__ = [
    "Patches",
    "checked_note",
    "copy_game",
    "prepare_restore",
    "read_note",
    "save_and_tell",
    "snapshot",
    "state_hash",
    "user_folder",
]


def save_and_tell(
    state: State,
    path: Path,
    note: dict[str, Any] | None,
    on_done: Callable[[KeepError | None], object] | None,
) -> None:
    failure = None
    try:
        save(state, path, note)
    except KeepError as error:
        if on_done is None:
            raise
        failure = error
    if on_done is not None:
        on_done(failure)


def prepare_restore(state: State, source: Path | bytes) -> FileRestore | SnapshotRestore:
    """Read a world file or a snapshot. Calling the result puts it in the world."""
    if isinstance(source, bytes):
        return SnapshotRestore(state, source)
    return FileRestore(state, source)
