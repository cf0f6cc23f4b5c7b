"""Who of a group is near a place."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ecs_keep.core import Node
from ecs_keep.core.index import Index
from ecs_keep.core.inner import is_shown, row_of
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.spatial.records import Tree, new_tree, transforms_of

_POINTS: Floats = np.empty(0)
# Answering for every node at once costs about as much as answering one in so many singly.
_NODES_PER_ASKER = 16
_MIN_ASKERS = 32
_MOST_SPARE = 8  # Rows of a tree for each member. A new tree has up to four.


def rows_of(nodes: Sequence[Node]) -> Ints:
    return np.fromiter(map(row_of, nodes), np.int64, len(nodes))


class Crowd:
    """Some nodes in a tree that follows them. It leaves out those that are hidden."""

    def __init__(self, state: State, rows: Ints, radii: Floats = _POINTS) -> None:
        from ecs_keep.systems.spatial.kernels import points

        self._follow, self.nearest, self._within = points.follow, points.nearest, points.within
        self._in_box, self.nearest_each = points.in_box, points.nearest_each
        self._drop_leaves = points.drop_leaves
        self._state, self.rows, self._radii = state, rows, radii
        self._entities = state.store.transforms["entity"][rows]
        self._tree, self._found, self._moves = new_tree(rows), np.empty_like(rows), -1

    def tree(self) -> Tree:
        if self._moves != self._state.store.moves:
            self._follow(self._tree, transforms_of(self._state), self._radii)
            self._moves = self._state.store.moves
        return self._tree

    def drop_dead(self, survivors: int) -> bool:
        """Go on without the dead, if that leaves so many. It spares a new tree for each death."""
        is_alive = self._state.store.transforms["entity"][self.rows] == self._entities
        if np.count_nonzero(is_alive) != survivors or survivors < len(self._tree) // _MOST_SPARE:
            return False
        self.rows, self._entities, self._moves = self.rows[is_alive], self._entities[is_alive], -1
        self._drop_leaves(self._tree, is_alive)
        return True

    def within(self, x: float, y: float, asker: int, radius: float) -> list[Node]:
        return self._nodes(self._within(self.tree(), x, y, asker, radius, self._found))

    def in_box(self, left: float, top: float, right: float, bottom: float) -> list[Node]:
        return self._nodes(self._in_box(self.tree(), left, top, right, bottom, self._found))

    def _nodes(self, count: int) -> list[Node]:
        nodes: list[Node] = self._state.store.transforms.nodes  # type: ignore[assignment]
        return list(map(nodes.__getitem__, self._found[:count].tolist()))


class Members:
    """A group's members. Get it from `Groups.of`, and again after any change."""

    def __init__(self, state: State) -> None:
        self._state, self.moves = state, -1
        self.nodes: list[Node] = []
        self._joins: tuple[Index[None], int] | None = None
        self._crowd: Crowd | None = None
        self.only: Node | None = None
        """The member of a group of one, if it is shown."""
        self.nearest_by_row: list[Node | None] = []
        """Every node's answer, once many have asked with no limit and nothing has moved."""
        self.answered_below = 0
        """The entity from which nodes are newer than those answers, or 0 if there are none."""
        self._askers = 0

    def enrol(self, group: Index[None]) -> None:
        joins = group, group.additions
        if not (self._crowd and joins == self._joins and self._crowd.drop_dead(len(group))):
            self._crowd = None
        self.nodes, self._joins, self.moves = group.nodes(), joins, -1

    def refresh(self, moves: int) -> None:
        nodes, self.moves, self.answered_below, self._askers = self.nodes, moves, 0, 0
        self.only = nodes[0] if len(nodes) == 1 and is_shown(nodes[0]) else None

    def crowd(self) -> Crowd:
        if self._crowd is None:
            self._crowd = Crowd(self._state, rows_of(self.nodes))
        return self._crowd

    def nearest(self, node: Node, x: float, y: float, reach: float = inf) -> Node | None:
        nodes = self._state.store.transforms.nodes
        if reach == inf:
            self._askers += 1
            if self._askers == _MIN_ASKERS + len(nodes) // _NODES_PER_ASKER:
                self.nearest_by_row = self._nearest_to_every_row()
                self.answered_below = self._state.store.next_entity
        crowd = self.crowd()
        row = crowd.nearest(crowd.tree(), x, y, row_of(node), reach)
        return nodes[row] if row >= 0 else None

    def within(self, node: Node | None, x: float, y: float, radius: float) -> list[Node]:
        return self.crowd().within(x, y, row_of(node) if node else -1, radius)

    def nearest_each(self, rows: Ints, reach: float) -> tuple[Ints, Floats]:
        crowd = self.crowd()
        return crowd.nearest_each(crowd.tree(), transforms_of(self._state), rows, reach)

    def _nearest_to_every_row(self) -> list[Node | None]:
        orders, _ = self.nearest_each(np.arange(len(self._state.store.transforms.nodes)), inf)
        return list(map([*self.nodes, None].__getitem__, orders.tolist()))


class Groups(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._members: dict[str, Members] = {}
        self._nobody = Members(state)
        self._everyone: Crowd | None = None

    def of(self, group: str) -> Members:
        """A group as it stands now."""
        store, members = self.state.store, self._members.get(group)
        if not (nodes := store.group(group)):
            return self._nobody
        if members is None:
            if len(self._members) > 2 * len(store.groups):  # Let go of groups that are no more.
                self._members.clear()
            members = self._members[group] = Members(self.state)
        if members.nodes is not nodes:
            members.enrol(store.groups[group])
        if members.moves != store.moves:
            members.refresh(store.moves)
        return members

    def crowd(self, group: str | None) -> Crowd:
        """A group, or with None every node."""
        if group is not None:
            return self.of(group).crowd()
        rows = self.state.store.transforms.rows()
        if self._everyone is None or self._everyone.rows is not rows:
            self._everyone = Crowd(self.state, rows)
        return self._everyone


def nearest_each(state: State, group: str, other: str, reach: float) -> tuple[Ints, Floats]:
    groups = state.resource(Groups)
    return groups.of(other).nearest_each(groups.crowd(group).rows, reach)
