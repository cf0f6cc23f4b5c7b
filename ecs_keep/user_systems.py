"""Turns a user's function or esper processor into an entry of the schedule."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import esper

from ecs_keep.components.arguments import as_text
from ecs_keep.components.errors import KeepError
from ecs_keep.schedule import System

if TYPE_CHECKING:
    from ecs_keep.world import World


def make_system(
    world: World,
    system: Callable[[World], object] | esper.Processor,
    name: str | None,
    always: bool,
) -> System:
    if isinstance(system, type):
        raise KeepError(f"add_system needs an instance: {system.__name__}().")
    if not isinstance(system, esper.Processor) and not callable(system):
        raise KeepError(f"A system is a def f(world) or an esper.Processor, not {system!r}.")

    def run() -> None:
        with world._store.esper:
            if isinstance(system, esper.Processor):
                world._state.call_game(system.process, world.dt)
            else:
                world._state.call_game(system, world)

    if name is None:
        own = getattr(system, "__name__", type(system).__name__)
        names = itertools.chain([own], (f"{own}_{number}" for number in itertools.count(2)))
        name = next(each for each in names if not world._schedule.has(each))
    return System(as_text(name, "a system's name"), run, always=always)
