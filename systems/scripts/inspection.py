"""What a node's scripts are in the middle of, for the developer tools."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ecs_keep.core import Node, Vec2
from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler.types import CURRENT_STATE
from ecs_keep.runtime.state import State, state_of
from ecs_keep.systems.scripts.actors import Actor, Frame, Transition, parts_of
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.runner import Runner


class StackFrame(NamedTuple):
    """A function that waits. Those in the arms of one `race` or `all` have the same depth."""

    function: str
    file: str
    line: int
    text: str
    awaits: str
    locals: dict[str, object]
    depth: int


class Mind(NamedTuple):
    """One script component. A run's frames are outermost first, and `gotos` oldest first."""

    component: ScriptComponent
    state: str
    stopped: bool
    runs: list[list[StackFrame]]
    gotos: list[Transition]


def minds_of(node: Node) -> list[Mind]:
    runner = state_of(node).resource(Runner)
    runner.notice_changes()
    return [_mind(actor) for actor in runner.by_node.get(node, ())]


def state_names(node: Node) -> list[str]:
    """The state of each of its scripts that has states."""
    return list(filter(None, map(_state_name, components_of(node).values())))


def goto_logs(state: State) -> dict[tuple[Node, str], tuple[Transition, ...]]:
    """By node and component. No save holds these."""
    actors = state.resource(Runner).actors()
    return {_key(one): tuple(one.transitions) for one in actors if one.transitions}


def set_goto_logs(state: State, logs: Mapping[tuple[Node, str], Iterable[Transition]]) -> None:
    runner = state.resource(Runner)
    runner.notice_changes()
    for actor in runner.actors():
        actor.transitions = None
        for transition in logs.get(_key(actor), ()):
            actor.note(transition)


def _key(actor: Actor) -> tuple[Node, str]:
    return actor.node, type(actor.component).__name__


def _state_name(component: object) -> str:
    if not isinstance(component, ScriptComponent):
        return ""
    has_states = not all(field.is_assignable for field in component.__declared__)
    return getattr(component, CURRENT_STATE).name if has_states else ""


def _mind(actor: Actor) -> Mind:
    runs = []
    for run in actor.runs:
        depths = {frame: depth for frame, _, _, depth in parts_of(run)}
        runs.append([_stack_frame(*pair) for pair in depths.items()])
    state = _state_name(actor.component)
    return Mind(actor.component, state, actor.stopped, runs, list(actor.transitions or ()))


def _stack_frame(frame: Frame, depth: int) -> StackFrame:
    code, awaited = frame.code, frame.awaited
    shown: dict[str, object] = {}
    for local in code.graph.awaits[frame.at - 1].saved:
        name, _, axis = local.name.partition(".")
        value = frame.saved[code.positions[local]]
        if axis == "y":
            value = Vec2(frame.saved[code.positions[local] - 1], value)
        if name and " " not in name:  # The others are the compiler's own.
            shown[name] = tuple(value) if isinstance(value, list) else value
    source, line = code.graph.function.source, awaited.line
    text = source.text_of(line).strip()
    return StackFrame(code.name, source.file, line, text, str(awaited), shown, depth)
