"""Entities and objects that block or are priced: their colliders, and the cells under them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components.bodies import Collider
from ecs_keep.components.labels import Label
from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import Sprite, SpriteShape
from ecs_keep.core import Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.rules import PLAIN, Ground
from ecs_keep.levels.sources import CELL_BYTES, Sources

_CHORDS_PER_QUARTER = 6
_QUARTERS = (Vec2(1, 1), Vec2(-1, 1), Vec2(-1, -1), Vec2(1, -1))
_LINE_BYTES = 256
"""What scanning one row or column is charged, which bounds the time that a level can take."""


class Outline(NamedTuple):
    layer: str
    ground: Ground
    points: list[Vec2]
    closed: bool


def give_ground(
    draft: Draft, properties: Properties, points: Sequence[Vec2], layer: str, ground: Ground
) -> list[Outline]:
    """Give a solid thing its collider, and return its outline if routes have to know of it."""
    if ground == PLAIN or not draft.visible or not any(properties.size):
        return []
    size, closed = properties.size, properties.shape != "polyline" and len(points) != 2
    is_box = not points and properties.shape not in ("ellipse", "capsule")
    points = points or corners_of(properties)
    if ground.solid:
        if is_box:
            draft.components.append(Collider(size=size))
        elif properties.shape == "ellipse" and size.x == size.y:
            draft.components.append(Collider(radius=size.x / 2))
        else:
            draft.components.append((Collider if closed else SpriteShape)(points=points))
    placed = [draft.position + point.rotated(draft.rotation) for point in points]
    return [Outline(layer, ground, placed, closed)]


def hide(layer: Draft) -> None:
    """Hide an object layer. A wall counts only while shown, so one with walls hides the rest."""
    walls = [thing for thing in layer.children if _is_wall(thing)]
    layer.visible = bool(walls)
    for thing in layer.children if walls else ():
        thing.visible = thing.visible and _is_wall(thing)
    for look in (look for wall in walls for look in wall.components):
        if isinstance(look, Sprite | Label):
            look.color = (*look.color[:3], 0)


def _is_wall(thing: Draft) -> bool:
    return any(isinstance(each, Collider | SpriteShape) for each in thing.components)


def paint(
    mask: NDArray[np.int32], points: NDArray[np.float64], outline: Outline, sources: Sources
) -> None:
    """Put tile 0 in the cells whose centres a shape covers, by scanning rows and then columns.

    A wall that passes between two centres takes the cell that it crosses, so that it has no gaps.
    """
    for lines, corners in (mask, points), (mask.T, points[:, ::-1]):
        starts, ends = corners, np.roll(corners, -1, axis=0)
        if not outline.closed:
            starts, ends = starts[:-1], ends[:-1]
        first, stop = (min(max(math.ceil(y - 0.5), 0), len(lines)) for y in _range(corners[:, 1]))
        width = min(math.ceil(np.ptp(corners[:, 0])), lines.shape[1])
        sources.spend((stop - first) * (_LINE_BYTES + width + len(corners) * CELL_BYTES))
        for line in range(first, stop):
            crossings = _crossings(starts, ends, line + 0.5)
            pairs = (crossings[::2], crossings[1::2]) if outline.closed else (crossings, crossings)
            for left, right in zip(*pairs, strict=True):
                begin, end = math.ceil(left - 0.5), math.ceil(right - 0.5)
                if begin == end and outline.ground.blocks_nav:
                    begin = math.floor((left + right) / 2)
                    end = begin + 1
                lines[line, max(begin, 0) : max(end, 0)] = 0


def _range(values: NDArray[np.float64]) -> tuple[float, float]:
    return values.min(), values.max()


def _crossings(starts: NDArray[np.float64], ends: NDArray[np.float64], y: float) -> list[float]:
    crossing = (starts[:, 1] <= y) != (ends[:, 1] <= y)
    (x0, y0), (x1, y1) = starts[crossing].T, ends[crossing].T
    return sorted((x0 + (x1 - x0) * (y - y0) / (y1 - y0)).tolist())


def corners_of(properties: Properties) -> list[Vec2]:
    """A box round its middle; or an ellipse or a capsule, as four quarter arcs."""
    half = properties.size / 2
    if properties.shape not in ("ellipse", "capsule"):
        return [_times(half, quarter) for quarter in _QUARTERS]
    radii = half if properties.shape == "ellipse" else Vec2(min(half), min(half))
    points = [
        _times(half - radii, quarter)
        + _times(radii, Vec2(1, 0).rotated((index + chord / _CHORDS_PER_QUARTER) * math.pi / 2))
        for index, quarter in enumerate(_QUARTERS)
        for chord in range(_CHORDS_PER_QUARTER + 1)
    ]
    return list(dict.fromkeys(Vec2(round(x, 6), round(y, 6)) for x, y in points))


def _times(a: Vec2, b: Vec2) -> Vec2:
    return Vec2(a.x * b.x, a.y * b.y)
