"""What the systems of one world share."""

import random
from collections.abc import Callable, Collection
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from ecs_keep.assets.cache import Assets
from ecs_keep.core import Node, Store, Vec2
from ecs_keep.core.hierarchy import descendants
from ecs_keep.core.index import Changes, spawn_order
from ecs_keep.core.inner import placement_of
from ecs_keep.runtime.clock import Clock
from ecs_keep.runtime.input import InputState
from ecs_keep.runtime.signals import Signals

P = TypeVar("P", bound="Resource")

EPSILON = 1e-9
"""Times and distances this close are equal, so that rounding never costs a step."""


class _Finder(Protocol):
    def __call__(self, cls: type[P], /) -> P: ...


class _Resources(dict[type["Resource"], Any]):
    def __init__(self, state: "State", made: dict[type["Resource"], Any]) -> None:
        super().__init__(made)
        self._state = state

    def __missing__(self, cls: type[P]) -> P:
        resource = self[cls] = cls(self._state)
        self._state.store.on_new_type()
        return resource


class State(Clock):
    """The store, the clock, signals, input and assets. A built-in system is a `def f(state)`."""

    def __init__(self, store: Store, seed: int, steps_per_second: float, assets: Assets) -> None:
        super().__init__(steps_per_second)
        self.store, store.state = store, self
        self.seed = seed
        self.assets = assets
        self.input = InputState()
        self.random = random.Random(seed)
        self.prefabs: dict[str, Callable[[Any, Vec2], Node]] = {}
        self.scene_changes = 0
        self.drawers: list[tuple[Callable[[Any, Any], object], bool]] = []
        """Each with whether it draws over the HUD."""
        self.quitting = False
        self.time_scale = 1.0
        self.on_sound: Callable[[Path, float, float], object] | None = None
        """Set by a window. It takes a file, a volume and a pitch."""
        self.use_resources({})
        self.signals = Signals(self)

    def use_resources(self, resources: dict[type["Resource"], Any]) -> None:
        self.resources = _Resources(self, resources)
        # A step asks many times, and this way runs no Python for one that is there.
        self.resource: _Finder = self.resources.__getitem__

    def clear(self, keep: Collection[Node] = (), new_scene: bool = False) -> None:
        """Despawn every node but these and those under them, and drop what served the scene."""
        kept = {each for node in keep if node.alive for each in (node, *descendants(node))}
        for node in sorted(kept, key=spawn_order):
            if node.parent is not None and node.parent not in kept:
                place = placement_of(node)
                node.parent, node.position = None, place[:2]
                node.rotation, node.scale = place.rotation, place[3:]
        for node in list(self.store.nodes.values()):
            if node not in kept:
                node.despawn()
        for cls, resource in list(self.resources.items()):
            if new_scene and resource.outlast_scene():
                continue
            # The rest know what the kept nodes are in the middle of.
            if cls.ends_with_scene or not (cls.lasting or kept):
                self.resources.pop(cls).close()
        in_flight, self.signals = self.signals.snapshot(), Signals(self)
        self.signals.restore(in_flight)
        self.unpaused = ()


class Resource:
    """One subject's caches and indexes. `state.resource(cls)` makes it on first need.

    Changing or restoring the scene drops every resource that is not `lasting`, so a plain one may
    hold only what it can work out again from the components.
    """

    lasting: ClassVar[bool] = False
    ends_with_scene: ClassVar[bool] = False
    """It is dropped even by a change of scene that keeps some nodes, which spares the others."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._watched: list[Changes] = []

    def watch(self, *types: type, placement: bool = False) -> Changes:
        """`Store.watch`, for as long as this resource is in use."""
        self._watched.append(self.state.store.watch(*types, placement=placement))
        return self._watched[-1]

    def copy_setup(self, clone: State) -> None:
        """Give a clone what a `lasting` resource was told by the game, and no snapshot holds."""

    def outlast_scene(self) -> bool:
        """Asked at a change of scene, but not at a restore: should it stay, as music does?"""
        return False

    def make_way(self) -> None:
        """A restore is about to fill the components anew. If that fails, this is used again."""

    def close(self) -> None:
        for changes in self._watched:
            self.state.store.unwatch(changes)


state_of: Callable[[Node], State] = attrgetter("_store.state")
"""The state of a verb's node. A dead node has one too, for its script's last orders."""
