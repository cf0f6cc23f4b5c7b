"""The systems of a world, in the one order that they run in."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from types import MethodType

import numpy as np

from ecs_keep import components as c
from ecs_keep.components.tweens import Slide, Turn
from ecs_keep.core import KeepError, suggest
from ecs_keep.core.names import PREFIX
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents import avoidance, movement, navigation
from ecs_keep.systems.animation import animation, state_machines
from ecs_keep.systems.cameras import cameras
from ecs_keep.systems.navigation import nav_maps
from ecs_keep.systems.particles import Puffs, particles
from ecs_keep.systems.paths import path_follow
from ecs_keep.systems.physics.areas import areas
from ecs_keep.systems.screen_effects import ScreenEffects, screen_effects
from ecs_keep.systems.scripts import scripted_count, scripts
from ecs_keep.systems.senses import fog, sight
from ecs_keep.systems.signals import signals
from ecs_keep.systems.sound import sounds
from ecs_keep.systems.timers import timers
from ecs_keep.systems.tweens import tweens
from ecs_keep.systems.ui.menus import Menus, ui


def _carriers(*types: type) -> Callable[[State], int]:
    return lambda state: sum(map(state.store.count, types))


def _avoiders(state: State) -> int:
    return int(np.count_nonzero(state.store.table(c.NavAgent)["avoidance"]))


BUILT_IN: dict[Callable[[State], None], Callable[[State], int]] = {
    ui: _carriers(c.Panel, c.Button, c.Slider),
    signals: lambda state: len(state.signals.heard),
    scripts: scripted_count,
    timers: _carriers(c.Timer),
    nav_maps: _carriers(c.NavRegion, c.TileMap),
    navigation: _carriers(c.NavAgent),
    avoidance: _avoiders,
    movement: _carriers(c.NavAgent, c.CharacterBody),
    path_follow: _carriers(c.PathFollow),
    tweens: _carriers(Turn, Slide),
    areas: _carriers(c.Collider),
    sight: _carriers(c.Sight),
    fog: _carriers(c.Fog),
    state_machines: _carriers(c.StateMachine),
    animation: _carriers(c.AnimatedSprite),
    particles: _carriers(c.Particles),
    sounds: _carriers(c.Sound),
    screen_effects: lambda state: int(ScreenEffects in state.resources),
    cameras: _carriers(c.Camera),
}
"""Each with how to count what it works on, for the profiler."""

ALWAYS: tuple[Callable[[State], None], ...] = (ui, screen_effects)
"""Those that run while the world is paused too."""

_NEEDS: dict[Callable[[State], None], tuple[type, ...]] = {
    ui: (c.Panel, c.Button, c.Slider, Menus),
    timers: (c.Timer,),
    path_follow: (c.PathFollow,),
    tweens: (Turn, Slide),
    sight: (c.Sight,),
    fog: (c.Fog,),
    state_machines: (c.StateMachine,),
    animation: (c.AnimatedSprite,),
    particles: (c.Particles, Puffs),
    sounds: (c.Sound,),
    screen_effects: (ScreenEffects,),
    cameras: (c.Camera,),
}

_OF_1_0 = (
    *(signals, scripts, timers, nav_maps, navigation, avoidance, movement, path_follow),
    *(tweens, areas, state_machines, animation, cameras),
)


@dataclasses.dataclass(eq=False)
class System:
    name: str
    run: Callable[[], object]
    count: Callable[[State], int] | None = None
    """None for a user's system, whose queries are counted instead."""
    always: bool = False
    enabled: bool = True
    follows: str | None = None
    """The system that it was placed after."""
    yields_name: bool = False
    """It was added since 1.0, so a game may have a system of its name."""
    unlisted: bool = False
    """Such a one is neither listed nor timed until it has had something to work on."""
    serves_unpaused: bool = False
    """It runs in a pause while there are `State.unpaused` nodes."""
    needs: tuple[type, ...] = ()
    """A plain step leaves it out until the world has one of these components or resources."""


