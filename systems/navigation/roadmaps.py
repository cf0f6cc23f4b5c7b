"""The memory that searches among exact walls work in, and the calls that run them."""

import collections
import math

import numpy as np

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.systems.navigation.grid import (
    EXPANDED,
    HEAP_ENTRY,
    NODE,
    Grid,
    Heap,
    Links,
    Nodes,
    Walls,
)
from ecs_keep.systems.navigation.grid_bounds import GridBounds
from ecs_keep.systems.navigation.kernels import roadmap
from ecs_keep.systems.navigation.kernels.roadmap import FULL, LOT, Roadmap
from ecs_keep.systems.navigation.route import Places

MOST_BLOCKS = 2**18
"""A larger map has larger blocks, which bounds the time that a search can take."""
FIRST_NODES = 4096
MOST_ENCLOSURES = 4
_LAST_SEARCH = np.iinfo(np.int32).max


class Roadmaps:
    """One search at a time."""

    def __init__(self, frame: GridBounds) -> None:
        self._cell = cell = max(frame.cell_width, frame.cell_height)
        self._size = frame.columns * frame.cell_width, frame.rows * frame.cell_height
        self._finest = math.isqrt(int(math.prod(self._size) / cell / cell) // (MOST_BLOCKS + 1)) + 1
        self._enclosures = collections.deque[tuple[object, Roadmap]](maxlen=MOST_ENCLOSURES)
        self.last = self._fresh()

    def search(
        self,
        grid: Grid,
        walls: Walls,
        links: Links,
        radius: float,
        ends: Places,
        trust: float,
        bound: float,
        limit: int,
    ) -> tuple[int, int]:
        side = self._cell * max(self._finest, math.ceil(radius / self._cell))
        if self.last.tally[0] >= _LAST_SEARCH // 2:
            self.last = self._fresh()
        self.last = self.last._replace(radius=radius, side=side, columns=self._blocks(side)[0])
        while True:
            went, work = roadmap.search(grid, walls, self.last, links, ends, trust, bound, limit)
            if went != FULL:
                return went, work
            self.last = Roadmap(*self.last[:4], *_room(4 * len(self.last.nodes)), self.last.tally)

    def nearest_reached(self, x: float, y: float) -> tuple[float, float]:
        """Of the nodes that the last search expanded."""
        count = self.last.tally[1]
        places = self.last.places[:count][self.last.nodes["place"][:count] == EXPANDED]
        near_x, near_y = places[((places - (x, y)) ** 2).sum(axis=1).argmin()].tolist()
        return near_x, near_y

    def keep_enclosure(self, owner: object) -> None:
        """Keep all that the last search reached before it was shut in."""
        self._enclosures.append((owner, self.last))
        self.last = self._fresh()

    def are_parted(self, owner: object, walls: Walls, ends: Places) -> bool:
        """True only if a search would be shut in, since its start is in an enclosure."""
        for roads in (roads for whose, roads in self._enclosures if whose is owner):
            inside, outside = roadmap.sees_reached(walls, roads, *ends[:2])
            is_near = math.dist(ends[:2], ends[2:]) <= 2 * roads.side
            if inside and not (
                outside or is_near or roadmap.sees_reached(walls, roads, *ends[2:])[0]
            ):
                return True
        return False

    def _blocks(self, side: float) -> tuple[int, int]:
        return int(self._size[0] / side) + 2, int(self._size[1] / side) + 2

    def _fresh(self) -> Roadmap:
        lots = np.zeros(3 * math.prod(self._blocks(self._cell * self._finest)), LOT)
        return Roadmap(0.0, 0.0, 0, lots, *_room(FIRST_NODES), np.zeros(2, np.int64))


def _room(count: int) -> tuple[Floats2, Ints, Nodes, Heap]:
    nodes, heap = np.empty(count, NODE), np.empty(count + 1, HEAP_ENTRY)
    return np.empty((count, 2)), np.empty(count, np.int64), nodes, heap
