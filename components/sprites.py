"""Things that are drawn."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

import msgspec

from ecs_keep.core import Component, Vec2
from ecs_keep.core.fields import (
    Accepts,
    BuiltIn,
    Color,
    Crop,
    MaybeFile,
    MaybePoint,
    Point,
    Points,
    about,
    default,
)

WHITE = (255, 255, 255)
CENTER = Vec2(0.5, 0.5)
SortLayer: TypeAlias = Annotated[int, about("Lower layers draw first; within one, lower y first.")]
Tint: TypeAlias = Annotated[Color, about("Tints the picture, or stands in for a missing one.")]
Texture: TypeAlias = Annotated[MaybeFile, about("The picture's file.")]
AtlasRegion: TypeAlias = Annotated[str, about("A named part of it, from its `.meta` file.")]
MaybeCrop: TypeAlias = Annotated[
    Crop | None, about("A part of it by x, y, width and height, in place of a name.", "px", ge=0)
]
ColorKey: TypeAlias = Annotated[
    Accepts[tuple[int, int, int] | None, Sequence[int] | None],
    about("A colour of the picture that counts as see-through.", ge=0, le=255),
]


class Sprite(Component, BuiltIn):
    """A picture, or a box of colour."""

    texture: Texture = default(None)
    atlas_region: AtlasRegion = ""
    crop: MaybeCrop = None
    size: Annotated[MaybePoint, about("None for the picture's own.", "u", ge=0)] = default(None)
    anchor: Annotated[Point, about("The fraction of the picture that sits on the node.")] = default(
        CENTER
    )
    sort_layer: SortLayer = 0
    flip_x: Annotated[bool, about("Mirror the picture left to right.")] = False
    flip_y: Annotated[bool, about("Mirror the picture top to bottom.")] = False
    color: Tint = default(WHITE)
    color_key: ColorKey = default(None)
    blend: Annotated[Literal["alpha", "add"], about("Cover what is behind, or add light.")] = (
        "alpha"
    )
    draw_mode: Annotated[Literal["stretch", "tiled"], about("How the picture fills `size`.")] = (
        "stretch"
    )
    tile_size: Annotated[
        MaybePoint, about("One repeat when tiled; None for the picture's size.", "u", gt=0)
    ] = default(None)
    sort_offset: Annotated[float, about("It sorts as if it stood this much lower.", "u")] = 0.0
    sort_children: Annotated[
        bool, about("All under its node sorts as one with it, by layer and then spawn order.")
    ] = False
    screen: Annotated[bool, about("Place it in view units from the top left, for a HUD.")] = False


class Edge(msgspec.Struct, BuiltIn, frozen=True, kw_only=True):
    """A band along the stretches of a `SpriteShape` that face a certain way."""

    from_degrees: Annotated[float, about("The first outward facing that it covers.", "°")] = 0.0
    to_degrees: Annotated[float, about("The last outward facing that it covers.", "°")] = 360.0
    size: Annotated[Point, about("One piece's length and depth.", "u", gt=0)] = default(
        Vec2(16.0, 16.0)
    )
    offset: Annotated[float, about("Outwards. At 0 it lies wholly on the inner side.", "u")] = 0.0
    color: Tint = default(WHITE)
    texture: Texture = default(None)
    atlas_region: AtlasRegion = ""


class SpriteShape(Component, BuiltIn):
    """An outline, drawn as bands along it."""

    points: Annotated[Points, about("Relative to the node.", "u")] = default(())
    closed: Annotated[bool, about("Join the last point to the first.")] = False
    smooth: Annotated[bool, about("Curve through the points, as a `Path` does.")] = False
    collide: Annotated[bool, about("The outline is a wall on layer 1.")] = True
    sort_layer: SortLayer = 0
    edges: Annotated[Accepts[tuple[Edge, ...], Sequence[Edge]], about("The bands to draw.")] = (
        default(())
    )
