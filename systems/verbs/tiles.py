"""Reading and changing tile maps while the game runs."""

import math
from collections.abc import Iterator

import msgspec

from ecs_keep.components.tiles import TileMap
from ecs_keep.core import KeepError, Node, Pair, Vec2, as_point, as_whole, suggest
from ecs_keep.core.inner import placement_of
from ecs_keep.core.tile_grid import NO_TILE, tile_at, with_tile
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State


def tile_frame(node: Node, tile_map: TileMap) -> tuple[Vec2, Vec2] | None:
    """A tile map's top left corner and the size of a tile, in the world.

    None when it is mirrored or scaled to nothing: it then blocks nothing.
    """
    placed = placement_of(node)
    size = Vec2(placed.scale_x, placed.scale_y) * tile_map.tile_size
    return (Vec2(placed.x, placed.y), size) if size.x > 0 and size.y > 0 else None


def cell_at(node: Node, point: Pair) -> tuple[int, int]:
    """The column and row of this node's `TileMap` that hold a point in the world."""
    x, y = placement_of(node).to_local(as_point(point, "cell_at: the point", node))
    size = node[TileMap].tile_size
    return math.floor(x / size), math.floor(y / size)


def cell_center(node: Node, column: int, row: int) -> Vec2:
    """The middle of a cell of this node's `TileMap`, in the world."""
    return placement_of(node).to_world(Vec2(column + 0.5, row + 0.5) * node[TileMap].tile_size)


def get_tile(node: Node, layer: str, column: int, row: int) -> int | None:
    """A tile's number; None where there is no tile, or outside the map."""
    tiles = node[TileMap].layers[_layer_index(node, layer)].tiles
    tile = tile_at(tiles, as_whole(column, "a column", node), as_whole(row, "a row", node))
    return None if tile == NO_TILE else tile


def set_tile(node: Node, layer: str, column: int, row: int, tile: int | None) -> None:
    """Put a tile on a layer, or take one off with None. Walls, sight and maps follow at once."""
    layers, index = list(node[TileMap].layers), _layer_index(node, layer)
    tiles = layers[index].tiles
    column, row = as_whole(column, "a column", node), as_whole(row, "a row", node)
    if not (0 <= column < tiles.width and 0 <= row < tiles.height):
        raise KeepError(
            f'{node}: cell ({column}, {row}) is outside layer "{layer}", '
            f"which is {tiles.width} by {tiles.height}."
        )
    if tile is not None and not 0 <= as_whole(tile, "a tile", node) < 2**31:
        raise KeepError(f"{node}: a tile is a number from 0, or None, not {tile}.")
    changed = with_tile(tiles, column, row, NO_TILE if tile is None else tile)
    layers[index] = msgspec.structs.replace(layers[index], tiles=changed)
    node[TileMap].layers = layers


def _layer_index(node: Node, name: str) -> int:
    names = [layer.name for layer in node[TileMap].layers]
    if name not in names:
        raise KeepError(f'{node}: its TileMap has no layer "{name}".{suggest(name, names)}')
    return names.index(name)


def problems(state: State) -> Iterator[Problem]:
    for node, tile_map in state.store.all(TileMap):
        blocks = any(layer.solid or layer.blocks_nav for layer in tile_map.layers)
        if blocks and (node.global_rotation or tile_frame(node, tile_map) is None):
            yield problem(
                node,
                "its TileMap is turned or mirrored, and its walls will not be where they are "
                "drawn. Give it rotation 0 and a positive scale, or use Colliders.",
            )