_is_enabled = attrgetter("enabled")


class Schedule:
    def __init__(self, state: State) -> None:
        self._state = state
        self.systems: list[System] = []
        self.stopwatch: Callable[[Iterable[System]], None] | None = None
        """While profiling, this runs the systems."""
        self._met: set[type] = set()
        """It never shrinks, since a failed restore gives back resources without a word."""
        self._under_way: list[System] = []
        self._calls: list[Callable[[], object] | None] = []
        """For each of those, None if it is off or lacks what it needs."""
        state.store.on_new_type = self._wake
        self.reset()

    def reset(self) -> None:
        """Go back to the built-in systems alone."""
        self.systems = [
            System(
                fn.__name__,
                MethodType(fn, self._state),  # Unlike a partial, it is called with no detour.
                count,
                always=fn in ALWAYS,
                yields_name=fn not in _OF_1_0,
                unlisted=fn not in _OF_1_0,
                serves_unpaused=fn in (signals, scripts),
                needs=_NEEDS.get(fn, ()),
            )
            for fn, count in BUILT_IN.items()
        ]

    def names(self) -> list[str]:
        return [system.name for system in self.systems if self._is_listed(system)]

    def run(self, paused: bool) -> None:
        # The list is replaced and never changed, so a system may add or remove others.
        if paused:
            self._run(filter(self._runs_in_a_pause, self.systems))
        elif self.stopwatch is not None:
            self._run(filter(_is_enabled, self.systems))
        else:
            if self._under_way is not self.systems:
                self._under_way = self.systems
                self._wake()
            for run in filter(None, self._calls):
                run()

    def enable(self, name: str, enabled: bool) -> None:
        self.find(name).enabled = enabled
        self._wake()

    def run_one(self, name: str) -> None:
        self._run([self.find(name)])

    def find(self, name: str) -> System:
        for system in self.systems:
            if system.name == name or (system.yields_name and PREFIX + system.name == name):
                return system
        hint = suggest(name, self.names())
        raise KeepError(f'There is no system "{name}".{hint}')

    def has(self, name: str) -> bool:
        return any(system.name == name and not system.yields_name for system in self.systems)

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
        for other in self.systems:
            if other.name == system.name:
                other.name = PREFIX + other.name
        self.systems = [*self.systems[:place], system, *self.systems[place:]]

    def remove(self, name: str) -> None:
        gone = self.find(name)
        self.enable(name, False)
        self.systems = [system for system in self.systems if system is not gone]

    def _runs_in_a_pause(self, system: System) -> bool:
        has_work = system.always or (system.serves_unpaused and bool(self._state.unpaused))
        return system.enabled and has_work

    def _wake(self) -> None:
        """In place, so that it counts for the rest of a step that is under way."""
        self._met.update(self._state.store.indexes, self._state.resources)
        self._calls[:] = [each.run if self._is_awake(each) else None for each in self._under_way]

    def _is_awake(self, system: System) -> bool:
        return system.enabled and not (system.needs and self._met.isdisjoint(system.needs))

    def _run(self, systems: Iterable[System]) -> None:
        if self.stopwatch is not None:
            self.stopwatch(self._to_time(systems))
            return
        for system in systems:
            system.run()

    def _to_time(self, systems: Iterable[System]) -> Iterator[System]:
        for system in systems:
            if self._is_listed(system):
                yield system
            else:
                system.run()

    def _is_listed(self, system: System) -> bool:
        if system.unlisted and system.count is not None and system.count(self._state):
            system.unlisted = False
        return not system.unlisted

    def _behind(self, name: str) -> int:
        """The place after a system, and after those that were put after it earlier."""
        family, place = {name}, self.systems.index(self.find(name)) + 1
        for index, system in enumerate(self.systems[place:], place):
            if system.follows in family:
                family.add(system.name)
                place = index + 1
        return place
