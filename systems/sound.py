"""The `sounds` system, music and volumes. The window's mixer plays what these describe."""

from collections.abc import Iterator, MutableMapping
from typing import Annotated

import msgspec

from ecs_keep.assets.cache import Assets, existing_file
from ecs_keep.assets.sounds import read_duration
from ecs_keep.components.sound import HIGHEST_PITCH, LOWEST_PITCH, Sound
from ecs_keep.core import (
    BuiltIn,
    FileName,
    KeepError,
    Node,
    about,
    as_text,
    checked,
    checker,
    suggest,
    write,
)
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import EPSILON, Resource, State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.animation.art import Art

_check_file = checker(FileName)
_check_level = checker(float, about("", ge=0))
_check_volume = checker(float, about("", ge=0, le=1))
_check_pitch = checker(float, about("", ge=LOWEST_PITCH, le=HIGHEST_PITCH))


class Volumes(Resource, MutableMapping[str, float]):
    """The player's choice, and no part of the game: neither saves nor the hash hold it."""

    lasting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._levels = dict.fromkeys(("master", "music", "effects"), 1.0)

    def __getitem__(self, bus: str) -> float:
        return self._levels[bus]

    def __setitem__(self, bus: str, volume: float) -> None:
        if as_text(bus, "volumes: the bus") not in self._levels:
            raise KeepError(f'volumes: there is no bus "{bus}".{suggest(bus, self._levels)}')
        self._levels[bus] = checked(_check_volume, volume, f'volumes["{bus}"]')

    def __delitem__(self, bus: str) -> None:
        raise KeepError(f'volumes: a bus cannot be removed. Set "{bus}" to 0.')

    def __iter__(self) -> Iterator[str]:
        return iter(self._levels)

    def __len__(self) -> int:
        return len(self._levels)

    def __repr__(self) -> str:
        return repr(self._levels)


class Track(msgspec.Struct, BuiltIn, frozen=True):
    file: FileName | None = None
    fade: Annotated[float, about("", ge=0)] = 0.0
    """The seconds in which it takes over from the one before."""


class Music(SavedResource[Track], saved_as="music", data=Track):
    track = Track()

    def outlast_scene(self) -> bool:
        return True

    def snapshot(self) -> Track:
        return self.track

    def restore(self, data: Track) -> None:
        self.track = data


def sounds(state: State) -> None:
    for node, sound in state.store.all(Sound):
        if not (sound.playing and sound.file) or sound.file != sound.elapsed_in:
            write(sound, "elapsed", 0.0)
            write(sound, "elapsed_in", sound.file)
        if not (sound.playing and sound.file):
            continue
        if sound.loop or sound.elapsed < duration_of(state, sound.file) - EPSILON:
            write(sound, "elapsed", sound.elapsed + state.dt * sound.pitch)
        else:
            write(sound, "playing", False)
            write(sound, "elapsed", 0.0)
            state.signals.send(node, "sound:ended", sender=node)


def duration_of(state: State, file: str) -> float:
    """In seconds, or 0 for a file that cannot be played."""
    return state.resource(Art).attempt(Assets.load, file, read_duration) or 0.0


def problems(state: State) -> Iterator[Problem]:
    for node, sound in state.store.all(Sound):
        try:
            if sound.file is not None:
                state.assets.load(sound.file, read_duration)
            elif sound.playing:
                yield problem(node, "its Sound will be silent. Give it a file.")
        except KeepError as error:
            yield problem(node, f"its Sound will be silent: {error}")


@verb
def play_sound(node: Node, file: str, volume: float = 1, pitch: float = 1) -> None:
    """Play a sound file once. It is silent with no window or no sound device."""
    state = state_of(node)
    volume = checked(_check_level, volume, "play_sound: the volume")
    pitch = checked(_check_pitch, pitch, "play_sound: the pitch")
    # Looked for even when silent, so that a test finds the mistake before a player does.
    path = state.assets.load(file, existing_file)
    if state.on_sound is not None:
        state.on_sound(path, volume, pitch)


@verb
def play_music(node: Node, file: str, fade: float = 0) -> None:
    """Loop a file as the music, fading over from the last. If it is on already, it plays on."""
    state = state_of(node)
    name = checked(_check_file, file, "play_music: the file")
    state.assets.load(name, read_duration)
    state.resource(Music).track = Track(name, checked(_check_level, fade, "play_music: the fade"))


@verb
def stop_music(node: Node, fade: float = 0) -> None:
    """Let the music die away in so many seconds."""
    fade = checked(_check_level, fade, "stop_music: the fade")
    state_of(node).resource(Music).track = Track(None, fade)
