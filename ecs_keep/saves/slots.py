"""Where a player's saves belong, and what a list of them shows."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec

from ecs_keep.assets.cache import read_text
from ecs_keep.core import KeepError, LoadError, as_text
from ecs_keep.saves.scratch import real_file, real_folder


class _Head(msgspec.Struct):
    nodes: msgspec.Raw
    note: dict[str, Any] = {}
    saved_at: float | None = None


def user_folder(game_name: str) -> Path:
    """The player's own folder for this game's saves and settings. It is made if need be."""
    import platformdirs

    name = as_text(game_name, "user_folder: the game's name")
    if not name.strip(". ") or any(char in '<>:"/\\|?*' or char < " " for char in name):
        raise KeepError(f'user_folder: {name!r} cannot name a folder. Leave out <>:"/\\|?*.')
    home = os.environ.get("ECS_KEEP_USER_FOLDER")
    usual = platformdirs.user_data_path(name, appauthor=False)
    folder = real_folder(Path(home, name).absolute() if home else usual)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KeepError(f"{folder}: cannot make the folder: {error.strerror}.") from None
    return folder


def read_note(path: str | os.PathLike[str]) -> tuple[dict[str, Any], float]:
    """A save's `note`, and when it was written as `time.time()` counts, without loading it."""
    file = real_file(Path(path), to_write=False)
    try:
        head = msgspec.json.decode(read_text(file), type=_Head)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise LoadError(f"{path}: this is not a whole world file: {error}.") from None
    return head.note, file.stat().st_mtime if head.saved_at is None else head.saved_at


def checked_note(note: object) -> dict[str, Any] | None:
    """A copy, since the file may not be written until the step ends."""
    try:
        copy: dict[str, Any] | None = json.loads(json.dumps(note, allow_nan=False))
        if copy is None or isinstance(copy, dict):
            return copy
        reason = f"it is a {type(note).__name__}"
    except (TypeError, ValueError, RecursionError) as error:
        reason = str(error)
    raise KeepError(f"save: the note must be a dict of text, numbers, lists and dicts: {reason}.")
