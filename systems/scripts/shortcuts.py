"""What scripts call in place of the verbs that they use most.

Each takes the plainest case, with a point as two floats, and leaves every other to its verb.
"""

# ruff: noqa: SLF001 (a call for each reading of a node would double their cost)

from math import inf, isfinite

from ecs_keep.core import Node
from ecs_keep.core.inner import put
from ecs_keep.runtime.state import State
from ecs_keep.systems import signals
from ecs_keep.systems.scripts import reflection
from ecs_keep.systems.scripts.named_fields import ByName, built_in_flag, flag_reader, number_reader
from ecs_keep.systems.spatial.groups import Groups, Members
from ecs_keep.systems.spatial.kernels.places import position_at
from ecs_keep.systems.spatial.records import Transforms
from ecs_keep.systems.verbs import nodes

GIVEN = {"this": "node", "time": "now"}
"""These need no call at all."""
STEADY = ("position",)
"""A function that asks one of these twice needs only one call."""
LOOKED_UP = {"flag_of": 2, "number_of": 2}
"""The component's name and the field's pick a function, in `named_fields`."""
TAKE_LANES = ("move_to", "translate")


class Shortcuts:
    """It holds what goes stale, so `catch_up` has to follow any change to the world."""

    def __init__(self, state: State) -> None:
        self._state, self._store = state, state.store
        self.census: dict[str, Members] = {}
        """The groups that have been asked about, for while nothing moves."""
        self._flags = ByName(state.store, flag_reader, is_flag=True)
        self._numbers = ByName(state.store, number_reader, is_flag=False)
        self._own_flags = ByName(state.store, built_in_flag, is_flag=True)
        self._types = 0
        self._find_columns()

    def catch_up(self) -> None:
        store = self._store
        self.census.clear()
        if self._transforms is not store.transforms.named[Transforms]:
            self._find_columns()
        if self._types != len(store.indexes):
            self._types = len(store.indexes)
            for functions in (self._flags, self._numbers, self._own_flags):
                functions.clear()

    def _find_columns(self) -> None:
        table = self._store.transforms
        self._transforms = table.named[Transforms]
        self._xs, self._ys = table.cells["position_x"], table.cells["position_y"]

    def by_verb(self) -> dict[str, object]:
        places = (self.position, self.position_of, self.nearest, self.within, move_to, translate)
        functions = {each.__name__: each for each in (*places, self.heard, self.set_flag)}
        return {**functions, "flag_of": self._flags, "number_of": self._numbers}

    def position(self, node: Node) -> tuple[float, float]:
        row = node._row
        if node._parent is None and row >= 0:
            return self._xs[row], self._ys[row]
        return position_at(self._transforms, node._live_row())

    def position_of(self, node: Node, other: Node | None) -> tuple[float, float]:
        if other is not None and other._parent is None and (row := other._row) >= 0:
            return self._xs[row], self._ys[row]
        return nodes.position_of(node, other)

    def heard(self, node: Node, name: str) -> bool:
        return node in self._state.signals.heard and signals.heard(node, name)

    def set_flag(self, node: Node, component: str, field: str, value: bool) -> None:
        cls, attribute = self._own_flags[component, field]
        if cls not in node._components or getattr(node._components[cls], attribute) is not value:
            reflection.set_flag(node, component, field, value)

    def nearest(self, node: Node, group: str, within: float = inf) -> Node | None:
        members = self.census.get(group) or self._members(group)
        if within == inf:
            if (only := members.only) is not None and only is not node:
                return only
            if node._entity < members.answered_below and node._row >= 0:
                return members.nearest_by_row[node._row]
        x, y = self.position(node)
        return members.nearest(node, x, y, within)

    def within(self, node: Node, group: str, radius: float) -> tuple[Node, ...]:
        members = self.census.get(group) or self._members(group)
        return tuple(members.within(node, *self.position(node), radius))

    def _members(self, group: str) -> Members:
        members = self.census[group] = self._state.resource(Groups).of(group)
        return members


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
