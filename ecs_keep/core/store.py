"""The entity store: esper's entities, with ordered indexes, columns and change tracking."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import esper
import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import hierarchy
from ecs_keep.core.columns import ColumnComponent, columns_of
from ecs_keep.core.component import Checked, owner_of, set_owner
from ecs_keep.core.errors import KeepError
from ecs_keep.core.esper_bridge import EsperWorld, Tally
from ecs_keep.core.fields import is_built_in
from ecs_keep.core.index import Changes, Index
from ecs_keep.core.name_counts import NameCounts
from ecs_keep.core.names import class_named
from ecs_keep.core.node import Node
from ecs_keep.core.query import Query
from ecs_keep.core.table import Table
from ecs_keep.core.transform import Transform
from ecs_keep.core.validation import BadValueError, check_record, is_record
from ecs_keep.core.vec2 import Vec2

C = TypeVar("C")

_NOBODY: Index[Any] = Index()


class Store:
    """Every node and component of one world. All spawning, adding and removing comes here."""

    set_parent = staticmethod(hierarchy.set_parent)
    refresh_shown = staticmethod(hierarchy.refresh_shown)
    transform_of = staticmethod(itemgetter(Transform))
    find_under = staticmethod(hierarchy.find_under)

    def __init__(self, world: Any) -> None:
        self.world = world
        self.state: Any = None
        """Like `world`, it is of a layer above, and sets itself here."""
        self.departed: WeakValueDictionary[tuple[int, str, int, int], Node] = WeakValueDictionary()
        """Dead handles that somebody still holds, which restoring a save may bring back."""
        self.branch = 0
        """Drawn at each restore, since two games from one save give new nodes the same ids."""
        self.moves = 0
        """Goes up whenever any node may have moved, shown or hidden. The spatial index reads it."""
        self.successors: dict[type, type] = {}
        """For a script's class from before a reload, the class that now stands for it."""
        self.convert: Callable[[Any, type], Any] = lambda component, successor: component
        """Makes a successor with a component's values. Set by whoever fills `successors`."""
        self.vetting: dict[type, Callable[[Any], None]] = {}
        """Further checks by component type, from the layers above. They raise `KeepError`."""
        self.on_spawn: Callable[[Node], object] | None = None
        """For `check`, which notes the line that made each node."""
        self.on_new_type: Callable[[], object] = lambda: None
        """For the schedule, which wakes systems when a component or resource is first used."""
        self._watchers: dict[type, list[Changes]] = {}
        self._placement_watchers: dict[type, list[Changes]] = {}
        self._tally = Tally()
        self.indexes: dict[type, Index[Any]] = {}
        """By component type. A type stays here once it has been used."""
        self.empty()

    def empty(self) -> None:
        """Start again with no nodes, in new containers. See `SetAside`, which keeps the old."""
        self.esper = EsperWorld(self._tally)
        self.next_entity = 1
        self.nodes: dict[int, Node] = {}
        self.named: dict[str, dict[Node, None]] = {}
        self.name_counts = NameCounts()
        self.groups: dict[str, Index[None]] = {}
        self.indexes = {cls: Index() for cls in self.indexes}
        self.last_places: dict[int, Vec2] = {}
        """Where each node stood that was despawned in this step, by its id."""
        self.selections: dict[tuple[tuple[type | str, ...], str | None], Any] = {}
        """What each call of `World.columns` found last time."""
        self._tables: dict[type, Table] = {}
        self._queries: dict[tuple[type, ...], Query] = {}
        self._queries_with: dict[type, list[Query]] = {}
        self._owners: dict[int, Node] = {}
        self.transforms = self.table(Transform)
        self.transforms.add_column("parent", np.int64, -1)
        self.transforms.add_column("shown", np.bool_, True)
        # Whether anyone cares when this node, or one under it, moves.
        self.transforms.add_column("watched", np.bool_, False)

    def table(self, cls: type[ColumnComponent]) -> Table:
        """A column component's table. But for `Transform`'s own, it has a `transform` column."""
        if cls not in self._tables:
            self._tables[cls] = Table(columns_of(cls))
            if cls is not Transform:
                self._tables[cls].add_column("transform", np.int64, -1)
        return self._tables[cls]

    def all(self, cls: type[C]) -> list[tuple[Node, C]]:
        """Every component of a type with its node, in spawn order."""
        if cls not in self.indexes:
            return []
        return self.indexes[cls]._items or self.indexes[cls].items()

    def count(self, cls: type) -> int:
        return len(self.indexes[cls]._values) if cls in self.indexes else 0

    def find(self, path: str) -> Node | None:
        """The first node of that name, or else at that path."""
        if path in self.named:
            return next(iter(self.named[path]))
        return hierarchy.follow(self.named, None, path.split("/"))

    def own_nodes(self, nodes: Iterable[Node], what: str) -> list[Node]:
        """An argument that has to be a list of this world's nodes."""
        if not isinstance(nodes, Iterable):
            raise KeepError(f"{what} must be a list of nodes, not {nodes!r}.")
        listed = list(nodes)
        for node in listed:
            if type(node) is not Node or node._store is not self:
                raise KeepError(f"{what} must hold nodes of this world, not {node!r}.")
        return listed

    def members(self, group: str) -> list[Node]:
        return self.groups.get(group, _NOBODY).nodes()

    def group(self, name: str) -> list[Node]:
        """`members`, counted for the profiler."""
        nodes = self.groups.get(name, _NOBODY).nodes()
        if self.esper.tally.found is not None:
            self.esper.tally.found[name] = len(nodes)
        return nodes

    def resolve_all(self, kinds: Iterable[type | str], call: str) -> tuple[type, ...]:
        types = tuple(map(self._resolve, kinds))
        if not types:
            raise KeepError(f"{call} needs a component class. For every node, use world.nodes.")
        return types

    def matching(self, types: tuple[type, ...]) -> Query:
        if types not in self._queries:
            rarest = min((self.indexes.get(cls, _NOBODY) for cls in types), key=len)
            self._queries[types] = Query(types, rarest)
            for cls in set(types):
                self._queries_with.setdefault(cls, []).append(self._queries[types])
        return self._queries[types]

    def query(self, kinds: Iterable[type | str]) -> Iterator[tuple[Any, ...]]:
        found = self.matching(wanted := self.resolve_all(kinds, "query"))
        if self.esper.tally.found is None:
            return iter(found)
        counter = self.esper.tally.found[wanted] = itertools.count()
        # No Python runs for each row, which would slow the system that is being timed.
        return map(itemgetter(0), zip(found, counter, strict=False))

    def register(self, types: Iterable[type]) -> None:
        for cls in types:
            self.index_for(self._resolve(cls))

    def index_for(self, cls: type) -> Index[Any]:
        if cls not in self.indexes:
            self.indexes[cls] = Index()
            self.on_new_type()
        return self.indexes[cls]

    def _resolve(self, kind: type | str) -> type:
        if isinstance(kind, str):
            # A name that nothing has had yet matches nothing.
            return class_named(kind, self.indexes) or object
        if not is_record(kind):
            raise KeepError(f"{kind!r} is not a component class: a msgspec.Struct or a dataclass.")
        return self.successors.get(kind, kind)

    def upgrade(self, component: C) -> C:
        """A component made from a class of before a reload, as its present class."""
        if type(component) not in self.successors:
            return component
        upgraded: C = self.convert(component, self.successors[type(component)])
        return upgraded

    def check(self, components: Iterable[object], node: Node) -> None:
        """Refuse components that a node cannot take."""
        seen = set(node._components)
        for component in components:
            cls = type(component)
            if not is_record(cls):
                raise KeepError(f"{node}: {_not_a_component(component)}")
            if cls in seen:
                raise KeepError(f"{node}: a node has one {cls.__name__} at most.")
            if (owner := self.owner(component)) is not None:
                raise KeepError(
                    f"{node}: this {cls.__name__} already belongs to {owner}. Make a new one."
                )
            seen.add(cls)
            try:
                check_record(component)
            except BadValueError as error:
                raise KeepError(error.explain(f"{node}: {cls.__name__}")) from None
            self.vet(component, node)

    def vet(self, component: object, node: Node) -> None:
        """The checks that are not of one field."""
        cls = type(component)
        if (
            cls not in self.indexes
            and (base := next(filter(is_built_in, cls.__mro__), cls)) is not cls
        ):
            raise KeepError(
                f"{node}: no system would see {cls.__name__} as a {base.__name__}. "
                f"Put your own fields in a second component, beside a plain {base.__name__}."
            )
        try:
            if cls in self.vetting:
                self.vetting[cls](component)
        except KeepError as error:
            error.args = (f"{node}: {error}",)
            raise

    def insert(self, node: Node, transform: Transform) -> None:
        """Bring a handle to life, as the next entity."""
        with self.esper:
            node._entity = esper.create_entity()
        node._store = self
        node._ordinal = self.name_counts.take(node._name)
        self.next_entity = node._entity + 1
        self.nodes[node._entity] = node
        self.named.setdefault(node._name, {})[node] = None
        self.attach(node, transform)
        node._row = transform._row
        if self.on_spawn is not None:
            self.on_spawn(node)

    def despawn(self, top: Node) -> None:
        with self.esper:
            for node in reversed([top, *hierarchy.descendants(top)]):
                self.take_from_tree(node)
                for cls in list(node._components):
                    self.detach(node, cls)
                self.forget(node)

    def take_from_tree(self, node: Node) -> None:
        """The first part of despawning a node, whose children have gone."""
        self.last_places[node._entity] = node.global_position
        if node._parent is not None:
            hierarchy.set_parent(node, None)

    def forget(self, node: Node) -> None:
        """The last part, once it has no components. Call it inside `with store.esper`."""
        esper.delete_entity(node._entity, immediate=True)
        for group in node._groups:
            self.leave(node, group)
        del self.nodes[node._entity], self.named[node._name][node]
        if not self.named[node._name]:
            del self.named[node._name]
            self.name_counts.retire(node._name)
        node._row, node._groups, node._children, node._callbacks = -1, (), None, None
        self.departed[node._entity, node._name, node._born, node._ordinal] = node

    def set_next_entity(self, entity: int) -> None:
        self.next_entity = entity
        self.esper.set_next_entity(entity)

    def attach(self, node: Node, component: object) -> None:
        """Put a checked component on a node."""
        cls = type(component)
        with self.esper:
            esper.add_component(node._entity, component)
        node._components[cls] = component
        self.index_for(cls).add(node, component)
        for query in self._queries_with.get(cls, ()):
            query.consider(node)
        if isinstance(component, Checked):
            set_owner(component, node)
        else:
            self._owners[id(component)] = node
        if isinstance(component, ColumnComponent):
            table = self.table(type(component))
            component._move_in(table, node)
            if table is not self.transforms:
                table.cells["transform"][component._row] = node._row
        if self._placement_watchers.get(cls):
            self.mark_watched(node)
        self.note_change(node, cls)

    def detach(self, node: Node, cls: type) -> None:
        with self.esper:
            esper.remove_component(node._entity, cls)
        component = node._components.pop(cls)
        self.indexes[cls].remove(node)
        for query in self._queries_with.get(cls, ()):
            query.discard(node)
        if isinstance(component, Checked):
            set_owner(component, None)
        else:
            del self._owners[id(component)]
        if isinstance(component, ColumnComponent):
            component._move_out()
        if cls is not Transform:
            self.note_change(node, cls)

    def join(self, node: Node, group: str) -> None:
        if group not in self.groups:
            self.groups[group] = Index()
        self.groups[group].add(node, None)

    def leave(self, node: Node, group: str) -> None:
        self.groups[group].remove(node)
        if not self.groups[group]:
            del self.groups[group]

    def watch(self, *types: type, placement: bool = False, into: Changes | None = None) -> Changes:
        """Collect the nodes on which one of these components is added, assigned or removed.

        With `placement`, also those that move, turn, stretch, show or hide while they carry one,
        by themselves or with a parent. It starts with all that carry one now. Drain it
        regularly, and `unwatch` it when done, for it keeps dead nodes in memory.
        """
        changes = Changes() if into is None else into
        for cls in types:
            carriers = self.indexes.get(cls, _NOBODY).nodes()
            changes.update(carriers)
            self._watchers.setdefault(cls, []).append(changes)
            if placement:
                self._placement_watchers.setdefault(cls, []).append(changes)
                for node in carriers:
                    self.mark_watched(node)
        return changes

    def unwatch(self, changes: Changes) -> None:
        for watchers in (*self._watchers.values(), *self._placement_watchers.values()):
            watchers[:] = [other for other in watchers if other is not changes]

    def note_change(self, node: Node, cls: type) -> None:
        if cls is Transform and node._row >= 0:
            self.note_move(node)
        for changes in self._watchers.get(cls, ()):
            changes.add(node)

    def all_watchers(self) -> Iterable[Changes]:
        return {id(each): each for listed in self._watchers.values() for each in listed}.values()

    def is_watched(self, cls: type) -> bool:
        return bool(self._watchers.get(cls))

    def note_changes(self, nodes: list[Node], cls: type) -> None:
        """`note_change` for many. It does not count as a move."""
        for changes in self._watchers.get(cls, ()):
            changes.update(nodes)

    def note_move(self, node: Node) -> None:
        """Call after writing a node's transform columns directly."""
        self.moves += 1
        if self.transforms.cells["watched"][node._row]:
            for cls in node._components:
                for changes in self._placement_watchers.get(cls, ()):
                    changes.add(node)
            for child in node._children or ():
                self.note_move(child)

    def note_moves(self, rows: NDArray[np.int64]) -> None:
        """`note_move` for the transform rows that a kernel wrote."""
        self.moves += 1
        for row in rows[self.transforms["watched"][rows]].tolist():
            node = self.transforms.nodes[row]
            assert node is not None
            self.note_move(node)

    def mark_watched(self, node: Node | None) -> None:
        watched = self.transforms.cells["watched"]
        while node is not None:
            watched[node._row] = True
            node = node._parent

    def owner(self, component: object) -> Node | None:
        if isinstance(component, Checked):
            return owner_of(component)
        return self._owners.get(id(component))


def _not_a_component(value: object) -> str:
    if isinstance(value, type):
        return f"{value.__name__} is a class. Make one: {value.__name__}()."
    return f"{value!r} is not a component. A component is a msgspec.Struct or a dataclass."
