"""Tells a game's own Python from ours and from libraries', so that reports point at the game."""

import functools
import sysconfig
import traceback
from pathlib import Path
from types import FrameType

from ecs_keep.core import CompileError, KeepError, ScriptError

_HERE = Path(__file__).parent
_OURS = [_HERE / name for name in ("", "components", "rgs_compiler", "systems")]  # Some are links.
_THEIRS = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
_LIBRARIES = [folder.resolve() for folder in _OURS + _THEIRS]


def explain(error: KeepError) -> str:
    """The message, led by the line of the user's Python that caused it, if there is one."""
    message = "\n".join([str(error), *getattr(error, "__notes__", ())])
    if isinstance(error, CompileError | ScriptError):
        return message
    return game_line(error) + message


def game_line(error: BaseException) -> str:
    """The last line of the game's Python that an error came through, as `file:line: `."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        f"{frame.f_code.co_filename}:{line}: " for frame, line in frames if is_game_frame(frame)
    ]
    return "".join(places[-1:])


def is_game_frame(frame: FrameType) -> bool:
    return is_game_file(frame.f_code.co_filename)


@functools.cache
def is_game_file(file: str) -> bool:
    return is_demo_file(file) or (file.endswith(".py") and not is_library(Path(file)))


def is_library(file: Path) -> bool:
    return any(map(file.resolve().is_relative_to, _LIBRARIES))


def is_demo_file(file: str) -> bool:
    return Path(file).resolve().is_relative_to(_HERE.joinpath("demos").resolve())
