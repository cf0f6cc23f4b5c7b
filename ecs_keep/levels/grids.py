"""Turns an editor's cells into tile layers, and gives a level its navigation grid."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import Sprite
from ecs_keep.components.tiles import TileLayer, TileMap
from ecs_keep.core import Vec2
from ecs_keep.core.tile_grid import NO_TILE, TileGrid, tile_rows
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.outlines import Outline, paint
from ecs_keep.levels.rules import PLAIN, Ground
from ecs_keep.levels.sources import Sources, check_cells

_BAND_CELLS = 2**20


class Lattice(NamedTuple):
    """Where a grid lies."""

    corner: Vec2
    cell: Vec2
    columns: int
    rows: int

    @property
    def size(self) -> Vec2:
        return Vec2(self.cell.x * self.columns, self.cell.y * self.rows)

    def draft(self, name: str, *components: object) -> Draft:
        """A node on which a `TileMap` with tiles `cell.x` wide lies on this grid."""
        return Draft(name, [*components], self.corner, scale=(1.0, self.cell.y / self.cell.x))


def renumber(cells: NDArray[np.uint32]) -> tuple[list[int], NDArray[np.int32]]:
    """The values in use but 0, in order; and `cells`, overwritten with indexes into that list."""
    flat = cells.reshape(-1)
    bands = [flat[start : start + _BAND_CELLS] for start in range(0, flat.size, _BAND_CELLS)]
    values = np.unique(np.concatenate([np.zeros(1, np.uint32), *map(np.unique, bands)]))
    for band in bands:
        band.view(np.int32)[:] = np.searchsorted(values, band) - 1
    return values[1:].tolist(), flat.view(np.int32).reshape(cells.shape)


def tile_layer(name: str, tiles: NDArray[np.int32], ground: Ground, **look: Any) -> TileLayer:
    """A layer that takes over the array. Its empty rows are all one."""
    empty = np.full(tiles.shape[1], NO_TILE, np.int32)
    in_use = tiles.max(axis=1, initial=NO_TILE) != NO_TILE
    rows = (row if used else empty for row, used in zip(tiles, in_use, strict=True))
    return TileLayer(name=name, tiles=TileGrid(rows, len(empty)), **ground._asdict(), **look)


def mask_layer(
    name: str, tiles: NDArray[np.int32], numbers: Sequence[int], ground: Ground, sources: Sources
) -> TileLayer:
    """A hidden layer with those of the tiles that have one of these numbers."""
    sources.spend_on_grid(*tiles.shape[::-1])
    return tile_layer(
        name, np.where(np.isin(tiles, numbers), tiles, NO_TILE), ground, visible=False
    )


def layer_draft(name: str, lattice: Lattice, tile_map: TileMap, shown: bool) -> Draft:
    """A tile layer's node. One that shapes the ground stays shown, and hides its tiles instead."""
    draft = lattice.draft(name, tile_map)
    draft.visible = shown or any(_ground(layer) != PLAIN for layer in tile_map.layers)
    if draft.visible and not shown:
        tile_map.layers = [_hidden(layer) for layer in tile_map.layers]
    return draft


def level_draft(
    name: str,
    properties: Properties,
    area: Lattice,
    background: tuple[int, ...] | None,
    layers: list[Draft],
    outlines: Iterable[Outline],
    sources: Sources,
) -> Draft:
    """A level's root. `area` has the level's corner, and the cells to use if no layer has any."""
    root = Draft(name, [properties], children=layers)
    size = properties.size
    if background is not None and size.x and size.y:
        anchor = (-area.corner.x / size.x, -area.corner.y / size.y)
        root.components.append(Sprite(size=size, anchor=anchor, color=background))
    lattice = _navigation_lattice(area, size, layers)
    check_cells(lattice.columns, lattice.rows)
    blank = TileGrid([np.full(lattice.columns, NO_TILE, np.int32)] * lattice.rows, lattice.columns)
    masks = [
        TileLayer(name="grid", tiles=blank, visible=False),
        *_masks(outlines, lattice, sources),
    ]
    grid = TileMap(tile_size=lattice.cell.x, layers=masks)
    if lattice.corner == (0, 0) and lattice.cell.x == lattice.cell.y:
        root.components.append(grid)
    else:  # The root may not move or stretch, so it takes its grid from its first child.
        root.components.append(TileMap(tile_size=lattice.cell.x))
        root.children = [lattice.draft("navigation grid", grid), *layers]
    return root


def _navigation_lattice(area: Lattice, size: Vec2, layers: list[Draft]) -> Lattice:
    """The cells of the finest layer of those that matter most, laid over the level."""
    options = [(4, area.cell.x, area.cell, area.corner)]
    for draft in layers:
        for tile_map in (look for look in draft.looks() if isinstance(look, TileMap)):
            cell = Vec2(*(round(stretch * tile_map.tile_size) + 0.0 for stretch in draft.scale))
            options += [(_rank(layer), cell.x, cell, draft.position) for layer in tile_map.layers]
    _, _, cell, on_lattice = min(options, key=lambda option: option[:2])
    corner = area.corner + tuple(map(math.remainder, on_lattice - area.corner, cell))
    columns, rows = (max(1, math.ceil(size[axis] / cell[axis] - 1e-9)) for axis in (0, 1))
    return Lattice(corner, cell, columns, rows)


def _rank(layer: TileLayer) -> int:
    if not any(row.max(initial=NO_TILE) != NO_TILE for row in tile_rows(layer.tiles)):
        return 3
    return 0 if layer.blocks_nav else 1 if layer.cost != 1 else 2


def _masks(outlines: Iterable[Outline], lattice: Lattice, sources: Sources) -> list[TileLayer]:
    """The cells under solid and priced objects. Their own colliders stop bodies and sight."""
    masks: dict[tuple[str, Ground], NDArray[np.int32]] = {}
    shapeless = set()
    for outline in outlines:
        key = outline.layer, outline.ground._replace(solid=False)
        if not outline.ground.solid:
            shapeless.add(key)
        if key not in masks:
            sources.spend_on_grid(lattice.columns, lattice.rows)
            masks[key] = np.full((lattice.rows, lattice.columns), NO_TILE, np.int32)
        in_cells = (np.array(outline.points) - lattice.corner) / lattice.cell
        paint(masks[key], in_cells, outline, sources)
    return [
        tile_layer(name, mask, ground, visible=False, stands_in=(name, ground) not in shapeless)
        for (name, ground), mask in masks.items()
    ]


def _ground(layer: TileLayer) -> Ground:
    return Ground(layer.solid, layer.blocks_nav, layer.cost)


def _hidden(layer: TileLayer) -> TileLayer:
    return msgspec.structs.replace(layer, visible=False)
