"""The `screen_effects` system: shakes and fades, which belong to the view and to no node."""

import copy
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import msgspec

from ecs_keep.core import BuiltIn, Node, about, checked, checker
from ecs_keep.core.fields import Rgba
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import EPSILON, State, state_of
from ecs_keep.runtime.verb import verb

_Amount: TypeAlias = Annotated[float, about("", ge=0)]
Tint: TypeAlias = tuple[_Amount, _Amount, _Amount, _Amount]
"""Red, green and blue, premultiplied by the alpha that follows. Each is from 0 to 1."""

CLEAR = (0.0, 0.0, 0.0, 0.0)

_check_amount, _check_color = checker(_Amount), checker(Rgba)


class Shake(msgspec.Struct, BuiltIn):
    strength: _Amount = 0.0
    seconds: _Amount = 0.0
    left: _Amount = 0.0

    @property
    def reach(self) -> float:
        """How far the view may be thrown now."""
        return self.strength * self.left / self.seconds if self.seconds else 0.0


class Fade(msgspec.Struct, BuiltIn):
    start: Tint = CLEAR
    end: Tint = CLEAR
    seconds: _Amount = 0.0
    left: _Amount = 0.0
    listener: Node | None = None
    """Who has yet to hear `fade:ended`."""

    @property
    def tint(self) -> Tint:
        share = self.left / self.seconds if self.seconds else 0.0
        r, g, b, a = (to + (at - to) * share for at, to in zip(self.start, self.end, strict=True))
        return r, g, b, a


class EffectsData(msgspec.Struct, BuiltIn):
    shake: Shake | None = None
    fade: Fade | None = None


class ScreenEffects(SavedResource[EffectsData], saved_as="screen_effects", data=EffectsData):
    shake: Shake | None = None
    fade: Fade | None = None

    def advance(self) -> None:
        state, shake, fade = self.state, self.shake, self.fade
        if shake is not None and not state.paused:
            shake.left -= state.dt
            self.shake = shake if shake.left > EPSILON else None
        if fade is not None:
            fade.left = fade.left - state.dt if fade.left - state.dt > EPSILON else 0.0
            if not fade.left and fade.listener is not None:
                state.signals.send(fade.listener, "fade:ended", sender=fade.listener)
                fade.listener = None
            self.fade = fade if fade.left or fade.end != CLEAR else None

    def outlast_scene(self) -> bool:
        """The new scene fades in as the old one faded out."""
        self.shake = None
        if (fade := self.fade) is not None:
            self.fade = Fade(fade.tint, CLEAR, fade.seconds, fade.seconds)
        return True

    def snapshot(self) -> EffectsData:
        return EffectsData(copy.copy(self.shake), copy.copy(self.fade))

    def restore(self, data: EffectsData) -> None:
        self.shake, self.fade = copy.copy(data.shake), copy.copy(data.fade)


def screen_effects(state: State) -> None:
    """It runs while the world is paused too, so that a pause menu can fade out."""
    if ScreenEffects in state.resources:
        state.resource(ScreenEffects).advance()


@verb
def shake(node: Node, strength: float, seconds: float) -> None:
    """Shake the view by up to so many units, dying away. A stronger shake under way goes on."""
    strength = checked(_check_amount, strength, "shake: the strength")
    seconds = checked(_check_amount, seconds, "shake: the seconds")
    effects = state_of(node).resource(ScreenEffects)
    if effects.shake is None or effects.shake.reach <= strength:
        effects.shake = Shake(strength, seconds, seconds)


@verb
def fade_to(node: Node, color: Sequence[int], seconds: float) -> None:
    """Cover the view with a colour, or clear it with an alpha of 0. Then hear `fade:ended`."""
    red, green, blue, alpha = (*checked(_check_color, color, "fade_to: the color"), 255)[:4]
    seconds = checked(_check_amount, seconds, "fade_to: the seconds")
    cover = alpha / 255
    end = red / 255 * cover, green / 255 * cover, blue / 255 * cover, cover
    effects = state_of(node).resource(ScreenEffects)
    start = CLEAR if effects.fade is None else effects.fade.tint
    effects.fade = Fade(start, end, seconds, seconds, node)
