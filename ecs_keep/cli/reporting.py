"""What commands share in talking to a person: progress and argument types."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ecs_keep.core import KeepError


def with_progress(steps: int, description: str) -> Iterable[int]:
    """`range(steps)`, with a bar on a terminal and none in a pipe."""
    if not sys.stderr.isatty():
        return range(steps)
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(range(steps), escape(description), console=Console(stderr=True), transient=True)


def counted(number: int, thing: str) -> str:
    return f"{number or 'No'} {thing}{'' if number == 1 else 's'}"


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
