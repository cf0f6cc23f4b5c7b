"""Gets an OpenGL context, on a display or without one, and says plainly when there is none."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ecs_keep.core import KeepError

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

    from ecs_keep.render.gpu import Gpu

_PACKAGES = "libgl1 libglx-mesa0 libgl1-mesa-dri libfontconfig1 libegl1 libegl-mesa0"


class NoWindowError(KeepError):
    """This machine has no display, or no OpenGL."""


_first_to_draw = functools.cache(os.getpid)


@contextlib.contextmanager
def needing_opengl(purpose: str) -> Iterator[None]:
    """Wraps the opening of a window. What pyglet raises there varies with what is missing."""
    if _first_to_draw() != os.getpid():  # The driver's threads were left behind, so it would hang.
        raise NoWindowError(
            f"Cannot {purpose} in a process that was forked after its parent had used OpenGL. "
            'Start it with multiprocessing.get_context("spawn").'
        )
    try:
        yield
    except Exception as error:
        raise NoWindowError(
            f"Cannot {purpose}: OpenGL 3.3 is not available ({error or type(error).__name__}). "
            f"On Debian or Ubuntu, install {_PACKAGES}."
        ) from None


@contextlib.contextmanager
def offscreen() -> Iterator["Gpu"]:
    """A context of its own for pictures. One that was in use is current again afterwards."""
    with needing_opengl("take a picture"):
        from arcade.gl import Context  # First, for arcade sets pyglet's options.
        from pyglet import gl

        previous, previous_wrapper = gl.current_context, Context.active
        window = _hidden_window()
    window.switch_to()
    try:
        yield _gpu_of(window)
    finally:
        Context.active = previous_wrapper
        if previous is not None:
            previous.set_current()


@functools.cache
def _hidden_window() -> "BaseWindow":
    import pyglet

    options: dict[str, Any] = {"major_version": 3, "minor_version": 3}
    window: BaseWindow
    if has_display():
        config = pyglet.gl.Config(**options)  # type: ignore[abstract]
        window = pyglet.window.Window(1, 1, visible=False, config=config)
    else:
        # pyglet's own switch to EGL is of no use once a game has imported arcade.
        from pyglet.display.headless import HeadlessDisplay
        from pyglet.gl.headless import HeadlessConfig
        from pyglet.window.headless import HeadlessWindow

        display = HeadlessDisplay()  # type: ignore[no-untyped-call]
        window = HeadlessWindow(1, 1, display=display, config=HeadlessConfig(**options))
    pyglet.app.windows.discard(window)  # It must not keep anyone's event loop running.
    return window


@functools.cache
def _gpu_of(window: "BaseWindow") -> "Gpu":
    from arcade.gl import provider

    from ecs_keep.render.gpu import Gpu

    provider.set_provider("opengl")
    return Gpu(provider.get_context(window))


@functools.cache
def has_display() -> bool:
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
