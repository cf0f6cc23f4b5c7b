"""LDtk's IntGrid, tile and auto layers."""

import math

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.sprites import WHITE
from ecs_keep.components.tiles import Tile, TileLayer, TileMap
from ecs_keep.core import KeepError, Vec2
from ecs_keep.core.tile_grid import NO_TILE
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.grids import Lattice, layer_draft, mask_layer, tile_layer
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.ldtk.project import Project
from ecs_keep.levels.rules import PLAIN, Rules
from ecs_keep.levels.sources import CELL_BYTES, Sources, cells_from_text, color_of, multiply

_FLIP_X, _FLIP_Y = 1, 2
_BLANK = Tile()


def lattice_of(layer: model.Layer) -> Lattice:
    cell = Vec2(float(layer.grid_size), float(layer.grid_size))
    return Lattice(Vec2(layer.offset_x, layer.offset_y), cell, layer.columns, layer.rows)


def tile_map_layer(project: Project, layer: model.Layer, rules: Rules) -> Draft:
    """Its first `TileLayer` has the layer's name: an IntGrid's values, or else its lowest tiles."""
    name, fade = layer.identifier, multiply(opacity=layer.opacity)
    definition = project.layers.get(layer.layer_def_uid) or model.LayerDef(uid=0, identifier=name)
    values = definition.int_grid_values if layer.type == "IntGrid" else ()
    ground = rules.of([name], parts=[name for value in values for name in value.names])
    tileset = _flat_colors(values)
    picture = project.picture(layer.tileset_uid)
    has_picture = picture is not None and project.sources.picture_size(picture) is not None
    if layer.type == "IntGrid":
        cells = _int_grid(layer, tileset)
        sheets = _sheets(project, layer, definition, tileset)
        # Like the editor, show the values where there is no picture to draw their tiles from.
        layers = [tile_layer(name, cells, ground, color=fade, visible=not has_picture)]
        layers += [
            tile_layer(f"{name} {number}", sheet, PLAIN, color=fade, visible=has_picture)
            for number, sheet in enumerate(sheets, 2)
        ]
        layers += _masks(values, cells, rules, project.sources)
    else:
        sheets = _sheets(project, layer, definition, tileset) or [_empty(layer)]
        layers = [
            tile_layer(name if number == 1 else f"{name} {number}", sheet, ground, color=fade)
            for number, sheet in enumerate(sheets, 1)
        ]
    layers += _tag_masks(project, layer, sheets, tileset, rules)
    tile_map = TileMap(tile_size=layer.grid_size, layers=layers, tileset=tileset)
    return layer_draft(name, lattice_of(layer), tile_map, layer.visible)


def _flat_colors(values: tuple[model.IntGridValue, ...]) -> list[Tile]:
    """A tileset in which each IntGrid value is the number of its colour."""
    tileset = [_BLANK] * max((value.value + 1 for value in values), default=0)
    for value in values:
        tileset[value.value] = Tile(color=color_of(value.color) or WHITE)
    return tileset


def _int_grid(layer: model.Layer, tileset: list[Tile]) -> NDArray[np.int32]:
    cells = cells_from_text(bytes(layer.int_grid_csv), layer.columns, layer.rows)
    highest = int(cells.max(initial=0))
    if highest > model.MAX_INT_GRID_VALUE:
        raise KeepError(f"an IntGrid value is from 0 to {model.MAX_INT_GRID_VALUE:,}.")
    tileset += [_BLANK] * (highest + 1 - len(tileset))
    tiles = cells.view(np.int32)
    tiles[tiles == 0] = NO_TILE
    return tiles


def _masks(
    values: tuple[model.IntGridValue, ...], cells: NDArray[np.int32], rules: Rules, sources: Sources
) -> list[TileLayer]:
    return [
        mask_layer(value.names[0], cells, [value.value], ground, sources)
        for value in values
        if (ground := rules.of(value.names)) != PLAIN
    ]


def _tag_masks(
    project: Project,
    layer: model.Layer,
    sheets: list[NDArray[np.int32]],
    tileset: list[Tile],
    rules: Rules,
) -> list[TileLayer]:
    """For each tag that is named, the cells whose centres a tile with that tag covers."""
    tags, grid = project.tags(layer.tileset_uid), layer.grid_size
    numbers: dict[str, list[int]] = {}
    for number, tile in enumerate(tileset):
        for tag in tags.get(tile.crop[:2], ()) if tile.crop else ():
            numbers.setdefault(tag, []).append(number)
    masks = []
    for tag in sorted(numbers):
        if (ground := rules.of([tag])) == PLAIN:
            continue
        project.sources.spend_on_grid(layer.columns, layer.rows)
        mask = _empty(layer)
        for sheet in sheets:
            for row, column in np.argwhere(np.isin(sheet, numbers[tag])).tolist():
                tile = tileset[sheet[row, column]]
                (x, y), side = tile.offset, tile.size.x if tile.size else grid
                mask[_covered(row, y, side, grid), _covered(column, x, side, grid)] = 0
        masks.append(tile_layer(tag, mask, ground, visible=False))
    return masks


