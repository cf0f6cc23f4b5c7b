"""What generated code calls, where a formula will not do."""

import math
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NoReturn, TypeVar

import msgspec

from ecs_keep.core import KeepError, Node, Vec2

T = TypeVar("T")

MAX_TURNS = 1_000_000
MAX_DEPTH = 64
# Recursion can take for ever without one loop turn, so calls made by functions are counted too.
# Each loop turn earns some more, so that a long loop may use helpers.
MAX_CALLS = 1_000_000
CALLS_PER_TURN = 16
MAX_STRING_BYTES = 1 << 20
MAX_ITEMS = 1_000_000
MAX_DECIMALS = 20
I32_MIN, I32_MAX = -(1 << 31), (1 << 31) - 1
FORMULA = "<formula>"
"""The file of a formula that is run by itself."""


class Goto(BaseException):
    """Ends a run. Its arguments are the state's name, the state's own arguments, and its place."""


def explain(fault: Exception) -> str:
    """What went wrong, in a script's terms."""
    if isinstance(fault, ZeroDivisionError):
        return "division by zero"
    if isinstance(fault, ArithmeticError | ValueError):
        return "a number is infinite, or out of this function's range"
    return str(fault)


def too_many_turns() -> NoReturn:
    raise KeepError(
        f"more than {MAX_TURNS:,} loop turns in one run; "
        "end the loop, or `await wait(...)` inside it"
    )


def too_many_calls(depth: int) -> NoReturn:
    if depth >= MAX_DEPTH:
        raise KeepError(f"calls are nested more than {MAX_DEPTH} deep; end the recursion sooner")
    raise KeepError(f"more than {MAX_CALLS:,} calls in one run; end the recursion sooner")


def item(items: Sequence[T], index: int) -> T:
    if not 0 <= index < len(items):
        raise KeepError(f"index {index} is out of range for a list of {len(items)}")
    return items[index]


def last(items: Sequence[T]) -> T:
    if not items:
        raise KeepError("`pop` on an empty list; test `.len() > 0` first")
    return items[-1]


# A list is a tuple, which any number of values may share. A variable or field that is being
# changed holds a Python list of its own instead, so that a run of changes costs no copying.


def own(items: Sequence[T]) -> list[T]:
    return items if type(items) is list else list(items)


def pushed(items: Sequence[T], new: T) -> Sequence[T]:
    if len(items) >= MAX_ITEMS:
        raise KeepError(f"a list has grown past the limit of {MAX_ITEMS:,} items")
    if type(items) is not list:
        return (*items, new)
    items.append(new)
    return items


def without(items: Sequence[T], index: int) -> Sequence[T]:
    item(items, index)
    if type(items) is not list:
        return (*items[:index], *items[index + 1 :])
    del items[index]
    return items


def with_item(items: Sequence[T], index: int, new: T) -> Sequence[T]:
    item(items, index)
    if type(items) is not list:
        return (*items[:index], new, *items[index + 1 :])
    items[index] = new
    return items


def with_field(struct: msgspec.Struct, name: str, new: object) -> msgspec.Struct:
    return msgspec.structs.replace(struct, **{name: new})


def built(cls: type[T], names: Sequence[str], values: Sequence[object]) -> T:
    return cls(**dict(zip(names, values, strict=True)))


def quotient(a: int, b: int) -> int:
    """Division that rounds towards zero, where Python's rounds down."""
    return -(-a // b) if (a < 0) != (b < 0) else a // b


def remainder(a: float, b: float) -> float:
    """What is left by that division, so with the sign of `a`."""
    return -(-a % abs(b)) if a < 0 else a % abs(b)


def truncated(number: float) -> int:
    return 0 if math.isnan(number) else int(min(max(number, I32_MIN), I32_MAX))


def rounded(number: float) -> float:
    """The nearest whole number, with halves going away from zero."""
    fraction, whole = math.modf(number)
    return whole + math.copysign(1.0, number) if abs(fraction) >= 0.5 else whole


def floor(number: float) -> float:
    return float(math.floor(number)) if math.isfinite(number) else number


def ordinal(value: Enum) -> int:
    return list(type(value)).index(value)


def within_limit(string: str) -> str:
    # A character takes at most four bytes, so short strings need no measuring.
    if len(string) > MAX_STRING_BYTES // 4 and len(string.encode()) > MAX_STRING_BYTES:
        raise KeepError("a string has grown past the limit of 1 MB")
    return string


def text(value: object) -> str:
    if isinstance(value, float):
        return _number(value)
    match value:
        case bool():
            return "true" if value else "false"
        case Enum():
            return value.name
        case Vec2():
            return f"({text(value.x)}, {text(value.y)})"
        case tuple():
            return within_limit(f"[{', '.join(map(text, value))}]")
        case msgspec.Struct():
            parts = (f"{name}: {text(getattr(value, name))}" for name in value.__struct_fields__)
            return within_limit(f"{type(value).__name__} {{ {', '.join(parts)} }}")
        case Node():
            return value.name
        case None:
            return "nobody"
    return str(value)


_FIXED = {decimals: f"z.{decimals}f" for decimals in range(MAX_DECIMALS + 1)}


# A HUD writes the same numbers on every step, and finding a float's digits is slow.
@lru_cache(maxsize=256, typed=True)
def _number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")  # Adding zero drops the sign of -0.


@lru_cache(maxsize=256)
def fixed(number: float, decimals: int) -> str:
    return format(number, _FIXED.get(decimals) or _FIXED[0 if decimals < 0 else MAX_DECIMALS])


_MATHS = (math.atan2, math.cos, math.hypot, math.pow, math.sin, math.sqrt, math.tan)
_OURS = (fixed, floor, item, ordinal, quotient, remainder, rounded, text, truncated, within_limit)
_FOR_DATA = (built, getattr, last, own, pushed, tuple, with_field, with_item, without)

# All that generated code can reach, but for the verbs.
NAMES: dict[str, Any] = {
    "__builtins__": {},
    **{function.__name__: function for function in (*_MATHS, *_OURS, abs, float, int, len)},
    **{function.__name__: function for function in _FOR_DATA},
    "Goto": Goto,
    "new_tuple": tuple.__new__,
    "turns": 0,
    "calls": 0,
    "too_many_calls": too_many_calls,
    "too_many_turns": too_many_turns,
    "Vec2": Vec2,
    "whole_remainder": remainder,  # Other back ends have to tell the two apart.
}
