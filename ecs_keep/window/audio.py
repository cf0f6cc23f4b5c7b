"""Plays the files that `play_sound` names."""

import sys
from pathlib import Path

from pyglet import media
from pyglet.util import DecodeException

_VOICES = 32
"""Past this many at once the oldest is cut short. Sound devices have a limit of their own."""


class Sounds:
    def __init__(self) -> None:
        self._sources: dict[Path, media.Source | None] = {}
        self._players: list[media.Player] = []

    def play(self, path: Path) -> None:
        if path not in self._sources:
            self._sources[path] = _decode(path)
        source = self._sources[path]
        if source is None:
            return
        if len(self._players) == _VOICES:
            self._players.pop(0).delete()
        player = media.Player()  # With no device, pyglet plays into silence.
        player.queue(source)
        player.play()
        self._players.append(player)

    def close(self) -> None:
        while self._players:
            self._players.pop().delete()


def _decode(path: Path) -> media.Source | None:
    try:
        return media.load(str(path), streaming=False)
    except (OSError, EOFError, DecodeException) as error:
        print(f"{path}: cannot play the sound ({error}). Save it as WAV.", file=sys.stderr)
        return None
