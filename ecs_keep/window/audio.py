"""Keeps the device's voices in step with a world's effects, `Sound`s and music."""

import dataclasses
import heapq
import math
import sys
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ecs_keep.assets.sounds import Samples, read_samples
from ecs_keep.components.sound import Sound
from ecs_keep.core import LoadError, Node, Vec2
from ecs_keep.core.terminal import say
from ecs_keep.runtime.state import State
from ecs_keep.systems.cameras import active_camera, focus_of
from ecs_keep.systems.sound import Music, Track, Volumes
from ecs_keep.window.voices import Voice

MAX_EFFECTS = 32
"""From `play_sound`, at once. Past it the oldest is cut short."""
MAX_SOUNDS = 16
"""Of the `Sound`s that are playing, the loudest so many are heard."""

_LATENCY = 0.5
"""Seconds that a voice is kept past its end, for the device to catch up."""
_SLOW_FRAME = 0.1
_WIDEST_PAN = 0.8


@dataclasses.dataclass
class _Cue:
    """The voice of a `Sound`, and what it was started from."""

    voice: Voice
    settings: tuple[object, ...]
    elapsed: float
    ends: float
    """The `elapsed` from which it has as good as played out."""


@dataclasses.dataclass
class _Song:
    samples: Future[Samples | None]
    """Decoded on a thread, as a long piece would stall the game."""
    level: float = 0.0
    voice: Voice | None = None


class Sounds:
    """Effects, `Sound`s and music each have voices of their own, so none can cut another."""

    def __init__(self) -> None:
        self._samples: dict[Path, Samples | None] = {}
        self._asked: list[tuple[Path, float, float]] = []
        self._effects: list[tuple[Voice, float | None]] = []
        """Each with its volume, unless that is settled."""
        self._cues: dict[Node, _Cue] = {}
        self._songs: dict[Path, _Song] = {}
        self._decoder = ThreadPoolExecutor(1)

    def play(self, path: Path, volume: float = 1, pitch: float = 1) -> None:
        self._asked = [*self._asked[1 - MAX_EFFECTS :], (path, volume, pitch)]

    def follow(self, state: State, elapsed: float, halted: bool = False) -> None:
        """Call once a frame, with the seconds since the last."""
        volumes = state.resource(Volumes)
        buses = {bus: volumes[bus] * volumes["master"] for bus in volumes}
        self._follow_effects(buses["effects"], elapsed)
        self._follow_sounds(state, {} if halted or state.paused else buses)
        music = state.resources.get(Music)
        self._follow_music(state, music.track if music else Track(), buses["music"], elapsed)

    def close(self) -> None:
        """Fall silent. It can be used again."""
        held: list[_Cue | _Song] = [*self._cues.values(), *self._songs.values()]
        for voice in [*(voice for voice, _ in self._effects), *(each.voice for each in held)]:
            if voice is not None:
                voice.stop()
        self._samples, self._asked, self._effects, self._cues, self._songs = {}, [], [], {}, {}

    def _load(self, path: Path) -> Samples | None:
        if path not in self._samples:
            self._samples[path] = _decode(path)
        return self._samples[path]

    def _follow_effects(self, bus: float, elapsed: float) -> None:
        going: list[tuple[Voice, float | None]] = []
        for voice, volume in self._effects:
            voice.seconds_left -= elapsed
            if voice.seconds_left > -_LATENCY:
                going.append((voice, volume))
                if volume is not None:
                    voice.set_gains((volume * bus,))
            else:
                voice.stop()
        for path, volume, pitch in self._asked:
            if samples := self._load(path):
                going.append((Voice(samples, (volume * bus,), pitch), volume))
        going.sort(key=lambda effect: effect[0].seconds_left > 0)  # Those that are over go first.
        for voice, _ in going[:-MAX_EFFECTS]:
            voice.stop()
        self._effects, self._asked = going[-MAX_EFFECTS:], []

    def _follow_sounds(self, state: State, buses: Mapping[str, float]) -> None:
        old, self._cues = self._cues, {}
        for gains, node, sound in _loudest(state, buses):
            assert sound.file is not None
            settings = sound.file, sound.pitch, sound.loop, len(gains)
            cue = old.get(node)
            if cue and cue.settings == settings and cue.elapsed <= sound.elapsed:
                cue.voice.set_gains(gains)
                cue.elapsed, self._cues[node] = sound.elapsed, old.pop(node)
            elif samples := self._load(state.assets.path(sound.file)):
                # One that began within this frame is played whole, with its attack.
                slack = _SLOW_FRAME * sound.pitch
                start = sound.elapsed if sound.elapsed > slack else 0.0
                voice = Voice(samples, gains, sound.pitch, sound.loop, start)
                ends = math.inf if sound.loop else len(samples.frames) / samples.rate - slack
                self._cues[node] = _Cue(voice, settings, sound.elapsed, ends)
        for cue in old.values():
            if cue.elapsed < cue.ends:
                cue.voice.stop()
            else:  # It is over for the game, but the device has yet to play its tail.
                cue.voice.seconds_left = 0
                self._effects.append((cue.voice, None))

    def _follow_music(self, state: State, track: Track, bus: float, elapsed: float) -> None:
        wanted = None if track.file is None else state.assets.path(track.file)
        if wanted is not None and wanted not in self._songs:
            self._songs[wanted] = _Song(self._decoder.submit(_decode, wanted))
        change = elapsed / track.fade if track.fade else 1.0
        for path, song in list(self._songs.items()):
            if path != wanted:
                song.level -= change
            elif song.samples.done():
                song.level = min(song.level + change, 1.0)
            if path != wanted and song.level <= 0:
                del self._songs[path]
                if song.voice is not None:
                    song.voice.stop()
            elif song.voice is not None:
                song.voice.set_gains((song.level * bus,))
            elif song.samples.done() and (samples := song.samples.result()):
                song.voice = Voice(samples, (song.level * bus,), loop=True)


def _loudest(
    state: State, buses: Mapping[str, float]
) -> list[tuple[tuple[float, ...], Node, Sound]]:
    if not (buses and state.store.count(Sound)):
        return []
    found = active_camera(state)
    ear = None if found is None else focus_of(state, *found)
    heard = []
    for node, sound in state.store.all(Sound):
        if sound.playing and sound.file and sound.file == sound.elapsed_in:
            shares: tuple[float, ...] = (1.0,)
            if sound.range is not None and ear is not None:
                shares = _ears((node.global_position - ear) / sound.range)
            gains = tuple(share * sound.volume * buses[sound.bus] for share in shares)
            if any(gains):
                heard.append((gains, node, sound))
    return heapq.nlargest(MAX_SOUNDS, heard, key=lambda each: max(each[0]))


def _ears(offset: Vec2) -> tuple[float, float]:
    """What reaches the left and the right ear from a place, which is given in ranges."""
    loudness = max(1 - offset.length(), 0)
    pan = min(max(2 * offset.x, -1), 1) * _WIDEST_PAN
    return loudness * min(1 - pan, 1), loudness * min(1 + pan, 1)


def _decode(path: Path) -> Samples | None:
    try:
        samples = read_samples(path)
    except LoadError as error:
        say(error, sys.stderr)
        return None
    return samples if len(samples.frames) else None
