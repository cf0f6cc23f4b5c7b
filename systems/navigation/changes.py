"""What has changed on a map since its walkers last looked.

It is the net difference between two states, so neither a question in between nor the order of the
edits has any say. What is still to be seen is game state, and is saved.
"""

import math
import zlib
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from ecs_keep.core import BuiltIn, KeepError, about
from ecs_keep.core.tile_grid import MAX_CELLS
from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.grid import OPEN
from ecs_keep.systems.navigation.grid_bounds import CellBox, Window

BLOCK = 16
"""Changed cells are reported by squares of this many."""

_EVERYWHERE = np.array([[-math.inf, -math.inf, math.inf, math.inf]])
_LEVEL = 0xFF

Side = Annotated[int, msgspec.Meta(ge=3, le=MAX_CELLS + 2)]
"""Of a map with its border."""


class Changes(NamedTuple):
    closed: Floats
    """The left, top, right and bottom of boxes in which cells closed or were repriced."""
    eased: bool
    """There may be better routes now."""
    links: bool
    """Links came, went or changed."""
    edges: bool
    """So did walls that are off the grid, which may change no cell."""


class SeenData(msgspec.Struct, BuiltIn):
    """What the walkers last saw, as far as it differs from the map."""

    layout: int
    """A checksum of the grid."""
    links: int
    """A checksum of the links."""
    cells: list[tuple[int, int]] = []
    """Each cell that was different, and what it was."""
    shape: tuple[Side, Side] | None = None
    """Given if the grid itself has changed since. `cells` then differ from an array of zeros."""
    edges: Annotated[bool, about("Walls that are off the grid have changed.", hashed=False)] = False


class Lookout:
    _layout: int
    _links: int
    _revision: int
    _edges: Floats2 | None

    def __init__(self, baked: BakedGrid) -> None:
        self._baked = baked
        self._see_all()

    def take(self) -> Changes | None:
        """The grid must be baked."""
        baked = self._baked
        edges, self._edges = self._have_edges_changed(), baked.edges()
        if self._revision == baked.revision and not edges:
            return None
        if self._layout != _layout(baked) or self._seen.shape != baked.cells.shape:
            self._see_all()
            return Changes(_EVERYWHERE, eased=True, links=True, edges=True)
        cells = self._differing(baked.unseen.take())
        window = np.divmod(cells, baked.frame.columns + 2)
        was, now = self._seen[window], _looks(baked, window)
        self._seen[window] = now
        links = self._links != _links(baked)
        self._links, self._revision = _links(baked), baked.revision
        repriced = was >> 8 != now >> 8
        closed = repriced | (now & _LEVEL > was & _LEVEL)
        eased = links or bool((repriced | (now & _LEVEL == OPEN)).any())
        if not (eased or edges or closed.any()):
            return None
        return Changes(self._boxes(cells[closed]), eased, links, edges)

    def snapshot(self) -> SeenData:
        shape = None
        if self._layout != _layout(self._baked) or self._seen.shape != self._baked.cells.shape:
            # The grid may change back before the walkers look, so all that they saw is kept.
            cells, shape = np.flatnonzero(self._seen), (len(self._seen), len(self._seen.T))
        else:
            cells = self._differing(self._baked.unseen.boxes)
        pairs = zip(cells.tolist(), self._seen.ravel()[cells].tolist(), strict=True)
        return SeenData(self._layout, self._links, list(pairs), shape, self._have_edges_changed())

    def restore(self, data: SeenData, owner: object) -> None:
        if data.shape is not None:
            if (data.shape[0] - 2) * (data.shape[1] - 2) > MAX_CELLS:
                raise KeepError(f"{owner}: its last map is past the limit of {MAX_CELLS:,} cells.")
            self._seen = np.zeros(data.shape, np.int64)
        if any(not (0 <= cell < self._seen.size and 0 <= was < 2**40) for cell, was in data.cells):
            raise KeepError(f"{owner}: the cells that its walkers last saw are not on its map.")
        for cell, was in data.cells:
            self._seen.ravel()[cell] = was
        self._layout, self._links, self._revision = data.layout, data.links, -1
        self._edges = None if data.edges else self._baked.edges()
        self._baked.unseen.add(self._baked.frame.whole)

    def _have_edges_changed(self) -> bool:
        seen, now = self._edges, self._baked.edges()
        return seen is not now and (seen is None or not np.array_equal(seen, now))

    def _see_all(self) -> None:
        baked = self._baked
        baked.unseen.take()
        self._edges = baked.edges()
        self._seen = _looks(baked, (slice(None), slice(None)))
        self._layout, self._links, self._revision = _layout(baked), _links(baked), baked.revision

    def _differing(self, boxes: list[CellBox]) -> Ints:
        found, frame = [np.empty(0, np.int64)], self._baked.frame
        for box in (box.within(frame.whole) for box in boxes):
            rows, columns = np.nonzero(self._seen[box.window] != _looks(self._baked, box.window))
            found.append((rows + box.top) * (frame.columns + 2) + columns + box.left)
        return np.unique(np.concatenate(found))

    def _boxes(self, cells: Ints) -> Floats:
        left, top, width, height, columns, _ = self._baked.frame
        stride = columns + 2
        blocks = np.unique(cells // stride // BLOCK * stride + cells % stride // BLOCK)
        xs = left + (blocks % stride * BLOCK - 1) * width
        ys = top + (blocks // stride * BLOCK - 1) * height
        return np.column_stack((xs, ys, xs + BLOCK * width, ys + BLOCK * height))


def _looks(baked: BakedGrid, window: Window | tuple[Ints, Ints]) -> Ints:
    """Each cell's level, with the tag of its prices above it."""
    looks: Ints = baked.tags[window].astype(np.int64) << 8 | baked.cells[window]
    return looks


def _layout(baked: BakedGrid) -> int:
    return zlib.crc32((np.array((*baked.frame, baked.diagonal), "<f8") + 0.0).tobytes())


def _links(baked: BakedGrid) -> int:
    return zlib.crc32(baked.links.tobytes())
