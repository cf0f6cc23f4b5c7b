"""Where a player's files belong, and the stand-ins that keep a run that nobody plays from them."""

import base64
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from ecs_keep.assets.cache import read_bytes
from ecs_keep.core import KeepError, as_text

MAX_RECORDED_BYTES = 64 * 2**20

_HOME = "ECS_KEEP_USER_FOLDER"
_stand_in: ContextVar[Path | None] = ContextVar("stand-in", default=None)
_noting: ContextVar["UserFiles | None"] = ContextVar("noting", default=None)
_copying: ContextVar[bool] = ContextVar("copying", default=False)
_uses: ContextVar[list[Path] | None] = ContextVar("uses", default=None)


def user_folder(game_name: str) -> Path:
    """The player's own folder for this game's saves and settings. It is made if need be."""
    import platformdirs

    name = as_text(game_name, "user_folder: the game's name")
    if not name.strip(". ") or any(char in '<>:"/\\|?*' or char < " " for char in name):
        raise KeepError(f'user_folder: {name!r} cannot name a folder. Leave out <>:"/\\|?*.')
    home, stand_in = os.environ.get(_HOME), _stand_in.get()
    real = Path(home, name) if home else platformdirs.user_data_path(name, appauthor=False)
    folder = (stand_in / name if stand_in else real).absolute()
    note_use(folder)
    try:
        if _copying.get() and real.is_dir() and not folder.exists():
            shutil.copytree(real, folder, ignore_dangling_symlinks=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KeepError(f"{folder}: cannot make the folder: {error.strerror}.") from None
    if (noting := _noting.get()) is not None:
        noting.note(name, folder)
    return folder


def note_use(path: Path) -> None:
    if (uses := _uses.get()) is not None:
        uses.append(path)


@contextmanager
def noting_uses() -> Iterator[list[Path]]:
    """The saves and user's folders that a game turns to while this lasts."""
    uses: list[Path] = []
    token = _uses.set(uses)
    try:
        yield uses
    finally:
        _uses.reset(token)


@contextmanager
def copying_real_folders() -> Iterator[None]:
    """While this lasts, a stand-in starts as a copy of the player's own folder."""
    token = _copying.set(True)
    try:
        yield
    finally:
        _copying.reset(token)


class UserFiles:
    """What the player's folders held before a game first asked for them, for a recording."""

    def __init__(self, is_needed: bool = True) -> None:
        self._is_needed = is_needed
        """Else a folder that is too large is passed over, and the game goes on."""
        self.files: dict[str, str] = {}
        """In base64, by the game's name and the path under its folder."""
        self._folders: dict[str, Path] = {}

    def note(self, game: str, folder: Path) -> None:
        if game in self._folders:
            return
        self._folders[game] = folder
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        if sum(file.stat().st_size for file in files) > MAX_RECORDED_BYTES:
            if not self._is_needed:
                return
            raise KeepError(
                f"{folder}: it holds more than the {MAX_RECORDED_BYTES >> 20} MB that a recording "
                f"can carry. Set {_HOME} to another folder for this run."
            )
        for file in files:
            name = f"{game}/{file.relative_to(folder).as_posix()}"
            self.files[name] = base64.b64encode(read_bytes(file)).decode()

    def renew(self) -> None:
        """Take the folders as they are now, for a game that starts again."""
        folders, self._folders, self.files = self._folders, {}, {}
        for game, folder in folders.items():
            self.note(game, folder)


@contextmanager
def noting_user_files(is_needed: bool = True) -> Iterator[UserFiles]:
    token = _noting.set(noted := UserFiles(is_needed))
    try:
        yield noted
    finally:
        _noting.reset(token)


@contextmanager
def stand_in_folders(home: Path, files: Mapping[str, str]) -> Iterator[None]:
    """While this lasts, every `user_folder` is under `home`, and starts with those files."""
    for name, text in files.items():
        # Read as Windows would, which takes both slashes and has drives.
        path = PureWindowsPath(name)
        if path.anchor or ".." in path.parts or len(path.parts) < 2:
            raise KeepError(f"user_files: {name!r} is not a path inside the player's folder.")
        try:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(base64.b64decode(text, validate=True))
        except (OSError, ValueError) as error:
            raise KeepError(f"user_files: {name!r} cannot be unpacked: {error}.") from None
    token = _stand_in.set(home)
    try:
        yield
    finally:
        _stand_in.reset(token)


@contextmanager
def as_new_player() -> Iterator[None]:
    """For a run with no window. A folder that the environment names is used as it is."""
    with TemporaryDirectory() as empty, stand_in_folders(Path(os.environ.get(_HOME) or empty), {}):
        yield
