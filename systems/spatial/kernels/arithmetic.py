"""Sums that give a kernel the very bits that Python gets."""

import math

from ecs_keep.runtime.jit import inlined, subkernel

_SPLITTER = 2.0**27 + 1
_HUGE, _TINY = 2.0**400, 2.0**-400


@subkernel
def hypot(x: float, y: float) -> float:
    """Correctly rounded, as `math.hypot` is and the C library's is not.

    The root is put right by one Newton step on its exact residual.
    """
    x, y = abs(x), abs(y)
    if x == math.inf or y == math.inf:
        return math.inf
    if x < y:
        x, y = y, x
    if y == 0:
        return x
    scale = _TINY * _TINY if x > _HUGE else _HUGE * _HUGE if x < _TINY else 1.0
    (xx, xx_error), (yy, yy_error) = _exact_square(x * scale), _exact_square(y * scale)
    total = xx + yy
    root = math.sqrt(total)
    square, error = _exact_square(root)
    residual = (total - square) + ((xx - total) + yy) + ((xx_error - error) + yy_error)
    return (root + residual / (2 * root)) / scale


@inlined
def _exact_square(x: float) -> tuple[float, float]:
    """Dekker's product: the rounded square, and what rounding took from it."""
    scaled = x * _SPLITTER
    high = scaled - (scaled - x)
    low, square = x - high, x * x
    return square, ((high * high - square) + 2 * high * low) + low * low


@subkernel
def normalized(x: float, y: float) -> tuple[float, float]:
    length = hypot(x, y)
    return (x / length, y / length) if length else (0.0, 0.0)
