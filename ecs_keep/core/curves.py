"""The line through a path's or a shape's points."""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.vec2 import Vec2

CHORDS_PER_SPAN = 8


class Curve:
    """A chain of chords. A closed one ends on its first corner."""

    def __init__(self, points: tuple[Vec2, ...], closed: bool, smooth: bool) -> None:
        through = [*points, *points[:1]] if closed else list(points)
        smooth = smooth and len(through) > 1
        self.corners = _catmull_rom(through, closed) if smooth else through
        chords = itertools.starmap(math.dist, itertools.pairwise(self.corners))
        self.distances = [0.0, *itertools.accumulate(chords)]
        """How far along each corner is."""
        self.length = self.distances[-1]
        self.marks = self.distances[:: CHORDS_PER_SPAN if smooth else 1][: len(points)]
        """How far along each of the given points is."""

    @functools.cached_property
    def rows(self) -> NDArray[np.float64]:
        """Each corner's x, y and distance, for a kernel."""
        return np.column_stack((self.corners, self.distances))


@functools.lru_cache(maxsize=1024)
def curve_through(points: tuple[Vec2, ...], closed: bool, smooth: bool) -> Curve:
    return Curve(points, closed, smooth)


def _catmull_rom(points: list[Vec2], closed: bool) -> list[Vec2]:
    before, after = (points[-2], points[1]) if closed else (points[0], points[-1])
    padded = [before, *points, after]
    corners = []
    for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        linear, square, cube = c - a, a * 2 - b * 5 + c * 4 - d, (b - c) * 3 + d - a
        for chord in range(CHORDS_PER_SPAN):
            t = chord / CHORDS_PER_SPAN
            corners.append(b + (linear + (square + cube * t) * t) * (t / 2))
    return [*corners, points[-1]]
