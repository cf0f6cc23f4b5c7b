"""The `signals` system, and the verbs that send and hear."""

from ecs_keep.core import Node, Signal, Vec2
from ecs_keep.core.inner import store_of, whereabouts
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.signals import SignalsInFlight
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb


class SavedSignals(SavedResource[SignalsInFlight], saved_as="signals", data=SignalsInFlight):
    views_others = True

    def snapshot(self) -> SignalsInFlight:
        return self.state.signals.snapshot()

    def restore(self, data: SignalsInFlight) -> None:
        self.state.signals.restore(data)


def signals(state: State) -> None:
    state.signals.deliver()


def _last_heard(node: Node, name: str) -> Signal | None:
    for signal in reversed(state_of(node).signals.heard.get(node, ())):
        if signal.name == name:
            return signal
    return None


@verb
def heard(node: Node, name: str) -> bool:
    """Does this node hear that signal in this step?"""
    return node in state_of(node).signals.heard and _last_heard(node, name) is not None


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
def heard_at(node: Node, name: str) -> Vec2:
    """Where the sender stood when it sent that signal; failing that, where this node stands."""
    signal = _last_heard(node, name)
    if signal is None:
        return node.global_position
    # A signal from a version 1 file has a sender, and no place.
    place = signal.at or whereabouts(signal.sender)
    return place or node.global_position


@verb
def emit(node: Node, to: Node | None, name: str, value: float = 0.0, after: float = 0.0) -> None:
    """Send a signal to one node, which hears it on the next step, or `after` seconds from now."""
    state_of(node).signals.send_checked([] if to is None else [to], name, value, node, after)


@verb
def emit_to(node: Node, group: str, name: str, value: float = 0.0, after: float = 0.0) -> None:
    """Send a signal to every node that is in a group now."""
    state_of(node).signals.send_checked(store_of(node).group(group), name, value, node, after)
