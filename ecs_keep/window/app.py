"""The arcade window. It turns events into plain names and places for a `Screen`."""

import sys
import time
from collections.abc import Callable
from typing import Any

import arcade
import pyglet
from PIL.Image import Image
from pyglet.window import key

from ecs_keep.core import Vec2
from ecs_keep.render.gpu import Gpu
from ecs_keep.window.audio import Sounds
from ecs_keep.window.gamepads import Gamepads
from ecs_keep.window.keyboard import BUTTONS, key_name
from ecs_keep.window.screen import Screen

_SHORTEST_FRAME = 1 / 144  # Where the display sets no pace of its own.
_USUAL_DPI = 96
_X11_KEY_EVENTS = (2, 3)  # KeyPress and KeyRelease.

pyglet.options.dpi_scaling = "real"  # Sizes and the pointer are in pixels, on every system.

if sys.platform == "win32":
    from pyglet.libs.win32 import constants
    from pyglet.window.win32 import Win32EventHandler


class Window(arcade.Window):
    def __init__(self, size: tuple[int, int]) -> None:
        self._showing: Screen | None = None
        self._down: dict[object, str] = {}
        """The name of each key and button that is down, by its scan code if that is known."""
        self._scan_code: int | None = None
        """Of the key event under way. pyglet passes on only what the layout makes of it."""
        # A whole multiple, so that every desktop shows the same view, and pixel art is even.
        density = max(int(pyglet.display.get_display().get_default_screen().get_scale()), 1)
        # Hidden until there is something to show: a scene may take a while to build.
        super().__init__(
            size[0] * density,
            size[1] * density,
            title="ecs-keep",
            resizable=True,
            antialiasing=False,
            vsync=True,
            visible=False,
            update_rate=_SHORTEST_FRAME,
            draw_rate=_SHORTEST_FRAME,
        )
        self.sounds = Sounds()
        self._last_update: float | None = None

    def run_screen(
        self, screen: Screen, title: str | None = None, icon: Image | None = None
    ) -> None:
        """Show a screen until it is over, or the window is closed."""
        self._gpu, self._showing, self._title, self._icon = Gpu(self.ctx), screen, title, icon
        gamepads = Gamepads(screen.key, screen.tilt)
        try:
            self._show_icon()
            self._follow(screen)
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
        self._follow(self._showing)
        if self._showing.over:
            pyglet.app.exit()

    def _follow(self, screen: Screen) -> None:
        if (title := self._title or screen.title) != self.caption:
            self.set_caption(title)
        if screen.fullscreen != self.fullscreen:
            # The window may be made anew, and so miss the releases and lose its icon.
            self.on_deactivate()
            self.set_fullscreen(screen.fullscreen)
            self._show_icon()

    def _show_icon(self) -> None:
        if (icon := self._icon) is not None:
            self.set_icon(
                pyglet.image.ImageData(*icon.size, "RGBA", icon.tobytes(), -4 * icon.width)
            )

    def on_draw(self) -> None:
        width, height = self.get_framebuffer_size()
        if self._showing is not None and width > 0 and height > 0:
            screen = self._gpu.begin((width, height), offscreen=False)
            self._showing.draw(self._gpu, screen, max(self.dpi / _USUAL_DPI, 1))

    if sys.platform == "win32":

        @Win32EventHandler(constants.WM_KEYDOWN)
        @Win32EventHandler(constants.WM_KEYUP)
        @Win32EventHandler(constants.WM_SYSKEYDOWN)
        @Win32EventHandler(constants.WM_SYSKEYUP)
        def _event_key(self, message: int, virtual_key: int, details: int) -> int | None:
            self._scan_code = details >> 16 & 0x1FF  # With the bit that tells arrows from the pad.
            try:
                return super()._event_key(message, virtual_key, details)
            finally:
                self._scan_code = None

    def dispatch_platform_event(self, event: Any) -> None:
        self._dispatch_x11(event, super().dispatch_platform_event)

    def dispatch_platform_event_view(self, event: Any) -> None:
        self._dispatch_x11(event, super().dispatch_platform_event_view)

    def _dispatch_x11(self, event: Any, dispatch: Callable[[Any], None]) -> None:
        if event.type in _X11_KEY_EVENTS:
            self._scan_code = event.xkey.keycode - 8
            # pyglet tells repeats by symbol, and so loses a key whose release it did not know.
            self.pressed_keys: set[int] = set()
        dispatch(event)

    def on_key_press(self, symbol: int | None, modifiers: int) -> None:
        if symbol is not None:  # macOS has no symbol for some keys.
            self._press(self._scan_code or symbol, key_name(symbol, self._scan_code))

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        self._release(self._scan_code or symbol)

    def on_deactivate(self) -> None:
        """The releases of all that is down will go to another window."""
        for code in list(self._down):
            self._release(code)

    def on_text(self, text: str) -> None:
        if self._showing is not None and text.isprintable():
            self._showing.text(text)

    def on_text_motion(self, motion: int) -> None:
        if self._showing is not None and motion == key.MOTION_BACKSPACE:
            self._showing.text("\b")

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        if self._showing is not None:
            self._showing.point(Vec2(x, self.height - 1 - y))

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        if button in BUTTONS:
            self._press(BUTTONS[button], BUTTONS[button])

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._release(BUTTONS.get(button))

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        if self._showing is not None:
            # pyglet turns macOS's wheel over, as it does the pointer's y.
            self._showing.wheel(-scroll_y if sys.platform == "darwin" else scroll_y)

    def _press(self, code: object, name: str) -> None:
        if code not in self._down and self._showing is not None:  # Else the key is repeating.
            self._down[code] = name
            self._showing.key(name, True)

    def _release(self, code: object) -> None:
        name = self._down.pop(code, None)
        if name and self._showing is not None and name not in self._down.values():  # Two shifts.
            self._showing.key(name, False)
