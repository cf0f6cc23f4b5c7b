"""Verbs that pass word between nodes: signals, and the notice board."""

import msgspec

from ecs_keep.components.arguments import as_point, as_text
from ecs_keep.components.fields import BuiltIn
from ecs_keep.components.node import Node, Signal
from ecs_keep.components.vec2 import Pair, Vec2
from ecs_keep.systems.part import SavedPart
from ecs_keep.systems.state import State, state_of
from ecs_keep.systems.verb import verb


def _last_heard(node: Node, name: str) -> Signal | None:
    for signal in reversed(state_of(node).signals.heard.get(node, ())):
        if signal.name == name:
            return signal
    return None


@verb
def heard(node: Node, name: str) -> bool:
    """Does this node hear that signal in this step?"""
    return _last_heard(node, name) is not None


@verb
def heard_value(node: Node, name: str) -> float:
    """The number that came with that signal, or 0."""
    signal = _last_heard(node, name)
    return 0.0 if signal is None else signal.value


@verb
def heard_from(node: Node, name: str) -> Node | None:
    """Who sent that signal, or nobody."""
    signal = _last_heard(node, name)
    return None if signal is None else signal.sender


@verb
def emit(node: Node, to: Node | None, name: str, value: float = 0.0) -> None:
    """Send a signal to one node, which hears it on the next step."""
    state_of(node).signals.send_checked([] if to is None else [to], name, value, node)


@verb
def emit_to(node: Node, group: str, name: str, value: float = 0.0) -> None:
    """Send a signal to every node that is in a group now."""
    state_of(node).signals.send_checked(node._store.group(group), name, value, node)


class Notices(msgspec.Struct, BuiltIn):
    points: dict[str, Vec2] = {}


class NoticeBoard(SavedPart[Notices], saved_as="notice_board", data=Notices):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.points: dict[str, Vec2] = {}

    def snapshot(self) -> Notices:
        return Notices(self.points)

    def restore(self, data: Notices) -> None:
        self.points = data.points


@verb
def keep_point(node: Node, name: str, point: Pair) -> None:
    """Post a point on the world's notice board."""
    points = state_of(node).part(NoticeBoard).points
    points[as_text(name, "keep_point: the name", node)] = as_point(point, "keep_point: it", node)


@verb
def kept_point(node: Node, name: str, fallback: Pair) -> Vec2:
    """The point last posted under that name, or else `fallback`."""
    point = state_of(node).part(NoticeBoard).points.get(name)
    return Vec2(*fallback) if point is None else point
