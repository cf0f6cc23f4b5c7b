"""Pictures of a world, with no window."""

import io
from pathlib import Path

from PIL import Image

from ecs_keep.systems.assets import write_whole
from ecs_keep.window.opengl import offscreen
from ecs_keep.window.painter import Painter
from ecs_keep.window.poses import Poses
from ecs_keep.world import World

# A GIF counts in hundredths of a second, and this divides both those and 60 steps.
_GIF_FRAMES_PER_SECOND = 20


def take_picture(painter: Painter, size: tuple[int, int], overlay: bool) -> Image.Image:
    with offscreen() as gpu:
        screen = gpu.begin(size, offscreen=True)
        painter.paint(gpu, screen, Poses(painter.state.store.transforms), overlay)
        return gpu.read(size)


def save_png(picture: Image.Image, path: Path) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_whole(path, encoded.getvalue())


class Gif:
    """A moving picture of a world. Call `film` before the first step and after each."""

    def __init__(
        self, world: World, size: tuple[int, int] = (640, 360), overlay: bool = False
    ) -> None:
        self._world, self._size, self._overlay = world, size, overlay
        self._frames: list[Image.Image] = []
        self._steps = 0

    def film(self) -> None:
        state = self._world._state
        while len(self._frames) * state.steps_per_second <= self._steps * _GIF_FRAMES_PER_SECOND:
            picture = take_picture(state.part(Painter), self._size, self._overlay)
            # Pixel art has few colours, and this method then keeps each of them exactly.
            self._frames.append(picture.quantize(256, Image.Quantize.MAXCOVERAGE))
        self._steps += 1

    def save(self, path: Path) -> None:
        first, *rest = self._frames
        encoded, duration = io.BytesIO(), 1000 // _GIF_FRAMES_PER_SECOND
        first.save(encoded, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
        write_whole(path, encoded.getvalue())
