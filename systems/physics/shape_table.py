"""Keeps shapes in the arrays that the kernels read."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ecs_keep.core import Node, Pair, Vec2
from ecs_keep.core.inner import entity_of, row_of
from ecs_keep.runtime.arrays import Ints
from ecs_keep.systems.physics.records import OUTLINE, OWN_X, POLYGON, SHAPE, Shapes
from ecs_keep.systems.spatial.records import Transforms, new_tree

_RING = 32  # The sides of a circle that is stretched unevenly.
_FREE = (-1, 0, 0, 0, 0, 0, 0.0, POLYGON, False, False)


class ShapeTable:
    """Shapes by slot, in a tree. What is added or removed takes effect at `place`."""

    def __init__(self) -> None:
        self.arrays = Shapes(new_tree(np.arange(0)), np.empty(0, SHAPE), np.empty((0, 4)))
        self.slots: dict[Node, list[int]] = {}
        self._free: list[int] = []
        self._unplaced: list[int] = []
        self._corners_used = 0

    def add(
        self, node: Node, kind: int, corners: Sequence[Pair], radius: float, layer: int, mask: int
    ) -> None:
        if not self._free:
            self._grow()
        slot, (first, end) = self._free.pop(), self._keep(corners)
        rank = 2 * entity_of(node) + (kind == OUTLINE)
        self._write(slot, (row_of(node), rank, layer, mask, first, end, radius, kind, True, False))
        self.slots.setdefault(node, []).append(slot)

    def remove(self, node: Node) -> None:
        for slot in self.slots.pop(node, ()):
            self._write(slot, _FREE)
            self._free.append(slot)

    def slots_of(self, nodes: Iterable[Node]) -> Ints:
        slots = self.slots
        return np.array([slot for node in nodes if node in slots for slot in slots[node]], np.int64)

    def place(self, transforms: Transforms, moved: Iterable[Node]) -> bool:
        """Follow these nodes. Says whether any shape was concerned."""
        from ecs_keep.systems.physics.kernels.placing import place_shapes

        slots = self.slots_of(moved)
        if self._unplaced:
            slots, self._unplaced = np.concatenate([slots, self._unplaced]), []
        if len(slots) and (lacking := place_shapes(self.arrays, transforms, slots)):
            for slot in set(slots[:lacking].tolist()):
                shape = self.arrays.records[slot]
                spoke = Vec2(float(shape["own_radius"]), 0.0)
                ring = [spoke.rotated(side % _RING * math.tau / _RING) for side in range(_RING + 1)]
                shape["first"], shape["end"] = self._keep(ring)
            place_shapes(self.arrays, transforms, slots[:lacking])
        return len(slots) > 0

    def _write(self, slot: int, fields: tuple[float, ...]) -> None:
        records = self.arrays.records
        records[slot] = (*fields, records["leaf"][slot], 0.0, 0.0, 0.0)
        self._unplaced.append(slot)

    def _grow(self) -> None:
        _, old, corners = self.arrays
        size = max(2 * len(old), 1)
        records = np.zeros(size, SHAPE)
        records["row"], records[: len(old)] = -1, old
        records["leaf"] = np.arange(size, 2 * size)
        self.arrays = Shapes(new_tree(np.arange(size)), records, corners)
        self._free = list(range(size - 1, len(old) - 1, -1))
        self._unplaced = list(range(len(old)))

    def _keep(self, corners: Sequence[Pair]) -> tuple[int, int]:
        if self._corners_used + len(corners) > len(self.arrays.corners):
            self._make_room(len(corners))
        first, end = self._corners_used, self._corners_used + len(corners)
        if corners:
            self.arrays.corners[first:end, OWN_X:] = np.asarray(corners)
        self._corners_used = end
        return first, end

    def _make_room(self, extra: int) -> None:
        """Pack the corners that are still in use into an array that they half fill."""
        _, records, old = self.arrays
        counts = records["end"] - records["first"]
        ends, used = counts.cumsum(), int(counts.sum())
        corners = np.empty((2 * (used + extra) + len(records), 4))
        corners[:used] = old[np.arange(used) + np.repeat(records["end"] - ends, counts)]
        records["first"], records["end"], self._corners_used = ends - counts, ends, used
        self.arrays = self.arrays._replace(corners=corners)


def scratch_box() -> Shapes:
    """One shape with room for a box's corners, which a kernel fills in."""
    records = np.zeros(1, SHAPE)
    records["kind"], records["end"] = POLYGON, 5
    return Shapes(new_tree(np.arange(0)), records, np.zeros((5, 4)))
