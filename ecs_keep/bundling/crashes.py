"""What a player is left with when a bundled game fails."""

import contextlib
import ctypes
import datetime
import platform
import sys
import traceback
from pathlib import Path

from ecs_keep import window
from ecs_keep.components import Camera, Label
from ecs_keep.core import KeepError
from ecs_keep.replay import Recorder
from ecs_keep.saves import user_folder
from ecs_keep.world import World

UNNAMED = "FUNCTION"
"""Stands for a scene that has no name in the main file, such as a lambda."""
_LONGEST_REASON = 400
_ERROR_ICON = 0x10


def report(name: str, error: Exception, recorder: Recorder | None, scene: str) -> str:
    """Write the log and the recording. Gives the message for the player."""
    reason = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, KeepError):
        reason = str(error)
    message = f"{name} has stopped.\n\n{reason[:_LONGEST_REASON]}"
    stem = f"crash-{datetime.datetime.now():%Y-%m-%d-%H%M%S}"
    lines = [f"{name}, on {platform.platform()}, with Python {platform.python_version()}\n\n"]
    lines += traceback.format_exception(error)
    try:
        folder = user_folder(f"{name} crashes")  # Apart from the saves, which a recording holds.
        log = folder / f"{stem}.log"
        log.write_text("".join(lines), "utf-8", "backslashreplace")
        if recorder is not None:
            _add_recording(log, recorder, scene)
    except (OSError, KeepError) as failure:
        return f"{message}\n\nNo report could be written: {failure}"
    return f"{message}\n\nTo report it, send the files named {stem} from\n{folder}"


def _add_recording(log: Path, recorder: Recorder, scene: str) -> None:
    recording = log.with_suffix(".json")
    try:
        recorder.write(recording)
        line = f"To see it again: ecs-keep replay {recording.name} --scene {scene}"
        if scene.endswith(f":{UNNAMED}"):
            line += f"\nFor {UNNAMED}, name one there that builds what `play` was given."
    except Exception as error:  # The world is broken, perhaps past hashing.
        line = f"There is no recording: {error}"
    with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"\n{line}\n")


def show(name: str, message: str) -> None:
    if sys.platform == "win32":  # This needs no OpenGL, whose lack may be the fault.
        ctypes.windll.user32.MessageBoxW(None, message, name, _ERROR_ICON)
        return
    world = World()
    world.spawn("camera", Camera(scaling="letterbox", width=440, extent=200))
    text = Label(text=message, screen=True, anchor=(0, 0), width=420)
    world.spawn("message", text, position=(10, 10))
    with contextlib.suppress(window.NoWindowError):
        window.play_scene(world, size=(880, 400), title=name, tools=False)
