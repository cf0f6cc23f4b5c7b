"""Picks out the files in a folder that can be checked."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ecs_keep import demos
from ecs_keep.assets.cache import read_bytes
from ecs_keep.core import LoadError
from ecs_keep.levels import is_level

_OWN_SUFFIXES = (".rgs", ".meta", ".anim", ".asm")
_NOT_SOURCE = ("pyvenv.cfg", "_internal/bundle.json")
_WORLD_FILE = re.compile(rb'"nodes"\s*:.*"components"\s*:', re.DOTALL)
_CLASS = re.compile(rb"\bclass\s+([\w\x80-\xff]+)")
_SAVED_GAME = re.compile(rb'\{\s*"version": \d+,\s*"assets": ".*",\s*"files":')


def file_named(name: str) -> Path:
    """That of a demo, of `game.py:function`, or of a plain path."""
    if name in demos.DEMOS:
        return Path(demos.__file__).with_name(f"{demos.DEMOS[name].module or name}.py")
    path = os.path.abspath(name)  # noqa: PTH100 (`resolve` would name a link's target)
    file, colon, _ = path.rpartition(".py:")
    return Path(f"{file}.py" if colon else path)


def files_in(folder: Path) -> Iterator[Path]:
    return filter(can_be_checked, _all_in(folder))


def scripts_in(folder: Path) -> Iterator[Path]:
    return (file for file in _all_in(folder) if file.suffix == ".rgs")


def scenes_that_may_serve(script: Path) -> Iterator[Path]:
    """The scenes beside a script or one folder up, if Python there may have what it needs.

    That is any script function, or a class of a name that the script uses.
    """
    words = set(re.findall(rb"[\w\x80-\xff]+", _contents(script)))
    for folder in script.parents[:2]:
        files = sorted(folder.glob("*.py"))
        python = b"\n".join(map(_contents, files))
        if b"add_script_function" in python or words.intersection(_CLASS.findall(python)):
            yield from filter(_is_python_scene, files)


def _all_in(folder: Path) -> Iterator[Path]:
    """In name order, leaving out hidden folders, virtual environments and bundles."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_the_games(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _is_the_games(folder: Path) -> bool:
    is_skipped = folder.name.startswith(".") or folder.name in ("node_modules", "site-packages")
    return not is_skipped and not any((folder / sign).exists() for sign in _NOT_SOURCE)


def can_be_checked(file: Path) -> bool:
    if file.suffix == ".py":
        return _is_python_scene(file)
    if file.suffix == ".json":
        contents = _contents(file)
        if _SAVED_GAME.match(contents):  # It may need the components of the game that saved it.
            return False
        return bool(contents) and (bool(_WORLD_FILE.search(contents)) or is_level(file))
    return file.suffix in _OWN_SUFFIXES or is_level(file)


def _is_python_scene(file: Path) -> bool:
    """Does it define `build(world)`? It is only read, for other Python must not be run."""
    source = _contents(file)
    if b"build" not in source or file.name.startswith("test_"):
        return False
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return b"def build" in source  # It cannot run, and checking it tells why.
    return b"ecs_keep" in source and any(map(_is_build, statements))


def _is_build(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.FunctionDef) or statement.name != "build":
        return False
    given = [*statement.args.posonlyargs, *statement.args.args]
    if not len(given) - len(statement.args.defaults) <= 1 <= len(given):
        return False
    return "world" in ast.unparse(given[0]).lower()  # A build script's `build(folder)` is no scene.


def _contents(file: Path) -> bytes:
    try:
        return read_bytes(file)
    except LoadError:
        return b""
