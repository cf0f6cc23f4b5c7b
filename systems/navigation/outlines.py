"""The edges of the walls that do not lie on a map's grid."""

import math
from collections.abc import Iterable

import numpy as np

from ecs_keep.core.tile_grid import NO_TILE, tile_array
from ecs_keep.runtime.arrays import Floats2
from ecs_keep.systems.navigation.footprints import Footprint, Sheet, Solid
from ecs_keep.systems.navigation.grid import NO_EDGES, THICKNESS
from ecs_keep.systems.navigation.grid_bounds import FARTHEST, ROUNDING, GridBounds
from ecs_keep.systems.physics.shapes import Circle, box_polygon


def is_off_grid(footprint: Footprint, frame: GridBounds) -> bool:
    """Whether it is a wall that whole cells do not describe."""
    left, top, right, bottom = footprint.bounds
    if isinstance(footprint, Sheet) and footprint.blocks:
        right, bottom = left + footprint.frame.cell_width, top + footprint.frame.cell_height
    elif not isinstance(footprint, Solid):
        return False
    elif footprint.shape != box_polygon(footprint.bounds) or left == right or top == bottom:
        return True
    columns = [(x - frame.left) / frame.cell_width for x in (left, right)]
    rows = [(y - frame.top) / frame.cell_height for y in (top, bottom)]
    return not all(
        math.isfinite(line) and abs(math.remainder(line, 1)) <= ROUNDING for line in columns + rows
    )


class Outlines:
    """Remembers each wall's edges, so that one door's move does not trace a whole level."""

    def __init__(self, frame: GridBounds, clearance: float, every_shape: bool = False) -> None:
        self._frame, self._clearance, self._every_shape = frame, clearance, every_shape
        self._traced: dict[int, tuple[Footprint, Floats2]] = {}

    def edges(self, walls: Iterable[Solid | Sheet]) -> Floats2:
        """In an order that does not depend on that of the walls."""
        known = self._traced
        self._traced = {
            id(wall): known.get(id(wall)) or (wall, self._trace(wall)) for wall in walls
        }
        edges = np.concatenate([NO_EDGES, *(edges for _, edges in self._traced.values())])
        edges[:, THICKNESS] += self._clearance
        edges = edges[(abs(edges) < FARTHEST**2).all(axis=1)]  # Their squares would overflow.
        return edges[np.lexsort(edges.T)]

    def traces(self, wall: Solid | Sheet) -> bool:
        return (self._every_shape and isinstance(wall, Solid)) or is_off_grid(wall, self._frame)

    def _trace(self, wall: Solid | Sheet) -> Floats2:
        if not self.traces(wall):
            return NO_EDGES
        if isinstance(wall, Sheet):
            return _round_tiles(wall)
        if isinstance(wall.shape, Circle):
            return np.array([[*wall.shape.center, *wall.shape.center, wall.shape.radius, 0.0]])
        area = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in wall.shape.edges())
        winding = math.copysign(wall.shape.filled, area)
        return np.array([[*start, *end, 0.0, winding] for start, end in wall.shape.edges()])


def _round_tiles(sheet: Sheet) -> Floats2:
    """An edge for each straight run of borders with a tile on one side only."""
    present = np.pad(tile_array(sheet.tiles) != NO_TILE, 1).astype(np.int8)
    left, top, width, height, _, _ = sheet.frame
    found = [NO_EDGES]
    for upright, lines in enumerate((present, present.T)):
        steps = np.diff(lines, axis=0)
        for side in (-1, 1):
            line, along = np.nonzero(np.diff(steps == side, axis=1))
            ends = np.column_stack((line, along) if upright else (along, line))
            edges = np.zeros((len(ends) // 2, NO_EDGES.shape[1]))
            edges[:, :4] = (ends * (width, height) + (left, top)).reshape(-1, 4)
            edges[:, -1] = -side
            found.append(edges)
    return np.concatenate(found)
