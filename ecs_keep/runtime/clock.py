"""The count of steps, and what goes wrong in the one under way."""

import math
from collections.abc import Callable, Collection
from typing import TypeVar

from ecs_keep.core import Node

A = TypeVar("A")


class Clock:
    def __init__(self, steps_per_second: float) -> None:
        self.set_rate(steps_per_second)
        self.steps = 0
        """How many steps have finished."""
        self.stepping = False
        self.paused = False
        self.in_paused_step = False
        """A step is under way in which the clock stands."""
        self.unpaused: Collection[Node] = ()
        """Those that hear signals and run scripts even then, such as a menu's."""
        self.faults: list[Exception] = []
        """Raised when the step ends."""

    def set_rate(self, steps_per_second: float) -> None:
        self.steps_per_second, self.dt = steps_per_second, 1 / steps_per_second

    @property
    def time(self) -> float:
        return self.steps / self.steps_per_second

    @property
    def step_number(self) -> int:
        """The step under way, counted from 1; between steps, the last one."""
        return self.steps + self.stepping

    def steps_in(self, seconds: float) -> int:
        """How many steps a wait of that finite length takes: at least one."""
        return max(1, math.ceil(min(seconds * self.steps_per_second, 2.0**53) - 1e-6))

    def call_game(self, fn: Callable[[A], object], argument: A) -> None:
        """Run a game's own Python. If it fails, the step is still finished for everyone else."""
        try:
            fn(argument)
        except Exception as error:
            if type(error) is TypeError and error.__traceback__ and not error.__traceback__.tb_next:
                error.add_note(_how_it_is_called(fn, argument))
            self.faults.append(error)


def _how_it_is_called(fn: object, argument: object) -> str:
    """For a function that was never entered, so that no traceback shows where it is."""
    code, name = getattr(fn, "__code__", None), getattr(fn, "__qualname__", "It")
    place = f" at {code.co_filename}:{code.co_firstlineno}" if code else ""
    return (
        f"{name}{place} is called with one argument, {argument!r}. "
        "Give it one parameter, or wrap it: lambda _: ..."
    )
