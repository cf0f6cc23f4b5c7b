"""The signal queue: what is sent in one step is heard in the next."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from ecs_keep.core import BuiltIn, Node, Signal, as_number, as_text
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import callbacks_of, groups_of, row_of, whereabouts
from ecs_keep.runtime.clock import Clock

MAX_PER_STEP = 1000
"""From one timer or follower, so that a tiny period cannot hang the game."""


class Listener(NamedTuple):
    """A callback from `World.connect`."""

    signal: str
    fn: Callable[[Signal], object]
    group: str | None


class SignalsInFlight(msgspec.Struct, BuiltIn):
    next: list[Signal] = []
    later: list[tuple[int, Signal]] = []
    """Each with the number of the step that hears it."""


class Signals:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.heard: dict[Node, list[Signal]] = {}
        """What each node hears in this step, in the order sent."""
        self.listeners: list[Listener] = []
        self._next: list[Signal] = []
        self._later: dict[int, list[Signal]] = {}

    def send(self, node: Node, name: str, value: float = 0.0, sender: Node | None = None) -> None:
        at = whereabouts(sender, self._clock.step_number)
        self._next.append(Signal(name, value, node, sender, at))

    def send_checked(
        self, nodes: Iterable[Node], name: str, value: float, sender: Node | None, after: float = 0
    ) -> None:
        """`send` for a user's arguments."""
        name = as_text(name, "a signal's name")
        value = as_number(value, f'the value of signal "{name}"')
        delay = self._clock.steps_in(as_number(after, f'the delay of signal "{name}"'))
        due = self._clock.step_number + delay
        queue = self._next if delay == 1 else self._later.setdefault(due, [])
        at = whereabouts(sender, self._clock.step_number)
        queue.extend(Signal(name, value, node, sender, at) for node in nodes)

    def deliver(self) -> None:
        due, self._next = self._next, []
        if self._clock.in_paused_step:
            unpaused = self._clock.unpaused
            self._next = [signal for signal in due if signal.node not in unpaused]
            due = [signal for signal in due if signal.node in unpaused]
        elif self._later:
            # More than one step is due if this system was switched off for a while.
            now = self._clock.step_number
            steps = sorted(step for step in self._later if step <= now)
            due = [signal for step in steps for signal in self._later.pop(step)] + due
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
        for name, fn in callbacks_of(node) or ():
            if name == signal.name and node.alive:
                self._clock.call_game(fn, signal)
        for name, fn, group in self.listeners:
            if name == signal.name and node.alive and (group is None or group in groups_of(node)):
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
