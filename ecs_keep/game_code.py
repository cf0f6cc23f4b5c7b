"""Tells a game's own Python from ours and from libraries', so that reports point at the game."""

import functools
import sysconfig
import traceback
from pathlib import Path
from types import FrameType

from ecs_keep.components.errors import CompileError, KeepError, ScriptError


def explain(error: KeepError) -> str:
    """The message, led by the line of the user's Python that caused it, if there is one."""
    message = "\n".join([str(error), *getattr(error, "__notes__", ())])
    if isinstance(error, CompileError | ScriptError):
        return message
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        f"{frame.f_code.co_filename}:{line}: " for frame, line in frames if is_game_frame(frame)
    ]
    return "".join([*places[-1:], message])


def is_game_frame(frame: FrameType) -> bool:
    return is_game_module(frame.f_globals.get("__name__") or "", frame.f_code.co_filename)


@functools.cache
def is_game_module(name: str, file: str) -> bool:
    if name.partition(".")[0] == "ecs_keep":
        return name.startswith("ecs_keep.demos.")
    libraries = (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    return file.endswith(".py") and not any(map(Path(file).is_relative_to, libraries))
