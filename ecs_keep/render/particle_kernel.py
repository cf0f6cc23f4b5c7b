"""Works out where each particle is, and how it looks, from its age and its seed."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats, Floats2, Layout
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.particle_kernels import ANGLE, COUNT, FIRST, STYLE, X, Y

_Quads: TypeAlias = Annotated[NDArray[np.float32], Layout(rank=2)]

LIFETIME, SPEED, VARIATION, SPREAD, DRAG, AREA_X, AREA_Y, PULL_X, PULL_Y, ASPECT = range(10)
FIRST_COLOR, LAST_COLOR, FIRST_SIZE, LAST_SIZE = range(10, 14)
"""The columns of a style. The last four are rows of the stops."""

_COLOR = 16  # Where a quad has it, after its corners and their places in the picture.


@kernel
def fly(
    puffs: Floats2,
    ages: Floats,
    styles: Floats2,
    stops: Floats2,
    blanks: _Quads,
    lens: tuple[float, float, float],
    batch: _Quads,
) -> int:
    """Write a quad for each living particle, from its style's blank. Gives how many."""
    count, scale = 0, lens[2]
    for puff in range(len(puffs)):
        number, age, first = int(puffs[puff, STYLE]), ages[puff], int(puffs[puff, FIRST])
        style = styles[number]
        # How long it has flown, counted at its first speed.
        flown = (1 - math.exp(-style[DRAG] * age)) / style[DRAG] if style[DRAG] > 1e-6 else age
        start_x = puffs[puff, X] + style[PULL_X] * age * age / 2
        start_y = puffs[puff, Y] + style[PULL_Y] * age * age / 2
        for seed in range(first, first + int(puffs[puff, COUNT])):
            life = style[LIFETIME] * (1 - style[VARIATION] * _chance(seed, 0))
            if not 0 <= age < life:
                continue
            way = flown * style[SPEED] * (1 - style[VARIATION] * _chance(seed, 1))
            angle = puffs[puff, ANGLE] + style[SPREAD] * (_chance(seed, 2) - 0.5)
            x = start_x + style[AREA_X] * (_chance(seed, 3) - 0.5) + way * math.cos(angle)
            y = start_y + style[AREA_Y] * (_chance(seed, 4) - 0.5) + way * math.sin(angle)
            x, y, spent = lens[0] + x * scale, lens[1] + y * scale, age / life
            half = _blend(stops, style[FIRST_SIZE], style[LAST_SIZE], spent, 0) * scale / 2
            for column in range(batch.shape[1]):
                batch[count, column] = blanks[number, column]
            for corner in range(4):
                batch[count, corner] = x + half * blanks[number, corner]
                batch[count, 4 + corner] = y + half * blanks[number, 4 + corner] * style[ASPECT]
            for channel in range(4):
                ink = _blend(stops, style[FIRST_COLOR], style[LAST_COLOR], spent, channel)
                batch[count, _COLOR + channel] = ink
            count += 1
    return count


@subkernel
def _chance(seed: int, use: int) -> float:
    """From 0 to 1, by an xorshift-multiply hash of 32 bits."""
    bits = (seed * 5 + use + 1) & 0xFFFFFFFF
    for _ in range(2):
        bits = ((bits ^ bits >> 16) * 0x45D9F3B) & 0xFFFFFFFF
    return (bits ^ bits >> 16) / 2**32


@inlined
def _blend(stops: Floats2, first: float, last: float, share: float, column: int) -> float:
    """The value that far along some evenly spaced stops."""
    along = first + (last - first) * share
    before = int(along)
    start: float = stops[before, column]
    end: float = stops[min(before + 1, int(last)), column]
    return start + (end - start) * (along - before)
