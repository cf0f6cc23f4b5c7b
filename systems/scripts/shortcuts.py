"""Quicker ways to the answers of the verbs that scripts ask most. The answers are the same."""

from bisect import bisect_left, bisect_right
from math import hypot, inf
from operator import itemgetter
from typing import Any

from ecs_keep.components.index import spawn_order
from ecs_keep.components.node import Node
from ecs_keep.systems.state import State

# The compiler writes these in place of a call. See rgs_compiler/primitives.py for their form.
FORMULAS = {
    "this": "node",
    "time": "now",
    "alive": "a is not None and a._row >= 0",
    "position": """
if node._parent is None:
    x = xs[node._row]
    y = ys[node._row]
else:
    x, y = node.global_position
x, y
""",
    "position_of": """
other = a
if other is None or other._row < 0:
    x = y = 0.0
elif other._parent is None:
    x = xs[other._row]
    y = ys[other._row]
else:
    x, y = other.global_position
x, y
""",
    "nearest": "census[a].nearest(node)",
    "within": "census[a].within(node, b)",
}

# In a group this small, looking at everyone is quicker than searching.
FEW = 12


class Members:
    """A group's shown members, and where they stand."""

    def __init__(self, state: State, group: str) -> None:
        cells = state.store.transforms.cells
        xs, ys, shown = cells["position_x"], cells["position_y"], cells["shown"]
        self._xs, self._ys = xs, ys
        self._members: list[tuple[float, float, Node]] = [
            (xs[row], ys[row], node) if node._parent is None else (*node.global_position, node)
            for node in state.store.group(group)
            if shown[row := node._row]
        ]
        self._by_x: list[tuple[float, float, Node]] = []
        self._sorted_xs: list[float] = []
        self._look_ups = 0

    def nearest(self, node: Node) -> Node | None:
        x, y = self._place(node)
        if len(self._members) > FEW and self._is_sorted():
            return self._sweep(node, x, y)
        found, least = None, inf
        for other_x, other_y, other in self._members:
            distance = hypot(other_x - x, other_y - y)
            if (distance < least or found is None) and other is not node:
                found, least = other, distance
        return found

    def within(self, node: Node, radius: float) -> tuple[Node, ...]:
        x, y = self._place(node)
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

    def _place(self, node: Node) -> tuple[float, float]:
        if node._parent is None:
            return self._xs[node._row], self._ys[node._row]
        return node.global_position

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
                if distance < least or found is None or other._entity < found._entity:
                    found, least = other, distance
        return found


class Census(dict[str, Members]):
    """Each group as it was when first asked for. Nothing moves while hooks run."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, group: str) -> Members:
        self[group] = Members(self._state, group)
        return self[group]


def present_names(state: State) -> dict[str, Any]:
    """What the formulas read that goes stale: the clock, and columns that may have grown."""
    cells = state.store.transforms.cells
    return {"now": state.time, "xs": cells["position_x"], "ys": cells["position_y"]}
