"""Finds a world's files, and reads each of them once."""

from __future__ import annotations

import contextlib
import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ecs_keep.core.errors import KeepError, LoadError, did_you_mean

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

MAX_FILE_BYTES = 256 * 2**20


class Assets:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.asked: set[Path] = set()
        """Every file that `load` has looked for, found or not."""
        self._loaded: dict[tuple[Callable[[Path], Any], Path, str], Any] = {}

    def path(self, name: str | Path) -> Path:
        return self.folder / name

    def load(self, name: str, read: Callable[[Path], T]) -> T:
        """`read(path)`, remembered. A `LoadError` is not remembered."""
        key = read, self.folder, name
        if key not in self._loaded:
            self.asked.add(self.path(name))
            self._loaded[key] = read(self.path(name))
        loaded: T = self._loaded[key]
        return loaded

    def forget(self) -> None:
        """Read each file again when it is next needed."""
        self._loaded.clear()

    def picture(self, name: str) -> Image:
        """A picture in RGBA. It is shared, so leave it unchanged."""
        return self.load(name, read_picture)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """A whole file, or a `LoadError` that says why not."""
    try:
        if existing_file(path).stat().st_size > limit:
            raise LoadError(f"{path}: the file is larger than the limit of {limit >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise LoadError(f"{path}: cannot read it: {error.strerror}.") from None


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LoadError(f"{path}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None


def read_picture(path: Path) -> Image:
    import PIL.Image

    try:
        with PIL.Image.open(existing_file(path)) as picture:
            converted: Image = _eight_bits(picture).convert("RGBA")
            return converted
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise LoadError(f"{path}: cannot read the picture ({error}). Save it as PNG.") from None


def _eight_bits(picture: Image) -> Image:
    """Pillow scales 16-bit colour down, but would clip 16-bit grey to white."""
    import PIL.Image

    if not picture.mode.startswith("I"):
        return picture
    levels = np.asarray(picture)
    alpha = 255 * (levels != picture.info.get("transparency", -1))
    return PIL.Image.fromarray(np.dstack([levels.clip(0, 65535) >> 8, alpha]).astype(np.uint8))


def write_whole(path: Path, data: bytes) -> None:
    """Write a file, or leave the old one as it was, even if the process is killed half-way.

    A link is written through, and a file keeps its permissions.
    """
    try:
        if path.exists() and not path.is_file():  # A pipe or a device, which must stay one.
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        _clear_drafts(target)
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise KeepError(f"{path}: cannot write it: {error.strerror}.") from None


def _clear_drafts(target: Path) -> None:
    """Remove what killed processes left of this file."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.part"):
        pid = draft.name[len(target.name) + 2 : -len(".part")]
        with contextlib.suppress(OSError, OverflowError):
            if pid.isdecimal() and not _is_running(int(pid)):
                draft.unlink()


def _is_running(pid: int) -> bool:
    if os.name != "posix":  # Windows will not remove a file that its writer still has open.
        return False
    try:
        os.kill(pid, 0)  # This sends nothing.
    except ProcessLookupError:
        return False
    return True


def existing_file(path: Path) -> Path:
    """The path of a plain file, or a `LoadError` that suggests a near name."""
    # Unlike Path's methods, these answer no for a name that is too long or holds a NUL.
    if os.path.isfile(path):  # noqa: PTH113
        return path
    if os.path.isdir(path):  # noqa: PTH112
        raise LoadError(f"{path}: this is a folder, not a file.")
    beside = path.parent.glob("*") if os.path.isdir(path.parent) else ()  # noqa: PTH112
    hint = did_you_mean(path.name, sorted(other.name for other in beside))
    raise LoadError(f"{path}: there is no such file.{hint}")
