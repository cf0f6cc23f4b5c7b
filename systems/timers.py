"""The `timers` system."""

from ecs_keep.components.timers import Timer
from ecs_keep.core import Node, write
from ecs_keep.runtime.signals import MAX_PER_STEP
from ecs_keep.runtime.state import EPSILON, State
from ecs_keep.runtime.verb import verb


def timers(state: State) -> None:
    dt = state.dt
    for node, timer in state.store.all(Timer):
        if not timer.started:
            write(timer, "started", True)
            if timer.autostart and not timer.time_left:
                write(timer, "time_left", timer.wait_time)
        if timer.time_left and not timer.paused:
            left = timer.time_left - dt
            write(timer, "time_left", left if left > EPSILON else _fire(state, node, timer, -left))


def _fire(state: State, node: Node, timer: Timer, overrun: float) -> float:
    """Emit once for each time that it ran out, and give the time left."""
    if not timer.wait_time:
        return 0.0
    firings, left = 1.0, 0.0
    if not timer.one_shot:
        repeats, into_next = divmod(overrun + EPSILON, timer.wait_time)
        firings += repeats
        left = timer.wait_time - (into_next - EPSILON if into_next > 2 * EPSILON else 0.0)
    for _ in range(int(min(firings, MAX_PER_STEP))):
        state.signals.send(node, "timer:fired", sender=node)
    return left


@verb
def start_timer(node: Node) -> None:
    """Start this node's timer on a whole `wait_time`."""
    timer = node[Timer]
    timer.time_left, timer.started = timer.wait_time, True


@verb
def stop_timer(node: Node) -> None:
    """Stop this node's timer without firing it."""
    timer = node[Timer]
    timer.time_left, timer.started = 0.0, True


@verb
def time_left(node: Node) -> float:
    """The seconds until this node's timer fires; 0 when it is stopped."""
    return node[Timer].time_left
