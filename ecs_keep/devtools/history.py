"""The last minute of a game, as snapshots and the input between them, and going back into it."""

import bisect
import contextlib
import time
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ecs_keep.core import KeepError
from ecs_keep.devtools.checkpoint import Checkpoint
from ecs_keep.runtime.input import InputFrame
from ecs_keep.runtime.state import State
from ecs_keep.saves.scratch import saving_to_scratch
from ecs_keep.saves.user_folders import copying_real_folders, noting_uses
from ecs_keep.world import World, state_in

SECONDS = 60
MOST_BYTES = 64 * 2**20
_LEAST_SPACING = 0.5
"""Seconds of play between snapshots. Going to a step takes again the steps since the last one."""
_SHARE = 0.04
"""Of the time of play, for snapshots. Dearer ones are taken less often."""
_MOST_CREDIT = 0.2
"""Seconds, saved up at that share again, for snapshots that are taken out of turn."""
_LONGEST_SNAPSHOT = 0.025
"""Seconds. A longer one would be seen as a stutter, so it waits until the game is halted."""
_FIRST_GUESS = 5e-6
"""The seconds of a snapshot for each node, until one has been timed."""


class _Turn(NamedTuple):
    """One call of `step`, which may be a paused one."""

    input: InputFrame
    steps: int
    """`world.steps` after it."""
    fingerprint: int


