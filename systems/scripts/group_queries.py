"""Answers `nearest` and `within` for many askers. Nothing moves while hooks run."""

from bisect import bisect_left, bisect_right
from math import hypot, inf
from operator import itemgetter

import numpy as np

from ecs_keep.core import Node
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import entity_of, parent_of, row_of
from ecs_keep.runtime.state import State

# In a group this small, looking at everyone is quicker than searching.
FEW = 12
# Up to this size, numpy finds the nearest member for every node at once more cheaply than a
# search does for each. That is done once one node in so many has asked, and at least a few dozen.
MANY = 200
NODES_PER_ASKER = 32
MIN_ASKERS = 32


class Members:
    """A group's shown members, and where they stand."""

    def __init__(self, state: State, group: str) -> None:
        self._transforms = state.store.transforms
        cells = self._transforms.cells
        xs, ys, shown = cells["position_x"], cells["position_y"], cells["shown"]
        self._members: list[tuple[float, float, Node]] = [
            (xs[row], ys[row], node) if parent_of(node) is None else (*node.global_position, node)
            for node in state.store.group(group)
            if shown[row := row_of(node)]
        ]
        self.only = self._members[0][2] if len(self._members) == 1 else None
        self.nearest_by_row: list[Node | None] = []
        """For nodes with no parent. It is empty, or has None, where `nearest` must be asked."""
        self._by_x: list[tuple[float, float, Node]] = []
        self._sorted_xs: list[float] = []
        self._look_ups = 0
        self._askers_left = MIN_ASKERS + len(xs) // NODES_PER_ASKER

    def nearest(self, node: Node, x: float, y: float) -> Node | None:
        self._askers_left -= 1
        if not self._askers_left and len(self._members) <= MANY:
            self.nearest_by_row = self._nearest_to_every_row()
        if len(self._members) > FEW and self._is_sorted():
            return self._sweep(node, x, y)
        found, least = None, inf
        for other_x, other_y, other in self._members:
            distance = hypot(other_x - x, other_y - y)
            if (distance < least or found is None) and other is not node:
                found, least = other, distance
        return found

    @np.errstate(all="ignore")
    def _nearest_to_every_row(self) -> list[Node | None]:
        """Squared distances round differently from `hypot`, so near ties are left open."""
        xs, ys = self._transforms["position_x"], self._transforms["position_y"]
        least, second = np.full((2, len(xs)), inf)
        winners = np.zeros(len(xs), np.intp)
        for index, (x, y, member) in enumerate(self._members):
            squares = (xs - x) ** 2 + (ys - y) ** 2
            squares[row_of(member)] = inf
            np.putmask(winners, squares < least, index)
            np.minimum(second, np.maximum(least, squares), out=second)
            np.minimum(least, squares, out=least)
        is_clear = (least * (1 + 1e-9) + 1e-300 < second) & (least < 1e300)
        choices = np.fromiter([*(member for _, _, member in self._members), None], object)
        found: list[Node | None] = choices[np.where(is_clear, winners, -1)].tolist()
        return found

    def within(self, node: Node, x: float, y: float, radius: float) -> tuple[Node, ...]:
        members = self._members
        if len(members) > FEW and self._is_sorted():
            start = bisect_left(self._sorted_xs, -radius, key=lambda other_x: other_x - x)
            end = bisect_right(self._sorted_xs, radius, key=lambda other_x: other_x - x)
            members = self._by_x[start:end]
        found = [
            other
            for other_x, other_y, other in members
            if hypot(other_x - x, other_y - y) <= radius and other is not node
        ]
        return tuple(sorted(found, key=spawn_order))

    def _is_sorted(self) -> bool:
        """Sorting pays only when several ask, so the third to ask has it done."""
        self._look_ups += 1
        if self._look_ups == 3:
            self._by_x = sorted(self._members, key=itemgetter(0))
            self._sorted_xs = [member[0] for member in self._by_x]
        return self._look_ups >= 3

    def _sweep(self, node: Node, x: float, y: float) -> Node | None:
        """Look right and then left, each until the gap in x alone is too far."""
        by_x, middle = self._by_x, bisect_left(self._sorted_xs, x)
        found, least = None, inf
        for side in (range(middle, len(by_x)), range(middle - 1, -1, -1)):
            for index in side:
                other_x, other_y, other = by_x[index]
                if abs(other_x - x) > least:
                    break
                distance = hypot(other_x - x, other_y - y)
                if distance > least or other is node:
                    continue
                if distance < least or found is None or entity_of(other) < entity_of(found):
                    found, least = other, distance
        return found


class GroupQueries(dict[str, Members]):
    """Each group as it was when first asked for."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, group: str) -> Members:
        self[group] = Members(self._state, group)
        return self[group]
