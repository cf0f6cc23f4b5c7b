"""Where a player's files belong, and the stand-ins that keep a run that nobody plays from them."""

import base64
import os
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


def user_folder(game_name: str) -> Path:
    """The player's own folder for this game's saves and settings. It is made if need be."""
    import platformdirs

    name = as_text(game_name, "user_folder: the game's name")
    if not name.strip(". ") or any(char in '<>:"/\\|?*' or char < " " for char in name):
        raise KeepError(f'user_folder: {name!r} cannot name a folder. Leave out <>:"/\\|?*.')
    home = _stand_in.get() or os.environ.get(_HOME)
    usual = platformdirs.user_data_path(name, appauthor=False)
    folder = Path(home, name).absolute() if home else usual
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KeepError(f"{folder}: cannot make the folder: {error.strerror}.") from None
    if (noting := _noting.get()) is not None:
        noting.note(name, folder)
    return folder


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
