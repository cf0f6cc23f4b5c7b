"""Loops over many objects that run no Python for each."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from types import MemberDescriptorType
from typing import Any


def for_each(fn: Callable[..., object], *arguments: Iterable[Any]) -> None:
    deque(map(fn, *arguments), maxlen=0)


def set_each(cls: type, slot: str, objects: Iterable[object], values: Iterable[Any]) -> None:
    """Fill a slot of each object, past any `__setattr__`."""
    for_each(getattr(cls, slot).__set__, objects, values)


def slot_copies(model: object, count: int) -> list[Any]:
    """Shallow copies of an object that keeps everything in slots."""
    copies = list(map(object.__new__, repeat(type(model), count)))
    for base in type(model).__mro__:
        for slot in vars(base).values():
            if isinstance(slot, MemberDescriptorType):
                with contextlib.suppress(AttributeError):  # It is empty.
                    for_each(slot.__set__, copies, repeat(slot.__get__(model)))
    return copies
