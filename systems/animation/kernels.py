"""Runs the clocks of animated sprites."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.jit import kernel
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
