"""A point or a direction."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Never, Protocol

if TYPE_CHECKING:

    class Pair(Protocol):
        """Any two numbers, where a `Vec2` is wanted: a tuple, an array, or a pygame vector."""

        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[float]: ...
        def __getitem__(self, index: int, /) -> float: ...

else:
    Pair = Sequence[float]

_new = tuple.__new__  # Twice as fast as calling the class.


class Vec2(NamedTuple):
    """Two numbers: x runs right and y runs down. It has `+`, `-`, and `*` and `/` by a number."""

    x: float = 0.0
    y: float = 0.0

    def __add__(self, other: Pair) -> Vec2:  # type: ignore[override]
        x, y = other
        return _new(Vec2, (self.x + x, self.y + y))

    def __radd__(self, other: Pair) -> Vec2:
        return self + other

    def __sub__(self, other: Pair) -> Vec2:
        x, y = other
        return _new(Vec2, (self.x - x, self.y - y))

    def __rsub__(self, other: Pair) -> Vec2:
        x, y = other
        return Vec2(x - self.x, y - self.y)

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        if isinstance(factor, tuple):  # Python would repeat it, or nest one pair in the other.
            raise TypeError(f"Multiply a Vec2 by a number, not by {factor}. Did you mean .dot()?")
        return _new(Vec2, (self.x * factor, self.y * factor))

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec2:
        return _new(Vec2, (self.x / divisor, self.y / divisor))

    def __neg__(self) -> Vec2:
        return _new(Vec2, (-self.x, -self.y))

    def __setattr__(self, name: str, value: Never) -> Never:
        raise AttributeError("A Vec2 cannot change. Assign a new one: node.position += (1, 0)")

    def angle(self) -> float:
        """The way that it points, in radians: 0 is right, and a quarter turn is down."""
        return math.atan2(self.y, self.x)

    def length(self) -> float:
        """The distance from zero."""
        return math.hypot(self.x, self.y)

    def normalized(self) -> Vec2:
        """The same direction with length 1. Zero stays zero."""
        length = self.length()
        return self / length if length else Vec2()

    def dot(self, other: Pair) -> float:
        """The dot product."""
        x, y = other
        return self.x * x + self.y * y

    def distance_to(self, other: Pair) -> float:
        """In a straight line."""
        x, y = other
        return math.hypot(x - self.x, y - self.y)

    def rotated(self, angle: float) -> Vec2:
        """Turned by `angle` radians: a quarter turn takes right to down."""
        cos, sin = math.cos(angle), math.sin(angle)
        return _new(Vec2, (self.x * cos - self.y * sin, self.x * sin + self.y * cos))

    def lerp(self, other: Pair, t: float) -> Vec2:
        """The point `t` of the way to `other`."""
        x, y = other
        return _new(Vec2, (self.x + (x - self.x) * t, self.y + (y - self.y) * t))
