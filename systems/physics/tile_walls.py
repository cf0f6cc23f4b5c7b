"""Keeps the solid tiles in the arrays that the kernels read."""

import numpy as np

from ecs_keep.components.tiles import TileMap
from ecs_keep.core import Node, Store
from ecs_keep.core.inner import row_of
from ecs_keep.core.tile_grid import NO_TILE, TileGrid, changed_box, tile_array
from ecs_keep.systems.physics.records import SHEET, Tiles, layer_bits
from ecs_keep.systems.verbs.tiles import tile_frame

_Sizes = list[tuple[Node, list[tuple[int, int]]]]


class TileWalls:
    def __init__(self) -> None:
        self.arrays = Tiles(np.empty(0, SHEET), np.empty(0, np.uint8))
        self._grids: dict[Node, list[TileGrid]] = {}

    def refresh(self, store: Store) -> None:
        """Repaint only what changed, unless a layer came, went or was resized."""
        old, cells = self._grids, self.arrays.cells
        self._grids = {
            node: grids
            for node, tile_map in store.all(TileMap)
            if (grids := [each.tiles for each in tile_map.layers if each.solid and each.tiles])
        }
        if _sizes(old) != _sizes(self._grids):
            sizes = map(_size, self._grids.values())
            old, cells = {}, np.zeros(sum(columns * rows for columns, rows in sizes), np.uint8)
        sheets, first = [], 0
        for node, grids in self._grids.items():
            (columns, rows), tile_map = _size(grids), node[TileMap]
            sheet = cells[first : first + columns * rows].reshape(rows, columns)
            for grid, before in zip(grids, old.get(node, [TileGrid()] * len(grids)), strict=True):
                if grid is not before and (box := changed_box(grid, before)):
                    left, top, right, bottom = box
                    window = sheet[top:bottom, left:right]
                    window[:] = 0
                    for each in grids:
                        solid = tile_array(each, box) != NO_TILE
                        window[: solid.shape[0], : solid.shape[1]] |= solid
            if tile_map.collision and (frame := tile_frame(node, tile_map)):
                place = *frame[0], *frame[1]
                sheets.append(
                    (row_of(node), layer_bits(tile_map.layer), first, columns, rows, *place)
                )
            first += columns * rows
        self.arrays = Tiles(np.array(sheets, SHEET), cells)


def _size(grids: list[TileGrid]) -> tuple[int, int]:
    return max(grid.width for grid in grids), max(grid.height for grid in grids)


def _sizes(maps: dict[Node, list[TileGrid]]) -> _Sizes:
    return [(node, [(grid.width, grid.height) for grid in grids]) for node, grids in maps.items()]
