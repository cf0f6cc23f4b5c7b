"""Actors as they are saved, and how they are taken up again by a script that may have changed."""

import contextlib
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Node, Vec2, about
from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler import ir
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NODE, STR, VEC2, Type, present_name
from ecs_keep.runtime.losses import note_loss
from ecs_keep.runtime.migration import former_names
from ecs_keep.systems.scripts.actors import Actor, Fork, Frame, Waiting, parts_of
from ecs_keep.systems.scripts.behaviours import Code
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.waits import Wait

_FOR_EDITS = about("What an edited script needs to take the run up.", hashed=False)
_HOOK_AND_PLACE = attrgetter("hook", "in_state")


class SavedRun(msgspec.Struct, BuiltIn, omit_defaults=True):
    """A frame. Its locals are sorted by kind. A list is its length, and then its items."""

    hook: str = ""
    fingerprint: str = ""
    at: int = 0
    until: Wait | None = None
    """What it waits for, if that is a bare wait."""
    numbers: list[float] = []
    words: list[str] = []
    nodes: list[Node | None] = []
    outline: Annotated[str, _FOR_EDITS] = ""
    held: Annotated[list[tuple[str, int, int, int]], _FOR_EDITS] = []
    """Each local's name and type, and where its numbers, words and nodes start."""


class SavedPart(msgspec.Struct, BuiltIn, omit_defaults=True):
    """A bare wait, a frame or a fork. With none of those, it is an arm that has ended."""

    until: Wait | None = None
    frame: SavedRun | None = None
    fork_has_failed: bool | None = None


class SavedTree(SavedRun, BuiltIn, omit_defaults=True):
    """A hook's frame, and all else that it waits for, outermost first."""

    in_state: bool = False
    parts: list[SavedPart] = []


class SavedActor(msgspec.Struct, BuiltIn, omit_defaults=True):
    node: Node
    component: str
    nth: int = 0
    """Among the node's components of that name, since two scripts may each declare one."""
    created: bool = True
    stopped_in: str = ""
    """The fingerprint of the script in which it met a fault. Another version may try again."""
    runs: list[SavedTree] = []
    state: str = ""
    """The one that it has entered."""
    restarts: list[tuple[str, bool]] = []
    """Each hook, and whether it is the state's."""


class SavedActors(msgspec.Struct, BuiltIn):
    actors: list[SavedActor] = []


def _namesakes(node: Node, name: str) -> list[object]:
    """Its script components of that name, or else those that had it."""
    held = [one for one in components_of(node).values() if isinstance(one, ScriptComponent)]
    named: list[object] = [one for one in held if type(one).__name__ == name]
    return named or [one for one in held if name in former_names(type(one))]


def actor_for(saved: SavedActor, actors: Sequence[Actor]) -> Actor | None:
    """The one of a node's actors that a saved one has become."""
    if len(actors) == 1 and type(actors[0].component).__name__ == saved.component:
        return None if saved.nth else actors[0]
    for component in _namesakes(saved.node, saved.component)[saved.nth :][:1]:
        return next((actor for actor in actors if actor.component is component), None)
    return None


def save(actor: Actor, *, is_alone: bool) -> SavedActor:
    name, nth = type(actor.component).__name__, 0
    if not is_alone:
        nth = [one is actor.component for one in _namesakes(actor.node, name)].index(True)
    return SavedActor(
        actor.node,
        name,
        nth,
        actor.created,
        actor.behaviour.linked.fingerprint if actor.stopped else "",
        list(map(_save_run, actor.runs)),
        actor.stage.declared.name if actor.stage else "",
        list(map(_HOOK_AND_PLACE, actor.restarts)),
    )


def _save_run(run: Frame) -> SavedTree:
    saved = SavedTree(run.code.hook, in_state=run.code.in_state)
    _save_frame(run, saved)
    if isinstance(run.waiting, Wait):
        saved.until = run.waiting
        return saved
    for _, _, waiting, _ in parts_of(run):
        saved.parts.append(part := SavedPart())
        if isinstance(waiting, Frame):
            part.frame = SavedRun()
            _save_frame(waiting, part.frame)
        elif isinstance(waiting, Fork):
            part.fork_has_failed = waiting.has_failed
        else:
            part.until = waiting
    return saved


def _save_frame(frame: Frame, saved: SavedRun) -> None:
    code = frame.code
    saved.fingerprint, saved.outline, saved.at = code.fingerprint, code.outline, frame.at
    for local in code.graph.awaits[frame.at - 1].saved:
        saved.held.append((local.label, len(saved.numbers), len(saved.words), len(saved.nodes)))
        _put(saved, local.type, frame.saved[code.positions[local]])


class _MisfitError(Exception):
    """A run cannot go on in the script as it now is. The argument says why."""


def load(actor: Actor, saved: SavedActor) -> None:
    behaviour = actor.behaviour
    actor.created = saved.created
    actor.stopped = saved.stopped_in == behaviour.linked.fingerprint
    if saved.state:
        _load_state(actor, saved.state)
    if saved.runs or saved.restarts:
        _load_runs(actor, saved)


