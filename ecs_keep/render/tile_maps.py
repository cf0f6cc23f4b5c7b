"""Draws the part of each `TileMap` that is in view."""

import bisect
import functools
import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.tiles import Tile, TileLayer, TileMap
from ecs_keep.core import Node, Vec2
from ecs_keep.core.inner import entity_of, is_shown
from ecs_keep.core.placement import Placement
from ecs_keep.core.tile_grid import NO_TILE, tile_rows
from ecs_keep.render import quads
from ecs_keep.render.atlas import FLAT, Page, Patch
from ecs_keep.render.grid_culling import Cells, cells_in_view, mosaic
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.quads import Quads, Row
from ecs_keep.render.sprite_batch import Rank
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import View
from ecs_keep.runtime.state import EPSILON, State
from ecs_keep.systems.physics.shapes import Box

_LEAST_DETAIL = 3
"""A tile that is fewer pixels across than this is drawn as its mean colour."""

_SPARE_TILES = tuple(
    Tile(color=color)
    for color in (
        (92, 74, 66),
        (52, 42, 48),
        (84, 122, 72),
        (66, 98, 138),
        (166, 132, 84),
        (140, 72, 64),
        (112, 88, 132),
        (128, 132, 136),
    )
)
"""For the numbers past the end of a tileset, in turn."""


class Palette:
    """A tileset as one quad for each tile number, in cells from the cell's top left."""

    def __init__(self, tile_map: TileMap, pictures: Textures) -> None:
        self.tileset, self.tile_size = tile_map.tileset, tile_map.tile_size
        self._tiles = self.tileset + _SPARE_TILES
        self._patches = [
            pictures.patch(tile.texture, tile.atlas_region, tile.crop, tile.color_key)
            for tile in self._tiles
        ]
        self.quads = quads.batch(list(map(self._quad, self._tiles, self._patches)))
        self.spill = float(abs(self.quads[:, : quads.Y.stop] - 0.5).max()) - 0.5
        self._clips = [
            (number, tile.frames, list(itertools.accumulate(time for _, time in tile.frames)))
            for number, tile in enumerate(self.tileset)
            if any(time for _, time in tile.frames)
        ]

    def fits(self, tile_map: TileMap) -> bool:
        return tile_map.tileset is self.tileset and tile_map.tile_size == self.tile_size

    def entries(self, numbers: NDArray[np.int32], time: float) -> NDArray[np.int32]:
        """Which entry each tile number shows at this time. `NO_TILE` stays as it is."""
        if numbers.max() >= len(self._tiles):
            numbers = np.where(numbers < len(self._tiles), numbers, self._spare(numbers))
        if not self._clips:
            return numbers
        shows = np.arange(len(self._tiles) + 1, dtype=np.int32)
        shows[NO_TILE] = NO_TILE
        for number, frames, ends in self._clips:
            frame = frames[bisect.bisect_right(ends, (time + EPSILON) % ends[-1])][0]
            shows[number] = frame if frame < len(self.tileset) else self._spare(frame)
        return shows[numbers]

    @functools.cached_property
    def mean_colors(self) -> NDArray[np.uint32]:
        """Each entry as one RGBA pixel, and last a clear one for `NO_TILE`."""
        means = [*map(_mean_color, self._tiles, self._patches), np.zeros(4)]
        return np.array(means).round().astype(np.uint8).view(np.uint32).ravel()

    def _spare(self, numbers: NDArray[np.int32] | int) -> NDArray[np.int32] | int:
        return len(self.tileset) + (numbers - len(self.tileset)) % len(_SPARE_TILES)

    def _quad(self, tile: Tile, patch: Patch) -> Row:
        us = quads.mirrored(quads.UPRIGHT_U) if tile.flip_x else quads.UPRIGHT_U
        vs = quads.mirrored(quads.UPRIGHT_V) if tile.flip_y else quads.UPRIGHT_V
        if tile.transpose:
            us, vs = vs, us
        left, top = tile.offset / self.tile_size
        width, height = Vec2(1, 1) if tile.size is None else tile.size / self.tile_size
        return quads.box(
            (left, top, left + width, top + height), quads.ink(tile.color), patch, us, vs
        )


def _mean_color(tile: Tile, patch: Patch) -> NDArray[np.float64]:
    tint = np.array([*tile.color, 255][:4], np.float64)
    if patch is FLAT:
        return tint
    x, y, width, height, page = patch
    pixels = Page.by_number[page].pixels[y : y + height, x : x + width].reshape(-1, 4) / 255
    cover = pixels[:, 3].sum()
    tint[:3] *= pixels[:, 3] @ pixels[:, :3] / (cover or 1)
    tint[3] *= cover / max(len(pixels), 1)
    return tint


