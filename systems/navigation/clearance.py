"""Which cells have room for a walker of some radius."""

import functools

import numpy as np

from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.grid_bounds import ROUNDING, CellBox, GridBounds, Stale
from ecs_keep.systems.navigation.kernels.distances import write_distances
from ecs_keep.systems.navigation.rasterize import Mask


def room_for(radius: float, frame: GridBounds) -> float:
    """The squared distance from blocked cells that a walker needs, or 0 if any open cell will do.

    Only some distances occur on a grid, so many radii have the same answer.
    """
    _, _, width, height, columns, rows = frame
    if radius <= min(width, height) / 2:
        return 0.0
    too_wide = min((columns + 1) * width, (rows + 1) * height) / 2
    return _least_square_from(min(radius, too_wide), width, height)


@functools.lru_cache(1024)
def _least_square_from(radius: float, width: float, height: float) -> float:
    squares = _gaps(radius, width) + _gaps(radius, height)[:, None]
    return float(squares[squares >= radius * radius * (1 - ROUNDING)].min())


def _gaps(radius: float, cell_size: float) -> Floats:
    """The squared gaps from a centre to the cells 0, 1, 2... away, up to one beyond the radius."""
    gaps: Floats = np.maximum(np.arange(int(radius / cell_size + 0.5) + 2) - 0.5, 0) * cell_size
    return gaps * gaps


class Clearance:
    """A distance field. It looks no farther than the widest walker needs, so edits stay local."""

    def __init__(self, baked: BakedGrid) -> None:
        self._baked = baked
        self._squares = np.zeros(baked.frame.padded_shape)
        self._room = 0.0
        self.stale = Stale()

    def is_tight(self, box: CellBox, room: float) -> Mask:
        """Which cells of a box have less room than that."""
        frame = self._baked.frame
        if room > self._room:
            self._room, self.stale = room, Stale(frame.whole)
        if self.stale.boxes:
            gaps = [_gaps(self._room**0.5, size) for size in (frame.cell_width, frame.cell_height)]
            for stale in self.stale.take():
                left, top, right, bottom = self.reach_of(stale, self._room)
                write_distances(self._baked.cells, self._squares, (left, top, right, bottom), *gaps)
        return self._squares[box.window] < room

    def reach_of(self, box: CellBox, room: float) -> CellBox:
        """The cells that a change in a box can give that much room, or take it from."""
        frame, radius = self._baked.frame, room**0.5
        columns, rows = int(radius / frame.cell_width) + 1, int(radius / frame.cell_height) + 1
        return box.grown(columns, rows).within(frame.whole)
