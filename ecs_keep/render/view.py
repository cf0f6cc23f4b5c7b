"""Where the world and the HUD fall on the screen."""

import math
from typing import NamedTuple

from ecs_keep.components.cameras import Camera
from ecs_keep.core import Pair, Vec2
from ecs_keep.runtime.state import State
from ecs_keep.systems.cameras import confine
from ecs_keep.systems.physics.shapes import Box

NUDGE = 1 / 64
"""All is drawn this part of a pixel up and left, so that no edge ties on a pixel's centre."""

_DEFAULT = Camera()
_LEAST_FRAMED = Vec2(320.0, 180.0)


class Area(NamedTuple):
    """A rectangle of screen pixels, from the top left."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def holds(self, point: Pair) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def inset(self, across: int, down: int) -> "Area":
        left, top, width, height = self
        return Area(left + across, top + down, width - 2 * across, height - 2 * down)

    def cut_left(self, width: int) -> tuple["Area", "Area"]:
        """A strip, and the rest. So too for the other sides."""
        rest = self._replace(left=self.left + width, width=self.width - width)
        return self._replace(width=width), rest

    def cut_right(self, width: int) -> tuple["Area", "Area"]:
        rest, strip = self.cut_left(self.width - width)
        return strip, rest

    def cut_top(self, height: int) -> tuple["Area", "Area"]:
        rest = self._replace(top=self.top + height, height=self.height - height)
        return self._replace(height=height), rest

    def cut_bottom(self, height: int) -> tuple["Area", "Area"]:
        rest, strip = self.cut_top(self.height - height)
        return strip, rest

    def centered(self, width: int, height: int) -> "Area":
        left, top = self.left + (self.width - width) // 2, self.top + (self.height - height) // 2
        return Area(left, top, width, height)


class Lens(NamedTuple):
    """Takes some units to screen pixels: `x` and `y` are where their origin falls."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0

    def to_pixels(self, point: Pair) -> Vec2:
        return Vec2(self.x + point[0] * self.scale, self.y + point[1] * self.scale)

    def from_pixels(self, point: Pair) -> Vec2:
        return Vec2((point[0] - self.x) / self.scale, (point[1] - self.y) / self.scale)


class View(NamedTuple):
    area: Area
    """What is left of the screen after letterboxing."""
    world: Lens = Lens()
    hud: Lens = Lens()
    background: tuple[int, ...] = _DEFAULT.background
    rounding: Vec2 = Vec2()
    """The part of a pixel that snapping took from `world`."""

    @property
    def size(self) -> Vec2:
        """In view units."""
        return Vec2(self.area.width, self.area.height) / self.hud.scale

    def centered_on(self, point: Vec2) -> "View":
        return self._replace(world=_centered(self.area, point, self.world.scale, snap=True))

    def shifted(self, offset: Vec2) -> "View":
        """With the world moved by so many units, to the nearest pixel."""
        x, y, scale = self.world
        across, down = _snapped(offset * scale)
        return self._replace(world=Lens(x + across, y + down, scale))

    def seen(self) -> Box:
        """The part of the world that is in view."""
        area, back = self.area, self.world.from_pixels
        return (*back((area.left, area.top)), *back((area.right, area.bottom)))


def camera_view(state: State, camera: Camera, at: Vec2, screen: Area, density: int = 1) -> View:
    if camera.scaling == "letterbox":
        unit = min(screen.width / camera.width, screen.height / camera.extent)
        area = screen.centered(
            max(1, round(camera.width * unit)), max(1, round(camera.extent * unit))
        )
    else:
        unit, area = _whole_scale(screen, camera.extent, density), screen
    scale = unit * camera.zoom
    center = confine(state, at, Vec2(area.width, area.height) / scale)
    world = _centered(area, center, scale, camera.pixel_snap)
    rounding = Vec2(*_centered(area, center, scale, snap=False)[:2]) - world[:2]
    return View(area, world, Lens(area.left, area.top, unit), camera.background, rounding)


def framing_view(bounds: Box, screen: Area, density: int = 1) -> View:
    """The view of a scene that has no camera: all of it, at a whole scale if one is near."""
    left, top, right, bottom = bounds
    width, height = max(right - left, _LEAST_FRAMED.x), max(bottom - top, _LEAST_FRAMED.y)
    scale = min(screen.width / width, screen.height / height)
    if (whole := math.floor(scale / density) * density) >= 0.75 * scale:
        scale = whole
    world = _centered(screen, Vec2(left + right, top + bottom) / 2, scale, snap=True)
    unit = _whole_scale(screen, _DEFAULT.extent, density)
    return View(screen, world, Lens(screen.left, screen.top, unit))


def _whole_scale(screen: Area, extent: float, density: int) -> float:
    # Half-way between two scales, the smaller one hides nothing.
    return max(1, math.ceil(screen.height / density / extent - 0.5)) * density


def _centered(area: Area, center: Vec2, scale: float, snap: bool) -> Lens:
    origin = Vec2(area.left + area.width / 2, area.top + area.height / 2) - center * scale
    return Lens(*(_snapped(origin) if snap else origin), scale)


def _snapped(pixels: Vec2) -> Vec2:
    """Rounded as edges are."""
    return Vec2((pixels.x + 0.5 - NUDGE) // 1, (pixels.y + 0.5 - NUDGE) // 1)
