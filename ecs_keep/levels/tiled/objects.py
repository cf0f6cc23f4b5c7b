"""Tiled's objects and templates."""

import math
from pathlib import Path as FilePath
from typing import Any, NamedTuple

import msgspec

from ecs_keep.components.animation import AnimatedSprite, Animations, Clip, Frame
from ecs_keep.components.labels import Label
from ecs_keep.components.paths import Path
from ecs_keep.components.properties import Properties, Shape
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import KeepError, Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.sources import beside, color_of, inside, multiply
from ecs_keep.levels.tiled import model
from ecs_keep.levels.tiled.documents import parse
from ecs_keep.levels.tiled.properties import TiledSources, true_names
from ecs_keep.levels.tiled.shapes import TileShape, shapes_of
from ecs_keep.levels.tiled.tilesets import FLIP_X, FLIP_Y, Tileset, Tilesets

_MARKED_SHAPES: tuple[Shape, ...] = ("point", "ellipse", "capsule", "polygon", "polyline", "text")
_SHAPE_FIELDS = (*_MARKED_SHAPES, "gid")
_ACROSS = {"center": 0.5, "right": 1.0}
_DOWN = {"center": 0.5, "bottom": 1.0}
_ALIGNMENTS = {
    "topleft": Vec2(0, 0),
    "top": Vec2(0.5, 0),
    "topright": Vec2(1, 0),
    "left": Vec2(0, 0.5),
    "center": Vec2(0.5, 0.5),
    "right": Vec2(1, 0.5),
    "bottomleft": Vec2(0, 1),
    "bottom": Vec2(0.5, 1),
    "bottomright": Vec2(1, 1),
}


class Thing(NamedTuple):
    draft: Draft
    properties: Properties
    points: tuple[Vec2, ...]
    names: list[str]
    """What `solid` and `costs` may call it."""
    tile_shapes: list[TileShape]
    """In the level."""


class _Template(NamedTuple):
    object: model.Object
    values: dict[str, Any]
    tilesets: Tilesets


