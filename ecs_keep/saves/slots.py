"""What a list of a player's saves shows."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec

from ecs_keep.assets.cache import read_text
from ecs_keep.core import KeepError, LoadError
from ecs_keep.saves.scratch import real_file


class _Head(msgspec.Struct):
    nodes: msgspec.Raw
    note: dict[str, Any] = {}
    saved_at: float | None = None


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
