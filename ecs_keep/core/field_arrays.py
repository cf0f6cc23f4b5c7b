"""One field of many components as an array: copied out, compared, checked and written back."""

import math
import sys
from operator import attrgetter, is_not
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.columns import DTYPES
from ecs_keep.core.component import Checked
from ecs_keep.core.errors import KeepError
from ecs_keep.core.fields import Field, is_built_in
from ecs_keep.core.node import Node
from ecs_keep.core.selections import Carried
from ecs_keep.core.store import Store
from ecs_keep.core.table import Table
from ecs_keep.core.transform import Transform
from ecs_keep.core.validation import BadValueError, is_frozen, number_range, write
from ecs_keep.core.vec2 import Vec2


class FieldArray:
    """Its memory serves block after block, for getting more can cost ten times the copying.

    What changed is found by comparing with the values that were read. Of a column that no kernel
    writes, it borrows those values, and copies them only if a field is assigned meanwhile.
    """

    def __init__(self, store: Store, carried: Carried, field: Field) -> None:
        self._store, self._carried, self._field = store, carried, field
        name, kind, count = field.name, field.schema.type, len(carried.nodes)
        self._place = f"{carried.cls.__name__}.{name}"
        self._is_pair = kind is Vec2
        self._columns: tuple[str, ...] = ()
        """Where the table has it as numbers."""
        if carried.table is not None and getattr(carried.cls, name).is_numbers:
            self._columns = (f"{name}_x", f"{name}_y") if self._is_pair else (name,)
        dtype = np.dtype(np.float64 if self._is_pair else DTYPES.get(kind, object))
        shape = (1 + self._is_pair, count)
        self._bytes: list[bytearray] = []
        """Those of `_values` and `_original`, which compare quicker than arrays do."""
        self._lender: Table | None = None
        if len(self._columns) == 1 and not is_built_in(carried.cls):
            self._lender = carried.table
        self._borrowed: NDArray[Any] | None = None
        """What stands for `_original` until it is recalled."""
        if dtype.hasobject:
            self._values, self._original = np.empty(shape, object), np.empty(shape, object)
        else:
            self._bytes = [bytearray(math.prod(shape) * dtype.itemsize) for _ in range(2)]
            self._values, self._original = (np.ndarray(shape, dtype, each) for each in self._bytes)
        self._range: tuple[float, float] | None = number_range(field.meta)
        if self._range == (-math.inf, math.inf):
            self._range = None
        self._indexes: NDArray[np.intp] | None = None
        """What is to be written. None for all."""
        self._checked: list[Any] | None = None
        self._holders = sys.getrefcount(self._values)

    def is_free(self) -> bool:
        """False while a game still holds an array that this gave, or any part of one."""
        return sys.getrefcount(self._values) == self._holders

    def read(self) -> NDArray[Any]:
        carried, values = self._carried, self._values
        if self._lender:
            values[0] = self._borrowed = self._lender[self._columns[0]][carried.where]
            self._lender.borrowers.add(self)
        else:
            self._gather()
            self._original[...] = values
        return values.T if self._is_pair else values[0]

    def recall(self) -> None:
        if self._borrowed is not None:
            self._original[0], self._borrowed = self._borrowed, None

    def give_back(self) -> None:
        if self._lender:
            self._lender.borrowers.discard(self)

    def _gather(self) -> None:
        carried, name = self._carried, self._field.name
        if carried.table is not None and self._columns:
            for line, column in enumerate(self._columns):
                self._values[line] = carried.table[column][carried.where]
            return
        if carried.table is None:
            each = map(attrgetter(name), carried.components)
        else:
            each = getattr(carried.cls, name).values(carried.table, carried.rows)
        dtype = np.dtype((np.float64, 2)) if self._is_pair else self._values.dtype
        try:
            self._values[...] = np.fromiter(each, dtype, len(carried.nodes)).T
        except (TypeError, ValueError, OverflowError) as error:
            raise KeepError(f"{self._place} does not fit an array: {error}.") from None

    def check(self, is_whole: bool) -> bool:
        """Whether anything is to be written. Without `is_whole`, some nodes may have gone."""
        borrowed, raw = self._borrowed, self._bytes
        if raw and raw[0] == (raw[1] if borrowed is None else borrowed):
            return False
        self._indexes = self._checked = None
        # All may be written if none was assigned meanwhile, and nobody asks which changed.
        if borrowed is None or not is_whole or self._store.is_watched(self._carried.cls):
            self.recall()
            changed = self._differences()
            self._indexes = np.flatnonzero(changed if is_whole else changed & self._carried.kept())
            if not len(self._indexes):
                return False
        if not self._columns or (self._range and not self._in_range(*self._range)):
            if is_frozen(self._carried.cls):
                raise KeepError(f"{self._place} cannot change, for its class is frozen.")
            values = self._changed().T if self._is_pair else self._changed()[0]
            self._checked = list(map(self._check_one, self._nodes(), values.tolist()))
        return True

    def _differences(self) -> NDArray[np.bool_]:
        values, original = self._values, self._original
        if not self._bytes:
            return np.fromiter(map(is_not, values[0], original[0]), np.bool_, values.size)
        if values.dtype == np.float64:  # By their bits, for the sake of NaN and of -0.0.
            values, original = values.view(np.int64), original.view(np.int64)
        differs: NDArray[np.bool_] = (values != original).any(axis=0)
        return differs

    def _changed(self) -> NDArray[Any]:
        return self._values if self._indexes is None else self._values[:, self._indexes]

    def _in_range(self, lowest: float, highest: float) -> bool:
        values = self._changed()
        return bool(lowest <= values.min() and values.max() <= highest)

    def _nodes(self) -> list[Node]:
        nodes: list[Node] = self._carried.nodes[
            slice(None) if self._indexes is None else self._indexes
        ]
        return nodes

    def _check_one(self, node: Node, value: object) -> Any:
        try:
            return self._field.check(value)
        except BadValueError as error:
            raise KeepError(error.explain(f"{node}: {self._place}")) from None

    def write(self) -> None:
        carried, cls, store = self._carried, self._carried.cls, self._store
        if self._checked is not None:
            setter = write if issubclass(cls, Checked) else setattr
            for node, value in zip(self._nodes(), self._checked, strict=True):
                setter(node._components[cls], self._field.name, value)
        elif carried.table is not None:
            if carried.table.borrowers:
                carried.table.recall()
            changed = self._changed()
            where = carried.where if self._indexes is None else carried.rows[self._indexes]
            for line, name in enumerate(self._columns):
                carried.table[name][where] = changed[line]
        if self._indexes is not None:
            if cls is Transform:
                store.note_moves(carried.rows[self._indexes])
            if store.is_watched(cls):
                store.note_changes(self._nodes(), cls)
