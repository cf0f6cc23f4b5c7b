"""Text, boxes and places to click, laid out afresh each frame, in the desktop's points."""

import itertools
import math
from collections.abc import Callable, Iterator

from ecs_keep.core import Vec2
from ecs_keep.devtools import theme
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.quads import Four
from ecs_keep.render.view import Area
from ecs_keep.text.blocks import Block
from ecs_keep.text.faces import Face, liberation
from ecs_keep.text.wrapping import each_line

Color = tuple[int, ...]
Action = Callable[[], object]

ROW = 18
PADDING = 10

BODY = liberation("Sans_Regular", 13, ROW, 14)
BOLD = liberation("Sans_Bold", 13, ROW, 14)
SMALL = liberation("Sans_Regular", 12, 16, 13)
MONO = liberation("Mono_Regular", 13, ROW, 14)


class Ui:
    """One frame of the tools. A click goes to what the last frame put under the pointer."""

    def __init__(
        self, pointer: Vec2 | None = None, marks: DrawList | None = None, scale: float = 1
    ) -> None:
        """`scale` is the pixels in a point. The pointer and the marks are in pixels."""
        self.marks, self.scale = marks or DrawList(), scale
        self.pointer = None if pointer is None else pointer / scale
        self._clickable: list[tuple[Area, Action | None]] = []

    def hovers(self, area: Area) -> bool:
        return self.pointer is not None and area.holds(self.pointer)

    def in_points(self, area: Area) -> Area:
        return Area(*(math.ceil(length / self.scale) for length in area))

    def in_pixels(self, area: Area) -> Area:
        left, top, right, bottom = map(round, self._edges(area))
        return Area(left, top, right - left, bottom - top)

    def click(self, point: Vec2) -> bool:
        """Gives whether a panel or a button took the click."""
        for area, action in reversed(self._clickable):
            if area.holds(point / self.scale):
                if action is not None:
                    action()
                return True
        return False

    def fill(self, area: Area, color: Color) -> None:
        self.marks.box(self._edges(area), color)

    def outline(self, area: Area, color: Color, width: int = 1) -> None:
        self.marks.frame(self._edges(area), color, round(width * self.scale))

    def panel(self, area: Area, color: Color = theme.PANEL) -> Area:
        """Gives the room inside it."""
        self.fill(area, color)
        self.outline(area, theme.RAISED)
        self._clickable.append((area, None))
        return area.inset(PADDING, PADDING)

    def button(self, area: Area, action: Action) -> None:
        self._clickable.append((area, action))
        if self.hovers(area):
            self.fill(area, theme.HOVER)

    def chip(self, label: str, area: Area, action: Action, lit: bool = False) -> None:
        """A small button."""
        self.fill(area, theme.CHOSEN if lit else theme.RAISED)
        self.text(label, area, theme.ACCENT if lit else theme.TEXT, align=0.5)
        self.button(area, action)

    def text(
        self, text: str, area: Area, color: Color = theme.TEXT, font: Face = BODY, align: float = 0
    ) -> Area:
        """One line, cut short to fit. `align` is 0 for left and 1 for right. Gives what is left."""
        if font.fitting(text, area.width) < len(text):
            text = text[: font.fitting(text, area.width - font.width("…"))].rstrip() + "…"
        width = round(font.width(text))
        if width <= area.width:
            left = area.left + round((area.width - width) * align)
            top = area.top + (area.height - font.line_height) // 2
            at = round(left * self.scale), round(top * self.scale)
            self.marks.write(Block(font, text, font.line_height), at, color, self.scale)
        return area.cut_left(width + 6)[1]

    def paragraph(self, lines: list[str], area: Area, color: Color, font: Face = BODY) -> None:
        for line, row in zip(lines, rows_of(area), strict=False):
            self.text(line, row, color, font)

    def arrow(self, area: Area, is_open: bool) -> None:
        """The mark of something that folds."""
        middle = Vec2(area.left + area.width / 2, area.top + area.height / 2)
        corners = ((-4, -2), (4, -2), (0, 3)) if is_open else ((-2, -4), (3, 0), (-2, 4))
        self.marks.fill([(middle + corner) * self.scale for corner in corners], theme.DIM)

    def _edges(self, area: Area) -> Four:
        scale = self.scale
        return area.left * scale, area.top * scale, area.right * scale, area.bottom * scale


def rows_of(area: Area, height: int = ROW) -> Iterator[Area]:
    for top in range(area.top, area.bottom - height + 1, height):
        yield Area(area.left, top, area.width, height)


def wrapped(text: str, width: int, most: int, font: Face = BODY) -> list[str]:
    """The first lines of a text."""
    return [line.text for line in itertools.islice(each_line(font, text, width), most)]


class Scroll:
    """Which rows of a long list are on show."""

    def __init__(self) -> None:
        self.first = 0
        self.area = Area(0, 0, 0, 0)

    def turn(self, notches: float) -> None:
        self.first -= round(3 * notches)

    def reveal(self, index: int) -> None:
        room = self.area.height // ROW
        if not self.first <= index < self.first + room:
            self.first = index - room // 2

    def rows(self, ui: Ui, area: Area, count: int) -> Iterator[tuple[int, Area]]:
        """Draws the scroll bar, and gives the index and place of each row that shows."""
        room = max(area.height // ROW, 0)
        self.area, self.first = area, max(0, min(self.first, count - room))
        if count > room:
            length = max(area.height * room // count, 12)
            top = area.top + (area.height - length) * self.first // (count - room)
            ui.fill(Area(area.right + 3, top, 4, length), theme.FAINT)
        return zip(range(self.first, count), rows_of(area), strict=False)


class TextBox:
    """A line being typed. What it starts with is selected, so the first key replaces it."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.selected = bool(text)

    def type(self, typed: str) -> None:
        kept = "" if self.selected else self.text
        self.text, self.selected = kept[:-1] if typed == "\b" else kept + typed, False

    def draw(self, ui: Ui, area: Area, focused: bool, hint: str = "") -> None:
        ui.fill(area, theme.WELL)
        ui.outline(area, theme.ACCENT if focused else theme.RAISED)
        inside = area.inset(4, 2)
        tail = self.text[len(self.text) - BODY.fitting(self.text[::-1], inside.width) :]
        width = round(BODY.width(tail))
        if focused and self.selected:
            ui.fill(inside._replace(width=width), theme.CHOSEN)
        elif focused:
            ui.fill(inside._replace(left=inside.left + width, width=1), theme.ACCENT)
        ui.text(tail or ("" if focused else hint), inside, theme.TEXT if tail else theme.FAINT)
