"""`ecs-keep fmt`: lays scripts out in the one style."""

import argparse
import codecs
import sys
from pathlib import Path

from ecs_keep.assets.cache import read_bytes, read_text, write_whole
from ecs_keep.checking.discovery import scripts_in
from ecs_keep.cli.reporting import counted
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say
from ecs_keep.rgs_compiler.formatting import format_script


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a script, or a folder of them")
    parser.add_argument(
        "--check",
        action="store_true",
        help="change nothing, and exit with 1 if a file would change",
    )


def run(arguments: argparse.Namespace) -> int:
    files = list(dict.fromkeys(file for path in arguments.paths for file in _scripts(path)))
    changed = failed = 0
    for file in files:
        try:
            if _format(file, write=not arguments.check):
                say(f"{file}: {'is not ' * arguments.check}formatted")
                changed += 1
        except KeepError as error:
            say(error, sys.stderr)
            failed += 1
    verb = "would change" if arguments.check else "changed"
    say(f"{counted(changed, 'file')} {verb}, of {len(files)}.")
    return 1 if failed or (changed and arguments.check) else 0


def _scripts(name: str) -> list[Path]:
    if found := list(scripts_in(Path(name))):
        return found
    if Path(name).suffix != ".rgs":
        raise KeepError(f"{name}: this is no .rgs script, and no folder that holds one.")
    return [Path(name)]


def _format(file: Path, *, write: bool) -> bool:
    """Whether its layout was another. A byte order mark is left as it is found."""
    text = read_text(file)
    formatted = format_script(text, str(file))
    if write and formatted != text:
        has_mark = read_bytes(file).startswith(codecs.BOM_UTF8)
        write_whole(file, formatted.encode("utf-8-sig" if has_mark else "utf-8"))
    return formatted != text
