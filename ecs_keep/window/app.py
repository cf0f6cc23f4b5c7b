"""The arcade window. It turns events into plain names and places for a `Screen`."""

import time

import arcade
import pyglet
from pyglet.window import key, mouse

from ecs_keep.core import Vec2
from ecs_keep.render.gpu import Gpu
from ecs_keep.window.audio import Sounds
from ecs_keep.window.gamepads import Gamepads
from ecs_keep.window.screen import Screen

_SHORTEST_FRAME = 1 / 144  # Where the display sets no pace of its own.

_RENAMED = {
    **dict.fromkeys((key.LSHIFT, key.RSHIFT), "shift"),
    **dict.fromkeys((key.LCTRL, key.RCTRL), "ctrl"),
    **dict.fromkeys((key.LALT, key.RALT), "alt"),
    **dict.fromkeys((key.ENTER, key.NUM_ENTER), "enter"),
    key.PAGEUP: "page_up",
    key.PAGEDOWN: "page_down",
}
_BUTTONS = {mouse.LEFT: "mouse_left", mouse.MIDDLE: "mouse_middle", mouse.RIGHT: "mouse_right"}


def key_name(symbol: int) -> str:
    plain: str = key.symbol_string(symbol).removeprefix("NUM_").lstrip("_").lower()
    return _RENAMED.get(symbol, plain)


class Window(arcade.Window):
    def __init__(self, size: tuple[int, int]) -> None:
        self._showing: Screen | None = None
        # Hidden until there is something to show: a scene may take a while to build.
        super().__init__(
            *size,
            title="ecs-keep",
            resizable=True,
            antialiasing=False,
            vsync=True,
            visible=False,
            update_rate=_SHORTEST_FRAME,
            draw_rate=_SHORTEST_FRAME,
        )
        self.sounds = Sounds()
        self._keys_down: dict[int, str] = {}
        self._last_update: float | None = None

    def run_screen(self, screen: Screen) -> None:
        """Show a screen until it is over, or the window is closed."""
        self._gpu, self._showing = Gpu(self.ctx), screen
        gamepads = Gamepads(screen.key)
        try:
            self.set_caption(screen.title)
            self.set_visible(True)
            arcade.run()
        finally:
            self._showing = None
            pyglet.app.event_loop.is_running = False  # An error leaves it set.
            for each in (gamepads, self.sounds, screen):
                each.close()

    def close(self) -> None:
        pyglet.clock.unschedule(self._dispatch_frame)
        super().close()

    def on_close(self) -> None:
        pyglet.app.exit()

    def on_update(self, delta_time: float) -> None:
        if self._showing is None:
            return
        now = time.perf_counter()
        elapsed, self._last_update = now - (self._last_update or now), now
        self._showing.update(elapsed)
        if self._showing.title != self.caption:
            self.set_caption(self._showing.title)
        if self._showing.over:
            pyglet.app.exit()

    def on_draw(self) -> None:
        width, height = self.get_framebuffer_size()
        if self._showing is not None and width > 0 and height > 0:
            self._showing.draw(self._gpu, self._gpu.begin((width, height), offscreen=False))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self._keys_down[symbol] = key_name(symbol)
        self._send(key_name(symbol), True)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        name = self._keys_down.pop(symbol, None)
        if name is not None and name not in self._keys_down.values():  # Such as the other shift.
            self._send(name, False)

    def on_deactivate(self) -> None:
        """The releases of keys that are down will go to another window."""
        for symbol in list(self._keys_down):
            self.on_key_release(symbol, 0)

    def on_text(self, text: str) -> None:
        if self._showing is not None and text.isprintable():
            self._showing.text(text)

    def on_text_motion(self, motion: int) -> None:
        if self._showing is not None and motion == key.MOTION_BACKSPACE:
            self._showing.text("\b")

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        if self._showing is not None:
            self._showing.point(Vec2(x, self.height - 1 - y) * self.get_pixel_ratio())

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        self._send(_BUTTONS.get(button, ""), True)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._send(_BUTTONS.get(button, ""), False)

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        if self._showing is not None:
            self._showing.wheel(scroll_y)

    def _send(self, name: str, down: bool) -> None:
        if self._showing is not None:
            self._showing.key(name, down)
