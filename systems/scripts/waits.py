"""What a hook can `await`."""

import math
from collections.abc import Callable

import msgspec

from ecs_keep.core import BuiltIn, Node, Vec2, as_number
from ecs_keep.rgs_compiler.types import BOOL, NOTHING, Type
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import VERBS
from ecs_keep.systems import agents

NEVER = 1 << 62
NOT_BEGUN = -1


class Wait(msgspec.Struct, BuiltIn, omit_defaults=True):
    """It ends on the first of: a step's number, hearing a signal, and the end of a walk."""

    step: int | None = None
    signal: str | None = None
    walk: int | None = None


def wait(node: Node, seconds: float) -> Wait:
    """Go on that many seconds later, and at least one step."""
    return Wait(step=_step_after(node, seconds))


def signal(node: Node, name: str, timeout: float = math.inf) -> Wait:
    """Go on with true on hearing the signal, or with false after `timeout` seconds."""
    return Wait(step=_step_after(node, timeout), signal=name)


def walk(node: Node, point: Vec2) -> Vec2:
    """Walk there, and go on when the walk ends or is replaced: with true if it arrived."""
    return point  # Walking is an order, so the runner has `start_walk` called later.


def until(node: Node, condition: bool, timeout: float = math.inf) -> Wait:
    """Go on with true as soon as the condition holds, or with false after `timeout` seconds."""
    return Wait(step=_step_after(node, timeout))  # The run itself tests the condition.


STARTS: dict[Callable[..., Wait | Vec2], Type] = {
    wait: NOTHING,
    signal: BOOL,
    walk: BOOL,
    until: BOOL,
}


def start_walk(node: Node, point: Vec2, waited: Wait) -> None:
    VERBS["walk_to"].function(node, point)
    waited.walk = agents.walk_number(node)


def cancel_walk(node: Node, waited: Wait) -> None:
    """Stop it, unless it has ended or another has replaced it."""
    has_begun = waited.walk not in (None, NOT_BEGUN) and node.alive
    if has_begun and outcome(state_of(node), node, waited) is None:
        VERBS["stop_walking"].function(node)


def end_if_not_begun(waited: Wait) -> None:
    """Make a walk whose order was lost to a fault give false, should its script go on."""
    if waited.walk == NOT_BEGUN:
        waited.walk, waited.step = None, 0


def first_chance(waited: Wait) -> int:
    """The first step on which it may end without the node hearing anything."""
    if waited.walk is not None:
        return 0
    return NEVER if waited.step is None else waited.step


def outcome(state: State, node: Node, waited: Wait) -> bool | None:
    """What the `await` gives, or None while it goes on."""
    if waited.walk == NOT_BEGUN:
        return None
    if waited.walk is not None:
        return agents.walk_result(node, waited.walk)
    if waited.signal is not None:
        for heard in state.signals.heard.get(node, ()):
            if heard.name == waited.signal:
                return True
    return False if first_chance(waited) <= state.step_number else None


def _step_after(node: Node, seconds: float) -> int | None:
    if seconds == math.inf:
        return None
    state = state_of(node)
    return state.step_number + state.steps_in(max(0.0, as_number(seconds, "the time to wait")))
