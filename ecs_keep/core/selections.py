"""The nodes that a call of `World.columns` finds, and where their fields are kept."""

from itertools import repeat
from operator import attrgetter, getitem
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.errors import KeepError
from ecs_keep.core.index import spawn_order
from ecs_keep.core.node import Node
from ecs_keep.core.store import Store
from ecs_keep.core.table import CLAIM, Table

_components = attrgetter("_components")


class Nodes(list[Node]):
    """A list that cannot change, and that an array of flags or of indexes can pick from."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, list | tuple) or (isinstance(index, np.ndarray) and index.ndim):
            return list(map(super().__getitem__, np.arange(len(self))[index].tolist()))
        return super().__getitem__(index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Nodes, (list(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("The nodes of world.columns cannot be changed. Copy them: list(nodes).")

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse


class Selection:
    """It is kept for as long as the same nodes are found."""

    def __init__(self, store: Store, types: tuple[type, ...], group: str | None) -> None:
        self._store, self._query, self._group = store, store.matching(types), group
        self._found = found = self._query.nodes()
        self._members = members = None if group is None else store.members(group)
        self.nodes = Nodes(found if members is None else filter(set(members).__contains__, found))
        self._classes = len(store.indexes), dict(store.successors)
        """A name or a script's class may come to mean another class."""
        self.carried = [Carried(store, cls, self.nodes) for cls in types]

    def is_current(self) -> bool:
        store = self._store
        return (
            self._found is self._query.nodes()
            and (self._group is None or self._members is store.members(self._group))
            and self._classes == (len(store.indexes), store.successors)
        )


class Carried:
    """The components of one type on the nodes of a selection."""

    def __init__(self, store: Store, cls: type, nodes: Nodes) -> None:
        if cls is object:  # What a name stands for that nothing has had yet.
            raise KeepError("columns: no component has had that name yet. Give its class.")
        self._store, self.cls, self.nodes = store, cls, nodes
        self.arrays: dict[str, Any] = {}
        """The `FieldArray` that each field had last."""
        self.table: Table | None = None
        self.rows = np.empty(0, np.int64)
        self.where: slice | NDArray[np.int64] = self.rows
        """The same rows, as a slice if they are one, which is several times quicker to copy."""
        if issubclass(cls, ColumnComponent):
            self._find_rows(store.table(cls))
        else:
            self.components = list(map(getitem, map(_components, nodes), repeat(cls)))

    def _find_rows(self, table: Table) -> None:
        self.table, rows = table, table.rows()
        if len(rows) > len(self.nodes):
            wanted = np.fromiter(map(spawn_order, self.nodes), np.int64, len(self.nodes))
            rows = rows[np.searchsorted(table["entity"][rows], wanted)]
        self.where = self.rows = rows
        self._entities, self._claims = table["entity"][rows], table.claims
        if len(rows) and (np.diff(rows) == 1).all():
            self.where = slice(int(rows[0]), int(rows[-1]) + 1)

    def kept(self) -> NDArray[np.bool_]:
        """False where a node has been despawned, or has lost the component, if only for a while."""
        if self.table is None:
            pairs = zip(self.nodes, self.components, strict=True)
            return np.array(
                [node._components.get(self.cls) is one for node, one in pairs], np.bool_
            )
        is_kept: NDArray[np.bool_] = self.table["entity"][self.rows] == self._entities
        is_kept &= self.table[CLAIM][self.rows] <= self._claims
        return is_kept & (self.table is self._store.table(self.cls))
