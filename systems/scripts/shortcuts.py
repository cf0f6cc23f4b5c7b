"""What scripts call in place of the verbs that they use most.

Each takes the plainest case, with a point as two floats, and leaves every other to its verb.
"""

# ruff: noqa: SLF001 (a call for each reading of a node would double their cost)

from collections.abc import Callable
from math import inf, isfinite
from typing import Any

from ecs_keep.core import BuiltIn, Node
from ecs_keep.core.inner import put
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts import reflection
from ecs_keep.systems.spatial.groups import StillGroups
from ecs_keep.systems.spatial.kernels.places import position_at
from ecs_keep.systems.spatial.records import Transforms
from ecs_keep.systems.verbs import nodes

GIVEN = {"this": "node", "time": "now"}
"""These need no call at all."""
STEADY = ("position",)
"""A function that asks one of these twice needs only one call."""
TAKE_LANES = ("move_to", "translate")


class Shortcuts:
    """It holds what goes stale, so `catch_up` has to follow any change to the world."""

    __slots__ = ("_flags", "_numbers", "_store", "_transforms", "_types", "_xs", "_ys", "census")

    def __init__(self, state: State) -> None:
        self._store, self.census = state.store, StillGroups(state)
        self._flags = reflection.KnownSlots(state.store, is_flag=True)
        self._numbers = reflection.KnownSlots(state.store, is_flag=False)
        self._types = 0
        self._find_columns()

    def catch_up(self) -> None:
        store = self._store
        self.census.clear()
        if self._transforms is not store.transforms.named[Transforms]:
            self._find_columns()
        if self._types != len(store.indexes):
            self._types = len(store.indexes)
            self._flags.clear()
            self._numbers.clear()

    def _find_columns(self) -> None:
        table = self._store.transforms
        self._transforms = table.named[Transforms]
        self._xs, self._ys = table.cells["position_x"], table.cells["position_y"]

    def by_verb(self) -> dict[str, Callable[..., Any]]:
        places = (self.position, self.position_of, self.nearest, self.within, move_to, translate)
        fields = (self.flag_of, self.number_of, self.set_flag)
        return {function.__name__: function for function in (*places, *fields)}

    def position(self, node: Node) -> tuple[float, float]:
        row = node._row
        if node._parent is None and row >= 0:
            return self._xs[row], self._ys[row]
        return position_at(self._transforms, node._live_row())

    def position_of(self, node: Node, other: Node | None) -> tuple[float, float]:
        if other is not None and other._parent is None and (row := other._row) >= 0:
            return self._xs[row], self._ys[row]
        return nodes.position_of(node, other)

    def flag_of(self, node: Node, other: Node | None, component: str, field: str) -> bool:
        cls, name, _ = self._flags[component, field]
        holder = other and other._components.get(cls)
        if holder is None or getattr(holder, "__lodging__", None):
            return reflection.flag_of(node, other, component, field)
        return bool(getattr(holder, name))

    def number_of(self, node: Node, other: Node | None, component: str, field: str) -> float:
        cls, name, axis = self._numbers[component, field]
        holder = other and other._components.get(cls)
        if holder is None or getattr(holder, "__lodging__", None):
            return reflection.number_of(node, other, component, field)
        value = getattr(holder, name)
        return float(value if axis is None else value[axis]) if value else 0.0

    def set_flag(self, node: Node, component: str, field: str, value: bool) -> None:
        cls, name, _ = self._flags[component, field]
        holder = node._components.get(cls)
        if not (isinstance(holder, BuiltIn) and getattr(holder, name) is value):
            reflection.set_flag(node, component, field, value)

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
    if node._parent is None and isfinite(x + y):
        put(node, x, y)
    else:
        nodes.move_to(node, (x, y))
