"""Turns a script's values into the machine's floats, and back."""

import enum
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ecs_keep.core import Node, Store, Vec2
from ecs_keep.core.inner import entity_of, row_of, store_of
from ecs_keep.rgs_compiler.types import BOOL, I32, NODE, STR, VEC2, Type
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.expressions import UnfitError

MAX_ITEMS = 256
MAX_POOL = 1 << 22
MAX_WORD = 256
# Half of what fits, since these are only checked every few steps.
_MAX_ENTITY, _MAX_ROWS = 1 << (52 - m.ROW_BITS), 1 << (m.ROW_BITS - 1)

Decode: TypeAlias = Callable[[Sequence[float], int], Any]
"""Gives the value that starts at an index."""


@lru_cache(maxsize=1024)
def _places(values: type[enum.Enum]) -> dict[enum.Enum, int]:
    return {value: place for place, value in enumerate(values)}


class Values:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.words: list[str] = []
        self._numbers: dict[str, int] = {}
        self.pool = np.zeros(2 * m.SCRATCH)
        self._lists: dict[bytes, int] = {}
        self._end = m.SCRATCH
        self.is_full = False
        """Words and lists are never let go, so the machine has to start afresh."""
        self.word("")

    def encode(self, value: Any) -> float:
        """Any value but a Vec2. Raises `UnfitError`."""
        if isinstance(value, enum.Enum):
            return float(_places(type(value))[value])
        if type(value) in (float, int, bool):
            return float(value)
        if isinstance(value, str):
            return self.word(value)
        if value is None or type(value) is Node:
            return self.node(value)
        if type(value) in (tuple, list):
            return self._list(value)
        raise UnfitError("a struct")

    def node(self, node: Node | None) -> float:
        if node is None:
            return m.NOBODY
        if row_of(node) < 0:
            return m.GONE
        if store_of(node) is not self._store:
            raise UnfitError("a node of another world")
        return float(entity_of(node) << m.ROW_BITS | row_of(node))

    @property
    def can_name_all(self) -> bool:
        """Whether every node's entity and row fit in one float."""
        store = self._store
        return store.next_entity < _MAX_ENTITY and len(store.transforms.nodes) < _MAX_ROWS

    def word(self, text: str) -> float:
        if text not in self._numbers:
            if len(self.words) == m.MAX_WORDS or len(text) > MAX_WORD:
                self.is_full |= len(text) <= MAX_WORD
                raise UnfitError("a long text, or one too many")
            self._numbers[text] = len(self.words)
            self.words.append(text)
        return float(self._numbers[text])

    def _list(self, items: Sequence[Any]) -> float:
        if len(items) > MAX_ITEMS:
            raise UnfitError(f"a list of more than {MAX_ITEMS} items")
        if items and type(items[0]) is Vec2:
            numbers = np.array([len(items), *(lane for item in items for lane in item)], float)
        elif items and type(items[0]) is tuple:
            raise UnfitError("a list of lists")
        else:
            numbers = np.array([len(items), *map(self.encode, items)], float)
        if (key := numbers.tobytes()) not in self._lists:
            start, end = self._end, self._end + len(numbers)
            if end > MAX_POOL:
                self.is_full = True
                raise UnfitError("one list too many")
            if end > len(self.pool):
                self.pool = np.resize(self.pool, 2 * end)
            self.pool[start:end], self._lists[key], self._end = numbers, start, end
        return float(self._lists[key])

    def encoder(self, kind: Type) -> Callable[[Any], float]:
        """A quicker `encode`, for one type."""
        if kind.enum:
            return _places(kind.enum).__getitem__
        if kind == NODE:
            return self.node
        return self.encode if kind.item or kind == STR else float

    def decoder(self, kind: Type) -> Decode:
        """For any type but a list. A node has to be alive still."""
        if kind == VEC2:
            return lambda cells, at: tuple.__new__(Vec2, (cells[at], cells[at + 1]))
        if kind == NODE:
            store, mask = self._store, (1 << m.ROW_BITS) - 1
            return lambda cells, at: (
                store.transforms.nodes[int(cells[at]) & mask] if cells[at] else None
            )
        if kind.enum or kind == STR:
            named: Sequence[object] = list(kind.enum) if kind.enum else self.words
            return lambda cells, at: named[int(cells[at])]
        if kind == I32:
            return lambda cells, at: int(cells[at])
        return (lambda cells, at: cells[at] != 0) if kind == BOOL else lambda cells, at: cells[at]
