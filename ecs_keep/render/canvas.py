"""The `Canvas` that a drawer is given."""

from collections.abc import Sequence

import numpy as np

from ecs_keep.components.sprites import CENTER, WHITE
from ecs_keep.core import Node, Pair, Vec2, as_number, as_point, as_text, checked, checker
from ecs_keep.core.fields import Rgba
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.fonts import PIXEL_FONT
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.view import Lens, View

_check_color = checker(Rgba)
_check_points = checker(tuple[Vec2, ...])


class ViewCanvas:
    """Checks a drawer's marks and takes them to pixels. `Canvas` describes each method."""

    def __init__(self, marks: DrawList, view: View, poses: Poses) -> None:
        self._marks, self._view, self._poses = marks, view, poses

    @property
    def view_size(self) -> Vec2:
        return Vec2(self._view.area.width, self._view.area.height) / self._view.hud.scale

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
        self._marks.line(first, last, _color(color, "line"), _thickness(width, lens, "line"))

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
            self._marks.box(edges, _color(color, "rect"))
        else:
            self._marks.frame(edges, _color(color, "rect"), _thickness(width, lens, "rect"))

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
        self._marks.rings(np.array([middle]), np.array([reach]), _color(color, "circle"), band)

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
            self._marks.fill(corners, tint)
        elif corners:
            starts, band = np.array(corners), _thickness(width, lens, "polygon")
            self._marks.lines(starts, np.roll(starts, -1, axis=0), tint, band)

    def text(
        self,
        text: str,
        position: Pair,
        color: Sequence[int] = WHITE,
        *,
        size: float = 8,
        anchor: Pair = CENTER,
        screen: bool = False,
    ) -> None:
        lens = self._lens(screen)
        self._marks.write(
            PIXEL_FONT,
            as_text(text, "canvas.text: the text"),
            lens.to_pixels(as_point(position, "canvas.text: the position")),
            _color(color, "text"),
            as_number(size, "canvas.text: the size") * lens.scale,
            as_point(anchor, "canvas.text: the anchor"),
        )

    def _lens(self, screen: bool) -> Lens:
        return self._view.hud if screen else self._view.world


def _color(color: Sequence[int], method: str) -> tuple[int, ...]:
    tint: tuple[int, ...] = checked(_check_color, color, f"canvas.{method}: the color")
    return tint


def _thickness(width: float, lens: Lens, method: str) -> float:
    """In pixels, and at least one, or a line would break up when the view is far out."""
    return max(as_number(width, f"canvas.{method}: the width") * lens.scale, 1)
