"""Finds the scene that a name on the command line stands for."""

import contextlib
import copy
import dataclasses
import importlib
import inspect
import os
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ecs_keep.assets.cache import existing_file, read_bytes
from ecs_keep.core import KeepError, LoadError, suggest
from ecs_keep.demos import DEMOS
from ecs_keep.levels import is_level, level_scene
from ecs_keep.world import World

Build = Callable[[World], object]

being_read: list[Path] = []
"""The scene files whose top level is running. A `play` there is for `python game.py` alone."""


@dataclasses.dataclass(frozen=True)
class Scene:
    """Something that can fill a fresh world, again and again."""

    name: str
    build: Build
    file: Path | None = None
    """The file that it is written in. Its folder is the world's assets folder."""
    read_again: Callable[[], "Scene"] | None = None
    """Gives the scene as its file now has it."""

    def new_world(self, seed: int = 0) -> World:
        world = World(seed, assets=self.file and self.file.parent)
        self.build(world)
        return world

    def with_params(self, params: Mapping[str, Any]) -> "Scene":
        check_params(self.build, list(params))

        def build(world: World) -> None:
            self.build(world, **copy.deepcopy(params))

        return dataclasses.replace(self, build=build) if params else self


def check_params(build: Callable[..., object], names: list[str]) -> None:
    signature, called = inspect.signature(build), getattr(build, "__name__", "build")
    try:
        signature.bind(None, **dict.fromkeys(names))
    except TypeError as error:
        known = list(signature.parameters)[1:]
        unknown = next((name for name in names if name not in known), None)
        if unknown is None:
            raise KeepError(f"{called}: {error}. Give it a default, or values to try.") from None
        hint = suggest(unknown, known) or f" Add it: def {called}(world, {unknown}=...)."
        raise KeepError(f'{called} has no parameter "{unknown}".{hint}') from None


def scene_of(build: Build) -> Scene:
    """The scene that a build function makes."""
    if not callable(build):
        raise KeepError(f"A scene is a World or a function of one, not {build!r}.")
    code = getattr(inspect.unwrap(getattr(build, "func", build)), "__code__", None)
    bundle = getattr(sys, "_MEIPASS", "")  # PyInstaller keeps a file's place, and not the file.
    file = Path(bundle, code.co_filename).absolute() if code else None
    if file and (bundle or file.is_file()):
        return Scene(file.stem, build, file)
    return Scene(getattr(build, "__name__", "scene"), build)


def find_scene(name: str, solid: Sequence[str] = (), level: str | None = None) -> Scene:
    """A demo, `game.py`, `game.py:function`, a level or a world file."""

    def again() -> Scene:
        return find_scene(name, solid, level)

    file, function = file_and_function(name)
    if (solid or level) and (name in DEMOS or is_python(name) or not is_level(existing_file(file))):
        raise KeepError(f"--solid and --level are for LDtk and Tiled files. Drop them for {name}.")
    if name in DEMOS:
        build = importlib.import_module(DEMOS[name].scene).build
        return dataclasses.replace(scene_of(build), name=name)
    if not file.suffix and not os.path.isfile(file):  # noqa: PTH113
        raise KeepError(f'There is no demo or file "{name}".{suggest(name, DEMOS)}')
    existing_file(file)
    if is_python(name):
        return Scene(name, function_in(python_module(file), function), file, again)
    if is_level(file):
        return Scene(name, level_scene(file, solid, level), file, again)
    return Scene(name, lambda world: world.restore(file), file, again)


def is_python(name: str) -> bool:
    """Would finding this scene run a user's Python?"""
    return name not in DEMOS and file_and_function(name)[0].suffix == ".py"


def file_and_function(name: str) -> tuple[Path, str]:
    file, _, function = name.rpartition(":")
    if file.endswith(".py"):
        return Path(file).absolute(), function
    return Path(name).absolute(), "build"


def python_module(file: Path) -> types.ModuleType:
    """Run a user's file as `python game.py` would, but under another name than `__main__`."""
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    taken = sys.modules.get(file.stem)
    is_free = taken is None or getattr(taken, "__file__", None) == str(file)
    module = types.ModuleType(file.stem if is_free else f"{file.stem} (scene)")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    # Compiled afresh: cached bytecode would miss a second save within the same second.
    code = compile(read_bytes(file), file, "exec", dont_inherit=True)
    with reading(file):
        exec(code, module.__dict__)
    return module


@contextlib.contextmanager
def reading(file: Path = Path()) -> Iterator[None]:
    """While a game's module is run for what it defines, and not to be played."""
    being_read.append(file)
    try:
        yield
    finally:
        being_read.pop()


def function_in(module: types.ModuleType, function: str) -> Build:
    build: Build | None = getattr(module, function, None)
    if not callable(build):
        functions = [
            name
            for name, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == module.__name__
        ]
        hint = suggest(function, functions)
        raise LoadError(f"{module.__file__}: it has no def {function}(world).{hint}")
    return build