class History:
    """Time is counted in turns. From `first` to `end` the world can be put at any of them."""

    def __init__(self, world: World) -> None:
        self._world, self._state = world, state_in(world)
        self.now = self.end = 0
        self.trouble = ""
        """Why no snapshot is being taken."""
        self.differs_from: int | None = None
        """The first step that has gone otherwise than the first time."""
        self._turns: deque[_Turn] = deque()
        self._checkpoints: list[Checkpoint] = []
        self._seconds_per_node = _FIRST_GUESS
        self._due, self._credit = 0, _MOST_CREDIT
        self._seen = self._landmarks()
        self.checkpoint()

    @property
    def first(self) -> int:
        return min(self._checkpoints[0].turn, self.now) if self._checkpoints else self.now

    @property
    def is_in_past(self) -> bool:
        return self.now < self.end

    @property
    def size(self) -> int:
        """The bytes of its snapshots."""
        return sum(each.size for each in self._checkpoints)

    def turn_of(self, step: int) -> int | None:
        """The turn that ended with `world.steps` coming to that, if it is not lost or to come."""
        turns = range(self.now, self.first, -1)
        found = next((turn for turn in turns if self._after(turn).steps == step), None)
        while found and found - 1 > self.first and self._after(found - 1).steps == step:
            found -= 1
        return found

    def step(self) -> None:
        """In the past, it has the input of the first time and writes none of the game's files."""
        if self._seen != self._landmarks():  # Someone else has stepped or restored the world.
            self.note_edit()
        if self.is_in_past:
            with self._harmless():
                self._step_again()
            return
        fed = self._state.input.frame()
        with noting_uses() as files:
            try:
                self._world.step()
            finally:
                self._turns.append(_Turn(fed, self._state.steps, _fingerprint(self._state)))
                self.end += 1
                self._move_on(used_files=bool(files))

    def go_to(self, turn: int, survives: tuple[type[Exception], ...] = ()) -> None:
        """Errors of those types were shown the first time, and are passed over."""
        turn = min(max(turn, self.first), self.end)
        start = self._last_checkpoint(turn)
        if start is not None and not start.turn <= self.now <= turn:
            start.restore(self._world)
            self.now, self._seen = start.turn, self._landmarks()
        sound, self._state.on_sound = self._state.on_sound, None
        try:
            with self._harmless():
                while self.now < turn:
                    with contextlib.suppress(*survives):
                        self._step_again()
        finally:
            self._state.on_sound = sound

    def take_over(self) -> None:
        """Make this turn the present, and forget those after it."""
        for _ in range(self.end - self.now):
            self._turns.pop()
        self.end, self.differs_from = self.now, None
        self._checkpoints = [each for each in self._checkpoints if each.turn <= self.now]
        self._due = min(self._due, self.now + self._spacing(0))

    def note_edit(self) -> None:
        """The world was changed by something other than a step. What follows may now differ."""
        self._checkpoints = [each for each in self._checkpoints if each.turn < self.now]
        self._seen, self.differs_from = self._landmarks(), None
        self.checkpoint(at_any_cost=True)

    def checkpoint(self, at_any_cost: bool = False) -> float:
        """Take a snapshot, if it can be had. Gives the seconds that it took."""
        last, nodes = self._last_checkpoint(self.now), len(self._state.store.nodes) + 100
        self._due = self.now + self._spacing(0)
        if last is not None and last.turn == self.now:
            return 0
        if self._seconds_per_node * nodes > _LONGEST_SNAPSHOT and not at_any_cost:
            self.trouble = "This scene is too large for snapshots in play. A pause takes one."
            return 0
        started = time.perf_counter(), time.process_time()
        try:
            made = Checkpoint(self._world, self.now)
        except KeepError as error:
            self.trouble, self._due = str(error), self.now + self._spacing(1)
            return _MOST_CREDIT
        # The one clock runs on while other programs do, and the other may be coarse.
        seconds = min(time.perf_counter() - started[0], time.process_time() - started[1])
        # One slow snapshot, such as the first, is not the measure of the next.
        self._seconds_per_node = min(seconds / nodes, max(3 * self._seconds_per_node, _FIRST_GUESS))
        self.trouble, self._due = "", self.now + self._spacing(seconds)
        bisect.insort(self._checkpoints, made, key=attrgetter("turn"))
        while self.size > MOST_BYTES:
            del self._checkpoints[0]
        return seconds

    def _step_again(self) -> None:
        before = self._after(self.now + 1)
        self._state.input.load(before.input)
        try:
            self._world.step()
        finally:
            if _fingerprint(self._state) != before.fingerprint and self.differs_from is None:
                self.differs_from = self._state.steps
            self._move_on()

    def _move_on(self, used_files: bool = False) -> None:
        self.now += 1
        self._credit = min(self._credit + _SHARE * self._state.dt, _MOST_CREDIT)
        # Such a step may not go the same way twice, for the files may change.
        read_disk = used_files or self._seen[0] is not self._state.signals
        self._seen = self._landmarks()
        if self.now >= self._due and self.now > self._newest():
            self.checkpoint()
        elif read_disk and self._credit > 0:
            self._credit -= self.checkpoint()
        if not self.is_in_past:
            self._forget()

    def _forget(self) -> None:
        """Keep a whole minute if a snapshot lies a little before it, but never two."""
        span, kept = self._state.steps_in(SECONDS), self._checkpoints
        while kept and (
            kept[0].turn < self.now - 2 * span or (kept[1:] and kept[1].turn <= self.now - span)
        ):
            del kept[0]
        while len(self._turns) > self.end - self.first:
            self._turns.popleft()

    def _newest(self) -> int:
        return self._checkpoints[-1].turn if self._checkpoints else -1

    def _last_checkpoint(self, turn: int) -> Checkpoint | None:
        index = bisect.bisect_right(self._checkpoints, turn, key=attrgetter("turn"))
        return self._checkpoints[index - 1] if index else None

    def _after(self, turn: int) -> _Turn:
        """The step that led to a turn."""
        return self._turns[turn - self.end - 1]

    def _spacing(self, seconds: float) -> int:
        return self._state.steps_in(max(_LEAST_SPACING, seconds / _SHARE))

    def _landmarks(self) -> tuple[object, int]:
        return self._state.signals, self._state.steps

    @contextlib.contextmanager
    def _harmless(self) -> Iterator[None]:
        """The player's files and settings are not the past's to change."""
        world = self._world
        settings = world.fullscreen, dict(world.volumes), self._state.quitting
        try:
            with saving_to_scratch(), copying_real_folders():
                yield
        finally:
            world.fullscreen, world.volumes, self._state.quitting = settings


def _fingerprint(state: State) -> int:
    """Of where all the nodes are, in any order of rows. A hash would cost more than a step."""
    table = state.store.transforms
    places = (table[name][table.rows()].view(np.uint64) for name in ("position_x", "position_y"))
    return hash((len(state.store.nodes), *(int(bits.sum()) for bits in places)))
