"""One esper world, and the only use of esper's private names."""

import itertools
from typing import Any

import esper

_serials = itertools.count(1)


class EsperWorld:
    """A context manager that makes this esper's current world.

    Between uses its data is taken out of esper's globals, which would otherwise keep every
    component, and through them the whole game, alive for ever.
    """

    def __init__(self) -> None:
        self._name = f"ecs-keep {next(_serials)}"
        self._parked: Any = None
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
