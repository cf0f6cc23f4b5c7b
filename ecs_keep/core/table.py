"""Numpy columns with a row for each component of one type."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecs_keep.core.bulk import for_each
from ecs_keep.core.node import Node

_FIRST_CAPACITY = 64
CLAIM = "claim number"
"""Tells a component from an earlier one of its node in the same row. No field has such a name."""

Names = TypeVar("Names")


class Borrower(Protocol):
    """Counts on a table's values to stay as they are."""

    def recall(self) -> None:
        """A field is about to be assigned. Kernels give no such warning."""


class _Named(dict[Any, Any]):
    """For a NamedTuple's class, the columns that its fields name."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays

    if TYPE_CHECKING:

        def __getitem__(self, names: type[Names]) -> Names: ...

    def __missing__(self, names: Any) -> Any:
        return self.setdefault(names, names(*map(self._arrays.__getitem__, names._fields)))


class Table:
    """The columns of one component type. A component keeps its row for as long as it is on a node.

    `table[name]` is a column as an array, for kernels, and `table.named[Names]` a NamedTuple of
    them. `table.cells[name]` is the same memory for one value at a time, as plain Python numbers.
    All go stale when the table grows, so fetch them afresh after anything that may spawn. A `Vec2`
    field `f` is the columns `f_x` and `f_y`, a choice is its index, and any other field is a list
    in `cells` alone. The column `entity` is 0 in a free row.
    """

    def __init__(self, columns: Iterable[tuple[str, DTypeLike, object]]) -> None:
        self.cells: dict[str, Any] = {}
        self.nodes: list[Node | None] = [None] * _FIRST_CAPACITY
        self._arrays: dict[str, NDArray[Any]] = {}
        self.named = _Named(self._arrays)
        self._blanks: dict[str, Any] = {}
        self._free = list(range(_FIRST_CAPACITY))[::-1]
        self._ordered: NDArray[np.int64] | None = None
        self.claims = 0
        self.borrowers: set[Borrower] = set()
        self.add_column("entity", np.int64, 0)
        self.add_column(CLAIM, np.int64, 0)
        for column in columns:
            self.add_column(*column)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def add_column(self, name: str, dtype: DTypeLike, blank: object) -> None:
        """Add a column, such as a system's own. Every new row starts as `blank`."""
        self._blanks[name] = blank
        if dtype is object:
            self.cells[name] = [blank] * len(self.nodes)
        else:
            self._keep(name, np.full(len(self.nodes), blank, dtype))

    def rows(self) -> NDArray[np.int64]:
        """The rows in use, in spawn order. The same array until one is claimed or released."""
        if self._ordered is None:
            used = np.flatnonzero(self["entity"])
            self._ordered = used[np.argsort(self["entity"][used], kind="stable")]
        return self._ordered

    def claim(self, node: Node) -> int:
        if not self._free:
            self._grow(1)
        row = self._free.pop()
        self.nodes[row] = node
        self.claims += 1
        self.cells["entity"][row], self.cells[CLAIM][row] = node._entity, self.claims
        self._ordered = None
        return row

    def claim_all(self, nodes: Sequence[Node]) -> NDArray[np.int64]:
        if len(self._free) < len(nodes):
            self._grow(len(nodes) - len(self._free))
        kept = len(self._free) - len(nodes)
        listed = sorted(self._free[kept:])
        del self._free[kept:]
        for_each(self.nodes.__setitem__, listed, nodes)
        rows = np.array(listed, np.int64)
        self["entity"][rows] = list(map(attrgetter("_entity"), nodes))
        self._ordered = None
        return rows

    def take(self, name: str, rows: NDArray[np.int64]) -> NDArray[Any] | list[Any]:
        """A copy of part of a column."""
        if name in self._arrays:
            return self._arrays[name][rows]
        return list(map(self.cells[name].__getitem__, rows.tolist()))

    def put(self, name: str, rows: NDArray[np.int64], values: Any) -> None:
        if name in self._arrays:
            self._arrays[name][rows] = values
        else:
            for_each(self.cells[name].__setitem__, rows.tolist(), values)

    def recall(self) -> None:
        while self.borrowers:
            self.borrowers.pop().recall()

    def release_all(self, rows: NDArray[np.int64]) -> Table:
        """Gives a table of those rows alone, for their components to go on reading."""
        part = copy.copy(self)
        part.cells, part._arrays, part.nodes, part._free = {}, {}, [], []
        part.borrowers, part.named = set(), _Named(part._arrays)
        for name, blank in self._blanks.items():
            values = self.take(name, rows)
            if isinstance(values, list):
                part.cells[name] = values
                self.put(name, rows, repeat(blank))
            else:
                part._keep(name, values)
                self.put(name, rows, blank)
        for_each(self.nodes.__setitem__, rows.tolist(), repeat(None))
        self._free.extend(rows.tolist())
        self._ordered = None
        return part

    def release(self, row: int) -> None:
        for name, blank in self._blanks.items():
            self.cells[name][row] = blank
        self.nodes[row] = None
        self._free.append(row)
        self._ordered = None

    def _keep(self, name: str, array: NDArray[Any]) -> None:
        self._arrays[name] = array
        self.cells[name] = array if array.dtype.names else array.data
        self.named.clear()

    def _grow(self, needed: int) -> None:
        old = len(self.nodes)
        extra = max(old // 4, needed)
        self.nodes.extend([None] * extra)
        self._free[:0] = range(old + extra - 1, old - 1, -1)
        for name, blank in self._blanks.items():
            if name in self._arrays:
                array = self._arrays[name]
                self._keep(name, np.concatenate([array, np.full(extra, blank, array.dtype)]))
            else:
                self.cells[name].extend([blank] * extra)
