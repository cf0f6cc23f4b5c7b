"""A map's baked cells, which are painted again only where something changed."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_keep.runtime.arrays import Bytes, Floats, Floats2
from ecs_keep.systems.navigation.grid import EDGE, LINK, NO_EDGES, OPEN, WALL
from ecs_keep.systems.navigation.grid_bounds import CellBox, GridBounds, Stale
from ecs_keep.systems.navigation.overrides import Overrides
from ecs_keep.systems.navigation.rasterize import Mask, Rasterizer
from ecs_keep.systems.navigation.route import OwnCosts
from ecs_keep.systems.physics.shapes import Box


class BakedGrid:
    """What a `NavMap` is a handle on. A subclass says what is painted on it."""

    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        self.frame = GridBounds()
        self.local_frame = GridBounds()
        """The same, relative to the map's node."""
        self.diagonal = True
        self.clearance = 0.0
        self.links = np.empty(0, LINK)
        """Each direction of each link with both ends on the map, in the order of their exits."""
        self.revision = 0
        """Rises with every change to the cells, their costs or the links."""
        self.unseen = Stale()
        """Where they changed, for whoever walks here to take."""
        self.is_baked = False
        self.cache: Any = None
        """Its `QueryCache`, once a route has been asked for."""
        self._stale = Stale()

    def draw(self, canvas: Rasterizer) -> None:
        raise NotImplementedError

    def edges(self) -> Floats2:
        """Of the walls that are off the grid. The same array until they change."""
        return NO_EDGES

    def placed(self) -> BakedGrid:
        """This grid, or the one that has replaced it, with its frame and its links up to date."""
        return self

    def bake(self) -> None:
        """Paint in every change so far."""
        if not self.is_baked:
            self._allocate()
        if self._stale.boxes:
            for box in self._stale.take():
                self._repaint(box)

    def forget(self) -> None:
        """Drop all that was worked out. The next question works it out again."""
        self.is_baked = False
        self.cache = None

    def invalidate(self, bounds: Box) -> None:
        """Note that something changed within a rectangle."""
        if self.is_baked:
            margin = self.clearance + max(self.frame.cell_width, self.frame.cell_height)
            self._stale.add(self.frame.cells_in(bounds, margin))

    def set_blocked(self, bounds: Box, blocked: bool) -> None:
        box = self.frame.cells_in(bounds)
        self.overrides.set(self.local_frame, box, blocked)
        self.invalidate(self.frame.bounds(box))

    def paint(self, box: CellBox, own_costs: OwnCosts = ()) -> Rasterizer:
        canvas = Rasterizer(self.frame, box, self.clearance, own_costs)
        if self.overrides:
            canvas.block(self.overrides.sample(self.local_frame, box), WALL)
        self.draw(canvas)
        return canvas

    def note_change(self, box: CellBox) -> None:
        self.revision += 1
        self.unseen.add(box)
        if self.cache is not None:
            self.cache.invalidate(box)

    def _allocate(self) -> None:
        shape, whole = self.frame.padded_shape, self.frame.whole
        self.cells: Bytes = np.full(shape, EDGE, np.uint8)
        self.cells[whole.window] = OPEN
        self.squares = self.cells.copy()
        """The same, without the walls that are off the grid."""
        self.costs: Floats = np.ones(shape)
        self.tags = np.zeros(shape, np.uint32)
        self.blocked_count = self.priced_count = 0
        self.is_baked, self._stale = True, Stale(whole)
        self.note_change(whole)

    def _repaint(self, box: CellBox) -> None:
        canvas = self.paint(box)
        cells, costs, tags = self.cells[box.window], self.costs[box.window], self.tags[box.window]
        new_costs = canvas.costs()
        differs = (cells != canvas.cells) | (self.squares[box.window] != canvas.squares)
        if (differs | (tags != canvas.tags) | (costs != new_costs)).any():
            self.squares[box.window] = canvas.squares
            self.blocked_count += _count(canvas.cells != OPEN) - _count(cells != OPEN)
            self.priced_count -= _count((cells == OPEN) & (costs != 1))
            self.priced_count += _count((canvas.cells == OPEN) & (new_costs != 1))
            cells[:], costs[:], tags[:] = canvas.cells, new_costs, canvas.tags
            self.note_change(box)


class ArrayGrid(BakedGrid):
    """A map that was given as arrays."""

    def __init__(
        self, frame: GridBounds, blocked: Mask, costs: Floats | None, diagonal: bool
    ) -> None:
        super().__init__(Overrides())
        self.frame = self.local_frame = frame
        self.diagonal = diagonal
        self._blocked, self._costs = blocked, costs

    def blocked_in(self, box: CellBox) -> Mask:
        return self._blocked[box.top - 1 : box.bottom - 1, box.left - 1 : box.right - 1]

    def set_cells(self, box: CellBox, blocked: Mask | None, costs: Floats | None) -> None:
        window = CellBox(*(side - 1 for side in box)).window
        if blocked is not None:
            self._blocked[window] = blocked
            if self.overrides:
                self.overrides.set(self.frame, box, False)
        if costs is not None:
            if self._costs is None:
                self._costs = np.ones(self._blocked.shape)
            self._costs[window] = costs
        self._stale.add(box)

    def draw(self, canvas: Rasterizer) -> None:
        left, top, right, bottom = canvas.box
        window = CellBox(left - 1, top - 1, right - 1, bottom - 1).window
        canvas.block(self._blocked[window], WALL)
        if self._costs is not None:
            canvas.prices[:] = self._costs[window]


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
