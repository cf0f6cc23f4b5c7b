"""The results of users' queries, kept up to date one node at a time."""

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
        self._removals = 0
        for node in candidates:
            self.consider(node)

    def consider(self, node: Node) -> None:
        held = node._components
        if all(map(held.__contains__, self._types)):
            self._rows.add(node, (node, *map(held.__getitem__, self._types)))

    def discard(self, node: Node) -> None:
        if self._rows.get(node):
            self._rows.remove(node)
            self._removals += 1

    def __iter__(self) -> Iterator[Row]:
        return self._still_matching(self._rows.values(), self._removals)

    def _still_matching(self, rows: list[Row], removals: int) -> Iterator[Row]:
        for row in rows:
            if self._removals == removals:
                yield row
            elif present := self._rows.get(row[0]):
                yield present
