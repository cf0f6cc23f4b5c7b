"""The parts of LDtk's JSON that we use."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Raw, field

from ecs_keep.levels.sources import Count, Fraction, HexColor, Length, Number, Side, Whole

MAX_INT_GRID_VALUE = 65_535


class Record(msgspec.Struct, rename="camel", gc=False):
    pass


class Header(Record):
    json_version: str | None = None
    layer_instances: Raw = Raw()


class IntGridValue(Record):
    value: Annotated[int, msgspec.Meta(ge=1, le=MAX_INT_GRID_VALUE)]
    identifier: str | None = None
    color: HexColor = ""

    @property
    def names(self) -> list[str]:
        return [name for name in (self.identifier, str(self.value)) if name]


class LayerDef(Record):
    uid: int
    identifier: str
    int_grid_values: tuple[IntGridValue, ...] = ()
    tile_pivot_x: Number = 0.0
    tile_pivot_y: Number = 0.0


class EntityDef(Record):
    uid: int
    render_mode: str = "Rectangle"
    tile_render_mode: str = "FitInside"
    tile_opacity: Fraction = 1.0


class EnumTag(Record):
    enum_value_id: str
    tile_ids: tuple[int, ...] = ()


class CustomData(Record):
    tile_id: int
    data: str = ""


class TilesetDef(Record):
    uid: int
    tile_grid_size: Side
    rel_path: str | None = None
    columns: Count = field(name="__cWid", default=0)
    spacing: Count = 0
    padding: Count = 0
    enum_tags: tuple[EnumTag, ...] = ()
    custom_data: tuple[CustomData, ...] = ()


class Defs(Record):
    layers: tuple[LayerDef, ...] = ()
    entities: tuple[EntityDef, ...] = ()
    tilesets: tuple[TilesetDef, ...] = ()


class World(Record):
    identifier: str = ""
    world_layout: str | None = None
    levels: tuple[Raw, ...] = ()


class Project(Record):
    """Levels are left as text, since only one of them is wanted."""

    defs: Defs = field(default_factory=Defs)
    levels: tuple[Raw, ...] = ()
    world_layout: str | None = None
    worlds: tuple[World, ...] = ()


class LevelHeader(Record):
    identifier: str
    iid: str = ""
    world_x: Whole = 0
    world_y: Whole = 0
    px_wid: Count = 0
    px_hei: Count = 0
    external_rel_path: str | None = None


class CustomField(Record):
    identifier: str = field(name="__identifier")
    type: str = field(name="__type")
    value: Any = field(name="__value", default=None)


class GridPoint(Record):
    cx: Whole
    cy: Whole


class EntityRef(Record):
    entity_iid: str
    level_iid: str = ""


class TilesetRect(Record):
    tileset_uid: int
    x: Count
    y: Count
    w: Side
    h: Side


class Entity(Record):
    identifier: str = field(name="__identifier")
    px: tuple[Number, Number]
    width: Length
    height: Length
    pivot: tuple[Number, Number] = field(name="__pivot", default=(0.0, 0.0))
    tags: tuple[str, ...] = field(name="__tags", default=())
    tile: TilesetRect | None = field(name="__tile", default=None)
    iid: str = ""
    def_uid: int = -1
    field_instances: tuple[CustomField, ...] = ()


class Pixel(Record, array_like=True, forbid_unknown_fields=True):
    """Unlike a tuple, a million of these do not keep the garbage collector busy."""

    x: Whole
    y: Whole


class PlacedTile(Record):
    px: Pixel
    src: Pixel
    """Negative once its tileset has been deleted."""
    flips: Annotated[int, msgspec.Meta(ge=0, le=3)] = field(name="f", default=0)
    opacity: Fraction = field(name="a", default=1.0)


class Layer(Record):
    identifier: str = field(name="__identifier")
    type: Literal["IntGrid", "Entities", "Tiles", "AutoLayer"] = field(name="__type")
    columns: Count = field(name="__cWid")
    rows: Count = field(name="__cHei")
    grid_size: Side = field(name="__gridSize")
    opacity: Fraction = field(name="__opacity", default=1.0)
    offset_x: Number = field(name="__pxTotalOffsetX", default=0.0)
    offset_y: Number = field(name="__pxTotalOffsetY", default=0.0)
    tileset_uid: int | None = field(name="__tilesetDefUid", default=None)
    layer_def_uid: int = -1
    visible: bool = True
    int_grid_csv: Raw = Raw()
    auto_layer_tiles: tuple[PlacedTile, ...] = ()
    grid_tiles: tuple[PlacedTile, ...] = ()
    entity_instances: tuple[Entity, ...] = ()


class BackgroundPlace(Record):
    top_left_px: tuple[Number, Number]
    scale: tuple[Length, Length]
    crop_rect: tuple[Length, Length, Length, Length]


class Level(Record):
    identifier: str
    px_wid: Count
    px_hei: Count
    layer_instances: tuple[Layer, ...]
    """The topmost first."""
    iid: str = ""
    bg_color: HexColor = field(name="__bgColor", default="")
    bg_rel_path: str | None = None
    bg_pos: str | None = None
    bg_pivot_x: Fraction = 0.5
    bg_pivot_y: Fraction = 0.5
    bg_place: BackgroundPlace | None = field(name="__bgPos", default=None)
    field_instances: tuple[CustomField, ...] = ()
