"""Tiled's tile layers."""

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.tiles import Tile, TileLayer, TileMap
from ecs_keep.core import KeepError, Vec2
from ecs_keep.levels.grids import mask_layer, renumber, tile_layer
from ecs_keep.levels.rules import PLAIN, Ground, Rules
from ecs_keep.levels.sources import Sources
from ecs_keep.levels.tiled.properties import true_names
from ecs_keep.levels.tiled.tilesets import FLIP_X, FLIP_Y, TRANSPOSE, Tileset, Tilesets

_TILE_BYTES = 1024
"""What a distinct tile is charged against the level's size."""


class TileMaps:
    """Makes the `TileMap` of each layer of one map."""

    def __init__(self, cell: Vec2, tilesets: Tilesets, rules: Rules, sources: Sources) -> None:
        self._cell, self._tilesets, self._rules, self._sources = cell, tilesets, rules, sources
        self.flags = sorted(
            {name for each in tilesets.all for v in each.values.values() for name in true_names(v)}
        )
        """The properties that are true of any tile."""

    def make(
        self, name: str, cells: NDArray[np.uint32], ground: Ground, tint: tuple[int, ...]
    ) -> TileMap:
        gids, tiles = renumber(cells)
        self._sources.spend(len(gids) * _TILE_BYTES)
        tileset: list[Tile] = []
        frames: list[Tile] = []
        for number, gid in enumerate(gids):
            try:
                tileset.append(self._tile(gid, frames, len(gids)))
            except KeepError as error:
                row, column = divmod(int(np.argmax(tiles == number)), tiles.shape[1])
                raise KeepError(f"column {column}, row {row}: {error}") from None
        layers = [tile_layer(name, tiles, ground, color=tint), *self._masks(gids, tiles)]
        return TileMap(tile_size=self._cell.x, layers=layers, tileset=tileset + frames)

    def _masks(self, gids: list[int], tiles: NDArray[np.int32]) -> list[TileLayer]:
        grounds = {
            flag: ground for flag in self.flags if (ground := self._rules.of([flag])) != PLAIN
        }
        numbers: dict[str, list[int]] = {flag: [] for flag in grounds}
        for number, (tileset, local) in enumerate(map(self._tilesets.find, gids)):
            for flag in true_names(tileset.values.get(local, {})):
                numbers.get(flag, []).append(number)
        return [
            mask_layer(flag, tiles, numbers[flag], ground, self._sources)
            for flag, ground in grounds.items()
            if numbers[flag]
        ]

    def _tile(self, gid: int, frames: list[Tile], first_frame: int) -> Tile:
        """The look of a global id. Any that its animation needs are added to `frames`."""
        tileset, number = self._tilesets.find(gid)
        box = self._cell if tileset.data.tilerendersize == "grid" else tileset.art(number).size
        turns = []
        for frame, seconds in tileset.frames(number):
            turns.append((first_frame + len(frames), seconds))
            frames.append(self._look(tileset, frame, gid, box))
        return self._look(tileset, number, gid, box, tuple(turns))

    def _look(
        self,
        tileset: Tileset,
        number: int,
        flips: int,
        box: Vec2,
        frames: tuple[tuple[int, float], ...] = (),
    ) -> Tile:
        """A tile drawn in a box that stands on the bottom left corner of its cell."""
        art = tileset.art(number)
        size, shift = tileset.fit(art, box)
        if flips & TRANSPOSE:
            size, box = Vec2(size.y, size.x), Vec2(box.y, box.x)
        offset = Vec2(0, self._cell.y - box.y) + (box - size) / 2 + shift
        squash = self._cell.x / self._cell.y  # Undoes the stretch of a node with oblong cells.
        return Tile(
            **art._asdict(),
            size=None if size == self._cell else Vec2(size.x, size.y * squash),
            offset=Vec2(offset.x, offset.y * squash),
            transpose=bool(flips & TRANSPOSE),
            flip_x=bool(flips & FLIP_X),
            flip_y=bool(flips & FLIP_Y),
            frames=frames,
        )
