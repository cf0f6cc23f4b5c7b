"""The parts of Tiled's JSON that we use. Its XML is read into the same shape."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Raw, field

from ecs_keep.levels.sources import Cell, Count, Fraction, HexColor, Length, Number, Side, Whole


class Record(msgspec.Struct, gc=False):
    pass


class Property(Record):
    name: str = ""
    type: str = ""
    value: Any = None
    propertytype: str = ""
    """The name of its class or enum."""


class Member(Record, rename="camel"):
    name: str = ""
    type: str = ""
    property_type: str = ""


class PropertyType(Record):
    name: str = ""
    members: tuple[Member, ...] = ()


class Project(Record, rename="camel"):
    property_types: tuple[PropertyType, ...] = ()


Properties: TypeAlias = tuple[Property, ...] | dict[str, Any]
"""A mapping, in JSON from before Tiled 1.2."""


class Point(Record):
    x: Number = 0.0
    y: Number = 0.0


class Frame(Record):
    tileid: Count
    duration: Count


class Picture(Record):
    """Something that names a picture."""

    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: HexColor = ""


class ShapeGroup(Record):
    objects: tuple[Object, ...] = ()


class TileInfo(Picture):
    id: Count = 0
    type: str = ""
    class_: str = field(name="class", default="")
    """What Tiled 1.9, alone, calls `type`."""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: tuple[Frame, ...] = ()
    objectgroup: ShapeGroup = field(default_factory=ShapeGroup)
    properties: Properties = ()


class Tileset(Picture):
    firstgid: Count = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    columns: Count = 0
    tilecount: Count = 0
    tileoffset: Point = field(default_factory=Point)
    objectalignment: str = ""
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: tuple[TileInfo, ...] | dict[Count, TileInfo] = ()
    tileproperties: dict[Count, dict[str, Any]] = {}


class Text(Record):
    text: str = ""
    pixelsize: Side = 16
    color: HexColor = "#000000"
    halign: str = "left"
    valign: str = "top"


class Object(Record):
    """What a template may give is None unless the file has it."""

    id: int | None = None
    x: Number = 0.0
    y: Number = 0.0
    template: str = ""
    properties: Properties = ()
    name: str | None = None
    type: str | None = None
    class_: str | None = field(name="class", default=None)
    width: Number | None = None
    height: Number | None = None
    rotation: Number | None = None
    opacity: Fraction | None = None
    visible: bool | None = None
    gid: Cell | None = None
    ellipse: bool | None = None
    capsule: bool | None = None
    point: bool | None = None
    polygon: tuple[Point, ...] | None = None
    polyline: tuple[Point, ...] | None = None
    text: Text | None = None


class Template(Record):
    object: Object
    tileset: Tileset | None = None


class Chunk(Record, kw_only=True):
    x: Whole = 0
    y: Whole = 0
    width: Count
    height: Count
    data: Raw
    """Left as text until its size has been checked."""


class Layer(Picture, kw_only=True):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"]
    id: int | None = None
    name: str = ""
    class_: str = field(name="class", default="")
    visible: bool = True
    opacity: Fraction = 1.0
    tintcolor: HexColor = ""
    offsetx: Number = 0.0
    offsety: Number = 0.0
    x: Number = 0.0
    y: Number = 0.0
    properties: Properties = ()
    width: Count | None = None
    height: Count | None = None
    encoding: Literal["csv", "base64"] = "csv"
    compression: Literal["", "zlib", "gzip", "zstd"] | None = ""
    data: Raw = Raw()
    chunks: tuple[Chunk, ...] = ()
    draworder: str = "topdown"
    objects: tuple[Object, ...] = ()
    repeatx: bool = False
    repeaty: bool = False
    layers: tuple[Layer, ...] = ()


class Header(Record):
    type: str = ""
    version: str | Length = ""
    orientation: str = ""


class Map(Record):
    width: Count
    height: Count
    tilewidth: Side
    tileheight: Side
    layers: tuple[Layer, ...]
    infinite: bool = False
    backgroundcolor: HexColor = ""
    tilesets: tuple[Tileset, ...] = ()
    properties: Properties = ()
