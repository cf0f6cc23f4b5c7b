"""What the systems of one world share."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ecs_keep.components.node import Node
from ecs_keep.components.store import Store
from ecs_keep.components.vec2 import Vec2
from ecs_keep.systems.assets import Assets
from ecs_keep.systems.input import Input
from ecs_keep.systems.part import Part
from ecs_keep.systems.signals import Signals

A = TypeVar("A")
P = TypeVar("P", bound=Part)

EPSILON = 1e-9
"""Times and distances this close are equal, so that rounding never costs a step."""


class State:
    """The store, the clock, signals, input and assets. A built-in system is a `def f(state)`."""

    def __init__(self, store: Store, seed: int, steps_per_second: float, assets: Assets) -> None:
        self.store = store
        self.seed = seed
        self.steps_per_second = steps_per_second
        self.steps = 0
        """How many steps have finished."""
        self.stepping = False
        self.paused = False
        self.assets = assets
        self.input = Input()
        self.random = random.Random(seed)
        self.prefabs: dict[str, Callable[[Any, Vec2], Node]] = {}
        self.faults: list[Exception] = []
        """Raised when the step ends."""
        self.on_sound: Callable[[Path], object] | None = None
        """Set by a window."""
        self.parts: dict[type[Part], Any] = {}
        self.signals = self.part(Signals)

    @property
    def dt(self) -> float:
        return 1 / self.steps_per_second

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
            self.faults.append(error)

    def part(self, cls: type[P]) -> P:
        part: P | None = self.parts.get(cls)
        if part is None:
            part = self.parts[cls] = cls(self)
        return part

    def clear(self) -> None:
        """Despawn every node, and drop every part that is not lasting."""
        for node in list(self.store.nodes.values()):
            node.despawn()
        for cls in [cls for cls in self.parts if not cls.lasting]:
            self.parts.pop(cls).close()
        self.signals = self.part(Signals)


def state_of(node: Node) -> State:
    """The state of a verb's node. A dead node has one too, for its script's last orders."""
    return node._store.world._state
