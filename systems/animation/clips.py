"""Reads `.anim` files."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.json_reader import json_file, misfit
from ecs_keep.assets.sprite_sheets import (
    MAX_CELLS,
    Cell,
    Grid,
    Picture,
    Rect,
    Run,
    cut,
    meta_path,
    read_atlas,
)
from ecs_keep.components.animation import DEFAULT_FPS, FEET, Animations, Clip, Frame
from ecs_keep.core import FileName, Vec2
from ecs_keep.core.validation import check_record

FASTEST = 1e6
"""In frames a second. Its inverse is the slowest."""

Pivot: TypeAlias = Annotated[Vec2, msgspec.Meta(extra={"finite": True})]
Positive: TypeAlias = Annotated[float, msgspec.Meta(ge=1 / FASTEST, le=FASTEST)]

_NO_CLIPS = Animations()


class FrameEntry(msgspec.Struct):
    region: str = ""
    crop: Rect | None = None
    texture: FileName | None = None
    duration: Positive | None = None
    pivot: Pivot | None = None
    signal: str = ""


class ClipEntry(msgspec.Struct):
    fps: Positive = DEFAULT_FPS
    loop: bool = True
    pivot: Pivot = FEET
    frames: list[str | FrameEntry] = []
    grid: Grid | None = None
    cells: Cell | Run | None = None


class AnimFile(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    sheet: FileName | None = None
    clips: Mapping[str, ClipEntry]


def animations_of(assets: Assets, source: Animations | str | None) -> Animations:
    """The value of `AnimatedSprite.animations`, read from its file if it names one."""
    if isinstance(source, str):
        return assets.load(source, _ReadWith(assets))
    return source or _NO_CLIPS


@dataclasses.dataclass(frozen=True)
class _ReadWith:
    """Unlike a `partial` it equals its like, so that `Assets.load` remembers what it gave."""

    assets: Assets

    def __call__(self, path: Path) -> Animations:
        return read_animations(path, self.assets)


def pictures_in(animations: Animations) -> Iterator[tuple[str, Picture]]:
    """The picture of each frame, with the name of its clip."""
    for name, clip in animations.clips.items():
        for frame in clip.frames:
            yield name, Picture(frame.texture or animations.sheet, frame.region, frame.crop)


def read_animations(path: Path, assets: Assets | None = None) -> Animations:
    """Files that are read with the same `assets` read a sheet that they share once."""
    folder = path.absolute().parent
    with json_file(path, AnimFile) as file:
        reader = _ClipReader(assets or Assets(folder), folder, file.sheet)
        clips = {
            name: reader.clip(entry, f".clips[{name!r}]") for name, entry in file.clips.items()
        }
    animations = Animations(sheet=reader.sheet, clips=clips)
    check_record(animations)
    return animations


class _ClipReader:
    def __init__(self, assets: Assets, folder: Path, sheet: str | None) -> None:
        self.assets, self.folder = assets, folder
        self.sheet = None if sheet is None else folder / sheet
        self.room = MAX_CELLS
        self.runs: dict[str, list[str]] = {}
        # Clips play without their pictures, so a missing one is left for `problems` to tell.
        if self.sheet and all(map(os.path.isfile, [self.sheet, meta_path(self.sheet)])):
            self.runs = assets.load(str(self.sheet), read_atlas).runs

    def clip(self, entry: ClipEntry, place: str) -> Clip:
        if bool(entry.frames) == (entry.cells is not None) or (entry.frames and entry.grid):
            raise misfit(place, 'needs either "frames", or else a "grid" and its "cells".')
        if entry.cells is None:
            frames = self._listed(entry.frames, f"{place}.frames")
        else:
            frames = self._from_grid(entry.grid, entry.cells, place)
        return Clip([self._frame(frame, entry) for frame in frames], entry.loop)

    def _listed(self, frames: list[str | FrameEntry], place: str) -> Iterator[FrameEntry]:
        for number, given in enumerate(frames):
            frame = FrameEntry(given) if isinstance(given, str) else given
            if self.sheet is None and frame.texture is None:
                raise misfit(f"{place}[{number}]", 'has no picture. Give the file a "sheet".')
            runs = {} if frame.texture else self.runs
            regions = runs.get(frame.region, [frame.region])
            self.room -= len(regions)
            if self.room < 0:
                raise misfit(place, f"takes the file past the limit of {MAX_CELLS:,} cells.")
            for index, region in enumerate(regions):  # A run signals once, as it begins.
                signal = "" if index else frame.signal
                yield msgspec.structs.replace(frame, region=region, signal=signal)

    def _from_grid(self, grid: Grid | None, cells: Cell | Run, place: str) -> Iterator[FrameEntry]:
        if grid is None:
            raise misfit(place, 'needs a grid, as in "grid": {"cell": [16, 16]}.')
        if self.sheet is None:
            raise misfit(place, 'has no picture to cut. Give the file a "sheet".')
        size = self.assets.picture(str(self.sheet)).size
        rects = cut(grid, size, cells, f"{place}.cells", self.room)
        self.room -= len(rects)
        return (FrameEntry(crop=rect) for rect in rects)

    def _frame(self, frame: FrameEntry, clip: ClipEntry) -> Frame:
        texture = None if frame.texture is None else self.folder / frame.texture
        duration = frame.duration or 1 / clip.fps
        pivot = frame.pivot or clip.pivot
        return Frame(frame.region, duration, pivot, frame.crop, texture, frame.signal)
