"""Checks a game in a process of its own, and notes which files it reads."""

import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from ecs_keep.checking.checker import Checker
from ecs_keep.checking.discovery import can_be_checked
from ecs_keep.user_code import is_demo_file, is_library


class Rehearsal(NamedTuple):
    mistakes: list[str]
    read: set[Path]
    """Apart from libraries' files and the player's own."""
    folders: list[Path]
    """Those that the game put on `sys.path`."""


def rehearse(scene: str, file: Path, others: list[Path]) -> Rehearsal:
    with (
        tempfile.TemporaryDirectory() as saves,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(_rehearse, scene, file, others, saves).result()


def _rehearse(scene: str, file: Path, others: list[Path], saves: str) -> Rehearsal:
    os.environ["ECS_KEEP_USER_FOLDER"] = saves
    os.chdir(file.parent)
    sys.stdout, sys.dont_write_bytecode = sys.stderr, True
    sys.argv = [str(file)]
    read, written, path_was, searched = set[Path](), set[Path](), set(sys.path), dict[str, None]()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(name := arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links stay links)
            # The checker looks through Python that the game never runs.
            if path.suffix not in (".py", ".pyc"):
                (written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else read).add(path)
        elif event == "exec" and (name := getattr(arguments[0], "co_filename", "")).endswith(".py"):
            read.add(Path(os.path.abspath(name)))  # noqa: PTH100
            searched.update(dict.fromkeys(sys.path))

    sys.addaudithook(note)
    checker = Checker(as_played=scene.endswith(".py"))
    mistakes = checker.mistakes(file, scene)
    for other in others:
        if other.suffix != ".py" and can_be_checked(other):
            mistakes = mistakes + checker.mistakes(other)
    files = read - written
    added = [Path(os.path.abspath(each)) for each in list(searched) if each not in path_was]  # noqa: PTH100
    return Rehearsal(
        list(dict.fromkeys(mistakes)),
        {each for each in files if each.is_file() and not _is_anothers(each, saves)},
        [each for each in added if not is_library(each)],
    )


def _is_anothers(path: Path, saves: str) -> bool:
    return is_library(path) or is_demo_file(str(path)) or path.is_relative_to(saves)
