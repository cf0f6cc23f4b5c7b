"""Counting down."""

from typing import Annotated

from ecs_keep.core import BuiltIn, Component, about


class Timer(Component, BuiltIn):
    """Counts down, and emits `timer:fired` to its own node."""

    wait_time: Annotated[float, about("How long it runs. At 0 it never fires.", "s", ge=0)] = 1.0
    one_shot: Annotated[bool, about("Stop after firing, instead of starting again.")] = False
    autostart: Annotated[bool, about("Start on the node's first step.")] = True
    paused: Annotated[bool, about("Hold the countdown where it is.")] = False
    time_left: Annotated[
        float, about("Until it fires; 0 when stopped.", "s", ge=0, readonly=True)
    ] = 0.0
    started: Annotated[bool, about("Autostart has had its turn.", hidden=True)] = False
