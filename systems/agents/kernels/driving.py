"""Hands agents' strides to the bodies that take them."""

from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.runtime.jit import kernel, subkernel

MOVER, ENTITY, X, Y, ON_LINK = range(5)
"""A drive: a body's row of the transforms, its entity, and a velocity."""
WIDTH = 5


class Velocities(NamedTuple):
    """Columns of `CharacterBody`."""

    velocity_x: Floats
    velocity_y: Floats
    moved_x: Floats
    moved_y: Floats


@kernel
def drive(
    former: Floats2, drives: Floats2, entities: Ints, body_of: Ints, bodies: Velocities
) -> int:
    """Set the velocities. The drives are cut down to the last of each body, which it counts."""
    _let_go(former, entities, body_of, bodies)
    places, count = np.full(len(bodies.velocity_x), -1, np.int64), 0
    for index in range(len(drives)):
        mover = int(drives[index, MOVER])
        body = body_of[mover]
        if body < 0:
            continue
        if places[body] < 0:
            places[body] = count
            count += 1
        x, y, on_link = drives[index, X], drives[index, Y], drives[index, ON_LINK]
        kept = drives[places[body]]
        kept[MOVER], kept[ENTITY], kept[X], kept[Y] = mover, entities[mover], x, y
        kept[ON_LINK] = on_link
        # A link may lead through a wall, so there the body has been carried.
        bodies.velocity_x[body] = 0.0 if on_link else x
        bodies.velocity_y[body] = 0.0 if on_link else y
    return count


@kernel
def look_back(drives: Floats2, body_of: Ints, bodies: Velocities) -> None:
    """After the bodies have moved, note the velocity that each was left with."""
    for index in range(len(drives)):
        body = body_of[int(drives[index, MOVER])]
        if drives[index, ON_LINK]:
            bodies.moved_x[body], bodies.moved_y[body] = drives[index, X], drives[index, Y]
        drives[index, X], drives[index, Y] = bodies.velocity_x[body], bodies.velocity_y[body]


@subkernel
def _let_go(drives: Floats2, entities: Ints, body_of: Ints, bodies: Velocities) -> None:
    """Stop the bodies, unless something else has set a velocity since."""
    for index in range(len(drives)):
        mover, x, y = int(drives[index, MOVER]), drives[index, X], drives[index, Y]
        body = body_of[mover] if entities[mover] == drives[index, ENTITY] else -1
        if body >= 0 and bodies.velocity_x[body] == x and bodies.velocity_y[body] == y:
            bodies.velocity_x[body] = bodies.velocity_y[body] = 0.0
