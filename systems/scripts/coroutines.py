"""How far each script component has got, in memory and as it is saved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Node, Vec2
from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NODE, STR, VEC2, Type
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.loader import Behaviour
from ecs_keep.systems.scripts.waits import Wait


@dataclass(slots=True, eq=False)
class Run:
    """A hook that stands at its nth `await`, with its locals."""

    hook: str
    at: int
    until: Wait
    saved: tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Actor:
    """One script component on one node."""

    node: Node
    component: ScriptComponent
    behaviour: Behaviour
    turn: tuple[int, int] = (0, 0)
    """When it runs: its node's place in spawn order, then its own place on the node."""
    created: bool = False
    stopped: bool = False
    runs: list[Run] = field(default_factory=list)
    loop: Callable[..., Any] | None = None
    """Its `loop`, when that is to be started."""

    @property
    def is_attached(self) -> bool:
        return components_of(self.node).get(type(self.component)) is self.component


class SavedRun(msgspec.Struct, BuiltIn, omit_defaults=True):
    """Its locals are sorted by kind. A list is its length, and then its items."""

    hook: str
    fingerprint: str
    at: int
    until: Wait
    numbers: list[float] = []
    words: list[str] = []
    nodes: list[Node | None] = []


class SavedActor(msgspec.Struct, BuiltIn, omit_defaults=True):
    node: Node
    component: str
    nth: int = 0
    """Among the node's components of that name, since two scripts may each declare one."""
    created: bool = True
    stopped_in: str = ""
    """The fingerprint of the script in which it met a fault. Another version may try again."""
    runs: list[SavedRun] = []


class SavedActors(msgspec.Struct, BuiltIn):
    actors: list[SavedActor] = []


def namesakes(node: Node, name: str) -> list[object]:
    held = components_of(node).values()
    return [one for one in held if isinstance(one, ScriptComponent) and type(one).__name__ == name]


def save(actor: Actor) -> SavedActor:
    name, behaviour = type(actor.component).__name__, actor.behaviour
    nth = [one is actor.component for one in namesakes(actor.node, name)].index(True)
    runs = []
    for run in actor.runs:
        hook = behaviour.hooks[run.hook]
        runs.append(SavedRun(run.hook, hook.fingerprint, run.at, run.until))
        for local, value in zip(hook.awaits[run.at - 1].saved, run.saved, strict=True):
            _put(runs[-1], local.type, value)
    stopped_in = behaviour.fingerprint if actor.stopped else ""
    return SavedActor(actor.node, name, nth, actor.created, stopped_in, runs)


def load(actor: Actor, saved: SavedActor) -> None:
    actor.created = saved.created
    actor.stopped = saved.stopped_in == actor.behaviour.fingerprint
    for run in saved.runs:
        hook = actor.behaviour.hooks.get(run.hook)
        if hook is None or hook.fingerprint != run.fingerprint:
            continue
        left = _Left(iter(run.numbers), iter(run.words), iter(run.nodes))
        try:
            point = hook.awaits[range(1, len(hook.awaits) + 1).index(run.at)]
            values = [_take(left, local.type) for local in point.saved]
        except KeyError:
            continue  # It holds a value that its enum has lost.
        except (StopIteration, ValueError, OverflowError):
            raise KeepError(f"{actor.node}: a waiting run does not fit {hook.name}.") from None
        actor.runs.append(Run(run.hook, run.at, run.until, tuple(values)))


class _Left(NamedTuple):
    numbers: Iterator[float]
    words: Iterator[str]
    nodes: Iterator[Node | None]


def _put(run: SavedRun, kind: Type, value: Any) -> None:
    if kind.item:
        run.numbers.append(float(len(value)))
        for item in value:
            _put(run, kind.item, item)
    elif kind.enum or kind == STR:
        run.words.append(value.name if kind.enum else value)
    elif kind == NODE:
        run.nodes.append(value)
    else:
        run.numbers.extend(value if kind == VEC2 else [float(value)])


def _take(left: _Left, kind: Type) -> Any:
    if kind.item:
        return tuple([_take(left, kind.item) for _ in range(int(next(left.numbers)))])
    if kind.enum:
        return kind.enum[next(left.words)]
    if kind == VEC2:
        return Vec2(next(left.numbers), next(left.numbers))
    if kind in (STR, NODE):
        return next(left.words if kind == STR else left.nodes)
    return {F32: float, I32: int, BOOL: bool}[kind](next(left.numbers))
