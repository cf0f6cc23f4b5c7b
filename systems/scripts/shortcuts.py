"""What scripts call in place of the verbs that they use most.

Each takes the plainest case, with a point as two floats, and leaves every other to its verb.
"""

# ruff: noqa: SLF001 (a call for each reading of a node would double their cost)

from collections.abc import Callable
from math import inf, isfinite
from typing import Any

from ecs_keep.core import Node, Vec2
from ecs_keep.runtime.state import State
from ecs_keep.systems.spatial.groups import StillGroups
from ecs_keep.systems.verbs import nodes

GIVEN = {"this": "node", "time": "now"}
"""These need no call at all."""
TAKE_LANES = ("move_to", "translate")


class Shortcuts:
    """It holds what goes stale, so `catch_up` has to follow any change to the world."""

    __slots__ = ("_places", "_state", "_xs", "_ys", "census")

    def __init__(self, state: State) -> None:
        self._state, self.census = state, StillGroups(state)
        self._places: dict[int, Vec2] = {}
        """Of those with parents, by row."""
        self.catch_up()

    def catch_up(self) -> None:
        cells = self._state.store.transforms.cells
        self._xs, self._ys = cells["position_x"], cells["position_y"]
        self.census.clear()
        self._places.clear()

    def by_verb(self) -> dict[str, Callable[..., Any]]:
        asked = (self.position, self.position_of, self.nearest, self.within)
        return {function.__name__: function for function in (*asked, move_to, translate)}

    def position(self, node: Node) -> tuple[float, float]:
        row = node._row
        if node._parent is None and row >= 0:
            return self._xs[row], self._ys[row]
        if row not in self._places:
            self._places[row] = node.global_position
        return self._places[row]

    def position_of(self, node: Node, other: Node | None) -> tuple[float, float]:
        if other is not None and other._parent is None and (row := other._row) >= 0:
            return self._xs[row], self._ys[row]
        return nodes.position_of(node, other)

    def nearest(self, node: Node, group: str, within: float = inf) -> Node | None:
        members = self.census[group]
        if within == inf:
            if (only := members.only) is not None and only is not node:
                return only
            if members.nearest_by_row and node._row >= 0:
                return members.nearest_by_row[node._row]
        return members.nearest(node, *self.position(node), within)

    def within(self, node: Node, group: str, radius: float) -> tuple[Node, ...]:
        return tuple(self.census[group].within(node, *self.position(node), radius))


def translate(node: Node, x: float, y: float) -> None:
    store, row = node._store, node._row
    cells = store.transforms.cells
    xs, ys = cells["position_x"], cells["position_y"]
    new_x, new_y = xs[row] + x, ys[row] + y
    if node._parent is None and isfinite(new_x + new_y):
        xs[row], ys[row] = new_x, new_y
        store.moves += 1
        if cells["watched"][row]:
            store.note_move(node)
    else:
        nodes.translate(node, (x, y))


def move_to(node: Node, x: float, y: float) -> None:
    store, row = node._store, node._row
    if node._parent is None and isfinite(x + y):
        cells = store.transforms.cells
        cells["position_x"][row], cells["position_y"][row] = x, y
        store.note_move(node)
    else:
        nodes.move_to(node, (x, y))
