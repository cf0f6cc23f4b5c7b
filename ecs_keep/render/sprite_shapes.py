"""Lays a `SpriteShape`'s bands along its outline."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.components.sprites import Edge, SpriteShape
from ecs_keep.core import Vec2
from ecs_keep.core.curves import curve_through
from ecs_keep.render import quads
from ecs_keep.render.quads import Row
from ecs_keep.render.textures import Textures

# A mitre grows without bound as a turn sharpens. Past 150 degrees the corner is cut off instead.
_SHARPEST_MITRE = math.cos(math.radians(150))


class Chord(NamedTuple):
    start: Vec2
    end: Vec2
    outward: Vec2
    distance: float
    """From the start of the outline."""


def bands(shape: SpriteShape, pictures: Textures) -> Iterator[Row]:
    chords = _chords(shape)
    if not chords:
        return
    length = chords[-1].distance + math.dist(chords[-1].start, chords[-1].end)
    before = [chords[-1] if shape.closed else chords[0], *chords[:-1]]
    after = [*chords[1:], chords[0] if shape.closed else chords[-1]]
    for edge in shape.edges:
        color, patch = quads.ink(edge.color), pictures.patch(edge.texture, edge.atlas_region)
        # Round a closed shape go a whole number of pieces, so that the last meets the first.
        piece = length / max(1, round(length / edge.size.x)) if shape.closed else edge.size.x
        for previous, chord, following in zip(before, chords, after, strict=True):
            if _covers(edge, chord.outward):
                for corners in _stretch(edge, previous, chord, following):
                    xs, ys = zip(*corners, strict=True)
                    yield quads.quad(xs, ys, color, patch, _along(chord, corners, piece))


def _chords(shape: SpriteShape) -> list[Chord]:
    if len(shape.points) < 2:
        return []
    curve = curve_through(shape.points, shape.closed, shape.smooth)
    pairs = list(itertools.pairwise(curve.corners))
    anticlockwise = shape.closed and sum(a.x * b.y - b.x * a.y for a, b in pairs) < 0
    side = -1 if anticlockwise else 1
    return [
        Chord(a, b, Vec2(b.y - a.y, a.x - b.x).normalized() * side, distance)
        for (a, b), distance in zip(pairs, curve.distances, strict=False)
        if a != b
    ]


def _covers(edge: Edge, outward: Vec2) -> bool:
    facing = round(math.degrees(math.atan2(outward.y, outward.x)), 6)
    span = edge.to_degrees - edge.from_degrees
    return span >= 360 or (facing - edge.from_degrees) % 360 <= span % 360


def _stretch(edge: Edge, previous: Chord, chord: Chord, following: Chord) -> Iterator[list[Vec2]]:
    """The corners of a chord's band, and of the wedge that fills a cut-off corner after it."""
    outer, inner = edge.offset, edge.offset - edge.size.y
    start, end = chord.start, chord.end
    first, last = _mitre(chord, previous), _mitre(chord, following)
    yield [start + first * outer, end + last * outer, end + last * inner, start + first * inner]
    if (beyond := _mitre(following, chord)) != last:
        if following.outward.dot(end - start) > 0:
            yield [end + last * max(outer, 0), end + beyond * max(outer, 0), end, end]
        else:
            yield [end, end, end + beyond * min(inner, 0), end + last * min(inner, 0)]


def _mitre(chord: Chord, neighbour: Chord) -> Vec2:
    """From the corner where two chords meet to the point one unit outside both."""
    cosine = chord.outward.dot(neighbour.outward)
    if cosine < _SHARPEST_MITRE:
        return chord.outward
    return (chord.outward + neighbour.outward) / (1 + cosine)


def _along(chord: Chord, corners: list[Vec2], piece: float) -> list[float]:
    """How many pieces along each corner is. Measured square to the chord, so none is sheared."""
    direction = (chord.end - chord.start).normalized()
    return [(chord.distance % piece + direction.dot(at - chord.start)) / piece for at in corners]
