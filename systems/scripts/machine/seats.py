"""The machine's copy of each actor's fields."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.inner import row_of
from ecs_keep.rgs_compiler.types import NODE, VEC2, Field
from ecs_keep.systems.scripts.actors import Actor
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.assembly import Plan
from ecs_keep.systems.scripts.machine.expressions import UnfitError
from ecs_keep.systems.scripts.machine.records import Seating
from ecs_keep.systems.scripts.machine.values import Decode, Values

T = TypeVar("T", bound=np.generic)

_set = object.__setattr__


def grown(array: NDArray[T], shape: tuple[int, ...], blank: float) -> NDArray[T]:
    """The array itself if it is large enough, or else a copy with room to spare."""
    if all(size >= wanted for size, wanted in zip(array.shape, shape, strict=True)):
        return array
    sizes = [
        max(size, wanted + wanted // 2 * (size < wanted))
        for size, wanted in zip(array.shape, shape, strict=True)
    ]
    larger = np.full(sizes, blank, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


class Porter:
    """Carries one class's fields between their slots and the memory.

    A node is carried back as soon as the machine changes it, while its row still says who it is.
    """

    def __init__(self, cls: type, plan: Plan, values: Values) -> None:
        self.plan = plan
        self.inward: dict[str, tuple[Callable[..., Any], int, Callable[[Any], float] | None]] = {}
        self.outward: dict[str, tuple[Callable[..., Any], int, Decode]] = {}
        self.nodes: list[tuple[Callable[..., Any], int, Decode]] = []
        for name, field in plan.used.items():
            slot, offset = getattr(cls, field.slot), plan.offsets[name]
            encode = None if field.type == VEC2 else values.encoder(field.type)
            self.inward[name] = slot.__get__, offset, encode
            if name in plan.written:
                way_out = slot.__set__, offset, values.decoder(field.type)
                if field.type == NODE:
                    self.nodes.append(way_out)
                else:
                    self.outward[name] = way_out


class Seat:
    """An actor's place. While it is in, the memory has the truth, and else the slots do."""

    __slots__ = ("actor", "base", "hall", "is_in", "number", "porter", "row")

    def __init__(self, hall: "Hall", actor: Actor, porter: Porter, number: int, base: int) -> None:
        self.hall, self.actor, self.porter = hall, actor, porter
        self.number, self.base, self.row, self.is_in = number, base, row_of(actor.node), False

    def fetch(self, field: Field) -> None:
        if way := self.porter.outward.get(field.name):
            store, offset, decode = way
            store(self.actor.component, decode(self.hall.cells, self.base + offset))

    def put(self, field: Field) -> None:
        if way := self.porter.inward.get(field.name):
            try:
                self._carry_in([way])
            except UnfitError:
                value = getattr(self.actor.component, field.slot)
                self.check_out()
                _set(self.actor.component, field.slot, value)
                self.hall.set_routine(self.number, m.TURNED_AWAY if self.actor.routine else m.IDLE)

    def check_in(self, routine: int) -> bool:
        """False if it holds a value that the machine cannot."""
        hall = self.hall
        if not self.is_in:
            try:
                self._carry_in(self.porter.inward.values())
            except UnfitError:
                return False
            self.is_in = True
            _set(self.actor.component, "__lodging__", self)
            hall.base_cells[self.porter.plan.number, self.row] = self.base
        hall.set_routine(self.number, routine)
        return True

    def check_out(self) -> None:
        self.hall.set_routine(self.number, m.IDLE)
        if self.is_in:
            hall, component, cells = self.hall, self.actor.component, self.hall.cells
            self.is_in = False
            hall.base_cells[self.porter.plan.number, self.row] = -1
            if component.__lodging__ is self:
                for store, offset, decode in self.porter.outward.values():
                    store(component, decode(cells, self.base + offset))
                _set(component, "__lodging__", None)

    def take_nodes(self) -> None:
        cells, values = self.hall.cells, self.hall.values
        for store, offset, decode in self.porter.nodes:
            code, node = cells[self.base + offset], None
            if code > 0:
                node = decode(cells, self.base + offset)
            if values.node(node) == code:  # Any other is dead, and so has not changed.
                store(self.actor.component, node)

    def _carry_in(self, ways: Any) -> None:
        cells, component, base = self.hall.cells, self.actor.component, self.base
        for read, offset, encode in ways:
            if encode:
                cells[base + offset] = encode(read(component))
            else:
                cells[base + offset], cells[base + offset + 1] = read(component)


class Hall:
    """All the seats."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self.seats: list[Seat | None] = []
        self.running = 0
        """How many have a routine."""
        self._table, self._memory = np.zeros((64, 4), np.int64), np.zeros(256)
        self._bases = np.full((1, 64), -1, np.int64)
        self._vacant: dict[Porter, list[tuple[int, int]]] = {}
        self._end = 0
        self._agenda, self._is_in_turn = np.empty(0, np.int64), True
        self._look_again()

    def seat(self, actor: Actor, porter: Porter) -> Seat:
        if vacant := self._vacant.get(porter):
            number, base = vacant.pop()
        else:
            number, base = len(self.seats), self._end
            self.seats.append(None)
            self._end += porter.plan.size or 1  # A base also tells seats apart.
        seat = self.seats[number] = Seat(self, actor, porter, number, base)
        self.make_room(porter.plan.number + 1, seat.row + 1)
        self._table[number] = actor.turn, m.IDLE, self.values.node(actor.node), base
        self._is_in_turn = False
        return seat

    def vacate(self, seat: Seat) -> None:
        seat.check_out()
        self.seats[seat.number] = None
        self._vacant.setdefault(seat.porter, []).append((seat.number, seat.base))

    def set_turn(self, seat: Seat) -> None:
        self._table[seat.number, m.TURN], self._is_in_turn = seat.actor.turn, False

    def set_routine(self, number: int, routine: int) -> None:
        cells = self._table_cells
        self.running += bool(routine) - bool(cells[number, m.ROUTINE])
        cells[number, m.ROUTINE] = routine

    def make_room(self, classes: int, rows: int) -> None:
        has_room = classes <= len(self._bases) and rows <= self._bases.shape[1]
        if not has_room or len(self.seats) > len(self._table) or self._end > len(self._memory):
            self._table = grown(self._table, (len(self.seats), 4), 0)
            self._memory = grown(self._memory, (self._end,), 0)
            self._bases = grown(self._bases, (classes, rows), -1)
            self._look_again()

    def put_in_turn(self) -> None:
        """Once a step will do, since a seat that is taken during one has had its turn."""
        if not self._is_in_turn:
            self._agenda = np.argsort(self._table[: len(self.seats), m.TURN], kind="stable")
            self._is_in_turn = True
            self._look_again()

    def _look_again(self) -> None:
        self.cells: Any = self._memory.data
        self.base_cells: Any = self._bases.data
        self._table_cells: Any = self._table.data
        self.seating = Seating(self._table, self._agenda, self._memory, self._bases)
