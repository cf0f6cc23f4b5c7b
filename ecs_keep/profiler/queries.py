"""Counts the entities of a user's system by listening to its queries."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sized
from operator import itemgetter
from typing import Any

import esper

from ecs_keep.components.store import Store
from ecs_keep.systems.state import State


class QueryCounter:
    """It swaps the functions by hand: four `replaced` blocks cost more than many a system."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._found: dict[Hashable, int] = {}
        self._counters: dict[Hashable, Iterator[int]] = {}
        self._espers: Any = esper.get_component, esper.get_components
        self._ours: Any = self._lazily(store.query), self._at_once(store.group)
        self._for_esper: Any = [self._at_once(query) for query in self._espers]

    def listen(self) -> Callable[[State], int]:
        """Gives the function that stops it, and adds up what each different query found."""
        self._store.query, self._store.group = self._ours  # type: ignore[method-assign]
        self._espers = esper.get_component, esper.get_components
        esper.get_component, esper.get_components = self._for_esper
        return self._total

    def _total(self, _: State) -> int:
        del self._store.query, self._store.group
        esper.get_component, esper.get_components = self._espers
        total = sum(self._found.values()) + sum(map(next, self._counters.values()))
        self._found.clear()
        self._counters.clear()
        return total

    def _lazily(self, query: Callable[..., Iterator[Any]]) -> Callable[..., Iterator[Any]]:
        def counted(types: tuple[Any, ...]) -> Iterator[Any]:
            counter = self._counters[types] = itertools.count()
            # No Python runs for each row, which would slow the system that is being timed.
            return map(itemgetter(0), zip(query(types), counter, strict=False))

        return counted

    def _at_once(self, query: Callable[..., Sized]) -> Callable[..., Sized]:
        def counted(*wanted: Any) -> Sized:
            rows = query(*wanted)
            self._found[wanted] = len(rows)
            return rows

        return counted
