"""Finds the cells of a grid that are in view, so that its size costs nothing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.placement import Placement
from ecs_keep.render import quads
from ecs_keep.render.atlas import Page
from ecs_keep.render.quads import Four, Quads
from ecs_keep.render.view import Area


class Cells(NamedTuple):
    """A part of a grid. Where cells are smaller than pixels, the slices skip some."""

    rows: slice
    columns: slice


def cells_in_view(grid: Placement, width: int, height: int, area: Area, spill: float = 0) -> Cells:
    """`grid` takes cells to pixels. What a cell shows may `spill` that many cells beyond it."""
    corners = [(x, y) for x in (area.left, area.right) for y in (area.top, area.bottom)]
    xs, ys = zip(*map(grid.to_local, corners), strict=True)
    return Cells(
        _span(min(ys) - spill, max(ys) + spill, height, grid.scale_y),
        _span(min(xs) - spill, max(xs) + spill, width, grid.scale_x),
    )


def _span(low: float, high: float, count: int, pixels: float) -> slice:
    if not (pixels and low < count and high > 0):
        return slice(0, 0, 1)
    stride = math.ceil(min(1 / abs(pixels), count + 1))
    # Starting on a multiple keeps the same cells in the sample while the view moves.
    return slice(int(max(low, 0)) // stride * stride, math.ceil(min(high, count)), stride)


def mosaic(
    colors: NDArray[np.uint8], cells: Cells, grid: Placement, tint: Four
) -> tuple[Quads, Page]:
    """One quad that shows each of these cells as a flat colour, and the page to hold meanwhile."""
    page, (rows, columns) = Page(colors), cells
    right = columns.start + colors.shape[1] * columns.step
    bottom = rows.start + colors.shape[0] * rows.step
    whole = quads.batch([quads.box((columns.start, rows.start, right, bottom), tint, page.whole())])
    return quads.placed(whole, *grid), page
