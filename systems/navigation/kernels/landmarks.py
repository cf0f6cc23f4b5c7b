"""The table of each cell's distance from each landmark, and what a flood learns from it."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats
from ecs_keep.runtime.jit import inlined, kernel

LANDMARKS = 8
FARTHEST = 2**16 - 1

Distances: TypeAlias = NDArray[np.uint16]
"""In some unit, rounded down. What is too far to fit, or is not measured, is `FARTHEST`."""


@kernel
def write_landmark(table: Distances, landmark: int, costs: Floats, unit: float) -> int:
    """Copy in a whole flood from a landmark. Gives the cell that is farthest from all so far."""
    remotest, most = 0, -1
    for cell in range(len(costs)):
        if costs[cell] < math.inf:
            nearest = distance = np.uint16(min(costs[cell] / unit, FARTHEST))
            for each in range(LANDMARKS):
                nearest = min(nearest, table[_index(cell, each)])
            table[_index(cell, landmark)] = distance
            if nearest > most:
                remotest, most = cell, int(nearest)
    return remotest


@inlined
def least_between(table: Distances, cell: int, other: int) -> int:
    """The triangle inequality: two cells are at least as far apart as their distances differ."""
    most = np.int32(0)
    for landmark in range(LANDMARKS):
        ours = np.int32(table[_index(cell, landmark)])
        theirs = np.int32(table[_index(other, landmark)])
        most = max(most, abs(np.int32(ours - theirs)))
    return int(most) - 1


@kernel
def is_best_beyond(table: Distances, start: int, goal: int) -> bool:
    """Whether the landmark that tells most about two cells lies beyond the goal, and in range.

    A flood towards a landmark keeps to a narrow way, while one away from it fans out. Two cells
    in range of one landmark are near enough for the cost between them to be summed exactly.
    """
    most, is_beyond = 0, False
    for landmark in range(LANDMARKS):
        from_start = np.int64(table[_index(start, landmark)])
        gain = from_start - np.int64(table[_index(goal, landmark)])
        if abs(gain) > most:
            most, is_beyond = int(abs(gain)), bool(gain > 0 and from_start < FARTHEST)
    return is_beyond


@inlined
def _index(cell: int, landmark: int) -> np.uint64:
    return np.uint64(cell * LANDMARKS + landmark)
