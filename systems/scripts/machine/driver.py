"""Decides which actors the machine runs, and runs them in their turns among Python's."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np

from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.state import State
from ecs_keep.systems.physics.records import SHAPE, SHEET, Shapes, Tiles, Walls
from ecs_keep.systems.physics.space import walls_of
from ecs_keep.systems.scripts.actors import Actor
from ecs_keep.systems.scripts.behaviours import Code
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.machine import kernels
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.assembler import assembler_of
from ecs_keep.systems.scripts.machine.assembly import Assembly
from ecs_keep.systems.scripts.machine.questions import Questions
from ecs_keep.systems.scripts.machine.records import Output
from ecs_keep.systems.scripts.machine.seats import Hall, Porter, Seat, grown
from ecs_keep.systems.scripts.machine.values import Values
from ecs_keep.systems.scripts.orders import Order
from ecs_keep.systems.scripts.turns import HookTimer
from ecs_keep.systems.spatial.records import Transforms, new_tree, transforms_of

MAX_ORDERS = 1 << 20
# A routine that hands over more turns than it ends is left to Python for a while.
_REVIEW_STEPS, _REST_STEPS = 16, 1024
_NO_PROGRESS = np.zeros(6, np.int64).data
_NO_WALLS = Walls(
    Tiles(np.empty(0, SHEET), np.empty(0, np.uint8)),
    Shapes(new_tree(np.empty(0, np.int64)), np.empty(0, SHAPE), np.empty((0, 2))),
)


class Machine:
    """It lasts until a script is loaded or reloaded. No result depends on what it takes."""

    _entities: Ints | None = None
    _answers: m.Answers
    _transforms: Transforms
    _walls: Walls

    def __init__(self, state: State, library: Loader) -> None:
        self._state, self._library = state, library
        self._values = Values(state.store)
        self._assembly, self._hall = Assembly(self._values), Hall(self._values)
        self._questions = Questions(state, self._assembly)
        self._image = self._assembly.image()
        self._version, self._is_able = library.version, self._values.can_name_all
        self.considered: set[type] = set()
        self._porters: dict[type, Porter] = {}
        self._numbers: dict[tuple[Code, ...], int] = {}
        self._resting: dict[int, int] = {}
        """For each routine that is left to Python, the step until which it is."""
        self._handovers: Counter[int] = Counter()
        self._steps = self._epoch = self._after = self._taken = 0
        self._next_review = _REVIEW_STEPS
        self._timed: list[int] = []
        self._seconds = 0.0
        self._output = Output(
            np.zeros(6, np.int64), np.empty((256, m.WIDTH)), np.empty(0, np.int64)
        )
        self._progress: Any = self._output.progress.data
        self._moves: list[tuple[int, int, int]] = []
        """Each stretch of moves, after how many of Python's orders it comes."""
        self._take_seating(self._hall.seating)

    @property
    def is_stale(self) -> bool:
        is_clogged = self._values.is_full and self._steps > _REST_STEPS
        has_outgrown = self._is_able and not self._values.can_name_all
        return self._version != self._library.version or is_clogged or has_outgrown

    @property
    def has_work(self) -> bool:
        return self._hall.running > 0

    def consider(self, cls: type) -> list[type]:
        """Take the class on if it has a routine to run, with the classes whose fields it reads."""
        assembly, admitted, pending = self._assembly, [], [cls]
        for one in pending:
            if one in self._porters or one not in self._library.behaviours:
                continue
            assembler = assembler_of(assembly, self._library, one)
            routines = self._library.behaviours[one].routines
            for routine in routines:
                self._numbers[routine] = assembler.routine(
                    [code.graph.function for code in routine]
                )
            if one is not cls or any(map(self._numbers.get, routines)):
                self._porters[one] = Porter(one, assembler.plan, self._values)
                admitted.append(one)
                pending += assembler.classes_read
        self.considered.add(cls)
        self._image, self._timed, self._entities = assembly.image(), [], None
        return admitted

    def take(self, actor: Actor) -> bool:
        """Whether its routine will run here. One that has none stays too, to be read by others."""
        seat: Seat | None = actor.seat
        porter = self._porters.get(type(actor.component))
        number = self._numbers.get(actor.routine, m.IDLE)
        if (
            porter is None
            or not self._is_able
            or (actor.routine and (not number or number in self._resting))
        ):
            if seat:
                seat.check_out()
            return False
        if seat is None:
            if not actor.created or not actor.node.alive:
                return False
            seat = actor.seat = self._hall.seat(actor, porter)
        return seat.check_in(number)

    def dismiss(self, actor: Actor) -> None:
        self._hall.vacate(actor.seat)
        actor.seat = None

    def change_turn(self, actor: Actor) -> None:
        self._hall.set_turn(actor.seat)

    def close(self) -> None:
        for seat in filter(None, self._hall.seats):
            seat.check_out()
            seat.actor.seat = None

    def needs_tending(self) -> bool:
        """Ask once a step. If so, see whether it is stale, and then `review` it."""
        self._steps += 1
        return self._steps >= self._next_review or self._version != self._library.version

    def review(self) -> list[Actor]:
        """Gives the actors that have to be scheduled again."""
        if self._steps < self._next_review:
            return []
        self._next_review, runs = self._steps + _REVIEW_STEPS, self._image.routines[:, m.RUNS]
        self._questions.drop_unused()
        changed = {number for number, end in self._resting.items() if end <= self._steps}
        for number in changed:
            del self._resting[number]
        for number, count in self._handovers.items():
            if count > max(runs[number], _REVIEW_STEPS):
                self._resting[number] = self._steps + _REST_STEPS
                changed.add(number)
        runs[:] = 0
        self._handovers.clear()
        seated = (seat.actor for seat in self._hall.seats if seat) if changed else ()
        return [actor for actor in seated if self._numbers.get(actor.routine) in changed]

    def begin(self, timer: HookTimer | None) -> None:
        self._hall.put_in_turn()
        self._progress[:], self._after, self._taken = _NO_PROGRESS, 0, 0
        self._seconds, self._timed = 0.0, self._image.routines[:, m.RUNS].tolist() if timer else []
        registers = self._image.registers
        registers[m.NOW], registers[m.DT] = self._state.time, self._state.dt
        self._look_at_world()

    def run_before(self, turn: int, in_python: Callable[[Actor], None]) -> None:
        """Take its turns up to that one, which is Python's."""
        progress = self._progress
        while progress[m.NEXT_TURN] < turn:
            if self._epoch != self._library.epoch:
                self._look_at_world()
            if self._image.pool is not self._values.pool:
                self._image = self._image._replace(pool=self._values.pool)
            if (seating := self._hall.seating) is not self._seating:
                self._take_seating(seating)
            start = perf_counter() if self._timed else 0.0
            world = self._answers, self._transforms, self._walls
            reason = kernels.run(self._image, seating, *world, self._output, self._after, turn)
            if self._timed:
                self._seconds += perf_counter() - start
            if progress[m.NOTED] or progress[m.ORDERS] != self._taken:
                self._take_output()
            if reason == m.REACHED:
                break
            self._after = progress[m.NEXT_TURN] - 1
            if reason == m.WANTS_ANSWER:
                self._answers = self._questions.want(progress[m.WANTED])
            elif reason == m.WANTS_ROOM and (room := len(self._output.orders)) < MAX_ORDERS:
                orders = grown(self._output.orders, (2 * room, m.WIDTH), 0)
                self._output = self._output._replace(orders=orders)
            else:
                actor = self._actor(seating.agenda[progress[m.PLACE]])
                self._handovers[self._numbers[actor.routine]] += 1
                self._after = actor.turn
                in_python(actor)
        self._after = turn

    def report_time(self, timer: HookTimer) -> None:
        """The kernel is timed as a whole, and that time is shared among its hooks by their runs."""
        totals, runs = self._image.routines[:, m.RUNS].tolist(), Counter[str]()
        for routine, number in self._numbers.items():
            for code in routine if number else ():
                runs[code.name] += totals[number] - self._timed[number]
        for name, count in (+runs).items():
            timer(name, self._seconds * count / runs.total(), count)

    def among(self, given: list[Order]) -> Iterable[Order]:
        """Python's orders. The machine's moves are applied in their places between them."""
        moves, self._moves = self._moves, []
        if moves and not moves[0][0]:
            _, start, end = moves.pop(0)
            if (start := self._move(start, end)) < end:
                moves.insert(0, (0, start, end))
        return self._interleaved(given, moves) if moves else given

    def _interleaved(
        self, given: list[Order], moves: list[tuple[int, int, int]]
    ) -> Iterator[Order]:
        done = 0
        for place, start, end in moves:
            yield from given[done:place]
            done = place
            while start < end:
                if not self._library.orders.failed:
                    start = self._move(start, end)
                if start < end:
                    yield self._order(self._output.orders[start].tolist())
                    start += 1
        yield from given[done:]

    def _look_at_world(self) -> None:
        state, self._epoch = self._state, self._library.epoch
        if self._entities is not (entities := state.store.transforms["entity"]):
            self._hall.make_room(len(self._assembly.plans), len(entities))
            self._entities, self._transforms = entities, transforms_of(state)
        self._answers = self._questions.answers(entities)
        self._walls = walls_of(state) if self._assembly.uses_walls else _NO_WALLS

    def _take_seating(self, seating: m.Seating) -> None:
        self._seating = seating
        if len(self._output.noted) < len(seating.seats):
            self._output = self._output._replace(noted=np.empty(len(seating.seats), np.int64))

    def _actor(self, number: int) -> Actor:
        seat = self._hall.seats[number]
        assert seat
        return seat.actor

    def _take_output(self) -> None:
        """Nodes are looked up now, before any order can despawn them."""
        progress, output, given = self._progress, self._output, self._library.orders.given
        for number in output.noted[: progress[m.NOTED]].tolist() if progress[m.NOTED] else ():
            self._hall.seats[number].take_nodes()
        start, end = self._taken, progress[m.ORDERS]
        if progress[m.OTHER_ORDERS]:
            for index, order in enumerate(output.orders[start:end].tolist(), start):
                if order[m.KIND] == m.FIRST_OTHER:
                    if start < index:
                        self._moves.append((len(given), start, index))
                    given.append(self._order(order))
                    start = index + 1
        if start < end:
            self._moves.append((len(given), start, end))
        self._taken, progress[m.OTHER_ORDERS] = end, 0

    def _order(self, order: list[float]) -> Order:
        verb, arguments, place = self._assembly.sites[int(order[m.SITE])]
        actor = self._actor(int(order[m.GIVER]))
        values = [decode(order, index) for decode, index in arguments]
        return verb, (actor.node, *values), actor.component, place

    def _move(self, start: int, end: int) -> int:
        store, output = self._state.store, self._output
        entities = store.transforms["entity"]
        transforms = transforms_of(self._state)
        reached = kernels.move(self._seating, entities, transforms, output, start, end)
        store.moves += 1
        if self._progress[m.NOTED]:
            store.note_moves(output.noted[: self._progress[m.NOTED]])
        return reached
