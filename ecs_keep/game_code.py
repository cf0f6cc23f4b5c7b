"""Tells a game's own Python from ours and from libraries', so that reports point at the game."""

import functools
import importlib.resources
import sysconfig
import traceback
from pathlib import Path
from types import FrameType

from ecs_keep.components.errors import CompileError, KeepError, ScriptError

_OURS = ("", "components", "rgs_compiler", "systems")  # Apart from each other in a checkout.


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
    return is_game_file(frame.f_code.co_filename)


@functools.cache
def is_game_file(file: str) -> bool:
    if is_demo_file(file):
        return True
    path = Path(file).resolve()
    others = [*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), *map(_our_folder, _OURS)]
    return path.suffix == ".py" and not any(path.is_relative_to(Path(f).resolve()) for f in others)


def is_demo_file(file: str) -> bool:
    return Path(file).resolve().is_relative_to(_our_folder("demos"))


def _our_folder(name: str) -> Path:
    return Path(str(importlib.resources.files(f"ecs_keep.{name}".rstrip(".")))).resolve()
