"""Actions, and the keys and buttons behind them."""

import string

import msgspec

from ecs_keep.core import BuiltIn, KeepError, Pair, Vec2, as_number, as_point, as_text, suggest

KEY_NAMES = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace"),
    *("shift", "ctrl", "alt", "insert", "delete", "home", "end", "page_up", "page_down"),
    *("comma", "period", "slash", "minus", "equal", "semicolon"),
    *("mouse_left", "mouse_middle", "mouse_right"),
    *("pad_left", "pad_right", "pad_up", "pad_down", "pad_a", "pad_b", "pad_x", "pad_y"),
    *("pad_left_shoulder", "pad_right_shoulder", "pad_start", "pad_back"),
)

_DEFAULT_BINDINGS = {
    "left": ("a", "left", "pad_left"),
    "right": ("d", "right", "pad_right"),
    "up": ("w", "up", "pad_up"),
    "down": ("s", "down", "pad_down"),
    "jump": ("space", "pad_a"),
    "use": ("e", "pad_x"),
    "click": ("mouse_left",),
    "right_click": ("mouse_right",),
}


class InputFrame(msgspec.Struct, BuiltIn, frozen=True):
    """All that one step can learn from the player."""

    held: tuple[str, ...] = ()
    pressed: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    pointer: Vec2 = Vec2()
    screen_pointer: Vec2 = Vec2()
    wheel: float = 0.0


class Input:
    """What the player is doing. The window feeds it, and so can a test.

    A press or release shows from that moment until the end of the next step to begin.
    """

    def __init__(self) -> None:
        self._bindings = dict(_DEFAULT_BINDINGS)
        self._stepping = False
        self._pressed_late: set[str] = set()
        self._released_late: set[str] = set()
        self._load(InputFrame())

    def press(self, action: str) -> None:
        """Start holding an action. Any name will do, bound to a key or not."""
        if as_text(action, "an action's name") not in self._held:
            self._held.add(action)
            (self._pressed_late if self._stepping else self._pressed).add(action)

    def release(self, action: str) -> None:
        """Stop holding an action."""
        if action in self._held:
            self._held.remove(action)
            (self._released_late if self._stepping else self._released).add(action)

    def held(self, action: str) -> bool:
        """True from a press until its release."""
        return action in self._held

    def pressed(self, action: str) -> bool:
        """True for exactly one step after a press."""
        return action in self._pressed

    def released(self, action: str) -> bool:
        """True for exactly one step after a release."""
        return action in self._released

    def direction(self) -> Vec2:
        """Where `left`, `right`, `up` and `down` point: length 1, or zero."""
        held = self._held
        across, down = ("right" in held) - ("left" in held), ("down" in held) - ("up" in held)
        return Vec2(across, down).normalized()

    def bind(self, action: str, *keys: str) -> None:
        """Put an action on these keys, in place of those that it had."""
        names = tuple(as_text(key, f'a key for "{action}"').lower() for key in keys)
        for name in names:
            if name not in KEY_NAMES:
                hint = suggest(name, KEY_NAMES)
                raise KeepError(f'Cannot bind "{action}": no key is called "{name}".{hint}')
        self._bindings[as_text(action, "an action's name")] = names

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

    def _load(self, frame: InputFrame) -> None:
        self._held = set(frame.held)
        self._pressed = set(frame.pressed)
        self._released = set(frame.released)
        self._pointer = frame.pointer
        self._screen_pointer = frame.screen_pointer
        self._wheel = frame.wheel


class InputState(Input):
    """The input as the stepper, saves and the window work it."""

    def load(self, frame: InputFrame) -> None:
        self._load(frame)

    def actions_on(self, keys: set[str]) -> frozenset[str]:
        return frozenset(action for action, bound in self._bindings.items() if keys & set(bound))

    def overrule(self, held: frozenset[str]) -> None:
        """Put real keys in place of a saved game's, with no press or release."""
        for saved in (self._held, self._pressed, self._released):
            saved.difference_update(self._bindings)
        self._held.update(held)

    def begin_step(self) -> None:
        self._stepping = True

    def end_step(self) -> None:
        self._stepping = False
        self._wheel = 0.0
        self._pressed, self._pressed_late = self._pressed_late, set()
        self._released, self._released_late = self._released_late, set()

    def frame(self) -> InputFrame:
        held, pressed, released = (
            tuple(sorted(actions)) for actions in (self._held, self._pressed, self._released)
        )
        return InputFrame(held, pressed, released, self._pointer, self._screen_pointer, self._wheel)
