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
    read, written = set[Path](), set[Path]()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(name := arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links stay links)
            # The checker looks through Python that the game never runs.
            if path.suffix not in (".py", ".pyc"):
                (written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else read).add(path)
        elif event == "exec" and (name := getattr(arguments[0], "co_filename", "")).endswith(".py"):
            read.add(Path(os.path.abspath(name)))  # noqa: PTH100

    sys.addaudithook(note)
    checker = Checker()
    mistakes = checker.mistakes(file, scene)
    for other in others:
        if other.suffix != ".py" and can_be_checked(other):
            mistakes = mistakes + checker.mistakes(other)
    files = read - written
    return Rehearsal(
        list(dict.fromkeys(mistakes)),
        {each for each in files if each.is_file() and not _is_anothers(each, saves)},
    )


def _is_anothers(path: Path, saves: str) -> bool:
    return is_library(path) or is_demo_file(str(path)) or path.is_relative_to(saves)
