"""Keeps a replayed game away from the player's own files."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

_scratch: ContextVar[tuple[str, dict[Path, Path]] | None] = ContextVar("scratch", default=None)


@contextmanager
def saving_to_scratch() -> Iterator[None]:
    """While this lasts, every world saves to copies, and restores from those that it has made."""
    with TemporaryDirectory() as folder:
        token = _scratch.set((folder, {}))
        try:
            yield
        finally:
            _scratch.reset(token)


def real_file(path: Path, *, to_write: bool) -> Path:
    """The file that stands for a game's `path`."""
    folder, copies = _scratch.get() or ("", {})
    if folder and to_write:
        copies.setdefault(path.resolve(), Path(folder, f"{len(copies)} {path.name}"))
    return copies.get(path.resolve(), path)
