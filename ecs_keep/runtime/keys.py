"""The names of keys and buttons. A key is named for its place on a US keyboard."""

import re
import string

from ecs_keep.core import KeepError, as_text, suggest

KEY_NAMES = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 25)),
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace"),
    *("shift", "ctrl", "alt", "insert", "delete", "home", "end", "page_up", "page_down"),
    *("comma", "period", "slash", "minus", "equal", "semicolon", "apostrophe", "grave"),
    *("left_bracket", "right_bracket", "backslash", "iso_backslash", "super", "menu"),
    *("caps_lock", "num_lock", "scroll_lock", "print_screen", "pause"),
    *(f"num_{digit}" for digit in string.digits),
    *("num_plus", "num_minus", "num_multiply", "num_divide", "num_period", "num_enter"),
    *("mouse_left", "mouse_middle", "mouse_right", "mouse_back", "mouse_forward"),
    *("pad_left", "pad_right", "pad_up", "pad_down", "pad_a", "pad_b", "pad_x", "pad_y"),
    *("pad_left_shoulder", "pad_right_shoulder", "pad_start", "pad_back", "pad_guide"),
    *("pad_left_trigger", "pad_right_trigger", "pad_left_stick", "pad_right_stick"),
)

STANDS_IN_FOR = {f"num_{name}": name for name in (*string.digits, "enter")}
"""Keys of the number pad that act as their namesakes, until they are bound themselves."""


def as_key(key: str, action: str | None = None) -> str:
    """A key that has no other name is `key_` and its code."""
    name = as_text(key, f'a key for "{action}"' if action else "a key's name").lower()
    if name not in KEY_NAMES and not re.fullmatch(r"key_[0-9]+", name):
        start = f'Cannot bind "{action}": no' if action else "No"
        raise KeepError(f'{start} key is called "{name}".{suggest(name, KEY_NAMES)}')
    return name


def on_gamepad(key: str) -> bool:
    return key.startswith("pad_")