def _covered(own: int, offset: float, side: float, grid: int) -> slice:
    """A tile too small to cover a centre takes its own cell."""
    first, stop = (own + math.ceil(edge / grid - 0.5) for edge in (offset, offset + side))
    return slice(max(first, 0), max(stop, 0)) if first < stop else slice(own, own + 1)


def _empty(layer: model.Layer) -> NDArray[np.int32]:
    return np.full((layer.rows, layer.columns), NO_TILE, np.int32)


def _sheets(
    project: Project, layer: model.Layer, definition: model.LayerDef, tileset: list[Tile]
) -> list[NDArray[np.int32]]:
    """The layer's tiles, stacked from the bottom up. Their looks are added to `tileset`."""
    every = layer.grid_tiles + layer.auto_layer_tiles
    placed = [tile for tile in every if tile.src.x >= 0 and tile.src.y >= 0]
    if not placed or layer.tileset_uid is None or not layer.columns or not layer.rows:
        return []
    picture, side = project.tileset(layer.tileset_uid)
    grid, stack = layer.grid_size, Stack(layer, project.sources)
    # An auto layer's tiles have their pivot worked into their places already.
    spare = grid - side if layer.type == "Tiles" else 0
    shift_x, shift_y = definition.tile_pivot_x * spare, definition.tile_pivot_y * spare
    numbers: dict[tuple[object, ...], int] = {}
    for tile in placed:
        x, y, source = tile.px.x, tile.px.y, (tile.src.x, tile.src.y)
        column, row = (x + grid // 2) // grid, (y + grid // 2) // grid
        if not (0 <= column < layer.columns and 0 <= row < layer.rows):
            column, row = min(max(column, 0), layer.columns - 1), min(max(row, 0), layer.rows - 1)
        offset = x + shift_x - column * grid, y + shift_y - row * grid
        key = source, tile.flips, tile.opacity, offset
        if (number := numbers.get(key)) is None:
            number = numbers[key] = len(tileset)
            tint = project.sources.tint(picture, f"{layer.identifier}{source}")
            look = Tile(
                texture=picture,
                crop=(*source, side, side),
                color=multiply(tint, opacity=tile.opacity),
                size=None if side == grid else Vec2(float(side), float(side)),
                offset=Vec2(*offset),
                flip_x=bool(tile.flips & _FLIP_X),
                flip_y=bool(tile.flips & _FLIP_Y),
            )
            tileset.append(look)
        stack.put(number, column, row, offset, side)
    return stack.sheets


class Stack:
    """Deals tiles onto as few sheets as draw them in the order given wherever they overlap.

    Sheets are drawn in turn, each in reading order, so a tile's *turn* is its sheet times the
    number of cells, plus its cell. Each takes the first turn after all that it covers.
    """

    def __init__(self, layer: model.Layer, sources: Sources) -> None:
        self.sheets: list[NDArray[np.int32]] = []
        self._layer, self._sources = layer, sources
        # For each cell, one more than the last turn that covers it. Zeros take no memory untouched.
        self._next_turns = np.zeros(layer.columns * layer.rows, np.int64).data

    def put(
        self, number: int, column: int, row: int, offset: tuple[float, float], side: int
    ) -> None:
        layer = self._layer
        cell, count = row * layer.columns + column, layer.columns * layer.rows
        if offset == (0, 0) and side <= layer.grid_size:
            covered, next_turn = [cell], self._next_turns[cell]
        else:
            columns = self._span(column, offset[0], side, layer.columns)
            rows = self._span(row, offset[1], side, layer.rows)
            self._sources.spend(len(columns) * len(rows) * CELL_BYTES * 8)
            covered = [y * layer.columns + x for y in rows for x in columns]
            next_turn = max(self._next_turns[each] for each in covered)
        sheet = (next_turn - 1 - cell) // count + 1
        for each in covered:
            self._next_turns[each] = sheet * count + cell + 1
        if sheet == len(self.sheets):
            self._sources.spend_on_grid(layer.columns, layer.rows)
            self.sheets.append(_empty(layer))
        self.sheets[sheet][row, column] = number

    def _span(self, own: int, offset: float, side: int, count: int) -> range:
        """The columns or rows that a tile touches, its own among them."""
        grid = self._layer.grid_size
        first, stop = own + int(offset // grid), own - int(-(offset + side) // grid)
        return range(max(min(first, own), 0), min(max(stop, own + 1), count))
