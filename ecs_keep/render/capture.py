"""Pictures of a world, with no window."""

import io
from pathlib import Path

from PIL import Image

from ecs_keep.assets.cache import write_whole
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.opengl import offscreen
from ecs_keep.render.renderer import Overlay, Renderer
from ecs_keep.world import World, state_in

# A GIF counts in hundredths of a second, and this divides both those and 60 steps.
_GIF_FRAMES_PER_SECOND = 20


def take_picture(renderer: Renderer, size: tuple[int, int], overlay: Overlay | None) -> Image.Image:
    with offscreen() as gpu:
        screen = gpu.begin(size, offscreen=True)
        renderer.paint(gpu, screen, Poses(renderer.state.store.transforms), overlay)
        return gpu.read(size)


def save_png(picture: Image.Image, path: Path) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_whole(path, encoded.getvalue())


class Gif:
    """A moving picture of a world. Call `film` before the first step and after each."""

    def __init__(
        self, world: World, size: tuple[int, int] = (640, 360), overlay: Overlay | None = None
    ) -> None:
        self._world, self._size, self._overlay = world, size, overlay
        self._frames: list[Image.Image] = []
        self._steps = 0

    def film(self) -> None:
        state = state_in(self._world)
        while len(self._frames) * state.steps_per_second <= self._steps * _GIF_FRAMES_PER_SECOND:
            picture = take_picture(state.resource(Renderer), self._size, self._overlay)
            # Pixel art has few colours, and this method then keeps each of them exactly.
            self._frames.append(picture.quantize(256, Image.Quantize.MAXCOVERAGE))
        self._steps += 1

    def save(self, path: Path) -> None:
        first, *rest = self._frames
        encoded, duration = io.BytesIO(), 1000 // _GIF_FRAMES_PER_SECOND
        first.save(encoded, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
        write_whole(path, encoded.getvalue())
