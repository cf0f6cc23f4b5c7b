"""Builds a scene, and places each of its mistakes at the line that made it."""

import contextlib
import functools
import inspect
import itertools
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from ecs_keep.checking.game_code import Module, read_modules
from ecs_keep.core import CompileError, KeepError, Node
from ecs_keep.saves.user_folders import as_new_player
from ecs_keep.scenes import find_scene, scene_of
from ecs_keep.user_code import is_demo_file, is_game_file, is_game_frame
from ecs_keep.world import World, state_in

_HAS_PLACE = re.compile(r"((?:\w:)?[^:\n]+):(\d+)(:\d+)?: ")


class Site(NamedTuple):
    """An instruction in the game's Python."""

    code: CodeType
    offset: int

    def __str__(self) -> str:
        line, _, column, _ = next(
            itertools.islice(self.code.co_positions(), self.offset // 2, None)
        )
        return f"{self.code.co_filename}:{line or 1}:{(column or 0) + 1}"


class Built(NamedTuple):
    world: World
    """As far as the scene got."""
    mistakes: list[str]
    code: list[Module] | None = None
    """The game's Python, if the scene got to its end."""


@as_new_player()
def build_scene(name: str, file: Path, as_played: bool = False) -> Built:
    """`play` looks for assets beside the build function, which may be in another file."""
    world, start = World(assets=file.parent), f"{file}:1:1"
    is_python = file.suffix == ".py"
    sites: dict[Node, Site] = {}
    state_in(world).store.on_spawn = functools.partial(_note_site, sites)
    try:
        with _own_imports(file.parent) as imported:
            build = find_scene(name).build
            if as_played:
                world.assets = (scene_of(build).file or file).parent
            build(world)
            problems = world.problems()
    except (Exception, SystemExit) as error:
        if not is_python and not isinstance(error, KeepError):
            raise  # No user's code ran, so the fault is ours.
        return Built(world, explained(error, file))
    finally:
        state_in(world).store.on_spawn = None
    places = sites if is_python else {}
    mistakes = [f"{places.get(node, start)}: {message}" for node, message in problems]
    return Built(world, mistakes, read_modules([file] * is_python + imported, file.parent))


def explained(error: BaseException, file: Path) -> list[str]:
    """Each mistake in an error that arose from `file`, starting with `file:line:column`."""
    if isinstance(error, SyntaxError):
        return [f"{error.filename or file}:{error.lineno or 1}:{error.offset or 1}: {error.msg}"]
    place: Site | str = f"{file}:1:1"
    step = error.__traceback__
    while step is not None:
        if is_game_frame(step.tb_frame):
            place = Site(step.tb_frame.f_code, step.tb_lasti)
        step = step.tb_next
    if not isinstance(error, KeepError):
        return [f"{place}: {''.join(traceback.format_exception_only(error)).strip()}"]
    mistakes = error.diagnostics if isinstance(error, CompileError) else ()
    return [_placed(str(each).removeprefix(f"{file}: "), place) for each in mistakes or [error]]


def _placed(message: str, fallback: Site | str) -> str:
    place = _HAS_PLACE.match(message)
    if place is None or not Path(place[1]).is_absolute():
        return f"{fallback}: {message}"
    return f"{place[1]}:{place[2]}{place[3] or ':1'}: {message[place.end() :]}"


def _note_site(sites: dict[Node, Site], node: Node) -> None:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    if caller := next(filter(is_game_frame, frames), None):
        sites[node] = Site(caller.f_code, caller.f_lasti)


@contextlib.contextmanager
def _own_imports(folder: Path) -> Iterator[list[Path]]:
    """Forget a game's modules afterwards, for the next game may have others of the same names.

    The list then holds their files.
    """
    before, path, files = set(sys.modules), sys.path.copy(), list[Path]()
    try:
        yield files
    finally:
        sys.path[:] = path
        for name in sorted(sys.modules.keys() - before):
            file = getattr(sys.modules[name], "__file__", None) or ""
            if is_game_file(file) and Path(file).is_relative_to(folder) and not is_demo_file(file):
                del sys.modules[name]
                files.append(Path(file))
