"""The `animation` system. Clocks run in columns, and Python sees a sprite when its frame is up."""

import functools
import itertools
import math
from bisect import bisect_right
from typing import TypeAlias

import numpy as np

from ecs_keep.components.animation import AnimatedSprite, Clip
from ecs_keep.components.checks import write
from ecs_keep.components.errors import LoadError
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.clips import animations_of
from ecs_keep.systems.part import Part
from ecs_keep.systems.state import EPSILON, State

Timeline: TypeAlias = tuple[tuple[float, ...], bool]
"""When each frame starts and then when the clip ends; and whether it loops."""


@functools.lru_cache(maxsize=1024)
def _timeline(clip: Clip) -> Timeline:
    durations = (frame.duration for frame in clip.frames)
    return tuple(itertools.accumulate(durations, initial=0.0)), clip.loop


class Playback(Part):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changed = self.watch(AnimatedSprite)
        self._table = state.store.table(AnimatedSprite)
        self._table.add_column("timeline", object, None)
        self._table.add_column("rate", np.float64, 0.0)
        self._table.add_column("due", np.float64, math.inf)  # The `elapsed` that ends the frame.

    def advance(self) -> None:
        for node in self._changed.drain() if self._changed else ():
            if (sprite := node._components.get(AnimatedSprite)) is not None:
                self._cue(sprite)
        if not self.state.store.count(AnimatedSprite):
            return
        table, dt = self._table, self.state.dt
        elapsed, fade_left = table["elapsed"], table["fade_left"]
        elapsed += table["rate"] * dt
        if fade_left.any():
            fade_left[:] = np.where(fade_left - dt > EPSILON, fade_left - dt, 0.0)
        self._move_on(np.flatnonzero(elapsed >= table["due"]).tolist())

    def _cue(self, sprite: AnimatedSprite) -> None:
        """Take up whatever was assigned to a sprite."""
        if sprite.begun not in (None, sprite.clip):
            rewind(sprite)
        write(sprite, "begun", sprite.clip)
        cells, row = self._table.cells, sprite._row
        cells["rate"][row], cells["due"][row] = 0.0, math.inf
        try:
            clip = animations_of(self.state.assets, sprite.animations).clips.get(sprite.clip)
        except LoadError as error:
            self.state.part(Art).report(error)
            return
        if clip is None:
            return
        last = len(clip.frames) - 1
        frame = cells["frame"][row] = min(sprite.frame, last)
        cells["ended"][row] = sprite.ended and frame == last and not clip.loop
        is_still = sprite.ended or (clip.loop and last == 0)
        if sprite.playing and sprite.speed and not is_still:
            starts, _ = cells["timeline"][row] = _timeline(clip)
            cells["rate"][row] = sprite.speed
            cells["due"][row] = starts[frame + 1] - starts[frame] - EPSILON

    def _move_on(self, rows: list[int]) -> None:
        """Find the frame that each of these sprites has reached, however far on it is."""
        cells = self._table.cells
        timelines, frames = cells["timeline"], cells["frame"]
        elapsed, due, ended = cells["elapsed"], cells["due"], []
        for row in rows:
            starts, loop = timelines[row]
            time = starts[frames[row]] + elapsed[row] + EPSILON
            if time >= starts[-1]:
                if not loop:
                    ended.append(row)
                    continue
                time %= starts[-1]
            following = bisect_right(starts, time)
            start = starts[following - 1]
            frames[row] = following - 1
            elapsed[row] = time - start - EPSILON if time - start > 2 * EPSILON else 0.0
            due[row] = starts[following] - start - EPSILON
        for row in sorted(ended, key=cells["entity"].__getitem__):
            self._end(row)

    def _end(self, row: int) -> None:
        cells, node = self._table.cells, self._table.nodes[row]
        assert node is not None
        last_frame = len(cells["timeline"][row][0]) - 2
        cells["frame"][row], cells["elapsed"][row], cells["ended"][row] = last_frame, 0.0, True
        cells["rate"][row], cells["due"][row] = 0.0, math.inf
        self.state.signals.send(node, "animation:ended", sender=node)


def rewind(sprite: AnimatedSprite) -> None:
    write(sprite, "frame", 0)
    write(sprite, "elapsed", 0.0)
    write(sprite, "ended", False)


def start_clip(sprite: AnimatedSprite, clip: str, blend: float) -> None:
    """Play a clip from its start, while the frame on show fades out over `blend` seconds."""
    write(sprite, "fade_clip", sprite.clip)
    write(sprite, "fade_frame", frame_on_show(sprite))
    write(sprite, "fade_time", blend)
    write(sprite, "fade_left", blend)
    rewind(sprite)
    sprite.clip = clip


def frame_on_show(sprite: AnimatedSprite) -> int:
    """`frame`, or 0 for a clip that has been assigned since the last step."""
    return sprite.frame if sprite.begun in (None, sprite.clip) else 0


def animation(state: State) -> None:
    state.part(Playback).advance()
