"""A plan and the game's files, as they travel to a worker."""

import functools
import inspect
import io
import marshal
import os
import pickle
import runpy
import sys
import types
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from ecs_keep.assets.cache import MAX_FILE_BYTES
from ecs_keep.core import KeepError
from ecs_keep.playtests.plan import Plan
from ecs_keep.scenes import reading
from ecs_keep.user_code import is_demo_file, is_game_file

_LEFT_BEHIND = ("__pycache__", "node_modules")
_OUTPUT = ("build", "dist")
_MAIN = "__mp_main__"


class Parcel(NamedTuple):
    """It holds none of the game's objects, so only the process that plays needs the game."""

    plan: bytes
    release: str
    path: tuple[str, ...]
    """Where the game's modules are found, on the machine that it came from."""
    roots: tuple[str, ...]
    """Those of these folders that hold the game."""
    folder: tuple[int, str] | None
    """The assets folder: which root, and where in it."""
    is_copied: bool = False
    """Whether the worker is to use a copy of the roots' files."""


def release() -> str:
    return f"ecs-keep {version('ecs-keep')} on Python {sys.version_info[0]}.{sys.version_info[1]}"


def wrap(plan: Plan) -> Parcel:
    functions = {name: getattr(plan, name) for name in ("build", "measure", "until", "bot")}
    for name, function in functions.items():
        packed(function, name)
    roots = tuple(dict.fromkeys(filter(None, map(_root_of, functions.values()))))
    folder = None
    if plan.folder and (own := _root_of(plan.build)) and plan.folder.is_relative_to(own):
        folder = 0, plan.folder.relative_to(own).as_posix()
    path = tuple(map(os.path.abspath, sys.path))
    return Parcel(packed(plan, "the game"), release(), path, roots, folder)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, types.CodeType):  # With its file's name, which errors tell.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, type) and (main := _main_that_has(value)):
            return _class_in_main, (main, value.__qualname__)
        return super().reducer_override(value)


def _main_that_has(cls: type) -> str | None:
    """The name to import the running program by. A component's class cannot be sent as a value."""
    main = sys.modules["__main__"]
    if cls.__module__ != "__main__" or vars(main).get(cls.__qualname__) is not cls:
        return None
    sys.modules.setdefault(_MAIN, main)
    file = Path(getattr(main, "__file__", ""))
    if main.__spec__ is not None:
        return main.__spec__.name
    return file.stem if file.suffix == ".py" and "." not in file.stem else None


def _class_in_main(main: str, name: str) -> Any:
    try:
        return _main_module(main)[name]
    except KeyError:
        raise KeepError(f'define {name} outside `if __name__ == "__main__":`') from None


@functools.cache
def _main_module(main: str) -> dict[str, Any]:
    """As in `multiprocessing`, the sender knows its own by this name too, so values can go back."""
    module = sys.modules[_MAIN] = types.ModuleType(_MAIN)
    with reading():
        vars(module).update(runpy.run_module(main, run_name=_MAIN, alter_sys=True))
    return vars(module)


def packed(value: object, what: str) -> bytes:
    data = io.BytesIO()
    try:
        _Pickler(data).dump(value)
    except (TypeError, AttributeError, pickle.PickleError) as error:
        raise KeepError(
            f"playtest: {what} cannot be sent to another process ({error}). Have it use only "
            "its arguments and plain values, and no world, open file or lock from outside."
        ) from None
    return data.getvalue()


def _root_of(function: Any) -> str | None:
    """The folder from which a game's function is imported."""
    function = inspect.unwrap(getattr(function, "func", function))
    module = inspect.getmodule(function if inspect.isroutine(function) else type(function))
    file = getattr(module, "__file__", None)
    if module is None or file is None or not is_game_file(file) or is_demo_file(file):
        return None
    package = module.__package__
    return str(Path(file).absolute().parents[package.count(".") + 1 if package else 0])


def archive(roots: tuple[str, ...]) -> bytes:
    """The game's files as a zip with a folder for each root."""
    data, room = io.BytesIO(), MAX_FILE_BYTES
    with zipfile.ZipFile(data, "w") as bundle:
        for number, root in enumerate(map(Path, roots)):
            for file in _files(root):
                if (room := room - file.stat().st_size) < 0:
                    raise KeepError(
                        f"{root}: it holds more than the {MAX_FILE_BYTES >> 20} MB that a playtest "
                        "sends to its workers. Give the game a folder of its own."
                    )
                entry = zipfile.ZipInfo(f"{number}/{file.relative_to(root).as_posix()}")
                bundle.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED, 1)
    return data.getvalue()


def _files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, followlinks=True):
        kept = set(folders).difference(_OUTPUT if Path(folder) == root else ())
        folders[:] = sorted(name for name in kept if _is_wanted(Path(folder, name)))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def _is_wanted(folder: Path) -> bool:
    is_loop = folder.parent.resolve().is_relative_to(folder.resolve())
    is_environment = (folder / "pyvenv.cfg").exists()
    return not (folder.name[0] == "." or folder.name in _LEFT_BEHIND or is_loop or is_environment)
