"""The kinds of file that a game is made of."""

import os
from collections.abc import Iterator
from pathlib import Path

_ART = ".anim .asm .bmp .gif .jpeg .jpg .meta .otf .png .ttf .webp"
_LEVELS = ".ldtk .ldtkl .tj .tmj .tmx .tsj .tsx .tx"
_SOUNDS = ".flac .mp3 .ogg .opus .wav"

MEDIA = frozenset(f".rgs {_ART} {_LEVELS} {_SOUNDS}".split())
"""A game only reads these, so one that it names has to be there."""
DATA = frozenset({".csv", ".json", ".toml", ".txt", ".xml", ".yaml", ".yml", ".zst"})

_NOT_THE_GAMES = {"__pycache__", "node_modules", "tests"}
_NOT_AT_THE_TOP = _NOT_THE_GAMES | {"build", "dist", "test"}
"""Further down, "build" may well be the art of buildings."""


def files_under(folder: Path, is_top: bool = False) -> Iterator[Path]:
    """Leaves out what is hidden, tests, virtual environments and the output of builds."""
    seen = set()  # Links are followed, and may go in a circle.
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if "pyvenv.cfg" in names or "_internal" in folders or here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        others = _NOT_AT_THE_TOP if is_top and here == folder else _NOT_THE_GAMES
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in others)
        files = (here / name for name in sorted(names) if name[0] != ".")
        yield from filter(Path.is_file, files)
