"""Keeps a replayed game away from the player's own files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

from ecs_keep.saves.user_folders import note_use, stand_in_folders

_scratch: ContextVar[tuple[str, dict[Path, Path]] | None] = ContextVar("scratch", default=None)


@contextmanager
def saving_to_scratch(user_files: Mapping[str, str] | None = None) -> Iterator[None]:
    """While this lasts, every world saves to copies, and restores from those that it has made.

    `user_folder` is a stand-in, which starts with a recording's `user_files` or else empty.
    """
    with TemporaryDirectory() as folder, stand_in_folders(Path(folder, "user"), user_files or {}):
        token = _scratch.set((folder, {}))
        try:
            yield
        finally:
            _scratch.reset(token)


def real_file(path: Path, *, to_write: bool) -> Path:
    """The file that stands for a game's `path`."""
    note_use(path)
    folder, copies = _scratch.get() or ("", {})
    if folder and to_write and not path.is_relative_to(folder):
        copies.setdefault(path.resolve(), Path(folder, f"{len(copies)} {path.name}"))
    return copies.get(path.resolve(), path)
