"""A player with no plan."""

import random

from ecs_keep.core import Vec2
from ecs_keep.systems.cameras import active_camera
from ecs_keep.systems.ui import layout
from ecs_keep.world import World, state_in

_STEPS_APART = 1, 20
_STEPS_HELD = 1, 1, 2, 5, 15, 40, 120


class RandomBot:
    """Holds and taps the keys of the game's actions, moves the pointer, and works the widgets."""

    def __init__(self, seed: int) -> None:
        self._chance = random.Random(f"bot {seed}")  # The world's own generator is the game's.
        self._step = self._next_move = 0
        self._release_at: dict[str, int] = {}

    def __call__(self, world: World) -> None:
        self._step += 1
        for key in [key for key, step in self._release_at.items() if step == self._step]:
            del self._release_at[key]
            world.input.release_key(key)
        if self._step >= self._next_move:
            self._next_move = self._step + self._chance.randint(*_STEPS_APART)
            self._move(world)

    def _move(self, world: World) -> None:
        chance, view = self._chance, layout.view_size(state_in(world))
        if chance.random() < 0.4 and (spots := list(world.widget_points().values())):
            self._point(world, chance.choice(spots))
            self._hold(world, "click", 1)
            return
        if chance.random() < 0.5:  # Now and then just off the view.
            self._point(world, Vec2(*(side * chance.uniform(-0.05, 1.05) for side in view)))
            world.input.wheel = chance.choice((-1, 0, 0, 0, 0, 1))
        self._hold(world, chance.choice(sorted(world.input.bindings)), chance.choice(_STEPS_HELD))

    def _hold(self, world: World, action: str, steps: int) -> None:
        if keys := [key for key in world.input.bindings[action] if key not in self._release_at]:
            key = self._chance.choice(keys)
            world.input.press_key(key)
            self._release_at[key] = self._step + steps

    def _point(self, world: World, spot: Vec2) -> None:
        state = state_in(world)
        world.input.screen_pointer = spot
        if found := active_camera(state):
            spot = found[1].center + (spot - layout.view_size(state) / 2) / found[1].zoom
        world.input.pointer = spot
