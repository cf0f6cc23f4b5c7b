"""Counts the entities of a user's system by listening to its queries."""

import contextlib
import itertools
from collections.abc import Callable, Hashable, Iterator, Sized
from operator import itemgetter
from typing import Any

import esper

from ecs_keep.components.store import Store
from ecs_keep.replacing import replaced


@contextlib.contextmanager
def counting_queries(store: Store) -> Iterator[dict[Hashable, int]]:
    """Gives how many nodes each different query or group found in the block, once that ends."""
    found: dict[Hashable, int] = {}
    counters: dict[Hashable, Iterator[int]] = {}

    def lazily(query: Callable[..., Iterator[Any]]) -> Callable[..., Iterator[Any]]:
        def counted(types: tuple[Any, ...]) -> Iterator[Any]:
            counters[types] = itertools.count()
            # No Python runs for each row, which would slow the system that is being timed.
            return map(itemgetter(0), zip(query(types), counters[types], strict=False))

        return counted

    def at_once(query: Callable[..., Sized]) -> Callable[..., Sized]:
        def counted(*wanted: Any) -> Sized:
            rows = query(*wanted)
            found[wanted] = len(rows)
            return rows

        return counted

    with (
        replaced(store, "query", lazily(store.query)),
        replaced(store, "group", at_once(store.group)),
        replaced(esper, "get_component", at_once(esper.get_component)),
        replaced(esper, "get_components", at_once(esper.get_components)),
    ):
        yield found
    found.update({types: next(counter) for types, counter in counters.items()})
