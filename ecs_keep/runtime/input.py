"""Actions, and the keys and buttons behind them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Pair, Vec2, as_number, as_point, as_text
from ecs_keep.runtime.keys import STANDS_IN_FOR, as_key

DIRECTIONS = {"left": Vec2(-1, 0), "right": Vec2(1, 0), "up": Vec2(0, -1), "down": Vec2(0, 1)}
_WAYS = {(x, y): Vec2(x, y).normalized() for x in (-1, 0, 1) for y in (-1, 0, 1)}

_DEFAULT_BINDINGS = {
    "left": ("a", "left", "pad_left"),
    "right": ("d", "right", "pad_right"),
    "up": ("w", "up", "pad_up"),
    "down": ("s", "down", "pad_down"),
    "jump": ("space", "pad_a"),
    "use": ("e", "pad_x"),
    "click": ("mouse_left",),
    "right_click": ("mouse_right",),
    "accept": ("enter", "space", "pad_a"),
}

Extra = Literal["accept", "last_key", "tilt", "view_size"]


class InputFrame(msgspec.Struct, BuiltIn, frozen=True):
    """All that one step can learn from the player."""

    held: tuple[str, ...] = ()
    pressed: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    pointer: Vec2 = Vec2()
    screen_pointer: Vec2 = Vec2()
    wheel: float = 0.0
    last_key: str | None = None
    tilt: Vec2 = Vec2()
    view_size: Vec2 | None = None
    taken: tuple[str, ...] = ()
    """Held, but a widget used the press."""
    held_at_pause: tuple[str, ...] | None = None
    """What the game saw held before it was paused. None unless the last step was a paused one."""


class Input:
    """What the player is doing. The window feeds it, and so can a test.

    A press or release shows from that moment until the end of the next step to begin.
    """

    def __init__(self) -> None:
        self._bindings = dict(_DEFAULT_BINDINGS)
        self._used: set[Extra] = set()
        self._keys: set[str] = set()
        self._held_by_keys: frozenset[str] = frozenset()
        self._stepping = False
        self._pressed_late: set[str] = set()
        self._released_late: set[str] = set()
        self._last_key: str | None
        self._last_key_late: str | None = None
        self._load(InputFrame())

    def press(self, action: str) -> None:
        """Start holding an action. Any name will do, bound to a key or not."""
        if as_text(action, "an action's name") not in self._held and action not in self._taken:
            self._held.add(action)
            (self._pressed_late if self._stepping else self._pressed).add(action)

    def release(self, action: str) -> None:
        """Stop holding an action."""
        self._taken.discard(action)
        if action in self._held:
            self._held.remove(action)
            (self._released_late if self._stepping else self._released).add(action)

    def press_key(self, key: str) -> None:
        """Hold a key down as a player does, and so press the actions that are bound to it."""
        key = as_key(key)
        self._keys.add(key)
        if self._stepping:
            self._last_key_late = key
        else:
            self._last_key = key
        self._follow_keys()

    def release_key(self, key: str) -> None:
        """Let go of a key."""
        self._keys.discard(as_key(key))
        self._follow_keys()

    def held(self, action: str) -> bool:
        """True from a press until its release."""
        if action == "accept":
            self._use_accept()
        return action in self._held

    def pressed(self, action: str) -> bool:
        """True for exactly one step after a press."""
        if action == "accept":
            self._use_accept()
        return action in self._pressed

    def released(self, action: str) -> bool:
        """True for exactly one step after a release, and again after a pause that it fell in."""
        if action == "accept":
            self._use_accept()
        return action in self._released

    def direction(self, analog: bool = False) -> Vec2:
        """Where `left`, `right`, `up` and `down` point: length 1, or zero.

        With `analog`, a stick that is tilted gives its own angle, and a length of up to 1.
        """
        if analog and any(self.tilt) and self._taken.isdisjoint(DIRECTIONS):
            return self._tilt
        held = self._held
        return _WAYS[("right" in held) - ("left" in held), ("down" in held) - ("up" in held)]

    def bind(self, action: str, *keys: str) -> None:
        """Put an action on these keys, in place of those that it had."""
        self.bindings = {as_text(action, "an action's name"): keys}

    @property
    def bindings(self) -> Mapping[str, Sequence[str]]:
        """A copy of each action's keys, fit for JSON. Setting it binds those that it names."""
        return dict(self._bindings)

    @bindings.setter
    def bindings(self, bindings: Mapping[str, Sequence[str]]) -> None:
        if not isinstance(bindings, Mapping) or not all(
            isinstance(keys, list | tuple) for keys in bindings.values()
        ):
            raise KeepError(f'input.bindings must be like {{"use": ["e"]}}, not {bindings!r}.')
        self._bindings |= {
            as_text(action, "an action's name"): tuple(as_key(key, action) for key in keys)
            for action, keys in bindings.items()
        }
        if "accept" in bindings:
            self._used.add("accept")

    @property
    def last_key(self) -> str | None:
        """The name of the key or button that was pressed since the last step, or None."""
        self._used.add("last_key")
        return self._last_key

    @last_key.setter
    def last_key(self, key: str | None) -> None:
        self._last_key = None if key is None else as_key(key)

    @property
    def tilt(self) -> Vec2:
        """The left stick's, of a length up to 1. Zero at rest."""
        self._used.add("tilt")
        return self._tilt

    @tilt.setter
    def tilt(self, tilt: Pair) -> None:
        tilt = as_point(tilt, "input.tilt")
        self._tilt = tilt if tilt.dot(tilt) <= 1 else tilt.normalized()

    @property
    def view_size(self) -> Vec2 | None:
        """The window's view, in view units. While it is None, panels go by the camera's."""
        self._used.add("view_size")
        return self._view_size

    @view_size.setter
    def view_size(self, size: Pair | None) -> None:
        self._view_size = None if size is None else as_point(size, "input.view_size")

    @property
    def pointer(self) -> Vec2:
        """In world units."""
        return self._pointer

    @pointer.setter
    def pointer(self, point: Pair) -> None:
        self._pointer = as_point(point, "input.pointer")

    @property
    def screen_pointer(self) -> Vec2:
        """In view units from the top left, as HUD labels are placed."""
        return self._screen_pointer

    @screen_pointer.setter
    def screen_pointer(self, point: Pair) -> None:
        self._screen_pointer = as_point(point, "input.screen_pointer")

    @property
    def wheel(self) -> float:
        """Notches turned since the last step; away from the player is positive."""
        return self._wheel

    @wheel.setter
    def wheel(self, notches: float) -> None:
        self._wheel = as_number(notches, "input.wheel")

    def _use_accept(self) -> None:
        """It shares Space with `jump`, so until it is asked for it stays out of the hashes."""
        if "accept" in self._used:
            return
        self._used.add("accept")
        is_held = "accept" in self._actions_on(self._keys)
        if self._last_key and "accept" in self._actions_on([self._last_key]):
            self._pressed.add("accept")
            (self._held if is_held else self._released).add("accept")
        if is_held:  # A key that was down before now presses nothing.
            self._held_by_keys |= {"accept"}

    def _actions_on(self, keys: Iterable[str]) -> frozenset[str]:
        keys = set(keys)
        for spare in keys & STANDS_IN_FOR.keys():
            if not any(spare in bound for bound in self._bindings.values()):
                keys.add(STANDS_IN_FOR[spare])
        actions = {action for action, bound in self._bindings.items() if keys.intersection(bound)}
        return frozenset(actions if "accept" in self._used else actions - {"accept"})

    def _follow_keys(self) -> None:
        """Only changes are passed on, so a game may press and release actions itself too."""
        before, self._held_by_keys = self._held_by_keys, self._actions_on(self._keys)
        for action in self._held_by_keys - before:
            self.press(action)
        for action in before - self._held_by_keys:
            self.release(action)

    def _load(self, frame: InputFrame) -> None:
        self._held = set(frame.held)
        self._pressed = set(frame.pressed)
        self._released = set(frame.released)
        self._pointer = frame.pointer
        self._screen_pointer = frame.screen_pointer
        self._wheel = frame.wheel
        self._last_key = frame.last_key
        self._tilt = frame.tilt
        self._view_size = frame.view_size
        self._taken = set(frame.taken)
        self._held_at_pause = frame.held_at_pause


