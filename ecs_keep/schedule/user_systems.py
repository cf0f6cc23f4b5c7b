"""Turns a user's function or esper processor into an entry of the schedule."""

import itertools
from collections.abc import Callable
from typing import Any

import esper

from ecs_keep.core import KeepError, as_text
from ecs_keep.runtime.state import State
from ecs_keep.schedule.order import Schedule, System


def make_system(
    state: State,
    schedule: Schedule,
    system: Callable[[Any], object] | esper.Processor,
    name: str | None,
    always: bool,
) -> System:
    if isinstance(system, type):
        raise KeepError(f"add_system needs an instance: {system.__name__}().")
    if not isinstance(system, esper.Processor) and not callable(system):
        raise KeepError(f"A system is a def f(world) or an esper.Processor, not {system!r}.")

    def run() -> None:
        with state.store.esper:
            if isinstance(system, esper.Processor):
                state.call_game(system.process, state.dt)
            else:
                state.call_game(system, state.store.world)

    if name is None:
        own = getattr(system, "__name__", type(system).__name__)
        names = itertools.chain([own], (f"{own}_{number}" for number in itertools.count(2)))
        name = next(each for each in names if not schedule.has(each))
    return System(as_text(name, "a system's name"), run, always=always)
