"""One esper world, and the only use of esper's private names."""

import itertools
from collections.abc import Callable, Hashable, Iterator
from itertools import repeat
from operator import setitem
from typing import Any

import esper

from ecs_keep.core.bulk import for_each

_serials = itertools.count(1)


class Tally:
    """Counts what a user's system queries, for the profiler."""

    found: dict[Hashable, int | Iterator[int]] | None = None
    """While counting: the rows of each different query, or a counter that they advance."""

    def start(self) -> Callable[[object], int]:
        """Gives the function that stops it, and adds up."""
        self.found = {}
        return self._total

    def _total(self, _: object) -> int:
        counts, self.found = (self.found or {}).values(), None
        return sum(count if isinstance(count, int) else next(count) for count in counts)


class _Cache(dict[Any, Any]):
    """One of esper's caches, which every query of esper's own passes through."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def get(self, types: Any, _: Any = None) -> Any:
        rows = super().get(types)
        if self._tally.found is not None:
            self._tally.found["esper", types] = len(rows or ())
        return rows

    def __setitem__(self, types: Any, rows: Any) -> None:
        super().__setitem__(types, rows)
        self.get(types)


class EsperWorld:
    """A context manager that makes this esper's current world.

    Between uses its data is taken out of esper's globals, which would otherwise keep every
    component, and through them the whole game, alive for ever.
    """

    def __init__(self, tally: Tally) -> None:
        self._name = f"ecs-keep {next(_serials)}"
        self.tally = tally
        caches = _Cache(self.tally), _Cache(self.tally)
        # A new world, laid out as in `esper.switch_world`.
        self._parked: Any = (itertools.count(1), {}, {}, set(), *caches, [], {}, False, {}, {})
        self._previous: list[str] = []

    def __enter__(self) -> None:
        self._previous.append(esper.current_world)
        if esper.current_world != self._name:
            if self._parked is not None:
                esper._context_map[self._name], self._parked = self._parked, None
            esper.switch_world(self._name)

    def __exit__(self, *exception: object) -> None:
        previous = self._previous.pop()
        if previous != self._name:
            esper.switch_world(previous)
            if not self._previous:
                self._parked = esper._context_map.pop(self._name)

    def set_next_entity(self, entity: int) -> None:
        with self:
            esper._entity_count = itertools.count(entity)

    def take_entity(self) -> int:
        with self:
            return next(esper._entity_count)

    def create_entities(self, entities: list[int]) -> None:
        """With these ids, so follow it with `set_next_entity`."""
        with self:
            esper._entities.update({entity: {} for entity in entities})

    def add_components(self, cls: type, entities: list[int], components: list[Any]) -> None:
        """`esper.add_component` for each, with no Python run for each."""
        with self:
            esper._components.setdefault(cls, set()).update(entities)
            for_each(setitem, map(esper._entities.__getitem__, entities), repeat(cls), components)
            esper.clear_cache()
