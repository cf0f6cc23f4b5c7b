"""What commands share in talking to a person: errors, progress and argument types."""

import argparse
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

from ecs_keep.components.errors import CompileError, KeepError, ScriptError


def explain(error: KeepError) -> str:
    """The message, led by the line of the user's Python that caused it, if there is one."""
    if isinstance(error, CompileError | ScriptError):
        return str(error)
    line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        is_ours = frame.f_globals.get("__name__", "").startswith("ecs_keep")
        if file.endswith(".py") and not is_ours and not _is_installed(Path(file)):
            line = f"{file}:{number}: "
    return f"{line}{error}"


def _is_installed(file: Path) -> bool:
    return any(file.is_relative_to(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))


def with_progress(steps: int, description: str) -> Iterable[int]:
    """`range(steps)`, with a bar on a terminal and none in a pipe."""
    if not sys.stderr.isatty():
        return range(steps)
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(range(steps), escape(description), console=Console(stderr=True), transient=True)


def count(text: str) -> int:
    """An argument that is a whole number from 0."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)


def output_file(text: str) -> Path:
    """An argument that names a file to write. It is refused now, not after the work."""
    path = Path(text).absolute()
    if not os.path.isdir(path.parent) or os.path.isdir(path):  # noqa: PTH112
        raise KeepError(f"{text}: cannot write it. Name a file in a folder that exists.")
    return path