def _load_runs(actor: Actor, saved: SavedActor) -> None:
    hooks = {False: actor.behaviour.hooks, True: actor.stage.hooks if actor.stage else {}}
    restarts = [hooks[in_state].get(hook) for hook, in_state in saved.restarts]
    for run in saved.runs:
        code = hooks[run.in_state].get(run.hook)
        try:
            if code is None:
                raise _MisfitError("that hook is gone")
            parts = iter(run.parts or [SavedPart(run.until)])
            actor.runs.append(_load_frame(actor, code, run, parts))
        except _MisfitError as misfit:
            starts_again = code is not None and run.hook != "on_create"
            restarts += [code] * (starts_again and run.hook != "loop")
            name = ".".join(filter(None, (saved.component, saved.state * run.in_state, run.hook)))
            outcome = "The hook starts again." if starts_again else "It does not start again."
            note_loss(actor.node, f"a waiting run of {name} was let go, since {misfit}. {outcome}")
        except (StopIteration, ValueError, OverflowError, RecursionError):
            name = f"{saved.component}.{run.hook}"
            raise KeepError(f"{actor.node}: a waiting run does not fit {name}.") from None
    actor.restarts = tuple(dict.fromkeys(filter(None, restarts)))


def _load_state(actor: Actor, name: str) -> None:
    behaviour, current_state = actor.behaviour, actor.behaviour.current_state
    if current_state:
        value = getattr(actor.component, current_state.name)
        if present_name(type(value), name) == value.name:
            actor.stage = behaviour.stages[value.name]
            return
    outcome = f"It starts in {value.name}" if current_state else "It has no states now"
    note_loss(
        actor.node,
        f"the state {name} of {behaviour.declared.name} is gone. {outcome}. "
        f'If the state was renamed, put #[was("{name}")] on it.',
    )


def _load_frame(actor: Actor, code: Code, saved: SavedRun, parts: Iterator[SavedPart]) -> Frame:
    graph, is_edited = code.graph, saved.fingerprint != code.fingerprint
    if is_edited and (code.hook == "loop" or not saved.outline):
        raise _MisfitError(f"{code.name} was edited")
    if saved.outline not in ("", code.outline):
        raise _MisfitError(f"{code.name} no longer awaits the same things in the same order")
    point = graph.awaits[range(1, len(graph.awaits) + 1).index(saved.at)]
    values: list[Any] = [None] * len(graph.slots)
    try:
        if is_edited:
            found = _locals_by_name(code, saved, point.saved)
        else:
            left = _Left(iter(saved.numbers), iter(saved.words), iter(saved.nodes))
            found = [_take(left, local.type) for local in point.saved]
    except KeyError as lost:
        raise _MisfitError(f"it holds the value {lost.args[0]}, which its enum has lost") from None
    for local, value in zip(point.saved, found, strict=True):
        values[code.positions[local]] = value
    frame = Frame(code, saved.at, tuple(values))
    waiting = _load_part(actor, point.awaited, parts)
    if waiting is None:
        raise ValueError
    frame.waiting = waiting
    return frame


def _locals_by_name(code: Code, saved: SavedRun, wanted: list[ir.Local]) -> list[Any]:
    """Those of one name and type are paired off in order, if there are as many as before."""
    needed, values = code.graph.needed_at(saved.at), {}
    for label in dict.fromkeys(local.label for local in wanted):
        now = [local for local in wanted if local.label == label]
        then = [starts for other, *starts in saved.held if other == label]
        for index, local in enumerate(now):
            values[local] = local.type.zero
            if local in needed and len(then) != len(now):
                what = f"`{label}`" if local.name else "a part of an expression"
                raise _MisfitError(f"{code.name} now needs {what}, which the run does not hold")
            if len(then) == len(now):  # One that is not needed now may be after the next edit.
                numbers, words, nodes = then[index]
                left = _Left(
                    iter(saved.numbers[numbers:]),
                    iter(saved.words[words:]),
                    iter(saved.nodes[nodes:]),
                )
                with contextlib.suppress(*(() if local in needed else (KeyError,))):
                    values[local] = _take(left, local.type)
    return [values[local] for local in wanted]


def _load_part(actor: Actor, awaited: ir.Awaited, parts: Iterator[SavedPart]) -> Waiting | None:
    part = next(parts)
    if awaited.callee and part.frame:
        code = actor.behaviour.linked.async_functions[awaited.callee]
        return _load_frame(actor, code, part.frame, parts)
    if awaited.arms and part.fork_has_failed is not None:
        return Fork([_load_part(actor, arm, parts) for arm in awaited.arms], part.fork_has_failed)
    if part.frame or part.fork_has_failed is not None:
        raise ValueError
    if part.until and (awaited.callee or awaited.arms):
        raise _MisfitError(f"`{awaited.name}` is no longer the verb of that name")
    return part.until and msgspec.structs.replace(part.until)


class _Left(NamedTuple):
    numbers: Iterator[float]
    words: Iterator[str]
    nodes: Iterator[Node | None]


def _put(run: SavedRun, kind: Type, value: Any) -> None:
    if kind.item:
        run.numbers.append(float(len(value)))
        for item in value:
            _put(run, kind.item, item)
    elif kind.struct:
        for name, field in kind.members.items():
            _put(run, field.type, getattr(value, name))
    elif kind.enum or kind == STR:
        run.words.append(value.name if kind.enum else value)
    elif kind == NODE:
        run.nodes.append(value)
    else:
        run.numbers.extend(value if kind == VEC2 else [float(value)])


def _take(left: _Left, kind: Type) -> Any:
    if kind.item:
        return tuple([_take(left, kind.item) for _ in range(int(next(left.numbers)))])
    if kind.struct:
        return kind.struct(**{name: _take(left, one.type) for name, one in kind.members.items()})
    if kind.enum:
        return kind.enum[present_name(kind.enum, next(left.words))]
    if kind == VEC2:
        return Vec2(next(left.numbers), next(left.numbers))
    if kind in (STR, NODE):
        return next(left.words if kind == STR else left.nodes)
    return {F32: float, I32: int, BOOL: bool}[kind](next(left.numbers))
