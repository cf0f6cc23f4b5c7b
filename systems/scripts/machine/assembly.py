"""All the code of one machine, and what it was made from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.types import STR, VEC2, Field
from ecs_keep.systems.scripts.errors import Place
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.expressions import is_flat
from ecs_keep.systems.scripts.machine.records import Image
from ecs_keep.systems.scripts.machine.values import Decode, Values


class Handover(NamedTuple):
    """A line at which a turn goes to Python, and what stands there."""

    place: Place
    what: str


class Site(NamedTuple):
    """A call that gives an order: the verb, and how to read each argument at which index."""

    verb: Callable[..., Any]
    arguments: list[tuple[Decode, int]]
    place: Place


@dataclass(slots=True, eq=False)
class Procedure:
    """An assembled function. It finds its way back by the register `link`."""

    link: int
    results: int
    parameters: list[int] = field(default_factory=list)
    entry: int = 0
    height: int = 0
    """How deep its calls go."""
    can_end: bool = False
    handovers: list[Handover] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Plan:
    """Where the machine keeps one class's fields."""

    number: int
    first: int
    """The register at which a turn's copy starts."""
    offsets: dict[str, int]
    size: int
    used: dict[str, Field]
    """Those that it is told of: every number and node, and the texts and lists that it reads."""
    written: dict[str, Field] = field(default_factory=dict)
    procedures: dict[typed_tree.Function, Procedure] = field(default_factory=dict)


class Assembly:
    def __init__(self, values: Values) -> None:
        self.values = values
        self.code: list[list[int]] = [[m.HAND_OVER] + [0] * (m.WIDTH - 1)]
        self.routines: list[list[int]] = [[0, 0, 0, 0] for _ in (m.IDLE, m.TURNED_AWAY)]
        self.sites: list[Site] = []
        self.views: dict[Hashable, int] = {}
        self.plans: dict[type, Plan] = {}
        self.uses_walls = False
        self._registers = [0.0, 0.0, 0.0]
        self._constants: dict[str, int] = {}
        self.constants: dict[int, float] = {}
        """By register."""

    def new_register(self, count: int = 1) -> int:
        self._registers += [0.0] * count
        return len(self._registers) - count

    def constant(self, value: object) -> int:
        number = self.values.encode(value)
        if (key := number.hex()) not in self._constants:
            self._constants[key] = len(self._registers)
            self.constants[len(self._registers)] = number
            self._registers.append(number)
        return self._constants[key]

    def view(self, *key: Hashable) -> int:
        return self.views.setdefault(key, len(self.views))

    def plan(self, cls: Any) -> Plan:
        if cls not in self.plans:
            offsets, size, used = {}, 0, {}
            for one in cls.__declared__:
                if is_flat(one.type):
                    offsets[one.name], size = size, size + 1 + (one.type == VEC2)
                    if not one.type.item and one.type != STR:
                        used[one.name] = one
            self.plans[cls] = Plan(len(self.plans), self.new_register(size), offsets, size, used)
        return self.plans[cls]

    def image(self) -> Image:
        code, routines = np.array(self.code, np.uint32), np.array(self.routines, np.int64)
        code[np.isin(code[:, 0], (*m.JUMPS, m.CALL)), 1] *= m.WIDTH
        routines[:, m.ENTRY] *= m.WIDTH
        return Image(code.ravel(), np.array(self._registers), routines, self.values.pool)
