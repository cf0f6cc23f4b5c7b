"""`ecs-keep bundle`"""

import argparse
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from ecs_keep.assets.cache import read_picture
from ecs_keep.bundling import freezing
from ecs_keep.bundling.contents import Contents, copy_game
from ecs_keep.bundling.manifest import FILE_NAME, GAME_FOLDER, Manifest
from ecs_keep.core import KeepError, suggest
from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS
from ecs_keep.scenes import file_and_function

_ICON = "icon.png"
_MOST_LISTED = 8
_PLAIN_STEMS = ("game", "main", "__main__")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scene", help="game.py, game.py:function or a demo")
    add("--name", help="of the program (default: the file's, or for game.py its folder's)")
    add("--icon", type=Path, metavar="F.png", help="for the window, and on Windows the program")
    add(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder to add",
    )
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="files to leave out, and not to miss",
    )
    add("--out", type=Path, default=Path("dist"), metavar="FOLDER", help="default: dist")


def run(arguments: argparse.Namespace) -> int:
    name = _checked_name(_usual_name(arguments.scene) if arguments.name is None else arguments.name)
    folder: Path = arguments.out / name
    if folder.exists() and not (folder / "_internal" / FILE_NAME).is_file():
        raise KeepError(f"{folder} is in the way, and is no bundle. Move it, or give --out.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work = Path(scratch).resolve()
        contents = _load(work / "cargo", name, arguments)
        freezing.check_tools()
        say(f"Bundling {name}, which takes about a minute.", sys.stderr)
        icon = work / "cargo" / _ICON if arguments.icon else None
        bundle = freezing.freeze(name, contents.imports, work / "cargo", icon, work)
        program = f"{name}.exe" if sys.platform == "win32" else name
        freezing.try_out(bundle / program, work)
        try:
            archive = _deliver(bundle, folder)
        except OSError as error:
            raise KeepError(
                f"{error.filename or folder}: cannot write it: {error.strerror}."
            ) from None
    if left_out := contents.left_out:
        more = f" and {len(left_out) - _MOST_LISTED} more" if len(left_out) > _MOST_LISTED else ""
        say(f"Left out, unless named with --include: {', '.join(left_out[:_MOST_LISTED])}{more}")
    say(f"Wrote {folder} ({_megabytes(folder)} MB). Play it with {folder / program}")
    say(f"Give players {archive} ({archive.stat().st_size / 1e6:.0f} MB).")
    return 0


def _load(cargo: Path, name: str, arguments: argparse.Namespace) -> Contents:
    cargo.mkdir()
    if arguments.icon:
        read_picture(arguments.icon).save(cargo / _ICON)
    if arguments.scene in DEMOS:
        if arguments.include or arguments.exclude:
            raise KeepError("A demo goes whole. Drop --include and --exclude.")
        contents = Contents(arguments.scene, set(), [])
    elif file_and_function(arguments.scene)[0].suffix == ".py":
        into = cargo / GAME_FOLDER
        contents = copy_game(arguments.scene, into, arguments.include, arguments.exclude)
    else:
        hint = suggest(arguments.scene, DEMOS)
        raise KeepError(f"{arguments.scene}: name the game's .py file, or a demo.{hint}")
    Manifest(name, contents.scene, _ICON if arguments.icon else None).write(cargo)
    return contents


def _usual_name(scene: str) -> str:
    file, _ = file_and_function(scene)
    return file.resolve().parent.name if file.stem in _PLAIN_STEMS else file.stem


def _checked_name(name: str) -> str:
    is_clean = name.strip(". ") == name and name.isprintable() and name not in ("", "_internal")
    if not is_clean or set(name) & set('<>:"/\\|?*') or len(name.encode()) > 100:
        raise KeepError(f'{name!r} cannot name a program. Give a short --name without <>:"/\\|?*.')
    return name


def _deliver(bundle: Path, folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(bundle, folder)
    archive = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for file in sorted(folder.rglob("*")):
            zipped.write(file, file.relative_to(folder.parent))
    return archive


def _megabytes(folder: Path) -> int:
    return round(sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6)
