"""A map as walkers of one size and one table of costs find it."""

import math

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.clearance import Clearance
from ecs_keep.systems.navigation.grid import BLOCKED, EDGE, FORBIDDEN, OPEN, Grid
from ecs_keep.systems.navigation.grid_bounds import CellBox, Stale
from ecs_keep.systems.navigation.kernels.connectivity import CHUNK, join_chunks, label_chunk
from ecs_keep.systems.navigation.kernels.tables import write_jumps, write_moves
from ecs_keep.systems.navigation.landmarks import Landmarks
from ecs_keep.systems.navigation.route import OwnCosts


class FilteredGrid:
    """The cells that fit, their tables, and the areas that they form.

    It is a cache: all that it tells depends on the baked grid as it is now, and not on its past.
    """

    def __init__(
        self, baked: BakedGrid, clearance: Clearance, room: float, own_costs: OwnCosts, loose: bool
    ) -> None:
        """A `loose` one leaves out the walls that are off the grid, and filters nothing."""
        self.baked = baked
        self._clearance, self._room, self._own_costs = clearance, room, own_costs
        rows, columns = shape = baked.frame.padded_shape
        unfiltered = baked.squares if loose else baked.cells
        self._cells = np.full(shape, EDGE, np.uint8) if room or own_costs else unfiltered
        self._costs = np.ones(shape) if own_costs else baked.costs
        self._squares = np.full(shape, EDGE, np.uint8) if own_costs else baked.squares
        self.squares = self._squares.ravel()
        self.cells, self.costs = self._cells.ravel(), self._costs.ravel()
        self._moves = np.zeros(rows * columns, np.uint8)
        self._jumps = np.zeros((rows * columns, 4), np.int16)
        self.pieces = np.zeros(rows * columns, np.int32)
        self.areas = np.zeros(rows * columns, np.int32)
        self._chunks = np.zeros(
            (3, math.ceil((rows - 2) / CHUNK), math.ceil((columns - 2) / CHUNK))
        )
        """Each chunk's number of open cells, and their least and most cost."""
        self._pairs = np.empty(4 * rows * columns // CHUNK + 1, np.int32)
        self.stale = Stale(baked.frame.whole)
        self._revision = -1

    def update(self) -> None:
        if self._revision == self.baked.revision:
            return
        self._revision = self.baked.revision
        if changed := [self._classify(box) for box in self.stale.take()]:
            # The cells beside a change gain or lose moves, and so may part from their area.
            boxes = [box.grown(1, 1).within(self.baked.frame.whole) for box in changed]
            self._tabulate(boxes)
            self._label(boxes)
        counts, leasts, mosts = self._chunks
        self.open_count = int(counts.sum())
        self.least_cost = float(leasts.min()) if self.open_count else 1.0
        self.uniform = bool(mosts.max(initial=0.0) <= self.least_cost)
        self._list_links()
        self.landmarks: dict[bool, Landmarks] = {}
        """By whether diagonals are allowed."""

    def grid(self, diagonal: bool) -> Grid:
        left, top, width, height, columns, _ = self.baked.frame
        tables = self.cells, self.costs, self._moves, self._jumps
        return Grid(
            left, top, width, height, columns + 2, diagonal, self.least_cost, self.uniform, *tables
        )

    def area(self, cell: int) -> int:
        """The first, in reading order, of the cells that an open cell can walk to."""
        return self.areas.item(self.pieces.item(cell))

    def linked_from(self, area: int) -> set[int]:
        """An area, and all that links lead to from it."""
        if area not in self._linked_from:
            reached, found = {area}, [area]
            for source in found:
                found.extend(self._exits.get(source, set()) - reached)
                reached |= self._exits.get(source, set())
            self._linked_from[area] = reached
        return self._linked_from[area]

    def _classify(self, box: CellBox) -> CellBox:
        """Say what each cell is to this walker. Gives the box that the change reached."""
        if not (self._room or self._own_costs):
            return box
        if self._room:
            box = self._clearance.reach_of(box, self._room)
        cells = self._cells[box.window]
        cells[:] = self.baked.cells[box.window]
        if self._room:
            np.maximum(cells, BLOCKED, out=cells, where=self._clearance.is_tight(box, self._room))
        if self._own_costs:
            costs = self.baked.paint(box, self._own_costs).costs()
            forbidden = np.isinf(costs)
            np.maximum(cells, FORBIDDEN, out=cells, where=forbidden)
            squares = self.baked.squares[box.window]
            self._squares[box.window] = np.maximum(squares, FORBIDDEN * forbidden)
            self._costs[box.window] = np.where(forbidden, self.baked.costs[box.window], costs)
        return box

    def _tabulate(self, boxes: list[CellBox]) -> None:
        height, stride = self.baked.frame.padded_shape
        rows, columns = np.zeros(height, np.bool_), np.zeros(stride, np.bool_)
        for left, top, right, bottom in boxes:
            write_moves(self.cells, self._moves, stride, left, top, right, bottom)
            rows[top:bottom] = columns[left:right] = True
        lines = np.flatnonzero(rows), np.flatnonzero(columns)
        write_jumps(self._moves, self.cells, self._jumps, stride, *lines)

    def _label(self, boxes: list[CellBox]) -> None:
        stride = self.baked.frame.columns + 2
        chunks = {
            (row, column)
            for left, top, right, bottom in boxes
            for row in range((top - 1) // CHUNK, (bottom - 2) // CHUNK + 1)
            for column in range((left - 1) // CHUNK, (right - 2) // CHUNK + 1)
        }
        arrays = self.cells, self.costs, self.pieces, self.areas
        for row, column in chunks:
            left, top = 1 + column * CHUNK, 1 + row * CHUNK
            self._chunks[:, row, column] = label_chunk(*arrays, stride, left, top)
        if self._chunks[0].size > 1:
            join_chunks(self.cells, self.pieces, self.areas, stride, self._pairs)

    def _list_links(self) -> None:
        """Keep the links whose two ends fit, and add the hops to and from them to their cost."""
        self.links = links = self.baked.links
        self._exits: dict[int, set[int]] = {}
        self._linked_from: dict[int, set[int]] = {}
        if len(links):
            fit = (self.cells[links["entry"]] == OPEN) & (self.cells[links["exit"]] == OPEN)
            self.links = links = links[fit]
            hop_in = self._hop_costs(links["entry"], links["start_x"], links["start_y"])
            hop_out = self._hop_costs(links["exit"], links["end_x"], links["end_y"])
            links["full_cost"] = hop_in + links["cost"] + hop_out
            for entry, exit_ in links[["entry", "exit"]].tolist():
                self._exits.setdefault(self.area(entry), set()).add(self.area(exit_))

    def _hop_costs(self, cells: Ints, xs: Floats, ys: Floats) -> Floats:
        left, top, width, height, columns, _ = self.baked.frame
        row, column = np.divmod(cells, columns + 2)
        lengths = np.hypot(left + (column - 0.5) * width - xs, top + (row - 0.5) * height - ys)
        costs: Floats = lengths * self.costs[cells]
        return costs
