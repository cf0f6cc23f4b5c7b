"""Runs the clocks of animated sprites, and watches the motion that state machines go by."""

import math
from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints, Ints2
from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.runtime.state import EPSILON


class Clocks(NamedTuple):
    """The columns of `AnimatedSprite` that time changes, and those that `Playback` adds."""

    elapsed: Floats
    fade_left: Floats
    frame: Ints
    rate: Floats
    due: Floats
    beat: Floats
    frame_count: Ints


@kernel
def tick(clocks: Clocks, dt: float) -> Ints:
    """Gives the rows whose frame has ended, but for those just one further round an even loop."""
    for row in range(len(clocks.elapsed)):
        clocks.elapsed[row] += clocks.rate[row] * dt
        left = clocks.fade_left[row] - dt
        clocks.fade_left[row] = left if left > EPSILON else 0.0
    others, count = np.empty(len(clocks.elapsed), np.int64), 0
    for row in range(len(clocks.elapsed)):
        if clocks.elapsed[row] >= clocks.due[row]:
            over = clocks.elapsed[row] - clocks.beat[row]
            if over < clocks.beat[row] - EPSILON:
                clocks.frame[row] = (clocks.frame[row] + 1) % clocks.frame_count[row]
                clocks.elapsed[row] = over if over > EPSILON else 0.0
            else:
                others[count] = row
                count += 1
    return others[:count]


class Bodies(NamedTuple):
    moved_x: Floats
    moved_y: Floats
    grounded: Flags


class Agents(NamedTuple):
    velocity_x: Floats
    velocity_y: Floats


@kernel
def read_motion(sources: Ints2, bodies: Bodies, agents: Agents, motions: Floats2) -> Ints:
    """Renew each machine's x, y and grounded, and give those that differ.

    Its sources are a row of the bodies and a row of the agents. Either may be -1.
    """
    stirred, count = np.empty(len(sources), np.int64), 0
    for index in range(len(sources)):
        body, agent, motion = sources[index, 0], sources[index, 1], motions[index]
        x, y, grounded = 0.0, 0.0, False
        if body >= 0:
            x, y, grounded = bodies.moved_x[body], bodies.moved_y[body], bodies.grounded[body]
        elif agent >= 0:
            x, y = agents.velocity_x[agent], agents.velocity_y[agent]
        if _differ(motion[0], x) or _differ(motion[1], y) or motion[2] != grounded:
            motion[0], motion[1], motion[2] = x, y, grounded
            stirred[count], count = index, count + 1
    return stirred[:count]


@inlined
def _differ(a: float, b: float) -> bool:
    """A condition can tell the two zeros apart, by their angles."""
    return a != b or math.copysign(1.0, a) != math.copysign(1.0, b)
