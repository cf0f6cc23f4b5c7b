"""The systems of a world, in the one order that they run in."""

import dataclasses
import functools
from collections.abc import Callable

from ecs_keep import components as c
from ecs_keep.components.errors import KeepError, suggest
from ecs_keep.components.tweens import Slide, Turn
from ecs_keep.systems.agents import avoidance, movement, navigation
from ecs_keep.systems.animation import animation, state_machines
from ecs_keep.systems.cameras import cameras
from ecs_keep.systems.navigation import nav_maps
from ecs_keep.systems.paths import path_follow
from ecs_keep.systems.physics.areas import areas
from ecs_keep.systems.scripts import scripts
from ecs_keep.systems.signals import signals
from ecs_keep.systems.state import State
from ecs_keep.systems.timers import timers
from ecs_keep.systems.tweens import tweens

BUILT_IN: dict[Callable[[State], None], tuple[type, ...]] = {
    signals: (),
    scripts: (),
    timers: (c.Timer,),
    nav_maps: (c.NavRegion, c.TileMap),
    navigation: (c.NavAgent,),
    avoidance: (c.NavAgent,),
    movement: (c.NavAgent, c.CharacterBody),
    path_follow: (c.PathFollow,),
    tweens: (Turn, Slide),
    areas: (c.Collider,),
    state_machines: (c.StateMachine,),
    animation: (c.AnimatedSprite,),
    cameras: (c.Camera,),
}
"""Each with the components that it works on."""


@dataclasses.dataclass(eq=False)
class System:
    name: str
    run: Callable[[], object]
    built_in: bool = False
    always: bool = False
    enabled: bool = True
    follows: str | None = None
    """The system that it was placed after."""


class Schedule:
    def __init__(self, state: State) -> None:
        self._state = state
        self.systems: list[System] = []
        self.reset()

    def reset(self) -> None:
        """Go back to the built-in systems alone."""
        self.systems = [
            System(fn.__name__, functools.partial(fn, self._state), built_in=True)
            for fn in BUILT_IN
        ]

    def run(self, paused: bool) -> None:
        # The list is replaced and never changed, so a system may add or remove others.
        for system in self.systems:
            if system.enabled and (system.always or not paused):
                system.run()

    def run_one(self, name: str) -> None:
        self.find(name).run()

    def find(self, name: str) -> System:
        for system in self.systems:
            if system.name == name:
                return system
        hint = suggest(name, (system.name for system in self.systems))
        raise KeepError(f'There is no system "{name}".{hint}')

    def has(self, name: str) -> bool:
        return any(system.name == name for system in self.systems)

    def add(self, system: System, before: str | None, after: str | None) -> None:
        if self.has(system.name):
            raise KeepError(f'There is already a system "{system.name}". Give this one a name=.')
        if before is not None and after is not None:
            raise KeepError(f'Place system "{system.name}" with before= or after=, not both.')
        if before is not None:
            place = self.systems.index(self.find(before))
        elif after is not None or self.has("scripts"):
            system.follows = after or "scripts"
            place = self._behind(system.follows)
        else:
            place = len(self.systems)
        self.systems = [*self.systems[:place], system, *self.systems[place:]]

    def remove(self, name: str) -> None:
        gone = self.find(name)
        gone.enabled = False
        self.systems = [system for system in self.systems if system is not gone]

    def _behind(self, name: str) -> int:
        """The place after a system, and after those that were put after it earlier."""
        family, place = {name}, self.systems.index(self.find(name)) + 1
        for index, system in enumerate(self.systems[place:], place):
            if system.follows in family:
                family.add(system.name)
                place = index + 1
        return place
