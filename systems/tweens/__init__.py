"""The `tweens` system."""

import math
from typing import TypeVar

from ecs_keep.components.tweens import Ease, Slide, Turn, Tween
from ecs_keep.core import Node, Pair, as_number, as_point
from ecs_keep.core.inner import components_of, live_row, row_of, store_of
from ecs_keep.core.validation import write_struct
from ecs_keep.runtime.state import EPSILON, State
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.spatial.kernels.places import rotation_at, turn_to
from ecs_keep.systems.spatial.records import Transforms
from ecs_keep.systems.tweens.easing import eased

T = TypeVar("T", bound=Tween)


def tweens(state: State) -> None:
    store = state.store
    for node, turn in store.all(Turn):
        done = _advance(turn, state.dt)
        if turn.pulse:
            done = 1 - abs(1 - done % 2)
        angle = turn.start + turn.by * eased(turn.ease, 1.0 if done > 1 else done)
        if not turn_to(store.transforms.named[Transforms], row_of(node), angle):
            node.global_rotation = angle  # It words the error.
        store.note_move(node)
        if done >= 1 - EPSILON and not turn.pulse:
            node.remove(Turn)
    for node, slide in store.all(Slide):
        if (done := _advance(slide, state.dt)) >= 1 - EPSILON:
            node.global_position = node.remove(Slide).end
        else:
            node.global_position = slide.start.lerp(slide.end, eased(slide.ease, done))


def _advance(tween: Tween, dt: float) -> float:
    """Count a step, and give how many times its length it has run."""
    write_struct(tween, "steps", tween.steps + 1)
    return tween.steps * dt / tween.seconds if tween.seconds > EPSILON else 1.0


def _start(node: Node, cls: type[T], seconds: float, ease: Ease) -> T:
    seconds = as_number(seconds, "a tween's seconds", node)
    tween: T = components_of(node).get(cls) or node.add(cls())
    if tween.ease is not ease:
        tween.ease = ease
    write_struct(tween, "seconds", 0.0 if seconds < 0 else seconds)
    write_struct(tween, "steps", 0)
    return tween


def _aim(turn: Turn, start: float, by: float, *, pulse: bool) -> None:
    write_struct(turn, "start", start)
    write_struct(turn, "by", by)
    write_struct(turn, "pulse", pulse)


@verb
def anneal_rotation(node: Node, angle: float, seconds: float, ease: Ease = Ease.Linear) -> None:
    """Turn to an angle in the world, the short way. Call it every step to track a target."""
    start = rotation_at(store_of(node).transforms.named[Transforms], live_row(node))
    by = math.remainder(as_number(angle, "anneal_rotation: the angle", node) - start, math.tau)
    _aim(_start(node, Turn, seconds, ease), start, by, pulse=False)


@verb
def anneal_position(node: Node, point: Pair, seconds: float, ease: Ease = Ease.Linear) -> None:
    """Slide to a point in the world. Call it every step to track a target."""
    end = as_point(point, "anneal_position: the point", node)
    slide = _start(node, Slide, seconds, ease)
    write_struct(slide, "start", node.global_position)
    write_struct(slide, "end", end)


@verb
def pulse_turn(node: Node, angle: float, seconds: float, ease: Ease = Ease.Linear) -> None:
    """Swing by an angle and back for ever, taking `seconds` each way."""
    by = as_number(angle, "pulse_turn: the angle", node)
    _aim(_start(node, Turn, seconds, ease), node.global_rotation, by, pulse=True)


@verb
def stop_tweens(node: Node) -> None:
    """End this node's turn and slide where they are."""
    for cls in (Turn, Slide):
        if cls in node:
            node.remove(cls)
