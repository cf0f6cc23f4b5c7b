"""Sets of nodes that come back in spawn order."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Generic, TypeVar

from ecs_keep.core.node import Node

Value = TypeVar("Value")

spawn_order = attrgetter("_entity")


class Index(Generic[Value]):
    """A value for each of some nodes: a component, a query's row, or None for a group.

    The lists that it gives are snapshots, safe to loop over while nodes come and go. Leave them
    unchanged: `nodes` and `items` each stay the same object until the index changes.
    """

    __slots__ = ("_in_order", "_items", "_last", "_nodes", "_values", "additions")

    def __init__(self) -> None:
        self._values: dict[Node, Value] = {}
        self.additions = 0
        """While this stays the same, nodes have only left."""
        self._last = 0
        self._in_order = True
        self._nodes: list[Node] | None = None
        self._items: list[tuple[Node, Value]] | None = None

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes())

    def add(self, node: Node, value: Value) -> None:
        if node._entity < self._last:
            self._in_order = False
        else:
            self._last = node._entity
        self._values[node] = value
        self.additions += 1
        self._nodes = self._items = None

    def extend(self, nodes: list[Node], values: Iterable[Value]) -> None:
        """`add` for nodes that are in spawn order."""
        if nodes:
            self._in_order &= nodes[0]._entity > self._last
            self._last = max(self._last, nodes[-1]._entity)
            self._values.update(zip(nodes, values, strict=False))
            self.additions += 1
            self._nodes = self._items = None

    def remove(self, node: Node) -> None:
        del self._values[node]
        self._nodes = self._items = None

    def nodes(self) -> list[Node]:
        if self._nodes is None:
            self._nodes = list(self._sorted())
        return self._nodes

    def items(self) -> list[tuple[Node, Value]]:
        if self._items is None:
            self._items = list(self._sorted().items())
        return self._items

    def values(self) -> list[Value]:
        return list(self._sorted().values())

    def get(self, node: Node) -> Value | None:
        return self._values.get(node)

    def get_each(self, nodes: Iterable[Node]) -> list[Value | None]:
        return list(map(self._values.get, nodes))

    def _sorted(self) -> dict[Node, Value]:
        if not self._in_order:
            values = self._values
            self._values = {node: values[node] for node in sorted(values, key=spawn_order)}
            self._in_order = True
        return self._values


class Changes(set[Node]):
    """The nodes that changed since a system last looked. See `Store.watch`."""

    def drain(self) -> list[Node]:
        """Take them out, in spawn order. Some may be dead, or have lost the component."""
        nodes = sorted(self, key=spawn_order)
        self.clear()
        return nodes
