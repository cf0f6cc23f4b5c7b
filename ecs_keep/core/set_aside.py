"""Empties a store for a restore, in a way that can be taken back."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from ecs_keep.core.bulk import for_each, set_each
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.component import Checked, set_owners
from ecs_keep.core.index import Index
from ecs_keep.core.node import Node
from ecs_keep.core.store import Store
from ecs_keep.core.validation import fields_of, write

_CHANGING = (
    *("_row", "_parent", "_children", "_groups", "_components"),
    *("_visible", "_draws", "_callbacks"),
)
_changing = attrgetter(*_CHANGING)
_identity = attrgetter("_entity", "_name", "_born", "_ordinal")

Identity = tuple[int, str, int, int]
"""A node's id, name, birth and ordinal. A handle is good for the node that has all four."""


class SetAside:
    """A store's former contents. End with `put_back` or `drop`."""

    def __init__(self, store: Store) -> None:
        self._store, self._former = store, dict(vars(store))
        self._nodes = list(store.nodes.values())
        self._slots = list(map(_changing, self._nodes))
        self._noted = [(each, set(each)) for each in store.all_watchers()]
        set_each(Node, "_row", self._nodes, repeat(-1))
        self._undo: list[tuple[Callable[..., object], list[Any], str, list[Any]]] = []
        for cls, index in store.indexes.items():
            if issubclass(cls, Checked):
                set_owners(cls, index.values(), repeat(None))
        store.empty()

    def handles(
        self,
        identities: Iterable[Identity],
        groups: Iterable[tuple[str, ...]],
        visible: Iterable[bool],
        draws: Iterable[int],
        component_types: Iterable[Sequence[type]],
    ) -> list[Node]:
        """Bare handles for `insert_all`: those that these nodes have had, or else new ones."""
        known = dict(zip(map(_identity, self._nodes), self._nodes, strict=True))
        nodes = [known.get(identity) or self._unseen(identity) for identity in identities]
        for slot, values in (
            ("_parent", repeat(None)),
            ("_children", repeat(None)),
            ("_groups", groups),
            ("_visible", visible),
            ("_draws", draws),
            ("_components", map(dict.fromkeys, component_types)),  # To fix their order.
        ):
            set_each(Node, slot, nodes, values)
        return nodes

    def components(self, cls: type, nodes: list[Node]) -> list[Any]:
        """The one that each node had, or None: to be filled anew, so that references stay good."""
        found: list[Any] = self._former["indexes"].get(cls, Index()).get_each(nodes)
        held = [each for each in found if each is not None]
        is_view = issubclass(cls, ColumnComponent)
        setter = object.__setattr__ if is_view else write
        names = ("_table", "_row") if is_view else tuple(fields_of(cls))
        self._undo += [(setter, held, name, list(map(attrgetter(name), held))) for name in names]
        return found

    def had(self, node: Node) -> bool:
        """Was this handle alive in the former contents?"""
        return self._former["nodes"].get(node._entity) is node

    def _unseen(self, identity: Identity) -> Node:
        node = self._store.departed.get(identity)
        if node is None:
            entity, name, born, ordinal = identity
            node = Node(self._store, name, born, entity)
            node._ordinal = ordinal
        return node

    def put_back(self) -> None:
        store = self._store
        for_each(_bury, store.nodes.values())
        for slot, values in zip(_CHANGING, zip(*self._slots, strict=True), strict=False):
            set_each(Node, slot, self._nodes, values)
        for changes, noted in self._noted:
            changes.clear()
            changes.update(noted)
        for setter, components, name, former in self._undo:
            for_each(setter, components, repeat(name), former)
        for cls, index in self._former["indexes"].items():
            if issubclass(cls, Checked):
                set_owners(cls, index.values(), index.nodes())
        # Types stay known, for a lasting resource may have counted them.
        types = list(store.indexes)
        moves = store.moves
        vars(store).update(self._former)
        for cls in types:
            store.indexes.setdefault(cls, Index())
        store.moves = moves + 1

    def drop(self) -> dict[Node, Callbacks]:
        """Gives the callbacks of the nodes that have not come back."""
        store, lost = self._store, {}
        for cls, index in self._former["indexes"].items():
            if store.is_watched(cls):
                store.note_changes(index.nodes(), cls)
        for query in self._former["_queries"].values():
            query.clear()
        for node in self._nodes:
            if node._row < 0:
                if node._callbacks:
                    lost[node] = node._callbacks
                _bury(node)
                store.departed[_identity(node)] = node
        store.moves += 1
        return lost


def _bury(node: Node) -> None:
    node._row, node._components, node._groups = -1, {}, ()
    node._parent = node._children = node._callbacks = None
