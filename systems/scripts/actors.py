"""How far each script component has got."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ecs_keep.core import Node
from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler import ir
from ecs_keep.systems.scripts.behaviours import Behaviour, Code, Stage
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.waits import Wait

KEPT_TRANSITIONS = 20


@dataclass(slots=True, eq=False)
class Frame:
    """A function that stands at its nth `await`, with its locals. A hook's frame is a run."""

    code: Code
    at: int
    saved: tuple[Any, ...]
    waiting: "Waiting" = field(init=False)

    @property
    def awaited(self) -> ir.Awaited:
        return self.code.graph.awaits[self.at - 1].awaited


@dataclass(slots=True, eq=False)
class Fork:
    """A `race` or an `all`. An arm that has ended is None."""

    arms: list["Waiting | None"]
    has_failed: bool = False


Waiting: TypeAlias = Wait | Frame | Fork
Part: TypeAlias = tuple[Frame, ir.Awaited, Waiting | None, int]


def parts_of(frame: Frame) -> list[Part]:
    """All that it waits for, outermost first; each with its frame, and how many calls deep."""
    pending: list[Part] = [(frame, frame.awaited, frame.waiting, 0)]
    if type(frame.waiting) is Wait:
        return pending
    parts = []
    while pending:
        parts.append(part := pending.pop())
        owner, awaited, waiting, depth = part
        if isinstance(waiting, Frame):
            pending.append((waiting, waiting.awaited, waiting.waiting, depth + 1))
        elif isinstance(waiting, Fork):
            arms = zip(awaited.arms[::-1], waiting.arms[::-1], strict=True)
            pending += ((owner, *arm, depth) for arm in arms)
    return parts


def waits_in(waiting: Waiting | None) -> Iterator[Wait]:
    pending = [waiting]
    for part in pending:
        if isinstance(part, Wait):
            yield part
        elif part is not None:
            pending += [part.waiting] if isinstance(part, Frame) else part.arms


class Transition(NamedTuple):
    """One `goto`. `left` is empty if no state had been entered."""

    step: int
    left: str
    entered: str
    file: str
    line: int


@dataclass(slots=True, eq=False)
class Actor:
    """One script component on one node."""

    node: Node
    component: ScriptComponent
    behaviour: Behaviour
    turn: int = 0
    """When it runs: by its node's place in spawn order, and then its own place on the node."""
    created: bool = False
    stopped: bool = False
    stage: Stage | None = None
    """The state that it has entered."""
    runs: list[Frame] = field(default_factory=list)
    restarts: tuple[Code, ...] = ()
    """Hooks to start again, because an edit or a fault cost them a run."""
    routine: tuple[Code, ...] = ()
    """What it runs in a step in which nothing happens to it."""
    alarm: int | None = None
    """The first step on which it needs more than that, unless it hears something."""
    transitions: deque[Transition] | None = None
    seat: Any = None
    """Its place in the script machine."""

    @property
    def is_attached(self) -> bool:
        return components_of(self.node).get(type(self.component)) is self.component

    def note(self, transition: Transition) -> None:
        if self.transitions is None:
            self.transitions = deque(maxlen=KEPT_TRANSITIONS)
        self.transitions.append(transition)
