"""`World.columns`: the fields of many components as arrays, checked and written back."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.columns import DTYPES, ColumnComponent, Table
from ecs_keep.core.component import no_such_field
from ecs_keep.core.errors import KeepError
from ecs_keep.core.fields import Field
from ecs_keep.core.node import Node
from ecs_keep.core.store import Store
from ecs_keep.core.transform import Transform
from ecs_keep.core.validation import BadValueError, fields_of, is_frozen, number_range, write
from ecs_keep.core.vec2 import Vec2

Rows: TypeAlias = slice | NDArray[np.int64]


class _Carried:
    """The components of one type on the nodes of a selection."""

    def __init__(self, store: Store, cls: type, nodes: Sequence[Node]) -> None:
        self.cls, self.nodes = cls, nodes
        self.components = [node._components[cls] for node in nodes]
        self.table: Table | None = None
        self.rows = np.empty(0, np.int64)
        self.where: Rows = self.rows
        """The same rows, as a slice if they are one, which is several times quicker to copy."""
        if issubclass(cls, ColumnComponent):
            self.table = store.table(cls)
            self.where = self.rows = np.array([each._row for each in self.components], np.int64)
            if len(nodes) and (np.diff(self.rows) == 1).all():
                self.where = slice(int(self.rows[0]), int(self.rows[-1]) + 1)

    def is_stored_as_array(self, field: Field) -> bool:
        if self.table is None or isinstance(self.table.cells.get(field.name), list):
            return False
        return field.schema.type in DTYPES or field.schema.type is Vec2

    def read(self, field: Field) -> NDArray[Any]:
        name, kind = field.name, field.schema.type
        if self.table is not None and kind is Vec2:
            parts = [self.table[f"{name}_{axis}"][self.where] for axis in "xy"]
            return np.array(parts).T
        if self.table is not None and self.is_stored_as_array(field):
            return self.table[name][self.where].copy()
        values = map(attrgetter(name), self.components)
        if kind is Vec2:
            return np.array(list(values), np.float64).reshape(-1, 2)
        return np.fromiter(values, DTYPES.get(kind, object), len(self.components))

    def write(self, field: Field, values: NDArray[Any], where: Rows) -> None:
        assert self.table is not None
        if field.schema.type is Vec2:
            self.table[f"{field.name}_x"][where] = values[:, 0]
            self.table[f"{field.name}_y"][where] = values[:, 1]
        else:
            self.table[field.name][where] = values


class _Selection:
    """The nodes that one call of `columns` finds. It is kept for as long as they stay the same."""

    def __init__(self, store: Store, types: tuple[type, ...], group: str | None) -> None:
        self._found = store.matching(types).rows()
        self._members = None if group is None else store.group(group)
        self.nodes = [row[0] for row in self._found]
        if group is not None:
            self.nodes = [node for node in self.nodes if group in node._groups]
        self.nodes = _Nodes(self.nodes)
        self.carried = [_Carried(store, cls, self.nodes) for cls in types]

    def is_current(self, store: Store, types: tuple[type, ...], group: str | None) -> bool:
        return self._found is store.matching(types).rows() and (
            group is None or self._members is store.group(group)
        )


class _Nodes(list[Node]):
    """A list that an array of flags or of indexes can pick from too."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, np.ndarray) and index.ndim:
            return [self[each] for each in np.arange(len(self))[index].tolist()]
        return super().__getitem__(index)

    def _refuse(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError("The nodes of world.columns cannot be changed. Copy them: list(nodes).")

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse


class ColumnView:
    """An array for each field of one component type, copied on first use."""

    __slots__ = ("__dict__", "_carried", "_originals")
    _carried: _Carried
    _originals: dict[str, NDArray[Any]] | None

    def __init__(self, carried: _Carried) -> None:
        object.__setattr__(self, "_carried", carried)
        object.__setattr__(self, "_originals", {})

    def __repr__(self) -> str:
        return f"<columns of {len(self._carried.nodes)} {self._carried.cls.__name__}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        carried, originals = self._carried, self._originals
        if originals is None:
            raise KeepError(f"{self!r} are used after their `with` block. Open them again.")
        if (field := fields_of(carried.cls).get(name)) is None:
            raise KeepError(no_such_field(carried.cls, name))
        originals[name] = carried.read(field)
        array = self.__dict__[name] = originals[name].copy("K")
        return array

    def __setattr__(self, name: str, value: Any) -> None:
        if value is (array := getattr(self, name)):
            return
        place = f"{self._carried.cls.__name__}.{name}"
        try:
            if array.dtype == object:
                array[...] = value
            else:
                np.copyto(array, value)
        except (TypeError, ValueError) as error:
            raise KeepError(f"{place} is an array of {array.dtype}: {error}") from None


class Columns:
    """The context manager. Nothing is written if the block raises, or any value is refused."""

    def __init__(self, store: Store, kinds: Sequence[type | str], group: str | None) -> None:
        self._store, self._types, self._group = store, store.resolve_all(kinds, "columns"), group

    def __enter__(self) -> tuple[Any, ...]:
        store, key = self._store, (self._types, self._group)
        selection = store.selections.get(key)
        if selection is None or not selection.is_current(store, *key):
            selection = store.selections[key] = _Selection(store, *key)
        if store.esper.tally.found is not None:
            store.esper.tally.found[key] = len(selection.nodes)
        self._selection: _Selection = selection
        self._views = list(map(ColumnView, selection.carried))
        return selection.nodes, *self._views

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                is_whole = self._selection.is_current(self._store, self._types, self._group)
                for edit in [edit for view in self._views for edit in _edits(view, is_whole)]:
                    edit.apply(self._store)
        finally:
            for view in self._views:
                view.__dict__.clear()
                object.__setattr__(view, "_originals", None)


def _edits(view: ColumnView, is_whole: bool) -> Iterator[_Edit]:
    carried = view._carried
    for name, original in (view._originals or {}).items():
        values = view.__dict__[name]
        changed = _differences(values, original)
        if not is_whole:  # Some have been despawned meanwhile, or have lost the component.
            pairs = zip(carried.nodes, carried.components, strict=True)
            changed &= [node._components.get(carried.cls) is one for node, one in pairs]
        if count := np.count_nonzero(changed):
            field = fields_of(carried.cls)[name]
            yield _Edit(carried, field, values, None if count == len(changed) else changed)


def _differences(values: NDArray[Any], original: NDArray[Any]) -> NDArray[np.bool_]:
    if values.dtype == object:
        return np.array([a is not b for a, b in zip(values, original, strict=True)], np.bool_)
    if values.dtype == np.float64:  # By their bits, for the sake of NaN and of -0.0.
        values, original = values.view(np.int64), original.view(np.int64)
    differs: NDArray[np.bool_] = values != original
    return differs[:, 0] | differs[:, 1] if differs.ndim == 2 else differs


class _Edit:
    """The new values of one field, which making this checks."""

    def __init__(
        self, carried: _Carried, field: Field, values: NDArray[Any], changed: Any | None
    ) -> None:
        self._carried, self._field = carried, field
        self._indexes: Rows = slice(None) if changed is None else changed.nonzero()[0]
        self._values = values[self._indexes]
        self._checked: list[Any] | None = None
        if is_frozen(carried.cls):
            raise KeepError(f"{carried.cls.__name__} is frozen, so {field.name} cannot change.")
        if not carried.is_stored_as_array(field) or not _all_in_range(field, self._values):
            self._checked = list(map(self._check, self._nodes(), self._values.tolist()))

    def _nodes(self) -> list[Node]:
        nodes: list[Node] = self._carried.nodes[self._indexes]  # type: ignore[index,assignment]
        return nodes

    def _check(self, node: Node, value: object) -> Any:
        try:
            return self._field.check(value)
        except BadValueError as error:
            place = f"{node}: {self._carried.cls.__name__}.{self._field.name}"
            raise KeepError(error.explain(place)) from None

    def apply(self, store: Store) -> None:
        carried, cls = self._carried, self._carried.cls
        if self._checked is None:
            is_all = isinstance(self._indexes, slice)
            where = carried.where if is_all else carried.rows[self._indexes]
            carried.write(self._field, self._values, where)
        else:
            for node, value in zip(self._nodes(), self._checked, strict=True):
                write(node._components[cls], self._field.name, value)
        if cls is Transform:
            store.note_moves(carried.rows[self._indexes])
        if store.is_watched(cls):
            store.note_changes(self._nodes(), cls)


def _all_in_range(field: Field, values: NDArray[Any]) -> bool:
    if field.schema.type is bool:
        return True
    lowest, highest = number_range(field.meta)
    if (lowest, highest) == (-math.inf, math.inf):
        return True
    return bool(lowest <= values.min() and values.max() <= highest)
