"""The collision shapes that Tiled's tiles carry, and the walls that they make."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecs_keep.components.properties import Properties, Shape
from ecs_keep.core import Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.outlines import corners_of
from ecs_keep.levels.tiled import model
from ecs_keep.levels.tiled.tilesets import FLIP_X, FLIP_Y, TRANSPOSE, Tileset

SHAPE_BYTES = 2048
"""What each placed shape is charged against the level's size."""

Box = tuple[float, float, float, float]


class TileShape(NamedTuple):
    kind: Shape
    points: tuple[Vec2, ...]

    @property
    def bounds(self) -> Box:
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def moved(self, by: Vec2, angle: float = 0.0) -> "TileShape":
        kind = "polygon" if angle and self.kind != "polyline" else self.kind
        return TileShape(kind, tuple(by + point.rotated(angle) for point in self.points))

    def wall(self) -> tuple[Draft, Properties, tuple[Vec2, ...]]:
        """Its node, with the points that its kind and size do not imply."""
        left, top, right, bottom = self.bounds
        middle = Vec2(left + right, top + bottom) / 2
        properties = Properties(size=(right - left, bottom - top), shape=self.kind)
        points = self.points if self.kind in ("polygon", "polyline") else ()
        return Draft("shape", [properties], middle), properties, tuple(p - middle for p in points)


def shapes_of(tileset: Tileset, number: int, flips: int, box: Vec2) -> list[TileShape]:
    """A tile's shapes as it is drawn in a box, from the box's top left corner."""
    if not (objects := tileset.info(number).objectgroup.objects):
        return []
    art = tileset.art(number)
    size, shift = tileset.fit(art, box)
    if flips & TRANSPOSE:
        size, box = Vec2(size.y, size.x), Vec2(box.y, box.x)
    corner = (box - size) / 2 + shift

    def placed(point: Vec2) -> Vec2:
        u, v = point.x / art.size.x, point.y / art.size.y
        u, v = (v, u) if flips & TRANSPOSE else (u, v)
        u, v = 1 - u if flips & FLIP_X else u, 1 - v if flips & FLIP_Y else v
        return Vec2(round(corner.x + u * size.x, 9), round(corner.y + v * size.y, 9))

    shapes = filter(None, map(_in_picture, objects))
    return [TileShape(shape.kind, tuple(map(placed, shape.points))) for shape in shapes]


def _in_picture(data: model.Object) -> TileShape | None:
    size = Vec2(data.width or 0.0, data.height or 0.0)
    if listed := data.polygon or data.polyline:
        kind: Shape = "polygon" if data.polygon else "polyline"
        points = [Vec2(each.x, each.y) for each in listed]
    elif size.x and size.y:
        kind = "ellipse" if data.ellipse else "capsule" if data.capsule else "rectangle"
        outline = corners_of(Properties(size=(abs(size.x), abs(size.y)), shape=kind))
        points = [size / 2 + point for point in outline]
    else:
        return None
    origin, angle = Vec2(data.x, data.y), math.radians(data.rotation or 0.0)
    return TileShape(kind, tuple(points)).moved(origin, angle) if points[1:] else None


def joined(shapes: Iterable[TileShape]) -> Iterator[TileShape]:
    """The same walls, with boxes that meet along a whole side made one."""
    boxes = []
    for shape in shapes:
        if shape.kind == "rectangle":
            boxes.append(shape.bounds)
        else:
            yield shape
    for left, top, right, bottom in _transposed(_rows_of(_transposed(_rows_of(boxes)))):
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        yield TileShape("rectangle", tuple(Vec2(*corner) for corner in corners))


def _rows_of(boxes: list[Box]) -> list[Box]:
    rows: list[Box] = []
    for left, top, right, bottom in sorted(boxes, key=lambda box: (box[1], box[3], box[0])):
        if rows and rows[-1][1::2] == (top, bottom) and rows[-1][2] >= left:
            left, _, reached, _ = rows.pop()
            right = max(right, reached)
        rows.append((left, top, right, bottom))
    return rows


def _transposed(boxes: list[Box]) -> list[Box]:
    return [(top, left, bottom, right) for left, top, right, bottom in boxes]
