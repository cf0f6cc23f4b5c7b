"""Puts another game in a world's place: whole, or else not at all."""

import secrets
from collections.abc import Callable
from typing import Any, TypeAlias

from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.core.set_aside import SetAside
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.signals import Signals
from ecs_keep.runtime.state import State
from ecs_keep.saves.lost_callbacks import LostCallbacks

Fill: TypeAlias = Callable[[SetAside], object]


@collection_paused()
def replace_game(state: State, fill: Fill, *, rehearsal: bool = False) -> None:
    """`fill` finds the world empty. If it raises, or this is a rehearsal, the old game is back."""
    for resource in () if rehearsal else state.resources.values():
        resource.make_way()
    former = _FormerGame(state)
    try:
        fill(former.nodes)
    except BaseException:
        former.put_back()
        raise
    if rehearsal:
        former.put_back()
    else:
        former.drop()


class _FormerGame:
    """It is left untouched, in objects that the new game does not use."""

    def __init__(self, state: State) -> None:
        self._state, self._fields, self._input = state, dict(vars(state)), dict(vars(state.input))
        self._folder, self._random = state.assets.folder, state.random.getstate()
        self._resources, listeners = state.resources, state.signals.listeners
        lasting = {cls: each for cls, each in state.resources.items() if cls.lasting}
        self._saved: list[tuple[SavedResource[Any], Any]] = [
            (each, each.snapshot()) for each in lasting.values() if isinstance(each, SavedResource)
        ]
        self.nodes = SetAside(state.store)
        state.store.branch = secrets.randbits(48)
        state.use_resources(lasting)
        state.signals, state.unpaused = Signals(state), ()
        state.signals.listeners = listeners

    def put_back(self) -> None:
        state = self._state
        for cls, resource in list(state.resources.items()):
            if resource is not self._resources.get(cls):
                resource.close()
        self.nodes.put_back()
        vars(state).update(self._fields)
        vars(state.input).update(self._input)
        state.assets.folder = self._folder
        state.random.setstate(self._random)
        for resource, data in self._saved:
            resource.restore(data)

    def drop(self) -> None:
        for cls, resource in self._resources.items():
            if not cls.lasting:
                resource.close()
        if lost := self.nodes.drop():
            self._state.resource(LostCallbacks).note(lost)