class InputState(Input):
    """The input as the stepper, widgets, saves and the window work it."""

    def load(self, frame: InputFrame) -> None:
        self._load(frame)

    def replace_bindings(self, bindings: Mapping[str, Sequence[str]]) -> None:
        """Unlike setting `bindings`, this drops the actions that it does not name."""
        self._bindings = {action: tuple(keys) for action, keys in bindings.items()}

    def actions_on(self, keys: Iterable[str]) -> frozenset[str]:
        return self._actions_on(keys)

    def follow_keys(self) -> None:
        self._follow_keys()

    def settle_keys(self) -> None:
        """After rebinding: a key that is down does not press its new action."""
        self._held_by_keys |= self._actions_on(self._keys)

    def uses(self, extra: Extra) -> bool:
        """The window feeds these only to a game that uses them, as they enter its hashes."""
        return extra in self._used

    def use_for_widgets(self) -> None:
        self._use_accept()
        self._used |= {"last_key", "view_size"}

    def overrule(self, keys: set[str]) -> None:
        """Put real keys in place of a saved game's, with no press or release."""
        self._keys, self._held_by_keys = set(keys), self._actions_on(keys)
        bound = self._actions_on(key for keys in self._bindings.values() for key in keys)
        for saved in (self._held, self._pressed, self._released):
            saved -= bound
        self._taken &= self._held_by_keys
        self._held |= self._held_by_keys - self._taken

    def take(self, action: str) -> bool:
        """Keep a press from the game, up to its release. Gives whether there was one.

        Other actions that the same key may have pressed go with it, as `jump` does with `accept`.
        """
        if action not in self._pressed:
            return False
        for each in self._pressed & {action, *self._actions_on(self._bindings.get(action, ()))}:
            self._take(each)
        return True

    def take_all(self) -> None:
        for action in list(self._pressed):
            self._take(action)
        self._last_key = None

    def is_taken(self, action: str) -> bool:
        """Whether a press that was taken is still held."""
        return action in self._taken

    def _take(self, action: str) -> None:
        self._pressed.remove(action)
        if action in self._held:
            self._held.remove(action)
            self._taken.add(action)
        else:
            self._released.discard(action)

    def begin_step(self, paused: bool) -> None:
        self._stepping = True
        if paused and self._held_at_pause is None:
            self._held_at_pause = tuple(sorted((self._held | self._released) - self._pressed))
        elif not paused and self._held_at_pause is not None:
            self._released.update(set(self._held_at_pause) - self._held)
            self._held_at_pause = None

    def end_step(self) -> None:
        self._stepping = False
        self._wheel = 0.0
        self._last_key, self._last_key_late = self._last_key_late, None
        self._pressed, self._pressed_late = self._pressed_late, set()
        self._released, self._released_late = self._released_late, set()

    def frame(self, for_hash: bool = False) -> InputFrame:
        held, pressed, released, taken = (
            tuple(sorted(actions))
            for actions in (self._held, self._pressed, self._released, self._taken)
        )
        return InputFrame(
            held,
            pressed,
            released,
            self._pointer,
            self._screen_pointer,
            self._wheel,
            self._last_key,
            self._tilt,
            self._view_size,
            taken,
            None if for_hash else self._held_at_pause,  # Release 1.0's hashes lack it.
        )
