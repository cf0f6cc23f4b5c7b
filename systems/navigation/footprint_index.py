"""Every footprint in a world, kept up to date and found by place."""

import math
from collections.abc import Iterator

import numpy as np

from ecs_keep.core import Node
from ecs_keep.systems.navigation.footprints import (
    Footprint,
    Link,
    Nudge,
    differences,
    footprints_of,
    link_of,
)
from ecs_keep.systems.physics.shapes import Box

_NOWHERE = math.inf, math.inf, -math.inf, -math.inf


class FootprintIndex:
    def __init__(self) -> None:
        self.links: dict[Node, Link] = {}
        self._slots: dict[Node, list[int]] = {}
        self._footprints: dict[int, Footprint] = {}
        self._free: list[int] = []
        self._bounds = np.empty((4, 0))
        """Each slot's left, top, right and bottom."""

    def footprints_of(self, node: Node) -> list[Footprint]:
        return [self._footprints[slot] for slot in self._slots.get(node, ())]

    def touching(self, bounds: Box, margin: float) -> Iterator[Footprint]:
        """The footprints that may come within `margin` of a rectangle, in no particular order."""
        left, top, right, bottom = bounds
        lefts, tops, rights, bottoms = self._bounds
        across = (lefts <= right + margin) & (rights >= left - margin)
        near = across & (tops <= bottom + margin) & (bottoms >= top - margin)
        return map(self._footprints.__getitem__, np.flatnonzero(near).tolist())

    def read_footprints(self, node: Node) -> list[tuple[Footprint | Nudge, Box]]:
        """Look at a node again. Gives each footprint that came, went or changed, and where."""
        old, new = self.footprints_of(node), footprints_of(node) if node.alive else []
        for slot in self._slots.pop(node, ()):
            del self._footprints[slot]
            self._bounds[:, slot] = _NOWHERE
            self._free.append(slot)
        if new:
            self._slots[node] = [self._store(footprint) for footprint in new]
        return list(differences(old, new))

    def read_link(self, node: Node) -> bool:
        """Look at a node's link again. True if it changed."""
        old, new = self.links.pop(node, None), link_of(node) if node.alive else None
        if new is not None:
            self.links[node] = new
        return old != new

    def _store(self, footprint: Footprint) -> int:
        if not self._free:
            size = self._bounds.shape[1]
            self._bounds = np.hstack((self._bounds, np.tile(_NOWHERE, (size + 16, 1)).T))
            self._free = list(range(size, self._bounds.shape[1]))
        slot = self._free.pop()
        self._footprints[slot], self._bounds[:, slot] = footprint, footprint.bounds
        return slot
