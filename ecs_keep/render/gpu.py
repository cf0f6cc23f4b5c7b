"""Puts batches of quads on a framebuffer. This is all the OpenGL there is."""

import itertools
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from arcade.gl import BufferDescription, Context, Framebuffer, Texture2D
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

from ecs_keep.core import KeepError
from ecs_keep.render import quads
from ecs_keep.render.atlas import ANY_PAGE, Page
from ecs_keep.render.quads import Quads
from ecs_keep.render.view import NUDGE, Area


class Gpu:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._program = context.program(
            vertex_shader=Path(__file__).with_name("quads.vert.glsl").read_text(),
            fragment_shader=Path(__file__).with_name("quads.frag.glsl").read_text(),
        )
        self._program["nudge"] = NUDGE
        self._buffer = context.buffer(reserve=4 * quads.WIDTH, usage="stream")
        names = ["xs", "ys", "us", "vs", "color", "source"]
        rows = BufferDescription(self._buffer, "4f 4f 4f 4f 4f 4f 1x4", names, instanced=True)
        self._geometry = context.geometry([rows], mode=context.TRIANGLE_STRIP)
        self._textures: weakref.WeakKeyDictionary[Page, tuple[Texture2D, int]]
        self._textures = weakref.WeakKeyDictionary()
        self._target: Framebuffer = context.screen
        self._offscreen: Framebuffer | None = None
        self._height = 0
        self._blank = context.texture((1, 1))

    def begin(self, size: tuple[int, int], offscreen: bool) -> Area:
        """Start a frame, on the window or else on a picture of any size. Gives its whole area."""
        self._context.gc()
        self._target = self._context.screen
        if offscreen:
            if self._offscreen is None or self._offscreen.size != size:
                self._offscreen = self._context.framebuffer(color_attachments=[self._new(size)])
            self._target = self._offscreen
        self._target.use(force=True)
        gl.glViewport(0, 0, *size)
        self._program["screen"], self._height = size, size[1]
        self._context.enable_only(self._context.BLEND)
        self._context.blend_func = self._context.ONE, self._context.ONE_MINUS_SRC_ALPHA
        gl.glEnable(gl.GL_SCISSOR_TEST)
        return Area(0, 0, *size)

    def clear(self, area: Area, color: tuple[int, ...]) -> None:
        self._clip(area)
        gl.glClearColor(*quads.ink(color[:3]))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def draw(self, batch: Quads, clip: Area) -> None:
        if not len(batch):
            return
        self._clip(clip)
        pictured = np.flatnonzero(batch[:, quads.PAGE] != ANY_PAGE)
        pages = batch[pictured, quads.PAGE].astype(int)
        turns = np.flatnonzero(np.diff(pages)) + 1
        runs = itertools.pairwise([0, *pictured[turns].tolist(), len(batch)])
        numbers = [*pages[:1].tolist(), *pages[turns].tolist()] or [ANY_PAGE]
        for (start, end), number in zip(runs, numbers, strict=True):
            (self._blank if number == ANY_PAGE else self._texture(Page.by_number[number])).use(0)
            self._buffer.orphan(batch[start:end].nbytes)
            self._buffer.write(_bytes_of(batch[start:end]))
            self._geometry.render(self._program, vertices=4, instances=end - start)

    def wait(self) -> None:
        """Return once all has really been drawn, so that drawing can be timed."""
        self._context.finish()

    def read(self, size: tuple[int, int]) -> Image.Image:
        """The frame so far, as a picture."""
        pixels = self._target.read(viewport=(0, 0, *size), components=4)
        return Image.frombytes("RGB", size, pixels, "raw", "RGBX", 0, -1)

    def _clip(self, area: Area) -> None:
        gl.glScissor(area.left, self._height - area.bottom, max(area.width, 0), max(area.height, 0))

    def _texture(self, page: Page) -> Texture2D:
        height, width = page.pixels.shape[:2]
        texture, revision = self._textures.get(page) or (self._new((width, height)), -1)
        if revision != page.revision:
            texture.write(_bytes_of(page.pixels))
            self._textures[page] = texture, page.revision
        return texture

    def _new(self, size: tuple[int, int]) -> Texture2D:
        if max(size) > (limit := self._context.info.MAX_TEXTURE_SIZE):
            raise KeepError(
                f"A picture of {size[0]} by {size[1]} pixels is too large for this machine's "
                f"OpenGL, whose limit is {limit} a side."
            )
        return self._context.texture(size)


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.data.cast("B")
