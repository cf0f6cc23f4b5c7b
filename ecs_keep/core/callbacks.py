"""The functions that are connected to signals."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

_serials = itertools.count()


class Listener(NamedTuple):
    fn: Callable[[Any], object]
    group: str | None


class Callbacks:
    """By signal, in the order connected. Adding or removing one does not walk the others."""

    __slots__ = ("_by_signal", "_listed", "_serials")

    def __init__(self) -> None:
        self._by_signal: dict[str, dict[int, Listener]] = {}
        self._serials: dict[tuple[str, int], list[int]] = {}
        self._listed: dict[str, tuple[Listener, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_signal)

    def signals(self) -> list[str]:
        return list(self._by_signal)

    def of(self, signal: str) -> tuple[Listener, ...]:
        if signal not in self._by_signal:
            return ()
        if signal not in self._listed:
            self._listed[signal] = tuple(self._by_signal[signal].values())
        return self._listed[signal]

    def add(self, signal: str, fn: Callable[[Any], object], group: str | None = None) -> None:
        serial = next(_serials)
        self._by_signal.setdefault(signal, {})[serial] = Listener(fn, group)
        self._serials.setdefault((signal, _key(fn)), []).append(serial)
        self._listed.pop(signal, None)

    def remove(self, signal: str, fn: object) -> None:
        listeners, key = self._by_signal.get(signal, {}), (signal, _key(fn))
        for serial in self._serials.pop(key, ()):
            if listeners[serial].fn == fn:
                del listeners[serial]
            else:
                self._serials.setdefault(key, []).append(serial)
        if not listeners:
            self._by_signal.pop(signal, None)
        self._listed.pop(signal, None)

    def copy(self) -> Callbacks:
        twin = Callbacks()
        for signal, listeners in self._by_signal.items():
            for listener in listeners.values():
                twin.add(signal, *listener)
        return twin


def _key(fn: object) -> int:
    try:
        return hash(fn)
    except TypeError:  # Such as a dataclass with a __call__.
        return id(type(fn))
