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

_NOT_THE_GAMES = {"__pycache__", "build", "dist", "node_modules", "test", "tests"}


def files_under(folder: Path) -> Iterator[Path]:
    """Leaves out what is hidden, tests, virtual environments and the output of builds."""
    seen = set()  # Links are followed, and may go in a circle.
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if "pyvenv.cfg" in names or "_internal" in folders or here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in _NOT_THE_GAMES
        )
        files = (here / name for name in sorted(names) if name[0] != ".")
        yield from filter(Path.is_file, files)
