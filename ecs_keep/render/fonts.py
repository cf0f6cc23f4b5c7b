"""Turns text into quads: a pixel font for games, and a smooth one for the tools."""

import functools
import importlib.util
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ecs_keep.core import Vec2
from ecs_keep.render import quads
from ecs_keep.render.atlas import ATLAS, FLAT, Patch
from ecs_keep.render.quads import Four, Quads

_WHITE = quads.ink((255, 255, 255))
_HEADROOM = 3  # Rows above a capital, for its accent.
_BASELINE = _HEADROOM + 6
_MARKS_BELOW = (202, 220)  # Unicode's combining classes.
_FINENESS = 4  # Of a glyph that the pixel font borrows from the smooth one.


class Glyph(NamedTuple):
    patch: Patch
    edges: Four
    """From the pen's place, at the top of the line."""
    advance: float


class Font:
    """Sets text at one size. `line_height` and all else are in its own pixels."""

    def __init__(self, line_height: int, gap: int, glyph: Callable[[str], Glyph]) -> None:
        self.line_height = line_height
        self._gap = gap
        self._glyph = functools.cache(glyph)
        self.layout = functools.lru_cache(maxsize=2048)(self._layout)

    def width(self, line: str) -> float:
        return max(0, sum(self._glyph(character).advance for character in line) - self._gap)

    def fitting(self, line: str, width: float) -> int:
        """How many characters from the start of a line fit a width."""
        for count, character in enumerate(line):
            width -= self._glyph(character).advance
            if width + self._gap < 0:
                return count
        return len(line)

    def _layout(self, text: str, anchor: Vec2) -> Quads:
        """White text round its anchor, which also aligns the lines. The result is shared."""
        lines = unicodedata.normalize("NFC", text).expandtabs(4).splitlines()
        rows = []
        for number, line in enumerate(lines):
            x = -self.width(line) * anchor.x
            y = (number - len(lines) * anchor.y) * self.line_height
            for patch, (left, top, right, bottom), advance in map(self._glyph, line):
                if patch is not FLAT:
                    rows.append(
                        quads.box((x + left, y + top, x + right, y + bottom), _WHITE, patch)
                    )
                x += advance
        return quads.batch(rows)

    def set(self, text: str, color: tuple[int, ...], size: float, anchor: Vec2) -> Quads:
        """Text whose lines are `size` high."""
        letters, scale = self.layout(text, anchor).copy(), size / self.line_height
        letters[:, quads.COLOR] = quads.ink(color)
        letters[:, : quads.Y.stop] *= scale
        return letters


@functools.cache
def smooth_font(size: int, face: str = "Sans_Regular") -> Font:
    """One of the Liberation faces that come with arcade."""
    line_height = round(size * 1.35)
    return Font(line_height, 0, functools.partial(_smooth_glyph, face, size, size + 1))


@functools.cache
def _truetype(face: str, size: int) -> ImageFont.FreeTypeFont:
    arcade = importlib.util.find_spec("arcade")
    assert arcade is not None and arcade.origin is not None
    folder = Path(arcade.origin).parent / "resources/system/fonts/ttf/Liberation"
    return ImageFont.truetype(folder / f"Liberation_{face}.ttf", size)


def _smooth_glyph(face: str, size: int, baseline: int, character: str) -> Glyph:
    font = _truetype(face, size)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), character, 255, font, anchor="ls")
    edges = left, baseline + top, right, baseline + bottom
    return Glyph(_patch(np.array(mask)), edges, round(font.getlength(character)))


def _patch(mask: NDArray[np.uint8]) -> Patch:
    if not mask.any():
        return FLAT
    return ATLAS.add(np.dstack([np.full_like(mask, 255)] * 3 + [mask]))


@functools.cache
def _drawings() -> dict[str, NDArray[np.bool_]]:
    """font.txt is blocks of drawings, each under its character, or its code if it is an accent."""
    drawings = {}
    for block in Path(__file__).with_name("font.txt").read_text("utf-8").split("\n\n"):
        names, *rows = block.splitlines()
        for name, span in zip(names.split(), re.finditer(r"\S+", rows[0]), strict=True):
            dots = np.array([list(row[span.start() : span.end()]) for row in rows])
            drawings[name if len(name) == 1 else chr(int(name, 16))] = dots == "#"
    return drawings


def _pixel_glyph(character: str) -> Glyph:
    if character.isspace():
        return Glyph(FLAT, (0, 0, 0, 0), 3)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not {letter, *marks} <= _drawings().keys() or unicodedata.combining(letter):
        patch, edges, advance = _smooth_glyph("Sans_Bold", 8 * _FINENESS, 7 * _FINENESS, character)
        left, top, right, bottom = (edge / _FINENESS for edge in edges)
        return Glyph(patch, (left, top, right, bottom), advance / _FINENESS)
    dots = _drawings()["\N{LATIN SMALL LETTER DOTLESS I}" if letter == "i" and marks else letter]
    width = max(dots.shape[1], 4 if marks else 0)
    drawing = np.zeros((_BASELINE + 2, width), np.bool_)
    _stamp(drawing, dots, _HEADROOM)
    for mark in marks:
        above = max(int(drawing.any(axis=1).argmax()) - 3, 0)
        below = unicodedata.combining(mark) in _MARKS_BELOW
        _stamp(drawing, _drawings()[mark], _BASELINE if below else above)
    top = 1 - _HEADROOM
    mask = drawing.astype(np.uint8) * np.uint8(255)
    return Glyph(_patch(mask), (0, top, width, top + len(drawing)), width + 1)


def _stamp(drawing: NDArray[np.bool_], dots: NDArray[np.bool_], top: int) -> None:
    left = (drawing.shape[1] - dots.shape[1]) // 2
    drawing[top : top + dots.shape[0], left : left + dots.shape[1]] |= dots


PIXEL_FONT = Font(8, 1, _pixel_glyph)
