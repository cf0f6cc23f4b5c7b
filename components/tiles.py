"""Maps made of tiles."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

import msgspec
import numpy as np

from ecs_keep.components.sprites import (
    WHITE,
    AtlasRegion,
    ColorKey,
    MaybeCrop,
    SortLayer,
    Texture,
    Tint,
)
from ecs_keep.core import KeepError, Vec2, as_text
from ecs_keep.core.component import Component, tidy_arguments
from ecs_keep.core.fields import Accepts, BuiltIn, Color, MaybePoint, Point, about, default
from ecs_keep.core.tile_grid import MAX_CELLS, NO_TILE, Rows, TileGrid

FLOOR_COLOR = (92, 74, 66)
WALL_COLOR = (52, 42, 48)


class Tile(msgspec.Struct, BuiltIn, frozen=True, kw_only=True):
    """How one tile number is drawn."""

    texture: Texture = default(None)
    atlas_region: AtlasRegion = ""
    crop: MaybeCrop = None
    color: Tint = default(WHITE)
    color_key: ColorKey = default(None)
    size: Annotated[MaybePoint, about("As drawn; None fills the cell.", "u", ge=0)] = default(None)
    offset: Annotated[Point, about("From the cell's top left to the picture's.", "u")] = default(
        Vec2()
    )
    transpose: Annotated[bool, about("Swap the picture's axes, before any flip.")] = False
    flip_x: Annotated[bool, about("Mirror the picture left to right.")] = False
    flip_y: Annotated[bool, about("Mirror the picture top to bottom.")] = False
    frames: Annotated[
        Accepts[tuple[tuple[int, float], ...], Sequence[tuple[int, float]]],
        about("Animates it: the tile numbers to draw in turn, each with its seconds.", ge=0),
    ] = default(())


class TileLayer(msgspec.Struct, BuiltIn, frozen=True, kw_only=True):
    """One sheet of tiles in a `TileMap`."""

    name: Annotated[str, about("What `get_tile` and `set_tile` call it.")] = ""
    tiles: Annotated[
        Accepts[TileGrid, TileGrid | Rows], about("Rows of tile numbers; None for no tile.")
    ] = default(TileGrid())
    solid: Annotated[bool, about("Its tiles stop bodies and sight.")] = False
    blocks_nav: Annotated[bool, about("Routes go round its tiles.")] = False
    cost: Annotated[float, about("Of walking on its tiles. Plain ground is 1.", gt=0)] = 1.0
    visible: Annotated[bool, about("It is drawn. A hidden layer still blocks.")] = True
    color: Annotated[Color, about("Tints or fades the whole layer.")] = default(WHITE)
    stands_in: Annotated[
        bool, about("Its tiles only mark the cells under solid shapes.", hidden=True, hashed=False)
    ] = False
    y_sort: Annotated[bool, about("Each row sorts among sprites, by its bottom edge.")] = False
    sort_layer: Annotated[
        int | None, about("In place of the map's. None is that, or 0 under `y_sort`.")
    ] = None

    def __post_init__(self) -> None:
        values = {"tiles": self.tiles}
        tidy_arguments(TileLayer, values)
        msgspec.structs.force_setattr(self, "tiles", values["tiles"])


class TileMap(Component, BuiltIn):
    """Layers of square tiles. The node is the top left corner; it may be scaled, but not turned."""

    tile_size: Annotated[float, about("The side of a tile.", "u", gt=0)] = 16.0
    layers: Annotated[
        Accepts[tuple[TileLayer, ...], Sequence[TileLayer]], about("Drawn in order.")
    ] = default(())
    tileset: Annotated[
        Accepts[tuple[Tile, ...], Sequence[Tile]],
        about("The look of each tile number. A number past its end is a flat colour."),
    ] = default(())
    collision: Annotated[bool, about("When off, no layer stops a body or hides anything.")] = True
    layer: Annotated[int, about("The collision layers that its walls are on, as bits.")] = 1
    sort_layer: SortLayer = -3

    @classmethod
    def from_text(
        cls,
        text: str,
        tile_size: float = 16,
        solid: str = "#",
        *,
        texture: str | os.PathLike[str] | None = None,
        regions: Mapping[str, str] | None = None,
    ) -> Self:
        """A map with the layers `floor` and `walls`, a character to a tile.

        The characters in `solid` are walls, and a space is no tile. Blank first and last lines are
        dropped. `regions` gives a character's atlas region in `texture`. Tile 0 is the floor, 1
        the wall, and `regions` follow in order. The floor of "." lies under each wall too.
        """
        lines = _lines(as_text(text, "TileMap.from_text: the text"))
        width = max(map(len, lines), default=0)
        if width * len(lines) > MAX_CELLS:
            raise KeepError(f"TileMap.from_text: a map may have {MAX_CELLS:,} cells at most.")
        padded = "".join(line.ljust(width) for line in lines).encode("utf-32-le")
        codes = np.frombuffer(padded, np.uint32).reshape(len(lines), width)
        is_wall = np.isin(codes, [ord(character) for character in solid])
        tiles = is_wall.astype(np.int32)
        tileset = [Tile(color=FLOOR_COLOR), Tile(color=WALL_COLOR)]
        for character, region in (regions or {}).items():
            if len(character) != 1:
                raise KeepError(
                    f"TileMap.from_text: {character!r} in regions is not one character."
                )
            tiles[codes == ord(character)] = len(tileset)
            tileset.append(Tile(texture=texture, atlas_region=region))
        tiles[codes == ord(" ")] = NO_TILE
        plain_floor = 2 + list(regions).index(".") if regions and "." in regions else 0
        floor = TileLayer(name="floor", tiles=np.where(is_wall, plain_floor, tiles))
        walls = TileLayer(
            name="walls", tiles=np.where(is_wall, tiles, NO_TILE), solid=True, blocks_nav=True
        )
        return cls(tile_size=tile_size, layers=(floor, walls), tileset=tileset)


def _lines(text: str) -> list[str]:
    lines = text.removeprefix("\ufeff").expandtabs().splitlines()
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
