"""Names the keys by their place, whatever the layout and the modifiers."""

from pyglet.window import key, mouse

# PC scan codes, by the first of each run. Windows gives these, and X11 gives them plus 8.
_RUNS = {
    2: "1 2 3 4 5 6 7 8 9 0 minus equal",
    15: "tab q w e r t y u i o p left_bracket right_bracket",
    30: "a s d f g h j k l semicolon apostrophe grave shift backslash",
    44: "z x c v b n m comma period slash shift num_multiply alt space",
    71: "num_7 num_8 num_9 num_minus num_4 num_5 num_6 num_plus num_1 num_2 num_3 num_0 num_period",
    86: "iso_backslash",
}
PLACES = {
    code: name for first, names in _RUNS.items() for code, name in enumerate(names.split(), first)
}

# For the other keys, which no layout moves, and for macOS, whose symbols already go by place.
SYMBOLS = {
    **{
        symbol: name
        for name in (
            *PLACES.values(),
            *(f"f{number}" for number in range(1, 25)),
            *("left", "right", "up", "down", "enter", "escape", "backspace", "insert", "delete"),
            *("home", "end", "menu", "pause", "num_enter", "num_divide"),
        )
        if (symbol := getattr(key, f"_{name}" if name.isdigit() else name.upper(), None))
    },
    **dict.fromkeys((key.LSHIFT, key.RSHIFT), "shift"),
    **dict.fromkeys((key.LCTRL, key.RCTRL), "ctrl"),
    **dict.fromkeys((key.LALT, key.RALT, key.LOPTION, key.ROPTION), "alt"),
    **dict.fromkeys((key.LWINDOWS, key.RWINDOWS, key.LCOMMAND, key.RCOMMAND), "super"),
    key.PAGEUP: "page_up",
    key.PAGEDOWN: "page_down",
    key.BRACKETLEFT: "left_bracket",
    key.BRACKETRIGHT: "right_bracket",
    key.CAPSLOCK: "caps_lock",
    key.NUMLOCK: "num_lock",
    key.SCROLLLOCK: "scroll_lock",
    key.PRINT: "print_screen",
    key.NUM_ADD: "num_plus",
    key.NUM_SUBTRACT: "num_minus",
    key.NUM_DECIMAL: "num_period",
}

BUTTONS = {
    mouse.LEFT: "mouse_left",
    mouse.MIDDLE: "mouse_middle",
    mouse.RIGHT: "mouse_right",
    mouse.MOUSE4: "mouse_back",
    mouse.MOUSE5: "mouse_forward",
}


def key_name(symbol: int, scan_code: int | None = None) -> str:
    return PLACES.get(scan_code or 0) or SYMBOLS.get(symbol) or f"key_{scan_code or symbol}"
