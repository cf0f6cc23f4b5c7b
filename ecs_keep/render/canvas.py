"""The `Canvas` that a drawer is given."""

import os
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ecs_keep.assets.sprite_sheets import region_of
from ecs_keep.components.sprites import CENTER, WHITE
from ecs_keep.core import Node, Pair, Vec2, as_number, as_point, as_text, checked, checker
from ecs_keep.core.fields import FileName, Rgba
from ecs_keep.render import quads
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import Lens, View
from ecs_keep.runtime.state import State
from ecs_keep.text.blocks import Block
from ecs_keep.text.faces import PIXEL_FACE, read_face

_check_color = checker(Rgba)
_check_file = checker(FileName)
_check_align = checker(Literal["left", "center", "right"] | None)
_check_points = checker(tuple[Vec2, ...])


class ViewCanvas:
    """Checks a drawer's arguments and takes them to pixels. `Canvas` describes each method."""

    def __init__(
        self, state: State, textures: Textures, draws: DrawList, view: View, poses: Poses
    ) -> None:
        self._state, self._textures = state, textures
        self._draws, self._view, self._poses = draws, view, poses

    def call_drawers(self, over_hud: bool) -> None:
        for drawer, is_over_hud in self._state.drawers:
            if is_over_hud == over_hud:
                drawer(self._state.store.world, self)

    @property
    def view_size(self) -> Vec2:
        return self._view.size

    def position_of(self, node: Node) -> Vec2:
        x, y, *_ = self._poses.of(checked(checker(Node), node, "canvas.position_of: the node"))
        return Vec2(x, y)

    def line(
        self,
        start: Pair,
        end: Pair,
        color: Sequence[int] = WHITE,
        *,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        lens = self._lens(screen)
        first = lens.to_pixels(as_point(start, "canvas.line: the start"))
        last = lens.to_pixels(as_point(end, "canvas.line: the end"))
        self._draws.line(first, last, _color(color, "line"), _thickness(width, lens, "line"))

    def rect(
        self,
        top_left: Pair,
        size: Pair,
        color: Sequence[int] = WHITE,
        *,
        filled: bool = True,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        lens, corner = self._lens(screen), as_point(top_left, "canvas.rect: the top left")
        x0, y0 = lens.to_pixels(corner)
        x1, y1 = lens.to_pixels(corner + as_point(size, "canvas.rect: the size"))
        edges = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        if filled:
            self._draws.box(edges, _color(color, "rect"))
        else:
            self._draws.frame(edges, _color(color, "rect"), _thickness(width, lens, "rect"))

    def circle(
        self,
        center: Pair,
        radius: float,
        color: Sequence[int] = WHITE,
        *,
        filled: bool = True,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        lens = self._lens(screen)
        middle = lens.to_pixels(as_point(center, "canvas.circle: the center"))
        reach = max(as_number(radius, "canvas.circle: the radius"), 0) * lens.scale
        band = reach if filled else _thickness(width, lens, "circle")
        self._draws.rings(np.array([middle]), np.array([reach]), _color(color, "circle"), band)

    def polygon(
        self,
        points: Sequence[Pair],
        color: Sequence[int] = WHITE,
        *,
        filled: bool = True,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        lens, tint = self._lens(screen), _color(color, "polygon")
        given = checked(_check_points, points, "canvas.polygon: the points")
        corners = [lens.to_pixels(as_point(point, "canvas.polygon: a point")) for point in given]
        if filled:
            self._draws.fill(corners, tint)
        elif corners:
            starts, band = np.array(corners), _thickness(width, lens, "polygon")
            self._draws.lines(starts, np.roll(starts, -1, axis=0), tint, band)

    def text(
        self,
        text: str,
        position: Pair,
        color: Sequence[int] = WHITE,
        *,
        size: float = 8,
        anchor: Pair = CENTER,
        screen: bool = False,
        font: str | os.PathLike[str] | None = None,
        width: float | None = None,
        align: Literal["left", "center", "right"] | None = None,
    ) -> None:
        lens = self._lens(screen)
        block = Block(
            PIXEL_FACE if font is None else self._state.assets.load(_file(font, "text"), read_face),
            as_text(text, "canvas.text: the text"),
            as_number(size, "canvas.text: the size"),
            as_point(anchor, "canvas.text: the anchor"),
            None if width is None else as_number(width, "canvas.text: the width"),
            checked(_check_align, align, "canvas.text: align"),
        )
        at = lens.to_pixels(as_point(position, "canvas.text: the position"))
        self._draws.write(block, at, _color(color, "text"), lens.scale)

    def image(
        self,
        texture: str | os.PathLike[str],
        position: Pair,
        color: Sequence[int] = WHITE,
        *,
        region: str = "",
        size: Pair | None = None,
        anchor: Pair = CENTER,
        rotation: float = 0,
        screen: bool = False,
    ) -> None:
        lens, file = self._lens(screen), _file(texture, "image")
        crop = region_of(
            self._state.assets, file, as_text(region, "canvas.image: the region"), None
        )
        width, height = crop[2:] if size is None else as_point(size, "canvas.image: the size")
        across, down = as_point(anchor, "canvas.image: the anchor")
        edges = -across * width, -down * height, (1 - across) * width, (1 - down) * height
        row = quads.box(
            edges, quads.ink(_color(color, "image")), self._textures.patch(file, region)
        )
        x, y = lens.to_pixels(as_point(position, "canvas.image: the position"))
        turn = as_number(rotation, "canvas.image: the rotation")
        self._draws.add(quads.placed(quads.batch([row]), x, y, turn, lens.scale, lens.scale))

    def _lens(self, screen: bool) -> Lens:
        return self._view.hud if screen else self._view.world


def _color(color: Sequence[int], method: str) -> tuple[int, ...]:
    tint: tuple[int, ...] = checked(_check_color, color, f"canvas.{method}: the color")
    return tint


def _file(name: str | os.PathLike[str], method: str) -> str:
    return str(checked(_check_file, name, f"canvas.{method}: the file"))


def _thickness(width: float, lens: Lens, method: str) -> float:
    """In pixels, and at least one, or a line would break up when the view is far out."""
    return max(as_number(width, f"canvas.{method}: the width") * lens.scale, 1)
