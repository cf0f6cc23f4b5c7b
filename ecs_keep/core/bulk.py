"""Loops over many objects that run no Python for each."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any


def for_each(fn: Callable[..., object], *arguments: Iterable[Any]) -> None:
    deque(map(fn, *arguments), maxlen=0)


def set_each(cls: type, slot: str, objects: Iterable[object], values: Iterable[Any]) -> None:
    """Fill a slot of each object, past any `__setattr__`."""
    for_each(getattr(cls, slot).__set__, objects, values)
