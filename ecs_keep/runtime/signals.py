"""The signal queue: what is sent in one step is heard in the next."""

from collections.abc import Callable, Collection
from typing import NoReturn

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Node, Signal, as_number, as_text
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import callbacks_of, groups_of, row_of, whereabouts
from ecs_keep.runtime.clock import Clock

MAX_PER_STEP = 1000
"""From one timer or follower, so that a tiny period cannot hang the game."""
MAX_AT_ONCE = 250_000
"""Sent by a game for one step. Signals that are passed on multiply, and soon no step would end."""
MAX_DELAYED = 250_000
MAX_NAME_LENGTH = 1000
_FIRST_SWEEP = 256


class SignalsInFlight(msgspec.Struct, BuiltIn):
    next: list[Signal] = []
    later: list[tuple[int, Signal]] = []
    """Each with the number of the step that hears it."""


class Signals:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.heard: dict[Node, list[Signal]] = {}
        """What each node hears in this step, in the order sent."""
        self.listeners = Callbacks()
        self._next: list[Signal] = []
        self._later: dict[int, list[Signal]] = {}
        self._delayed = 0
        self._sweep_at = _FIRST_SWEEP
        self._storms: set[str] = set()
        """The names that met a limit in this step, and are not sent for the rest of it."""

    def send(self, node: Node, name: str, value: float = 0.0, sender: Node | None = None) -> None:
        at = whereabouts(sender)
        self._next.append(Signal(name, value, node, sender, at))

    def send_checked(
        self,
        nodes: Collection[Node],
        name: str,
        value: float,
        sender: Node | None,
        after: float = 0,
    ) -> None:
        """`send` for a user's arguments."""
        if len(name := as_text(name, "a signal's name")) > MAX_NAME_LENGTH:
            raise KeepError(
                f'The name of signal "{name[:20]}..." is past the limit of {MAX_NAME_LENGTH:,} '
                "characters. Keep the text in a component."
            )
        value = as_number(value, f'the value of signal "{name}"')
        delay = self._clock.steps_in(as_number(after, f'the delay of signal "{name}"'))
        if name in self._storms:
            return
        waiting = self._next if delay == 1 else self._later.get(self._clock.step_number + delay, [])
        if len(waiting) + len(nodes) > MAX_AT_ONCE:
            self._end_storm(name, f"{MAX_AT_ONCE:,} signals for one step")
        if delay > 1:
            self._make_room(name, len(nodes))
            waiting = self._later.setdefault(self._clock.step_number + delay, [])
        at = whereabouts(sender)
        waiting.extend([Signal(name, value, node, sender, at) for node in nodes])

    def _make_room(self, name: str, count: int) -> None:
        """Drop the delayed signals of dead nodes each time that all have doubled in number."""
        if self._delayed + count > self._sweep_at:
            self._sweep(lambda signal: signal.node.alive)
            if self._delayed + count > MAX_DELAYED:
                self._end_storm(name, f"{MAX_DELAYED:,} delayed signals")
        self._delayed += count

    def _sweep(self, is_kept: Callable[[Signal], bool]) -> None:
        swept = {step: list(filter(is_kept, due)) for step, due in self._later.items()}
        self._later = {step: due for step, due in swept.items() if due}
        self._delayed = sum(map(len, self._later.values()))
        self._sweep_at = min(max(2 * self._delayed, _FIRST_SWEEP), MAX_DELAYED)

    def _end_storm(self, name: str, limit: str) -> NoReturn:
        """Within a step, all of that name go, or the next step would meet the limit again."""
        dropped = ""
        if self._clock.stepping or self._clock.in_paused_step:
            self._storms.add(name)
            self._next = [signal for signal in self._next if signal.name != name]
            self._sweep(lambda signal: signal.name != name and signal.node.alive)
            dropped = f', so every "{name}" on its way was dropped'
        raise KeepError(
            f'signal "{name}" passes the limit of {limit}{dropped}. '
            "If those who hear it pass it on, have each do so only once."
        )

    def end_step(self) -> None:
        self._storms.clear()

    def deliver(self) -> None:
        if not (self._next or self._later or self.heard):
            return
        due, self._next = self._next, []
        if self._clock.in_paused_step:
            unpaused = self._clock.unpaused
            self._next = [signal for signal in due if signal.node not in unpaused]
            due = [signal for signal in due if signal.node in unpaused]
        elif self._later:
            # More than one step is due if this system was switched off for a while.
            now = self._clock.step_number
            steps = sorted(step for step in self._later if step <= now)
            ripe = [signal for step in steps for signal in self._later.pop(step)]
            self._delayed -= len(ripe)
            due = ripe + due
        heard: dict[Node, list[Signal]] = {}
        self.heard = heard
        for signal in due:
            if row_of(signal.node) >= 0:
                heard.setdefault(signal.node, []).append(signal)
        listening = heard if self.listeners else [node for node in heard if callbacks_of(node)]
        for node in sorted(listening, key=spawn_order):
            for signal in heard[node]:
                self._call_back(signal)

    def _call_back(self, signal: Signal) -> None:
        node = signal.node
        own = callbacks_of(node)
        for fn, _ in own.of(signal.name) if own else ():
            if node.alive:
                self._clock.call_game(fn, signal)
        for fn, group in self.listeners.of(signal.name):
            if node.alive and (group is None or group in groups_of(node)):
                self._clock.call_game(fn, signal)

    def snapshot(self) -> SignalsInFlight:
        later = [(step, signal) for step in sorted(self._later) for signal in self._later[step]]
        return SignalsInFlight(
            [signal for signal in self._next if signal.node.alive],
            [(step, signal) for step, signal in later if signal.node.alive],
        )

    def restore(self, data: SignalsInFlight) -> None:
        self._next = data.next
        for step, signal in data.later:
            self._later.setdefault(step, []).append(signal)
        self._delayed += len(data.later)