class TileMaps:
    def __init__(self, state: State, pictures: Textures) -> None:
        self._state, self._pictures = state, pictures
        self._palettes: dict[Node, Palette] = {}
        self._mosaics: list[Page] = []

    def in_view(self, poses: Poses, view: View) -> list[tuple[Rank, Quads]]:
        """Each layer that shows, or each row of one that sorts by y, in screen pixels."""
        self._mosaics = []
        self._palettes = {node: each for node, each in self._palettes.items() if node.alive}
        drawn: list[tuple[Rank, Quads]] = []
        for node, tile_map, pose in self._shown(poses):
            x, y = view.world.to_pixels((pose.x, pose.y))
            side = tile_map.tile_size * view.world.scale
            grid = Placement(x, y, pose.rotation, pose.scale_x * side, pose.scale_y * side)
            for layer in (layer for layer in tile_map.layers if layer.visible):
                usual = 0 if layer.y_sort else tile_map.sort_layer
                sort_layer = float(usual if layer.sort_layer is None else layer.sort_layer)
                for row, batch in self._layer(layer, self._palette(node, tile_map), grid, view):
                    if row is None:
                        drawn.append(((sort_layer, pose.y, entity_of(node)), batch))
                    else:  # Whoever stands on its bottom edge is in front.
                        foot = pose.to_world((0, (row + 1) * tile_map.tile_size)).y
                        drawn.append(((sort_layer, foot, 0), batch))
        return drawn

    def bounds(self, poses: Poses) -> Iterator[Box]:
        for _, tile_map, pose in self._shown(poses):
            for layer in tile_map.layers:
                width, height = Vec2(layer.tiles.width, layer.tiles.height) * tile_map.tile_size
                xs, ys = zip(
                    *map(pose.to_world, itertools.product((0, width), (0, height))), strict=True
                )
                yield min(xs), min(ys), max(xs), max(ys)

    def _shown(self, poses: Poses) -> Iterator[tuple[Node, TileMap, Placement]]:
        for node, tile_map in self._state.store.all(TileMap):
            if is_shown(node):
                yield node, tile_map, poses.of(node)

    def _palette(self, node: Node, tile_map: TileMap) -> Palette:
        if node not in self._palettes or not self._palettes[node].fits(tile_map):
            self._palettes[node] = Palette(tile_map, self._pictures)
        return self._palettes[node]

    def _layer(
        self, layer: TileLayer, palette: Palette, grid: Placement, view: View
    ) -> list[tuple[int | None, Quads]]:
        """Its parts, each with its row, or with None if it is whole."""
        tiles, tint = layer.tiles, quads.ink(layer.color)
        cells = cells_in_view(grid, tiles.width, tiles.height, view.area, palette.spill)
        numbers = np.array([row[cells.columns] for row in tile_rows(tiles)[cells.rows]], np.int32)
        if not numbers.size:
            return []
        entries = palette.entries(numbers, self._state.time)
        if min(abs(grid.scale_x), abs(grid.scale_y)) >= _LEAST_DETAIL:
            batch = _detail(palette.quads, entries, cells, grid, tint)
            if not layer.y_sort:
                return [(None, batch)]
            ends = np.count_nonzero(entries != NO_TILE, axis=1).cumsum()
            return list(enumerate(np.split(batch, ends[:-1]), cells.rows.start))
        colors = palette.mean_colors[entries].view(np.uint8).reshape(*entries.shape, 4)
        batch, page = mosaic(colors, cells, grid, tint)
        self._mosaics.append(page)
        return [(None, batch)]


def _detail(
    palette: Quads, entries: NDArray[np.int32], cells: Cells, grid: Placement, tint: quads.Four
) -> Quads:
    rows, columns = np.nonzero(entries != NO_TILE)
    batch = palette.take(entries[rows, columns], 0)
    batch[:, quads.COLOR] *= np.array(tint, np.float32)
    # Neighbours work out a shared corner from the same whole number, so there is never a seam.
    batch[:, quads.X] += columns[:, None].astype(np.float32)
    batch[:, quads.Y] += rows[:, None].astype(np.float32)
    x, y = grid.to_world((cells.columns.start, cells.rows.start))
    return quads.placed(batch, x, y, *grid[2:])
