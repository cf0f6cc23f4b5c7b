"""The one thing that is ever drawn: a tinted quadrilateral cut from a picture.

A batch is an array with a row for each, laid out as `quads.vert.glsl` reads it. Corners run round
the shape, from the top left of an upright box.
"""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_keep.render.atlas import FLAT, Patch

Quads: TypeAlias = NDArray[np.float32]
Row: TypeAlias = tuple[float, ...]
Four: TypeAlias = tuple[float, float, float, float]

X, Y = slice(0, 4), slice(4, 8)
U, V = slice(8, 12), slice(12, 16)
"""Each corner's place in the picture, from 0 to 1. Beyond that the picture repeats."""
COLOR = slice(16, 20)
PAGE = 24
WIDTH = 25

UPRIGHT_U, UPRIGHT_V = (0.0, 1.0, 1.0, 0.0), (0.0, 0.0, 1.0, 1.0)


@functools.lru_cache(maxsize=4096)
def ink(color: tuple[int, ...], opacity: float = 1.0, additive: bool = False) -> Four:
    """A colour premultiplied by its alpha. One that covers nothing then adds light."""
    alpha = opacity * (color[3] / 255 if len(color) > 3 else 1.0)
    red, green, blue = (channel * alpha / 255 for channel in color[:3])
    return red, green, blue, 0.0 if additive else alpha


def quad(
    xs: Sequence[float],
    ys: Sequence[float],
    color: Four,
    patch: Patch = FLAT,
    us: Sequence[float] = UPRIGHT_U,
    vs: Sequence[float] = UPRIGHT_V,
) -> Row:
    return (*xs, *ys, *us, *vs, *color, *patch)


def box(
    edges: Four,
    color: Four,
    patch: Patch = FLAT,
    us: Sequence[float] = UPRIGHT_U,
    vs: Sequence[float] = UPRIGHT_V,
) -> Row:
    """An upright quad, from its left, top, right and bottom."""
    left, top, right, bottom = edges
    return (left, right, right, left, top, top, bottom, bottom, *us, *vs, *color, *patch)


def mirrored(places: Sequence[float]) -> tuple[float, ...]:
    """One axis of the corners' places in a picture, for the mirror image."""
    far = max(places)
    return tuple(far - place for place in places)


def batch(rows: Sequence[Row]) -> Quads:
    return np.array(rows, np.float32).reshape(-1, WIDTH)


def flat_batch(xs: NDArray[Any], ys: ArrayLike, color: Four) -> Quads:
    """Quads of one colour, from a row of corners for each."""
    quads = np.tile(batch([box((0, 0, 0, 0), color)]), (len(xs), 1))
    quads[:, X], quads[:, Y] = xs, ys
    return quads


def joined(batches: Sequence[Quads]) -> Quads:
    return np.concatenate(batches) if batches else batch([])


def placed(
    quads: Quads, x: ArrayLike, y: ArrayLike, rotation: Any, scale_x: Any, scale_y: Any
) -> Quads:
    """Scale, turn and move quads in place, all alike or each by its entry in a column."""
    along, across = quads[:, X] * scale_x, quads[:, Y] * scale_y
    if np.any(rotation):
        cos, sin = np.cos(rotation), np.sin(rotation)
        along, across = along * cos - across * sin, along * sin + across * cos
    quads[:, X], quads[:, Y] = along + x, across + y
    return quads
