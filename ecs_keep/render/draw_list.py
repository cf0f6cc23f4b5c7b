"""Lines, shapes and text as quads, for drawers, the overlay and the tools' panels alike."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import Pair, Vec2
from ecs_keep.render import quads
from ecs_keep.render.atlas import FLAT, Page, Patch
from ecs_keep.render.fonts import set_text
from ecs_keep.render.quads import Four, Quads, Row
from ecs_keep.text.blocks import Block


class DrawList:
    """Gathers quads in order. All is in screen pixels, and nothing is checked."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        """Those that some of the quads need, and that nobody else holds."""
        self._batches: list[Quads] = []
        self._rows: list[Row] = []

    def finish(self) -> Quads:
        return quads.joined([*self._batches, quads.batch(self._rows)])

    def add(self, batch: Quads) -> None:
        if self._rows:
            self._batches.append(quads.batch(self._rows))
            self._rows = []
        self._batches.append(batch)

    def box(self, edges: Four, color: tuple[int, ...], patch: Patch = FLAT) -> None:
        self._rows.append(quads.box(edges, quads.ink(color), patch))

    def frame(self, edges: Four, color: tuple[int, ...], width: float) -> None:
        """A box's outline, on the inside of its edges."""
        left, top, right, bottom = edges
        across, down = min(width, (right - left) / 2), min(width, (bottom - top) / 2)
        self.box((left, top, right, top + down), color)
        self.box((left, bottom - down, right, bottom), color)
        self.box((left, top + down, left + across, bottom - down), color)
        self.box((right - across, top + down, right, bottom - down), color)

    def line(self, start: Vec2, end: Vec2, color: tuple[int, ...], width: float) -> None:
        side = Vec2(start.y - end.y, end.x - start.x).normalized() * (width / 2)
        xs, ys = zip(start - side, end - side, end + side, start + side, strict=True)
        self._rows.append(quads.quad(xs, ys, quads.ink(color)))

    def lines(
        self, starts: NDArray[Any], ends: NDArray[Any], color: tuple[int, ...], width: float
    ) -> None:
        """Many lines at once. Their ends are square, so that a chain of them has no notches."""
        along = ends - starts
        along *= width / 2 / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        side, starts, ends = along[:, ::-1] * (-1, 1), starts - along, ends + along
        corners = np.stack([starts - side, ends - side, ends + side, starts + side], axis=1)
        self.add(quads.flat_batch(corners[..., 0], corners[..., 1], quads.ink(color)))

    def rings(
        self, centers: NDArray[Any], radii: NDArray[Any], color: tuple[int, ...], width: float
    ) -> None:
        """Many circles at once, each inked from its radius inwards."""
        # Enough sides for the largest to stray half a pixel from a true circle.
        sides = 4 * math.ceil(min(max(math.sqrt(radii.max(initial=0)) * 0.8, 2), 64))
        angles = (np.arange(sides)[:, None] + (0, 1, 1, 0)) % sides * (math.tau / sides)
        reach = np.maximum(radii[:, None, None] - np.array([0, 0, width, width]), 0)
        xs = centers[:, 0, None, None] + reach * np.cos(angles)
        ys = centers[:, 1, None, None] + reach * np.sin(angles)
        self.add(quads.flat_batch(xs.reshape(-1, 4), ys.reshape(-1, 4), quads.ink(color)))

    def fill(self, corners: Sequence[Vec2], color: tuple[int, ...]) -> None:
        self._rows += [quads.quad(xs, ys, quads.ink(color)) for xs, ys in _trapezoids(corners)]

    def write(self, block: Block, at: Pair, color: tuple[int, ...], scale: float = 1) -> None:
        """`scale` is the pixels in one of the block's units."""
        letters, pages = set_text(block, color, scale)
        self.pages += pages
        self.add(quads.placed(letters, at[0], at[1], 0, scale, scale))


def _trapezoids(corners: Sequence[Vec2]) -> Iterator[tuple[Four, Four]]:
    """Slices a polygon level with each corner. Between two cuts its sides pair off in order."""
    sides = [
        sorted(pair, key=lambda at: at.y) for pair in itertools.pairwise([*corners, *corners[:1]])
    ]
    for top, bottom in itertools.pairwise(sorted({corner.y for corner in corners})):
        spanning = (side for side in sides if side[0].y <= top and side[1].y >= bottom)
        cuts = sorted(((_x_at(side, top), _x_at(side, bottom)) for side in spanning), key=sum)
        for left, right in zip(cuts[::2], cuts[1::2], strict=True):
            yield (left[0], right[0], right[1], left[1]), (top, top, bottom, bottom)


def _x_at(side: list[Vec2], y: float) -> float:
    upper, lower = side
    return upper.lerp(lower, (y - upper.y) / (lower.y - upper.y)).x
