"""Components whose numbers live in numpy columns, for the kernels that sweep them every step."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, dataclass_transform

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecs_keep.core.component import Checked, describe, tidy_arguments
from ecs_keep.core.fields import Field
from ecs_keep.core.node import Node
from ecs_keep.core.validation import fields_of
from ecs_keep.core.vec2 import Vec2

_FIRST_CAPACITY = 64
DTYPES: dict[Any, DTypeLike] = {float: np.float64, int: np.int64, bool: np.bool_}


class Table:
    """The columns of one component type. A component keeps its row for as long as it is on a node.

    `table[name]` is a column as an array, for kernels. `table.cells[name]` is the same memory
    for one value at a time, as plain Python numbers. Both go stale when the table grows, so
    fetch them afresh after anything that may spawn. A `Vec2` field `f` is the columns `f_x` and
    `f_y`, a choice is its index, and any other field is a list in `cells` alone. The column
    `entity` is 0 in a free row.
    """

    def __init__(self, cls: type[ColumnComponent]) -> None:
        self.cells: dict[str, Any] = {}
        self.nodes: list[Node | None] = [None] * _FIRST_CAPACITY
        self._arrays: dict[str, NDArray[Any]] = {}
        self._blanks: dict[str, Any] = {}
        self._free = list(range(_FIRST_CAPACITY))[::-1]
        self._ordered: NDArray[np.int64] | None = None
        self.add_column("entity", np.int64, 0)
        for name in fields_of(cls):
            for column in getattr(cls, name).columns:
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
            self._grow()
        row = self._free.pop()
        self.nodes[row] = node
        self.cells["entity"][row] = node._entity
        self._ordered = None
        return row

    def release(self, row: int) -> None:
        for name, blank in self._blanks.items():
            self.cells[name][row] = blank
        self.nodes[row] = None
        self._free.append(row)
        self._ordered = None

    def _keep(self, name: str, array: NDArray[Any]) -> None:
        self._arrays[name] = array
        self.cells[name] = array if array.dtype.names else array.data

    def _grow(self) -> None:
        old = len(self.nodes)
        extra = old // 4
        self.nodes.extend([None] * extra)
        self._free.extend(range(old + extra - 1, old - 1, -1))
        for name, blank in self._blanks.items():
            if name in self._arrays:
                array = self._arrays[name]
                self._keep(name, np.concatenate([array, np.full(extra, blank, array.dtype)]))
            else:
                self.cells[name].extend([blank] * extra)


class _Cell:
    """One field of a column component: in its row while on a node, and held loose otherwise."""

    def __init__(self, field: Field) -> None:
        assert field.make_default is not None
        self.name = name = field.name
        self.default = blank = field.check(field.make_default())
        bare = field.schema.type
        self.read: Callable[[dict[str, Any], int], Any] = lambda cells, row: cells[name][row]
        self.split: Callable[[Any], tuple[Any, ...]] = lambda value: (value,)
        self.columns: list[tuple[str, DTypeLike, object]]
        if bare is Vec2:
            x, y = f"{name}_x", f"{name}_y"
            self.columns = [(x, np.float64, blank.x), (y, np.float64, blank.y)]
            self.read = lambda cells, row: Vec2(cells[x][row], cells[y][row])
            self.split = tuple
        elif bare is Literal:
            choices = field.schema.choices
            self.columns = [(name, np.int8, choices.index(blank))]
            self.read = lambda cells, row: choices[cells[name][row]]
            self.split = lambda value: (choices.index(value),)
        else:
            self.columns = [(name, DTYPES.get(bare, object), blank)]

    def __get__(self, component: ColumnComponent | None, owner: type) -> Any:
        if component is None:
            return self
        if component._table is None:
            return component._loose.get(self.name, self.default)
        return self.read(component._table.cells, component._row)

    def __set__(self, component: ColumnComponent, value: object) -> None:
        if component._table is None:
            component._loose[self.name] = value
            return
        cells, row = component._table.cells, component._row
        for column, part in zip(self.columns, self.split(value), strict=True):
            cells[column[0]][row] = part


class _RowView(Checked):
    __slots__ = ("_loose", "_row", "_table")
    _loose: dict[str, Any]
    _row: int
    _table: Table | None


_set = object.__setattr__


@dataclass_transform(kw_only_default=True)
class ColumnComponent(_RowView):
    """Declared and used like a `Component`, but a view of one row of a `Table`.

    A subclass sets `__slots__ = ()`, and gives every field a default.
    """

    if not TYPE_CHECKING:  # A type checker would take the fields for missing slots.
        __slots__ = ()

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, init=False, repr=False, kw_only=True)
        for name, field in fields_of(cls).items():
            setattr(cls, name, _Cell(field))

    def __init__(self, **values: Any) -> None:
        tidy_arguments(type(self), values)
        _set(self, "_loose", values)
        _set(self, "_table", None)

    def __repr__(self) -> str:
        return describe(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._values())

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in fields_of(type(self))}

    def _move_in(self, table: Table, node: Node) -> None:
        _set(self, "_row", table.claim(node))
        _set(self, "_table", table)
        for name, value in self._loose.items():
            _set(self, name, value)
        object.__delattr__(self, "_loose")

    def _move_out(self) -> None:
        assert self._table is not None
        _set(self, "_loose", self._values())
        self._table.release(self._row)
        _set(self, "_table", None)


def _rebuild(cls: type[ColumnComponent], values: dict[str, Any]) -> ColumnComponent:
    return cls(**values)
