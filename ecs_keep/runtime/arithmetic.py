"""Sums that the kernels share, written so that they compile to few instructions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_keep.runtime.jit import inlined

uint: Callable[[Any], Any] = np.uint64
"""As an index it needs no test for counting from the end."""


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def is_within(x: float, y: float, limit: float) -> bool:
    return x * x + y * y <= limit * abs(limit)


@inlined
def lesser(a: float, b: float) -> float:
    """`min`, without its care for NaN."""
    return a if a < b else b


@inlined
def greater(a: float, b: float) -> float:
    return a if a > b else b


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return lesser(greater(value, low), high)


@inlined
def either(condition: bool, a: float, b: float) -> float:
    """Both are worked out first, so that choosing takes no branch."""
    return a if condition else b
