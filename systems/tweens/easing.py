"""Robert Penner's easing curves."""

import math
from collections.abc import Callable

from ecs_keep.components.tweens import Ease

_OVERSHOOT = 1.70158  # Goes a tenth past the end.


def _bounce_in(t: float) -> float:
    """Four parabolas, each a quarter as high as the next."""
    x = (1 - t) * 2.75
    for ends, middle, height in ((1, 0, 1), (2, 1.5, 1 / 4), (2.5, 2.25, 1 / 16)):
        if x < ends:
            return height - (x - middle) ** 2
    return 1 / 64 - (x - 2.625) ** 2


_EASE_IN: dict[str, Callable[[float], float]] = {
    "Quad": lambda t: t * t,
    "Cubic": lambda t: t * t * t,
    "Sine": lambda t: 1 - math.cos(t * math.pi / 2),
    "Expo": lambda t: math.exp2(10 * t - 10) if t else 0.0,
    "Back": lambda t: t * t * ((_OVERSHOOT + 1) * t - _OVERSHOOT),
    "Bounce": _bounce_in,
}


def eased(ease: Ease, t: float) -> float:
    """How far a tween has got when `t` of its time has gone."""
    return t if t in (0.0, 1.0) else _CURVES[ease._name_](t)


def _curve(ease: Ease) -> Callable[[float], float]:
    if ease is Ease.Linear:
        return float
    curve = _EASE_IN[ease.name.removeprefix("In").removeprefix("Out")]
    if ease.name.startswith("InOut"):
        return lambda t: curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 - 2 * t) / 2
    return curve if ease.name.startswith("In") else lambda t: 1 - curve(1 - t)


_CURVES = {ease.name: _curve(ease) for ease in Ease}  # By name, since a member hashes slowly.
