"""How a shake and a fade look."""

import math

from ecs_keep.core import Vec2
from ecs_keep.render import quads
from ecs_keep.render.quads import Quads
from ecs_keep.render.view import Area
from ecs_keep.runtime.state import State
from ecs_keep.systems.screen_effects import ScreenEffects

_ACROSS, _DOWN = 97, 71  # Radians a second. Neither keeps time with the other, or with the steps.


def shake_offset(state: State) -> Vec2:
    effects = state.resources.get(ScreenEffects)
    if effects is None or effects.shake is None or state.paused:
        return Vec2()
    reach: float = effects.shake.reach
    return Vec2(math.sin(state.time * _ACROSS), math.cos(state.time * _DOWN)) * reach


def fade_over(state: State, screen: Area) -> Quads:
    effects = state.resources.get(ScreenEffects)
    if effects is None or effects.fade is None:
        return quads.batch([])
    edges = screen.left, screen.top, screen.right, screen.bottom
    return quads.batch([quads.box(edges, effects.fade.tint)])
