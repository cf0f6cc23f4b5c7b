"""The `animation` system. Clocks run in columns, and so do loops of evenly timed frames."""

import functools
import itertools
import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from ecs_keep.components.animation import AnimatedSprite, Clip
from ecs_keep.core import LoadError, write
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.runtime.signals import MAX_PER_STEP
from ecs_keep.runtime.state import EPSILON, Resource, State
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.clips import animations_of
from ecs_keep.systems.animation.kernels import Clocks, tick


class Timeline(NamedTuple):
    durations: tuple[float, ...]
    starts: tuple[float, ...]
    """When each frame starts, and then when the clip ends."""
    loop: bool
    beat: float
    """The one duration of all the frames of a loop, or else 0."""
    signals: tuple[str, ...]
    """Each frame's, or none at all."""


@functools.lru_cache(maxsize=1024)
def _timeline(clip: Clip) -> Timeline:
    durations = tuple(frame.duration for frame in clip.frames)
    starts = tuple(itertools.accumulate(durations, initial=0.0))
    signals = tuple(frame.signal for frame in clip.frames)
    if any(signals):
        return Timeline(durations, starts, clip.loop, 0.0, signals)
    beat = durations[0] if clip.loop and len(set(durations)) == 1 else 0.0
    return Timeline(durations, starts, clip.loop, beat, ())


class Playback(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changed = self.watch(AnimatedSprite)
        self._table = state.store.table(AnimatedSprite)
        self._table.add_column("timeline", object, None)
        self._table.add_column("beat", np.float64, 0.0)
        self._table.add_column("frame_count", np.int64, 1)
        self._table.add_column("rate", np.float64, 0.0)
        self._table.add_column("due", np.float64, math.inf)  # The `elapsed` that ends the frame.

    def advance(self) -> None:
        if self._changed:
            for node in self._changed.drain():
                if (sprite := components_of(node).get(AnimatedSprite)) is not None:
                    self._cue(sprite)
        if not self.state.store.count(AnimatedSprite):
            return
        if len(rows := tick(self._table.named[Clocks], self.state.dt)):
            self._move_on(rows.tolist())

    def _cue(self, sprite: AnimatedSprite) -> None:
        """Take up whatever was assigned to a sprite."""
        if sprite.begun not in (None, sprite.clip):
            rewind(sprite)
        write(sprite, "begun", sprite.clip)
        cells, row = self._table.cells, row_of(sprite)
        cells["rate"][row], cells["due"][row] = 0.0, math.inf
        try:
            clip = animations_of(self.state.assets, sprite.animations).clips.get(sprite.clip)
        except LoadError as error:
            self.state.resource(Art).report(error)
            return
        if clip is None:
            return
        last = len(clip.frames) - 1
        frame = cells["frame"][row] = min(sprite.frame, last)
        cells["ended"][row] = sprite.ended and frame == last and not clip.loop
        is_still = sprite.ended or (clip.loop and last == 0 and not clip.frames[0].signal)
        if sprite.playing and sprite.speed and not is_still:
            timeline = cells["timeline"][row] = _timeline(clip)
            cells["beat"][row], cells["frame_count"][row] = timeline.beat, last + 1
            cells["rate"][row] = sprite.speed
            cells["due"][row] = timeline.durations[frame] - EPSILON
            if timeline.signals and sprite.announced != frame:
                self._announce(row, frame, 1)

    def _move_on(self, rows: list[int]) -> None:
        """Find the frame that each of these sprites has reached, however far on it is."""
        cells = self._table.cells
        timelines, frames = cells["timeline"], cells["frame"]
        elapsed, due, ended = cells["elapsed"], cells["due"], []
        begun: list[tuple[int, int, int]] = []
        for row in rows:
            durations, starts, loop, _, signals = timelines[row]
            time, laps = starts[frames[row]] + elapsed[row] + EPSILON, 0.0
            if time >= starts[-1]:
                if not loop:
                    ended.append(row)
                    if signals:
                        begun.append((row, frames[row] + 1, len(signals) - 1 - frames[row]))
                    continue
                laps, time = divmod(time, starts[-1])
            following = bisect_right(starts, time)
            if signals:
                count = int(laps) * len(signals) + following - 1 - frames[row]
                begun.append((row, frames[row] + 1, count))
            start = starts[following - 1]
            frames[row] = following - 1
            elapsed[row] = time - start - EPSILON if time - start > 2 * EPSILON else 0.0
            due[row] = durations[following - 1] - EPSILON
        for row, first, count in sorted(begun, key=lambda each: cells["entity"][each[0]]):
            self._announce(row, first, count)
        for row in sorted(ended, key=cells["entity"].__getitem__):
            self._end(row)

    def _announce(self, row: int, first: int, count: int) -> None:
        """Emit the signals of so many frames, going round the clip from `first`."""
        cells, node = self._table.cells, self._table.nodes[row]
        assert node is not None
        signals = cells["timeline"][row].signals
        frames = (signals[number % len(signals)] for number in range(first, first + count))
        for signal in itertools.islice(filter(None, frames), MAX_PER_STEP):
            self.state.signals.send(node, signal, sender=node)
        cells["announced"][row] = (first + count - 1) % len(signals)

    def _end(self, row: int) -> None:
        cells, node = self._table.cells, self._table.nodes[row]
        assert node is not None
        last_frame = cells["frame_count"][row] - 1
        cells["frame"][row], cells["elapsed"][row], cells["ended"][row] = last_frame, 0.0, True
        cells["rate"][row], cells["due"][row] = 0.0, math.inf
        self.state.signals.send(node, "animation:ended", sender=node)


def rewind(sprite: AnimatedSprite) -> None:
    write(sprite, "frame", 0)
    write(sprite, "elapsed", 0.0)
    write(sprite, "ended", False)
    write(sprite, "announced", -1)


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
    state.resource(Playback).advance()
