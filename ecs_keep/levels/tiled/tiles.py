"""Tiled's tile layers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.tiles import Tile, TileMap
from ecs_keep.core import KeepError, Vec2
from ecs_keep.levels.grids import mask_layer, renumber, tile_layer
from ecs_keep.levels.rules import PLAIN, Ground, Rules
from ecs_keep.levels.sources import Sources
from ecs_keep.levels.tiled.shapes import SHAPE_BYTES, TileShape, joined, shapes_of
from ecs_keep.levels.tiled.tilesets import FLIP_X, FLIP_Y, TRANSPOSE, Tileset, Tilesets

_TILE_BYTES = 1024
"""What a distinct tile is charged against the level's size."""
Tint = tuple[int, ...]


class Made(NamedTuple):
    tile_map: TileMap
    walls: list[tuple[TileShape, Ground]]
    """The named shapes that are not whole cells, from the layer's corner."""
    has_shapes: bool


class TileMaps:
    """Makes the `TileMap` of each layer of one map."""

    def __init__(
        self, cell: Vec2, tilesets: Tilesets, rules: Rules, sources: Sources, by_shapes: bool
    ) -> None:
        self._cell, self._tilesets, self._rules, self._sources = cell, tilesets, rules, sources
        self._by_shapes = by_shapes
        self.names = sorted({n for one in tilesets.all for t in one.values for n in one.names(t)})
        """All that any tile may be called."""

    def make(
        self, name: str, cells: NDArray[np.uint32], whole: Ground, shaped: Ground, tint: Tint
    ) -> Made:
        """`whole` is the ground of each tile's cell, and `shaped` that of its collision shapes."""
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
        shapes = list(map(self._shapes, gids))
        layers, walls = [tile_layer(name, tiles, whole, color=tint)], []
        for mask, ground, numbers, by_shapes in self._named(name, gids, shapes, shaped):
            odd = [n for n in numbers if by_shapes and shapes[n] and not self._fills(shapes[n])]
            if plain := sorted({*numbers} - {*odd}):
                layers.append(mask_layer(mask, tiles, plain, ground, self._sources))
            walls += [(shape, ground) for shape in joined(self._placed(tiles, odd, shapes))]
        tile_map = TileMap(tile_size=self._cell.x, layers=layers, tileset=tileset + frames)
        return Made(tile_map, walls, any(shapes))

    def _named(
        self, layer: str, gids: list[int], shapes: list[list[TileShape]], shaped: Ground
    ) -> Iterator[tuple[str, Ground, list[int], bool]]:
        """Each name that gives some tiles a ground, their numbers, and whether shapes count."""
        if shaped != PLAIN:
            yield f"shapes:{layer}", shaped, [n for n, own in enumerate(shapes) if own], True
        numbers: dict[str, list[int]] = {}
        for number, (tileset, local) in enumerate(map(self._tilesets.find, gids)):
            for name in tileset.names(local):
                numbers.setdefault(name, []).append(number)
        for name in sorted(numbers):
            if (ground := self._rules.of([name])) != PLAIN:
                yield name, ground, numbers[name], self._by_shapes

    def _shapes(self, gid: int) -> list[TileShape]:
        """From the top left of its cell."""
        tileset, number = self._tilesets.find(gid)
        box = self._box(tileset, number)
        shapes = shapes_of(tileset, number, gid, box)
        self._sources.spend_on_copy(shapes)
        rise = Vec2(0, self._cell.y - (box.x if gid & TRANSPOSE else box.y))
        return [shape.moved(rise) for shape in shapes]

    def _fills(self, shapes: list[TileShape]) -> bool:
        return [(each.kind, each.bounds) for each in shapes] == [("rectangle", (0, 0, *self._cell))]

    def _placed(
        self, tiles: NDArray[np.int32], numbers: list[int], shapes: list[list[TileShape]]
    ) -> Iterator[TileShape]:
        if not numbers:
            return
        used = np.isin(tiles, numbers)
        sizes = np.array([sum(SHAPE_BYTES + 64 * len(s.points) for s in own) for own in shapes])
        self._sources.spend(int(np.bincount(tiles[used], minlength=len(sizes)) @ sizes))
        for row, column in np.argwhere(used).tolist():
            corner = Vec2(column * self._cell.x, row * self._cell.y)
            yield from (shape.moved(corner) for shape in shapes[tiles[row, column]])

    def _box(self, tileset: Tileset, number: int) -> Vec2:
        return self._cell if tileset.data.tilerendersize == "grid" else tileset.art(number).size

    def _tile(self, gid: int, frames: list[Tile], first_frame: int) -> Tile:
        """The look of a global id. Any that its animation needs are added to `frames`."""
        tileset, number = self._tilesets.find(gid)
        box = self._box(tileset, number)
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
