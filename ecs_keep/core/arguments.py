"""Checks the arguments of public functions, with errors that say which one is wrong."""

import math
from typing import Any

import msgspec

from ecs_keep.core.errors import KeepError
from ecs_keep.core.validation import BadValueError, Check, checker
from ecs_keep.core.vec2 import Pair, Vec2

_FINITE = msgspec.Meta(extra={"finite": True})
_finite_number, _finite_pair = checker(float, _FINITE), checker(Vec2, _FINITE)
_any_number, _whole_number, _text = checker(float), checker(int), checker(str)
_PLAIN, _HUGE = (float, int), 1e308


def checked(check: Check, value: object, what: str, owner: object = None) -> Any:
    """Run a check on an argument. The error names `what` it is, and its `owner`, such as a node."""
    try:
        return check(value)
    except BadValueError as error:
        raise KeepError(error.explain(what if owner is None else f"{owner}: {what}")) from None


def as_point(value: Pair, what: str, owner: object = None) -> Vec2:
    """An argument as a finite `Vec2`."""
    is_exact = type(value) is Vec2 and type(value[0]) is type(value[1]) is float
    if is_exact and math.isfinite(value[0] + value[1]):
        return value  # type: ignore[return-value]
    if isinstance(value, tuple) and len(value) == 2:  # The commonest kind, checked quickly.
        x, y = value
        if type(x) in _PLAIN and type(y) in _PLAIN and abs(x) < _HUGE and abs(y) < _HUGE:
            return tuple.__new__(Vec2, (float(x), float(y)))
    point: Vec2 = checked(_finite_pair, value, what, owner)
    return point


def as_number(value: float, what: str, owner: object = None) -> float:
    """An argument as a finite float."""
    if type(value) is float and math.isfinite(value):
        return value
    number: float = checked(_finite_number, value, what, owner)
    return number


def as_reach(value: float, what: str, owner: object = None) -> float:
    """An argument that is a distance to look, which may be infinite."""
    number: float = value if type(value) is float else checked(_any_number, value, what, owner)
    return number


def as_whole(value: int, what: str, owner: object = None) -> int:
    """An argument that has to be a whole number."""
    number: int = value if type(value) is int else checked(_whole_number, value, what, owner)
    return number


def as_text(value: str, what: str, owner: object = None) -> str:
    """An argument that has to be a string."""
    text: str = value if type(value) is str else checked(_text, value, what, owner)
    return text
