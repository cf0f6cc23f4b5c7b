"""Quicker ways to the answers of the verbs that scripts ask most. The answers are the same."""

from bisect import bisect_left, bisect_right
from math import hypot, inf, isfinite
from operator import itemgetter
from textwrap import indent
from typing import Any

from ecs_keep.components.index import spawn_order
from ecs_keep.components.node import Node
from ecs_keep.systems import nodes
from ecs_keep.systems.state import State

_HERE = """
if node._parent is None:
    x = xs[node._row]
    y = ys[node._row]
else:
    x, y = node.global_position
"""

# The compiler writes these in place of a call. See rgs_compiler/primitives.py for their form.
FORMULAS = {
    "this": "node",
    "time": "now",
    "alive": "a is not None and a._row >= 0",
    "position": _HERE + "x, y",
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
    "nearest": f"""
members = census[a]
found = members.only
if found is None or found is node:
{indent(_HERE, "    ")}
    found = members.nearest(node, x, y)
found
""",
    "within": _HERE + "found = census[a].within(node, x, y, b)\nfound",
}

# In a group this small, looking at everyone is quicker than searching.
FEW = 12


def translate(node: Node, x: float, y: float) -> None:
    store, row = node._store, node._row
    cells = store.transforms.cells
    xs, ys = cells["position_x"], cells["position_y"]
    new_x, new_y = xs[row] + x, ys[row] + y
    if node._parent is None and isfinite(new_x + new_y):
        xs[row], ys[row] = new_x, new_y
        if cells["watched"][row]:
            store.note_move(node)
    else:
        nodes.translate(node, (x, y))


def move_to(node: Node, x: float, y: float) -> None:
    if node._parent is None and isfinite(x + y):
        cells = node._store.transforms.cells
        cells["position_x"][node._row], cells["position_y"][node._row] = x, y
        node._store.note_move(node)
    else:
        nodes.move_to(node, (x, y))


# These are given a point as two floats, which saves making a Vec2 and checking it.
ORDERS = {"translate": translate, "move_to": move_to}


class Members:
    """A group's shown members, and where they stand."""

    def __init__(self, state: State, group: str) -> None:
        cells = state.store.transforms.cells
        xs, ys, shown = cells["position_x"], cells["position_y"], cells["shown"]
        self._members: list[tuple[float, float, Node]] = [
            (xs[row], ys[row], node) if node._parent is None else (*node.global_position, node)
            for node in state.store.group(group)
            if shown[row := node._row]
        ]
        self.only = self._members[0][2] if len(self._members) == 1 else None
        self._by_x: list[tuple[float, float, Node]] = []
        self._sorted_xs: list[float] = []
        self._look_ups = 0

    def nearest(self, node: Node, x: float, y: float) -> Node | None:
        if len(self._members) > FEW and self._is_sorted():
            return self._sweep(node, x, y)
        found, least = None, inf
        for other_x, other_y, other in self._members:
            distance = hypot(other_x - x, other_y - y)
            if (distance < least or found is None) and other is not node:
                found, least = other, distance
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
