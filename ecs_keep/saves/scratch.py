"""Keeps a replayed game away from the player's own files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

_scratch: ContextVar[tuple[str, dict[Path, Path]] | None] = ContextVar("scratch", default=None)
_new_player: ContextVar[bool] = ContextVar("new player", default=False)


@contextmanager
def saving_to_scratch(new_player: bool = False) -> Iterator[None]:
    """While this lasts, every world saves to copies, and restores from those that it has made.

    For a `new_player`, the user's folder starts empty.
    """
    with TemporaryDirectory() as folder:
        token, was_new = _scratch.set((folder, {})), _new_player.set(new_player)
        try:
            yield
        finally:
            _scratch.reset(token)
            _new_player.reset(was_new)


def real_file(path: Path, *, to_write: bool) -> Path:
    """The file that stands for a game's `path`."""
    folder, copies = _scratch.get() or ("", {})
    if folder and to_write and not path.is_relative_to(folder):
        copies.setdefault(path.resolve(), Path(folder, f"{len(copies)} {path.name}"))
    return copies.get(path.resolve(), path)


def real_folder(path: Path) -> Path:
    """The folder that stands for a game's own, in which it may write as it likes."""
    folder, copies = _scratch.get() or ("", {})
    if folder and path not in copies:
        copies[path] = Path(folder, f"{len(copies)} {path.name}")
        if path.is_dir() and not _new_player.get():
            shutil.copytree(path, copies[path], ignore_dangling_symlinks=True)
    return copies.get(path, path)