class Objects:
    """Makes the node of each object of one map."""

    def __init__(
        self,
        file: FilePath,
        tilesets: Tilesets,
        sources: TiledSources,
        opened: dict[FilePath, Tileset],
    ) -> None:
        self._file, self._tilesets, self._sources, self._opened = file, tilesets, sources, opened
        self._templates: dict[str, _Template] = {}

    def make(self, given: model.Object, offset: Vec2, tint: tuple[int, ...]) -> Thing:
        """A node at the middle of the object's box, or at the origin of its points."""
        data, values, tilesets = self._with_template(given)
        kind, tint = data.type or data.class_, multiply(tint, opacity=_or(data.opacity, 1.0))
        marked = [each for each in _MARKED_SHAPES if getattr(data, each)]
        shape: Shape = marked[0] if marked else "rectangle"
        points = tuple(Vec2(each.x, each.y) for each in data.polygon or data.polyline or ())
        box, pivot = Vec2(data.width or 0.0, data.height or 0.0), Vec2()
        components: list[Any] = []
        shapes: list[TileShape] = []
        if data.gid:
            tileset, number = tilesets.find(data.gid)
            info, natural = tileset.info(number), tileset.art(number).size
            self._sources.spend_on_copy(tileset.values.get(number))
            shape, kind = "tile", kind or info.type or info.class_
            values = tileset.values.get(number, {}) | values
            box = Vec2(box.x or natural.x, box.y or natural.y)
            pivot = _ALIGNMENTS.get(tileset.data.objectalignment, _ALIGNMENTS["bottomleft"])
            flips = data.gid ^ FLIP_X * (box.x < 0) ^ FLIP_Y * (box.y < 0)
            components += _sprite(tileset, number, flips, _unsigned(box), tint)
            shapes = shapes_of(tileset, number, flips & (FLIP_X | FLIP_Y), _unsigned(box))
            self._sources.spend_on_copy(shapes)
        elif points:
            box = Vec2()
            components.append(Path(points=points, closed=shape == "polygon"))
        size = _extent(points) if points else _unsigned(box)
        properties = Properties(size=size, shape=shape, values=values, id=str(_or(data.id, "")))
        spot = Vec2(0.5, 0.5)
        if data.text:
            spot = _text_anchor(data.text)
            components.append(_label(data.text, tint))
        rotation = math.radians(data.rotation or 0.0)
        to_center = Vec2((spot.x - pivot.x) * box.x, (spot.y - pivot.y) * box.y).rotated(rotation)
        draft = Draft(
            data.name or kind or shape,
            [properties, *components],
            offset + Vec2(data.x + round(to_center.x, 9), data.y + round(to_center.y, 9)),
            rotation,
            groups=(kind,) if kind else (),
            visible=_or(data.visible, True),
        )
        names = [*true_names(values), f"class:{kind or ''}", f"name:{data.name or ''}"]
        shapes = [each.moved(-size / 2).moved(draft.position, rotation) for each in shapes]
        return Thing(draft, properties, points, names, shapes)

    def _with_template(self, data: model.Object) -> tuple[model.Object, dict[str, Any], Tilesets]:
        """The object as a whole, its properties, and the tilesets that its `gid` counts in."""
        values = self._sources.values_of(data.properties)
        if not data.template:
            return data, values, self._tilesets
        if data.template not in self._templates:
            self._templates[data.template] = self._open(beside(self._file, data.template))
        template = self._templates[data.template]
        given = template.object
        self._sources.spend_on_copy((template.values, given.polygon, given.polyline, given.text))
        own = {name: v for name, v in msgspec.structs.asdict(data).items() if v is not None}
        if any(own.get(name) for name in _SHAPE_FIELDS):
            own = dict.fromkeys(_SHAPE_FIELDS) | own
        tilesets = self._tilesets if data.gid else template.tilesets
        return msgspec.structs.replace(given, **own), template.values | values, tilesets

    def _open(self, path: FilePath) -> _Template:
        with inside(path):
            template = parse(self._sources.read(path))(model.Template)
            if template.object.template:
                raise KeepError(
                    f'a template cannot be made from another, "{template.object.template}": '
                    "that could make a cycle."
                )
            entries = [template.tileset] if template.tileset else []
            tilesets = Tilesets(entries, path, self._sources, self._opened)
            values = self._sources.values_of(template.object.properties)
            return _Template(template.object, values, tilesets)


def _sprite(
    tileset: Tileset, number: int, flips: int, box: Vec2, tint: tuple[int, ...]
) -> list[Sprite | AnimatedSprite]:
    art = tileset.art(number)
    size, shift = tileset.fit(art, box)
    sprite = Sprite(
        texture=art.texture,
        crop=art.crop,
        size=size,
        anchor=(0.5 - shift.x / size.x, 0.5 - shift.y / size.y) if all(size) else (0.5, 0.5),
        flip_x=bool(flips & FLIP_X),
        flip_y=bool(flips & FLIP_Y),
        color=multiply(art.color, tint),
        color_key=art.color_key,
    )
    turns = [(tileset.art(frame), seconds) for frame, seconds in tileset.frames(number)]
    frames = [Frame(texture=art.texture, crop=art.crop, duration=time) for art, time in turns]
    if not frames:
        return [sprite]
    return [sprite, AnimatedSprite(animations=Animations(clips={"idle": Clip(frames)}))]


def _label(text: model.Text, tint: tuple[int, ...]) -> Label:
    color = multiply(color_of(text.color), tint)
    return Label(text=text.text, size=text.pixelsize, color=color, anchor=_text_anchor(text))


def _text_anchor(text: model.Text) -> Vec2:
    return Vec2(_ACROSS.get(text.halign, 0.0), _DOWN.get(text.valign, 0.0))


def _extent(points: tuple[Vec2, ...]) -> Vec2:
    return Vec2(*(max(axis) - min(axis) for axis in zip(*points, strict=True)))


def _unsigned(box: Vec2) -> Vec2:
    return Vec2(abs(box.x), abs(box.y))


def _or(value: Any, otherwise: Any) -> Any:
    return otherwise if value is None else value
