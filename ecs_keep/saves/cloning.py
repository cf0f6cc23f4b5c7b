"""Makes a second world from a first, with functions that act on the second."""

import copy
import functools
import types
from collections import deque
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from ecs_keep.core import Node, Store, fields_of
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.inner import callbacks_of, components_of, set_callbacks, store_of
from ecs_keep.core.validation import is_record
from ecs_keep.runtime.state import Resource, State
from ecs_keep.saves.rolling_back import SnapshotRestore
from ecs_keep.saves.sharing import LEAVES
from ecs_keep.saves.snapshots import snapshot
from ecs_keep.systems.navigation import SceneMap, map_of
from ecs_keep.systems.scripts.loader import Loader

T = TypeVar("T")


def copy_game(original: State, state: State, systems: T) -> T:
    """Fill a new world's state, and give the systems for it."""
    state.assets.folder = original.assets.folder
    state.input = copy.deepcopy(original.input)
    state.input.end_step()
    for cls, resource in list(original.resources.items()):
        if cls.lasting:
            resource.copy_setup(state)
    state.store.register(original.store.indexes)
    restore = SnapshotRestore(state, snapshot(original))
    restore()

    loader, nodes = original.resource(Loader), original.store.nodes
    hubs = {
        entity: _listed(callbacks_of(node)) for entity, node in nodes.items() if callbacks_of(node)
    }
    offered, listeners = list(loader.functions.values()), _listed(original.signals.listeners)
    code = systems, dict(original.prefabs), list(original.drawers), offered, listeners, hubs
    systems, state.prefabs, state.drawers, rebound, listeners, hubs = _Rebinder(
        original, state
    ).copy(code)
    state.signals.listeners = _connected(listeners)
    for entity, connections in hubs.items():
        set_callbacks(state.store.nodes[entity], _connected(connections))
    if rebound is not offered:
        loader.copy_setup(state, rebound)
        restore()  # The scripts were linked anew. Nodes and components stay the same objects.
    return systems


def _listed(callbacks: Callbacks | None) -> list[tuple[Any, ...]]:
    return (
        [(name, *each) for name in callbacks.signals() for each in callbacks.of(name)]
        if callbacks
        else []
    )


def _connected(connections: list[tuple[Any, ...]]) -> Callbacks:
    callbacks = Callbacks()
    for connection in connections:
        callbacks.add(*connection)
    return callbacks


class _Rebinder:
    """Copies whatever leads to a part of the first world, and shares all else.

    A `build` function's systems and callbacks usually close over its `world` and its nodes. As
    they stand, stepping the clone would have them change the original.
    """

    def __init__(self, original: State, state: State) -> None:
        self._original, self._state = original, state
        parts = attrgetter("store", "store.world", "random", "input")
        pairs = zip((original, *parts(original)), (state, *parts(state)), strict=True)
        self._memo: dict[int, Any] = {id(first): twin for first, twin in pairs}

    def copy(self, root: T) -> T:
        met, holders = self._walk(root)
        leading: set[int] = set()
        queue = [each for each in self._memo if each in met]
        while queue:
            fresh = holders.get(queue.pop(), set()) - leading
            leading |= fresh
            queue += fresh
        self._memo |= {
            key: each for key, each in met.items() if key not in leading and key not in self._memo
        }
        # `deepcopy` does the rest, but it takes a function as it is.
        functions = [met[key] for key in leading if type(met[key]) is types.FunctionType]
        cells = [met[key] for key in leading if type(met[key]) is types.CellType]
        self._memo |= {id(cell): types.CellType() for cell in cells}
        self._memo |= {id(fn): self._with_new_cells(fn) for fn in functions}
        for cell in cells:
            self._memo[id(cell)].cell_contents = copy.deepcopy(cell.cell_contents, self._memo)
        for fn in functions:
            twin = self._memo[id(fn)]
            twin.__defaults__ = copy.deepcopy(fn.__defaults__, self._memo)
            twin.__kwdefaults__ = copy.deepcopy(fn.__kwdefaults__, self._memo)
        return copy.deepcopy(root, self._memo)

    def _with_new_cells(self, fn: types.FunctionType) -> Any:
        cells = tuple(self._memo[id(cell)] for cell in fn.__closure__ or ())
        twin = types.FunctionType(fn.__code__, fn.__globals__, closure=cells or None)
        for name in (*functools.WRAPPER_ASSIGNMENTS, "__dict__"):
            setattr(twin, name, getattr(fn, name))
        return twin

    def _walk(self, root: object) -> tuple[dict[int, Any], dict[int, set[int]]]:
        """Every object that `root` leads to, and those that hold each."""
        world = self._original.store.world
        met, holders, queue = {id(root): root}, dict[int, set[int]](), [root]
        for holder in queue:
            if id(holder) in self._memo or self._is_of_a_world(holder):
                continue
            for part in _parts(holder):
                # A list that holds the world is a log of calls, and its reader wants the clone's.
                if type(part) not in LEAVES and not (part is world and type(holder) is list):
                    holders.setdefault(id(part), set()).add(id(holder))
                    if id(part) not in met:
                        met[id(part)] = part
                        queue.append(part)
        return met, holders

    def _is_of_a_world(self, value: object) -> bool:
        """If it is of the first, its twin is noted."""
        store, twins = self._original.store, self._state.store.nodes
        if isinstance(value, Node):
            if store_of(value) is store:
                gone = Node(self._state.store, value.name, entity=value.entity)
                self._memo[id(value)] = twins[value.entity] if value.alive else gone
        elif isinstance(value, SceneMap):
            if store_of(node := value.node) is store and node.alive:
                self._memo[id(value)] = map_of(twins[node.entity], value.baked.walkable_painted)
        elif isinstance(value, Resource):
            if value.state is self._original:
                self._memo[id(value)] = self._state.resource(type(value))
        elif is_record(type(value)) and (owner := store.owner(value)):
            if store_of(owner) is store:
                self._memo[id(value)] = components_of(twins[owner.entity])[type(value)]
        else:
            return isinstance(value, State | Store)
        return True


def _parts(value: Any) -> Iterable[object]:
    match value:
        case types.FunctionType():
            return *(value.__closure__ or ()), value.__defaults__, value.__kwdefaults__
        case types.CellType():
            return [value.cell_contents] if value != types.CellType() else ()
        case types.MethodType():
            return value.__self__, value.__func__
        case functools.partial():
            return value.func, value.args, value.keywords
        case dict():
            return *value, *value.values()
        case list() | tuple() | set() | frozenset() | deque():
            return value
        case np.ndarray():
            return value.flat if value.dtype == object else ()
        case type() | types.ModuleType():
            return ()
    names = fields_of(type(value)) if is_record(type(value)) else ()
    attributes = getattr(value, "__dict__", {})
    return *(getattr(value, name, None) for name in names), *attributes.values()
