"""`World.columns`: the fields of many components as arrays, for the length of a `with` block."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_keep.core.component import no_such_field
from ecs_keep.core.errors import KeepError
from ecs_keep.core.field_arrays import FieldArray
from ecs_keep.core.selections import Carried, Selection
from ecs_keep.core.store import Store
from ecs_keep.core.validation import fields_of

_SELECTIONS_KEPT = 64


class ColumnView:
    """An array for each field of one component type, copied on first use."""

    # The arrays are its attributes, so its own has a name that no field would.
    __slots__ = ("__dict__", "__source__")
    __source__: tuple[Columns, Carried]

    def __repr__(self) -> str:
        _, carried = self.__source__
        return f"<columns of {len(carried.nodes)} {carried.cls.__name__}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        block, carried = self.__source__
        array = self.__dict__[name] = block.open(carried, name).read()
        return array

    def __setattr__(self, name: str, value: Any) -> None:
        if value is (array := getattr(self, name)):  # As after `+=`.
            return
        try:
            if array.dtype == object:
                array[...] = value
            else:
                np.copyto(array, value)
        except (TypeError, ValueError, OverflowError) as error:
            place = f"{self.__source__[1].cls.__name__}.{name}"
            raise KeepError(f"{place} is an array of {array.dtype}: {error}") from None


class Columns:
    """The context manager. Nothing is written if the block raises, or any value is refused."""

    __slots__ = ("_key", "_opened", "_selection", "_store", "_views")

    def __init__(self, store: Store, kinds: tuple[type | str, ...], group: str | None) -> None:
        self._store, self._key = store, (kinds, group)
        self._views: list[ColumnView] = []

    def __enter__(self) -> tuple[Any, ...]:
        store, key = self._store, self._key
        try:
            selection: Selection | None = store.selections.get(key)
        except TypeError:  # Such as a component in place of its class, which is refused below.
            selection = None
        if selection is None or not selection.is_current():
            selection = Selection(store, store.resolve_all(key[0], "columns"), key[1])
            if len(store.selections) >= _SELECTIONS_KEPT:  # Groups may come and go for ever.
                store.selections.clear()
            store.selections[key] = selection
        if store.esper.tally.found is not None:
            store.esper.tally.found[key] = len(selection.nodes)
        self._selection = selection
        self._opened: list[FieldArray] = []
        for carried in selection.carried:
            self._views.append(view := ColumnView())
            object.__setattr__(view, "__source__", (self, carried))
        return selection.nodes, *self._views

    def open(self, carried: Carried, name: str) -> FieldArray:
        cls = carried.cls
        if not self._views:
            raise KeepError(f"{cls.__name__}.{name} is used after its `with` block has ended.")
        array: FieldArray | None = carried.arrays.get(name)
        if array is None or not array.is_free():
            if name not in fields_of(cls):
                raise KeepError(no_such_field(cls, name))
            array = carried.arrays[name] = FieldArray(self._store, carried, fields_of(cls)[name])
        self._opened.append(array)
        return array

    def __exit__(self, error: object, *_: object) -> None:
        views, self._views = self._views, []
        for array in self._opened:
            array.give_back()
        try:
            if error is None:
                is_whole = self._selection.is_current()
                for array in [each for each in self._opened if each.check(is_whole)]:
                    array.write()
        finally:
            for view in views:
                view.__dict__.clear()
