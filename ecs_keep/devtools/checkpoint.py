"""A moment of a world that it can be put back to."""

import dataclasses

from ecs_keep.core import Store, Transform
from ecs_keep.core.inner import callbacks_of, components_of, set_callbacks
from ecs_keep.core.validation import is_frozen
from ecs_keep.systems.scripts import goto_logs, set_goto_logs
from ecs_keep.world import World, schedule_in, state_in


class Checkpoint:
    """A snapshot, and the parts of a world that are code and so are in none."""

    def __init__(self, world: World, turn: int) -> None:
        state = state_in(world)
        self.turn, self._snapshot = turn, world.snapshot()
        self._objects = {
            cls: (list(index.nodes()), list(index.values()))
            for cls, index in state.store.indexes.items()
            if index and cls is not Transform and not is_frozen(cls)
        }
        pointers = sum(2 * len(nodes) for nodes, _ in self._objects.values())
        self.size = len(self._snapshot) + 8 * pointers
        """In bytes."""
        self._systems = list(map(dataclasses.replace, schedule_in(world).systems))
        self._drawers, self._prefabs = list(state.drawers), dict(state.prefabs)
        self._listeners = state.signals.listeners.copy()
        self._callbacks = {
            node.entity: callbacks.copy()
            for node in state.store.nodes.values()
            if (callbacks := callbacks_of(node))
        }
        self._bindings, self._time_scale = state.input.bindings, state.time_scale
        self._gotos = goto_logs(state)

    def restore(self, world: World) -> None:
        state = state_in(world)
        world.restore(self._snapshot)
        if self._bring_back_objects(state.store):
            world.restore(self._snapshot)  # Which fills them with their values.
        schedule_in(world).systems = list(map(dataclasses.replace, self._systems))
        state.drawers, state.prefabs = list(self._drawers), dict(self._prefabs)
        state.signals.listeners = self._listeners.copy()
        for entity, node in state.store.nodes.items():
            callbacks = self._callbacks.get(entity)
            set_callbacks(node, callbacks and callbacks.copy())
        state.input.replace_bindings(self._bindings)
        state.time_scale = self._time_scale
        set_goto_logs(state, self._gotos)

    def _bring_back_objects(self, store: Store) -> bool:
        """A node that has come back has new components, but the game's code may hold the old."""
        swapped = False
        for cls, (nodes, components) in self._objects.items():
            in_use = set(map(id, store.indexes[cls].values())) if cls in store.indexes else set()
            for node, component in zip(nodes, components, strict=True):
                if id(component) not in in_use and cls in components_of(node):
                    store.detach(node, cls)
                    store.attach(node, component)
                    swapped = True
        return swapped
