"""Small kernels that between them take and give every kind of value."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats, Floats2, Ints, Layout
from ecs_keep.runtime.jit import kernel, subkernel

RECORD = np.dtype([("flag", np.bool_), ("x", np.float64), ("n", np.int32)], align=True)
BONUS = 1


class Span(NamedTuple):
    start: int
    weights: Floats


@subkernel
def twice(x: float) -> float:
    return 2 * x + BONUS


@kernel
def scalars(n: int, x: float, flag: bool) -> tuple[int, float, bool]:
    return n // 3, twice(x) + math.floor(x) + math.sin(x) * math.cos(x), not flag


@kernel
def scale(table: Floats2, column: Annotated[Floats, Layout(strided=True, readonly=True)]) -> None:
    for row in range(table.shape[0]):
        for place in range(table.shape[1]):
            table[row, place] *= column[row]


@kernel
def bump(records: Annotated[NDArray[np.void], Layout(record=RECORD)]) -> None:
    for row in range(len(records)):
        if records[row]["flag"]:
            records[row]["x"] += records[row]["n"]


@kernel
def shift(span: Span) -> Span:
    weights = np.zeros(len(span.weights) + 1)
    for place in range(len(span.weights)):
        weights[place + 1] = span.weights[place]
    return Span(span.start - 1, weights)


@kernel
def zeros(count: int) -> Ints:
    return np.zeros(count, np.int64)
