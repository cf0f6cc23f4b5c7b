"""Imports arcade, on a display or without one, and says plainly when there is no OpenGL."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecs_keep.components.errors import KeepError

if TYPE_CHECKING:
    import arcade

    from ecs_keep.window.app import Window
    from ecs_keep.window.gpu import Gpu

_PACKAGES = "libgl1 libglx-mesa0 libgl1-mesa-dri libfontconfig1 libegl1 libegl-mesa0"


class NoWindowError(KeepError):
    """This machine has no display, or no OpenGL."""


@contextlib.contextmanager
def _needing_opengl(purpose: str) -> Iterator[None]:
    """Wraps the opening of a window. What pyglet raises there varies with what is missing."""
    try:
        _import_arcade()
        yield
    except Exception as error:
        raise NoWindowError(
            f"Cannot {purpose}: OpenGL 3.3 is not available ({error or type(error).__name__}). "
            f"On Debian or Ubuntu, install {_PACKAGES}."
        ) from None


@contextlib.contextmanager
def open_window(size: tuple[int, int]) -> Iterator["Window"]:
    if not _has_display():
        raise NoWindowError("Cannot open a window: there is no display.")
    with _needing_opengl("open a window"):
        from ecs_keep.window.app import Window

        window = Window(size)
    try:
        yield window
    finally:
        window.close()


@contextlib.contextmanager
def offscreen() -> Iterator["Gpu"]:
    """A context of its own for pictures. A window that was in use is current again afterwards."""
    with _needing_opengl("take a picture"):
        import arcade

        previous = arcade.window_commands._window
        window = _hidden_window()
    _make_current(window)
    try:
        yield _gpu_of(window)
    finally:
        arcade.set_window(None)
        if previous is not None:
            _make_current(previous)


@functools.cache
def _hidden_window() -> "arcade.Window":
    import arcade
    import pyglet

    window = arcade.Window(64, 64, visible=False, antialiasing=False)
    # It must take no part in anyone's event loop, nor keep one running.
    pyglet.clock.unschedule(window._dispatch_frame)
    pyglet.app.windows.discard(window)
    return window


@functools.cache
def _gpu_of(window: "arcade.Window") -> "Gpu":
    from ecs_keep.window.gpu import Gpu

    return Gpu(window.ctx)


def _make_current(window: "arcade.Window") -> None:
    import arcade

    window.switch_to()
    arcade.set_window(window)
    arcade.ArcadeContext.activate(window.ctx)


def _import_arcade() -> None:
    # arcade chooses between a display and EGL once, as it is imported. Child processes must not
    # inherit the choice.
    use_egl = "ARCADE_HEADLESS" not in os.environ and not _has_display()
    if use_egl:
        os.environ["ARCADE_HEADLESS"] = "1"
    try:
        import arcade  # noqa: F401
    finally:
        if use_egl:
            del os.environ["ARCADE_HEADLESS"]


@functools.cache
def _has_display() -> bool:
    if os.environ.get("ARCADE_HEADLESS"):
        return False
    if sys.platform != "linux":
        return True
    # DISPLAY is often left set where its server cannot be reached, so ask the server.
    try:
        xlib = ctypes.CDLL("libX11.so.6")
    except OSError:
        return False
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    # Left open: a server that loses its last client resets, and refuses the next meanwhile.
    return xlib.XOpenDisplay(None) is not None
