"""The results of users' queries, kept up to date one node at a time."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from ecs_keep.core.index import Index
from ecs_keep.core.node import Node

Row = tuple[Any, ...]


class Query:
    """The nodes that have some types of component, each in a row with those components."""

    def __init__(self, types: tuple[type, ...], candidates: Iterable[Node]) -> None:
        self._types = types
        self._rows: Index[Row] = Index()
        self._listed: list[Row] | None = None
        self._loops: dict[int, tuple[Iterator[Row], list[Row]]] = {}
        """For each loop at full speed: where it is, and a list for the rows that it leaves."""
        for node in candidates:
            self.consider(node)

    def consider(self, node: Node) -> None:
        held = node._components
        if all(map(held.__contains__, self._types)):
            self._rows.add(node, (node, *map(held.__getitem__, self._types)))
            self._listed = None

    def discard(self, node: Node) -> None:
        if self._rows.get(node):
            self._rows.remove(node)
            self._listed = None
            if self._loops:
                self._slow_down()

    def clear(self) -> None:
        self._rows, self._listed = Index(), None
        self._slow_down()

    def nodes(self) -> list[Node]:
        """The same list until the result changes."""
        return self._rows.nodes()

    def __iter__(self) -> Iterator[Row]:
        if self._listed is None:
            self._listed = self._rows.values()
        return itertools.chain.from_iterable(self._stages(self._listed))

    def _stages(self, rows: list[Row]) -> Iterator[Iterable[Row]]:
        """No Python runs for each row until a node leaves. Then each that is left is looked up."""
        left = rows
        if rows is self._listed:
            left = []
            self._loops[id(left)] = (fast := iter(rows)), left
            try:
                yield fast
            finally:
                self._loops.pop(id(left), None)
        yield filter(None, (self._rows.get(row[0]) for row in left))

    def _slow_down(self) -> None:
        while self._loops:
            fast, left = self._loops.popitem()[1]
            left.extend(fast)
