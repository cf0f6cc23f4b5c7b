"""Draws the wedges of `Sight`s, and `Fog`."""

import math

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.senses import Blocks, Fog, Sight
from ecs_keep.core import Node
from ecs_keep.core.inner import is_shown
from ecs_keep.render import quads
from ecs_keep.render.atlas import Page
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.quads import Quads
from ecs_keep.render.view import View
from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.state import State
from ecs_keep.systems.physics.shapes import Box
from ecs_keep.systems.senses.explored import farthest_of, lifters, mark
from ecs_keep.systems.senses.records import Eye
from ecs_keep.systems.senses.views import Views, eye_of

_MOST_SQUARES = 256  # Along a side of the view. Farther out, only every so many are looked at.
_FINEST = 8  # Pixels of the fog's picture to a square.


def wedges(state: State, poses: Poses, view: View) -> dict[int, Quads]:
    """The triangles of every coloured `Sight` in view, by sort layer."""
    batches: dict[int, list[Quads]] = {}
    lens, bounds = view.world, _bounds(view)
    for node, sight in state.store.all(Sight):
        if sight.color is None or not is_shown(node):
            continue
        eye = eye_of(node, sight, poses.of(node))
        if _reaches(eye, bounds):
            rim = state.resource(Views).outline(eye)
            corners = np.empty((len(rim), 4, 2))
            corners[:] = eye.x, eye.y
            corners[:, 1], corners[:, 2] = rim, np.roll(rim, -1, axis=0)
            xs, ys = np.moveaxis(corners * lens.scale + (lens.x, lens.y), 2, 0)
            batch = quads.flat_batch(xs, ys, quads.ink(sight.color))
            batches.setdefault(sight.sort_layer, []).append(batch)
    return {layer: quads.joined(each) for layer, each in batches.items()}


class FogPictures:
    def __init__(self, state: State) -> None:
        self._state = state
        self._pages: dict[Node, Page] = {}

    def in_view(self, poses: Poses, view: View) -> Quads:
        """A picture over the whole view for each shown `Fog`."""
        old, self._pages, rows, bounds = self._pages, {}, [], _bounds(view)
        for node, fog in self._state.store.all(Fog):
            if not is_shown(node):
                continue
            pixels, (left, top, right, bottom) = self._picture(fog, poses, bounds)
            page = old.get(node)
            if page is None or page.pixels.shape != pixels.shape:
                page = Page(pixels)
            page.pixels, page.revision, self._pages[node] = pixels, page.revision + 1, page
            edges = *view.world.to_pixels((left, top)), *view.world.to_pixels((right, bottom))
            rows.append(quads.box(edges, quads.ink(fog.color), page.whole()))
        return quads.batch(rows)

    def _picture(self, fog: Fog, poses: Poses, bounds: Box) -> tuple[NDArray[np.uint8], Box]:
        """White, as thick as the fog is, and the part of the world that it covers."""
        from PIL import Image

        size, (left, top, right, bottom) = fog.cell_size, bounds
        if not max(map(abs, bounds)) < 1e15 * size:
            return np.full((1, 1, 4), 255, np.uint8), bounds
        now: Blocks = {}
        for bearer, sight in lifters(self._state, fog):
            eye = eye_of(bearer, sight, poses.of(bearer), farthest_of(fog))
            if _reaches(eye._replace(range=eye.range + 2 * size), bounds):
                mark(self._state, now, eye, size)
        stride = max(math.ceil(max(right - left, bottom - top) / size / _MOST_SQUARES), 1)
        side = stride * size
        columns, rows = (
            (math.floor(low / side) - 1 + np.arange(math.ceil((high - low) / side) + 3)) * stride
            for low, high in ((left, right), (top, bottom))
        )
        known = _bits(fog.blocks if fog.blocks_size == size else {}, columns, rows)
        thickness = np.where(_bits(now, columns, rows), 0, np.where(known, fog.dim * 255, 255))
        finer = min(max(2 * _MOST_SQUARES // max(thickness.shape), 1), _FINEST)
        pixels = np.full((len(rows) * finer, len(columns) * finer, 4), 255, np.uint8)
        soft = Image.fromarray(thickness.round().astype(np.uint8))
        pixels[..., 3] = np.asarray(soft.resize(pixels.shape[1::-1], Image.Resampling.BILINEAR))
        x, y = float(columns[0]) * size, float(rows[0]) * size
        return pixels, (x, y, x + len(columns) * side, y + len(rows) * side)


def _bits(blocks: Blocks, columns: Ints, rows: Ints) -> NDArray[np.bool_]:
    (xs, across), (ys, down) = (np.unique(at >> 3, return_inverse=True) for at in (columns, rows))
    words = np.array([[blocks.get((x, y), 0) for x in xs.tolist()] for y in ys.tolist()], np.int64)
    shifts = 8 * (rows[:, None] & 7) + (columns & 7)
    return np.asarray(words[down[:, None], across] >> shifts & 1, np.bool_)


def _bounds(view: View) -> Box:
    area = view.area
    return *view.world.from_pixels(area[:2]), *view.world.from_pixels((area.right, area.bottom))


def _reaches(eye: Eye, bounds: Box) -> bool:
    left, top, right, bottom = bounds
    return max(left - eye.x, eye.x - right, top - eye.y, eye.y - bottom) <= eye.range
