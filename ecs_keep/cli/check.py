"""`ecs-keep check`: lists the mistakes in scripts, scenes, levels and art files."""

import argparse
import contextlib
import os
import sys
from pathlib import Path

from ecs_keep.assets.cache import existing_file
from ecs_keep.checking.checker import Checker
from ecs_keep.checking.discovery import file_named, files_in
from ecs_keep.cli.reporting import counted, with_progress
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say

Target = tuple[Path, str | None]
"""A file, and its name as a scene where that is not just its path."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", help="a script, scene, level, art file or folder"
    )


def run(arguments: argparse.Namespace) -> int:
    targets = list(dict.fromkeys(each for path in arguments.paths for each in _targets(path)))
    checker, mistakes = Checker(), dict[str, None]()
    with contextlib.redirect_stdout(sys.stderr):  # What a scene prints is not a mistake.
        for index in with_progress(len(targets), "Checking"):
            mistakes.update(dict.fromkeys(checker.mistakes(*targets[index])))
    here = Path.cwd()
    for mistake in (*mistakes, *checker.warnings):
        say(mistake.replace(f"{here}{os.sep}", "") if here.name else mistake)
    warned = f", and {counted(len(checker.warnings), 'warning')}" if checker.warnings else ""
    say(f"{counted(len(mistakes), 'problem')} in {counted(len(targets), 'file')}{warned}.")
    return 1 if mistakes else 0


def _targets(name: str) -> list[Target]:
    path = Path(os.path.abspath(name))  # noqa: PTH100 (`resolve` would name a link's target)
    if os.path.isdir(path):  # noqa: PTH112 (`is_dir` raises for a name that is too long)
        if files := list(files_in(path)):
            return [(file, None) for file in files]
        raise KeepError(f"{name}: there is no script, scene, level or art file in this folder.")
    file = existing_file(file_named(name))
    return [(file, None if file == path else name)]
