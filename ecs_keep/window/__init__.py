"""Playing a scene in a window, and taking pictures of it. arcade is imported on first need."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Annotated

import msgspec

from ecs_keep.core import KeepError, checked, checker
from ecs_keep.core.fields import FileName
from ecs_keep.render.opengl import NoWindowError as NoWindowError
from ecs_keep.render.opengl import has_display, needing_opengl
from ecs_keep.scenes import Scene, being_read, scene_of
from ecs_keep.world import World, state_in

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecs_keep.window.app import Window
    from ecs_keep.window.screen import Screen
    from ecs_keep.window.session import Session

SIZE = (1280, 720)

_Side = Annotated[int, msgspec.Meta(ge=1, le=16384)]
_check_size = checker(tuple[_Side, _Side])
_host: ContextVar[Callable[..., object]] = ContextVar("host")


def play(
    scene: World | Callable[[World], object],
    size: Sequence[int] = SIZE,
    *,
    title: str | None = None,
    icon: str | os.PathLike[str] | None = None,
    fullscreen: bool = False,
    tools: bool | None = None,
) -> None:
    """Play a build function or a world in a window, until it is closed or the game quits.

    Without `tools`, the function keys are the game's and any error is raised. None means that
    they are on, except in a bundle.
    """
    pixels = checked(_check_size, size, "play: the size")
    title = checked(checker(str | None), title, "play: the title")
    picture = checked(checker(FileName | None), icon, "play: the icon")
    if not being_read:
        _host.get(play_scene)(
            scene if isinstance(scene, World) else scene_of(scene),
            size=pixels,
            title=title,
            icon=picture,
            fullscreen=bool(fullscreen),
            tools=not hasattr(sys, "frozen") if tools is None else tools,
        )


@contextlib.contextmanager
def hosted_by(host: Callable[..., object]) -> Iterator[None]:
    """While this lasts, `play` calls `host` in place of `play_scene`, as a bundle needs."""
    token = _host.set(host)
    try:
        yield
    finally:
        _host.reset(token)


def screenshot(world: World, size: Sequence[int] = SIZE, overlay: bool = False) -> Image:
    """The world as a window of that size would show it now, in RGB. It needs no display."""
    from ecs_keep.devtools.debug_draw import draw_overlay
    from ecs_keep.render.capture import take_picture
    from ecs_keep.render.renderer import Renderer

    if not isinstance(world, World):
        raise KeepError(f"screenshot needs a World, not {world!r}. Build one, and pass that.")
    pixels = checked(_check_size, size, "screenshot: the size")
    renderer = Renderer(state_in(world))
    try:
        return take_picture(renderer, pixels, draw_overlay if overlay else None)
    finally:
        renderer.close()


def play_scene(
    scene: Scene | World,
    *,
    size: tuple[int, int] = SIZE,
    seed: int = 0,
    steps: int | None = None,
    overlay: bool = False,
    watch: bool = False,
    on_world: Callable[[World], object] | None = None,
    title: str | None = None,
    icon: str | None = None,
    fullscreen: bool = False,
    tools: bool = True,
) -> World:
    """`play`, with the command line's options. Gives the world as it ended.

    `on_world` is given each fresh world before its first step. `steps` closes the window after
    that many. Raises `NoWindowError` before building anything if no window can open.
    """
    with contextlib.ExitStack() as stack:
        stack.callback(gc.unfreeze)
        with _loading():
            from ecs_keep.window.session import Session

            window = stack.enter_context(open_window(size))
            session = Session(scene, window.sounds, seed, steps, on_world, fullscreen)
            screen = _screen_for(session, tools, overlay, watch)
            picture = None if icon is None else state_in(session.world).assets.picture(icon)
        window.run_screen(screen, title, picture)
    state_in(session.world).quitting = False  # So that it can be played again.
    return session.world


def _screen_for(session: Session, tools: bool, overlay: bool, watch: bool) -> Screen:
    if tools:
        from ecs_keep.window.game_screen import GameScreen

        return GameScreen(session, overlay, watch)
    from ecs_keep.window.plain_screen import PlainScreen

    session.survives = ()  # There is nothing to show an error with.
    return PlainScreen(session)


def gallery() -> None:
    """Open the menu of demos, or raise `NoWindowError`."""
    with contextlib.ExitStack() as stack:
        stack.callback(gc.unfreeze)
        with _loading():
            from ecs_keep.window.gallery_screen import GalleryScreen

            window = stack.enter_context(open_window(SIZE))
        window.run_screen(GalleryScreen(window.sounds))


@contextlib.contextmanager
def open_window(size: tuple[int, int]) -> Iterator[Window]:
    if not has_display():
        raise NoWindowError("Cannot open a window: there is no display.")
    with needing_opengl("open a window"):
        from ecs_keep.window.app import Window

        window = Window(size)
    try:
        yield window
    finally:
        window.close()


@contextlib.contextmanager
def _loading() -> Iterator[None]:
    """Spare the garbage collector the libraries, which would slow the start and stall frames."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
        gc.freeze()
    finally:
        gc.set_threshold(*thresholds)
