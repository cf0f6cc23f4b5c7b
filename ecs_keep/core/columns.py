"""Components whose numbers live in numpy columns, for the kernels that sweep them every step."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, Self, dataclass_transform

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecs_keep.core.bulk import for_each, set_each
from ecs_keep.core.component import Checked, describe, tidy_arguments
from ecs_keep.core.errors import KeepError
from ecs_keep.core.fields import Field
from ecs_keep.core.node import Node
from ecs_keep.core.table import Table
from ecs_keep.core.validation import BadValueError, Check, fields_of
from ecs_keep.core.vec2 import Vec2

DTYPES: dict[Any, DTypeLike] = {float: np.float64, int: np.int64, bool: np.bool_}

_new = tuple.__new__  # Twice as fast as calling the class.


class _Cell:
    """One field of a column component: in its row while on a node, and held loose otherwise."""

    def __init__(self, cls: type, field: Field) -> None:
        self.name, self.default = field.name, _default_of(cls, field)
        bare = field.schema.type
        # A whole number that is not `finite`, such as a set of bits, may be of any size.
        is_endless = bare is int and not (field.meta.extra or {}).get("finite", True)
        dtype = object if is_endless else DTYPES.get(bare, object)
        self.columns: list[tuple[str, DTypeLike, object]] = [(self.name, dtype, self.default)]
        self.is_numbers = dtype is not object

    def __get__(self, component: ColumnComponent | None, owner: type) -> Any:
        if component is None or (table := component._table) is None:
            return self._loose(component)
        return table.cells[self.name][component._row]

    def __set__(self, component: ColumnComponent, value: object) -> None:
        if (table := component._table) is None:
            component._loose[self.name] = value
            return
        if table.borrowers:
            table.recall()
        self._store(table.cells, component._row, value)

    def split(self, value: Any) -> tuple[Any, ...]:
        """What each of its columns holds for that value."""
        return (value,)

    def values(self, table: Table, rows: NDArray[np.int64]) -> Iterable[Any]:
        """For a field that is not numbers."""
        return table.take(self.name, rows)

    def _loose(self, component: ColumnComponent | None) -> Any:
        return self if component is None else component._loose.get(self.name, self.default)

    def _store(self, cells: dict[str, Any], row: int, value: Any) -> None:
        cells[self.name][row] = value


class _PairCell(_Cell):
    def __init__(self, cls: type, field: Field) -> None:
        super().__init__(cls, field)
        self._x, self._y, self.is_numbers = f"{self.name}_x", f"{self.name}_y", True
        self.columns = [
            (self._x, np.float64, self.default.x),
            (self._y, np.float64, self.default.y),
        ]

    def __get__(self, component: ColumnComponent | None, owner: type) -> Any:
        if component is None or (table := component._table) is None:
            return self._loose(component)
        cells, row = table.cells, component._row
        return _new(Vec2, (cells[self._x][row], cells[self._y][row]))

    def split(self, value: Any) -> tuple[Any, ...]:
        return tuple(value)

    def _store(self, cells: dict[str, Any], row: int, value: Any) -> None:
        cells[self._x][row], cells[self._y][row] = value


class _ChoiceCell(_Cell):
    def __init__(self, cls: type, field: Field) -> None:
        super().__init__(cls, field)
        self._choices = field.schema.choices
        self.columns = [(self.name, np.int8, self._choices.index(self.default))]

    def __get__(self, component: ColumnComponent | None, owner: type) -> Any:
        if component is None or (table := component._table) is None:
            return self._loose(component)
        return self._choices[table.cells[self.name][component._row]]

    def split(self, value: Any) -> tuple[Any, ...]:
        return (self._choices.index(value),)

    def values(self, table: Table, rows: NDArray[np.int64]) -> Iterable[Any]:
        return map(self._choices.__getitem__, table[self.name][rows].tolist())

    def _store(self, cells: dict[str, Any], row: int, value: Any) -> None:
        cells[self.name][row] = self._choices.index(value)


_CELLS: dict[Any, type[_Cell]] = {Vec2: _PairCell, Literal: _ChoiceCell}


def _default_of(cls: type, field: Field) -> Any:
    place = f"{cls.__name__}.{field.name}"
    if field.make_default is None:
        raise KeepError(f"{place} needs a default, as does every field of a ColumnComponent.")
    try:
        default = field.check(field.make_default())
    except BadValueError as error:
        raise KeepError(error.explain(f"The default of {place}")) from None
    if type(default).__hash__ is None:  # Every row starts with this one object.
        raise KeepError(
            f"{place} cannot be a {type(default).__name__}, which can be changed in place. "
            "Use a tuple, or keep it in a dataclass beside the ColumnComponent."
        )
    return default


def _in_64_bits(check: Check) -> Check:
    def check_size(value: object) -> int:
        number: int = check(value)
        if not -(2**63) <= number < 2**63:
            raise BadValueError("a whole number that fits 64 bits", value)
        return number

    return check_size


def columns_of(cls: type[ColumnComponent]) -> list[tuple[str, DTypeLike, object]]:
    """The name, type and blank value of each column that holds a field."""
    return [column for name in fields_of(cls) for column in getattr(cls, name).columns]


class _RowView(Checked):
    __slots__ = ("_loose", "_row", "_table")
    _loose: dict[str, Any]
    _row: int
    _table: Table | None


_set = object.__setattr__


@dataclass_transform(kw_only_default=True)
class ColumnComponent(_RowView):
    """The base for a component whose numbers are kept in arrays, for `world.columns`.

    Annotate each field and give it a default, as in a dataclass. Assignments are checked.
    """

    if not TYPE_CHECKING:  # A type checker would take the fields for missing slots.
        __slots__ = ()

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, init=False, repr=False, kw_only=True)
        fields, taken = fields_of(cls), {"entity", "transform"}
        for name, field in fields.items():
            setattr(cls, name, cell := _CELLS.get(field.schema.type, _Cell)(cls, field))
            if field.schema.type is int and cell.is_numbers:
                fields[name] = dataclasses.replace(field, check=_in_64_bits(field.check))
            for column, *_ in cell.columns:
                if column in taken:
                    raise KeepError(f'{cls.__name__}: "{column}" is taken. Rename that field.')
                taken.add(column)

    if not TYPE_CHECKING:

        def __new__(cls, *args, **values):
            if cls.__dataclass_params__.init:
                raise KeepError(f"{cls.__name__} is a ColumnComponent. Take its @dataclass off.")
            return super().__new__(cls)

    def __init__(self, **values: Any) -> None:
        tidy_arguments(type(self), values)
        _set(self, "_loose", values)
        _set(self, "_table", None)

    @classmethod
    def _from_checked(cls, values: dict[str, Any]) -> Self:
        made = object.__new__(cls)
        _set(made, "_loose", values)
        _set(made, "_table", None)
        return made

    def __repr__(self) -> str:
        return describe(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._values())

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in fields_of(type(self))}

    def _move_in(self, table: Table, node: Node) -> None:
        self._seat(table, table.claim(node))

    def _seat(self, table: Table, row: int) -> None:
        # One that left with many others still reads from a table of its own.
        values = self._loose if self._table is None else self._values()
        _set(self, "_row", row)
        _set(self, "_table", table)
        _set(self, "_loose", None)
        for name, value in values.items():
            _set(self, name, value)

    def _move_out(self) -> None:
        assert self._table is not None
        _set(self, "_loose", self._values())
        self._table.release(self._row)
        _set(self, "_table", None)


def columns_like(model: ColumnComponent) -> dict[str, Any]:
    """What `Table.put` takes, to make rows that all have this component's values."""
    columns = {}
    for name, value in model._values().items():
        cell: _Cell = getattr(type(model), name)
        for (column, dtype, _), part in zip(cell.columns, cell.split(value), strict=True):
            columns[column] = repeat(part) if dtype is object else part
    return columns


def views_of(
    cls: type[ColumnComponent], table: Table, rows: NDArray[np.int64], former: Sequence[Any]
) -> list[Any]:
    """A component for each row: one of `former`, if given and not None, or else a new one."""
    views: list[Any] = [
        object.__new__(cls) if each is None else each for each in former or [None] * len(rows)
    ]
    set_each(_RowView, "_table", views, repeat(table))
    set_each(_RowView, "_row", views, rows.tolist())
    return views


def move_in_all(components: list[ColumnComponent], table: Table, rows: NDArray[np.int64]) -> None:
    for_each(ColumnComponent._seat, components, repeat(table), rows.tolist())


def move_out_all(components: list[ColumnComponent], table: Table) -> None:
    part = table.release_all(np.array([each._row for each in components], np.int64))
    set_each(_RowView, "_table", components, repeat(part))
    set_each(_RowView, "_row", components, range(len(components)))


def _rebuild(cls: type[ColumnComponent], values: dict[str, Any]) -> ColumnComponent:
    return cls(**values)
