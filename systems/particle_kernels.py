"""Works out which puffs of particles end in a step, and which are born."""

import math
from typing import NamedTuple

import numpy as np

from ecs_keep.components.particles import MAX_PARTICLES
from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints
from ecs_keep.runtime.jit import kernel
from ecs_keep.runtime.state import EPSILON
from ecs_keep.systems.spatial.kernels.transforms import placement
from ecs_keep.systems.spatial.records import Transforms

STYLE, BORN, FIRST, COUNT, X, Y, ANGLE = range(7)
"""The columns of a puff: those of one emitter that were born in one step. `FIRST` seeds them."""


class Emitters(NamedTuple):
    """The columns of `Particles` that kernels read."""

    transform: Ints
    rate: Floats
    burst: Ints
    emitting: Flags
    begun: Flags
    owed: Floats
    direction: Floats


@kernel
def keep_living(puffs: Floats2, lifetimes: Floats, step: int, dt: float) -> int:
    """Move the living puffs to the front, in order, and say how many they are."""
    count = 0
    for puff in range(len(puffs)):
        if (step - puffs[puff, BORN]) * dt < lifetimes[int(puffs[puff, STYLE])] - EPSILON:
            for column in range(puffs.shape[1]):
                puffs[count, column] = puffs[puff, column]
            count += 1
    return count


@kernel
def births(rows: Ints, emitters: Emitters, shown: Flags, dt: float) -> tuple[Ints, Floats]:
    """Those of the rows that emit in this step, and how many each does."""
    due, counts, found = np.empty(len(rows), np.int64), np.empty(len(rows)), 0
    for row in rows:
        flows = emitters.emitting[row] and shown[emitters.transform[row]]
        owed = emitters.owed[row] + (emitters.rate[row] * dt if flows else 0.0)
        count = math.floor(owed + EPSILON)
        emitters.owed[row] = max(owed - count, 0.0)
        if not emitters.begun[row]:
            count, emitters.begun[row] = count + emitters.burst[row], True
        if count:
            due[found], counts[found] = row, count
            found += 1
    return due[:found], counts[:found]


@kernel
def with_puffs(
    living: Floats2,
    total: int,
    rows: Ints,
    counts: Floats,
    emitters: Emitters,
    styles: Ints,
    transforms: Transforms,
    step: int,
) -> tuple[Floats2, int]:
    """The living puffs, and one for each row while there is room; and the `total` ever born."""
    puffs, room, end = np.empty((len(living) + len(rows), 7)), float(MAX_PARTICLES), len(living)
    for puff in range(len(living)):
        room -= living[puff, COUNT]
        for column in range(puffs.shape[1]):
            puffs[puff, column] = living[puff, column]
    for index in range(len(rows)):
        row, count, new = rows[index], min(counts[index], room), puffs[end]
        if count > 0:
            new[X], new[Y], angle, _, _ = placement(transforms, emitters.transform[row])
            new[ANGLE], new[STYLE] = angle + emitters.direction[row], styles[row]
            new[BORN], new[FIRST], new[COUNT] = step, total, count
            total, room, end = total + int(count), room - count, end + 1
    return puffs[:end], total
