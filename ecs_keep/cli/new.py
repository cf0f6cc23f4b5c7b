"""`ecs-keep new`"""

import argparse
import shlex
from pathlib import Path

from ecs_keep.assets.cache import write_whole
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say

_STARTER = Path(__file__).with_name("starter")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where to write it; made if need be")


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    sources = {folder / source.stem: source for source in sorted(_STARTER.glob("*.txt"))}
    try:
        if taken := [file.name for file in sources if file.exists()]:
            raise KeepError(f"{folder} has {', '.join(taken)} already. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KeepError(f"{folder}: cannot make the folder: {error.strerror}.") from None
    for file, source in sources.items():
        write_whole(file, source.read_bytes())
    say(
        f"Wrote {', '.join(file.name for file in sources)}. Next:\n\n"
        f"    cd {shlex.quote(str(folder))}\n"
        "    ecs-keep run game.py --watch   # play it, and edit it while it runs\n"
        "    pip install pytest && pytest   # test it\n"
        "    ecs-keep bundle game.py        # make a folder to send to a friend"
    )
    return 0
