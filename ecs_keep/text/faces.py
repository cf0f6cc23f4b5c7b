"""Typefaces: how wide each character is, and what it looks like."""

from __future__ import annotations

import functools
import importlib.util
import io
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.assets.cache import read_bytes
from ecs_keep.core import LoadError

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_HEADROOM = 3  # Rows above a capital, for its accent.
_BASELINE = _HEADROOM + 6
_MARKS_BELOW = (202, 220)  # Unicode's combining classes.
_FINENESS = 4  # Of a glyph that the pixel face borrows from a smooth one.
_MEASURED_AT = 2048  # Pixels to the em. Hinting then moves nothing, so every machine agrees.
_EMS_IN_A_LINE = 1.25
_IN_NO_FONT = "\U0010ffff"


class Mask(NamedTuple):
    """The ink of some text."""

    alpha: NDArray[np.uint8]
    edges: tuple[float, float, float, float]
    """From the pen's place, at the top of the line."""


_NO_INK = Mask(np.zeros((0, 0), np.uint8), (0, 0, 0, 0))


class Face:
    """All its measures are in its own pixels."""

    line_height: float
    gap = 0
    """The part of a character's advance that is blank."""

    def __init__(self) -> None:
        self.advance = functools.cache(self._advance)
        self.lacks = functools.cache(self._lacks)

    def width(self, line: str) -> float:
        return max(0, sum(map(self.advance, line)) - self.gap)

    def fitting(self, line: str, width: float) -> int:
        """How many characters from the start of a line fit a width."""
        for count, character in enumerate(line):
            width -= self.advance(character)
            if width + self.gap < -1e-6:
                return count
        return len(line)

    def mask(self, text: str) -> Mask:
        raise NotImplementedError

    def _advance(self, character: str) -> float:
        raise NotImplementedError

    def _lacks(self, character: str) -> bool:
        raise NotImplementedError


class OutlineFace(Face):
    """A TTF or OTF font, at so many pixels to the em."""

    def __init__(self, data: bytes, size: float, line_height: float, baseline: int = 0) -> None:
        from PIL import ImageFont

        super().__init__()
        self._data, self.line_height = data, line_height
        # Shaping depends on libraries that a machine may lack, so it never decides a measure.
        self._plain = ImageFont.truetype(io.BytesIO(data), size, 0, "", ImageFont.Layout.BASIC)
        ascent, descent = self._plain.getmetrics()
        self._baseline = baseline or round((line_height + ascent - descent) / 2)
        self.scaled = functools.lru_cache(maxsize=16)(self._scaled)

    def mask(self, text: str) -> Mask:
        from PIL import Image, ImageDraw

        font = self._plain if len(text) == 1 else self._shaping
        try:
            left, top, right, bottom = map(int, font.getbbox(text, anchor="ls"))
            ink = Image.new("L", (right - left, bottom - top))
            ImageDraw.Draw(ink).text((-left, -top), text, 255, font, anchor="ls")
        except OSError:  # A damaged glyph, which `lacks` tells of.
            return _NO_INK
        return Mask(np.array(ink), (left, self._baseline + top, right, self._baseline + bottom))

    def shaped_width(self, line: str) -> float:
        return _length(self._shaping, line)

    @functools.cached_property
    def _shaping(self) -> FreeTypeFont:
        from PIL import ImageFont

        return ImageFont.truetype(io.BytesIO(self._data), self._plain.size)

    def _scaled(self, line_height: int) -> OutlineFace:
        part = line_height / self.line_height
        size, baseline = self._plain.size * part, round(self._baseline * part)
        return OutlineFace(self._data, size, line_height, baseline)

    def _advance(self, character: str) -> float:
        return round(_length(self._plain, character))

    def _lacks(self, character: str) -> bool:
        """A font draws the same sign for all that it lacks."""
        if character.isspace() or unicodedata.category(character) == "Cf":
            return False
        small = self.scaled(40)
        mask = small.mask(character)
        return mask is _NO_INK or np.array_equal(mask.alpha, small.mask(_IN_NO_FONT).alpha)


def _length(font: FreeTypeFont, text: str) -> float:
    try:
        return font.getlength(text)
    except OSError:
        return 0


class PixelFace(Face):
    """Our own. What it has no drawing for, it borrows from Liberation Sans."""

    line_height = 8
    gap = 1

    def mask(self, text: str) -> Mask:
        dots = _dots(text)
        if dots is None:
            alpha, (left, top, right, bottom) = _lender().mask(text)
            part = 1 / _FINENESS
            return Mask(alpha, (left * part, top * part, right * part, bottom * part))
        top = 1 - _HEADROOM
        return Mask(dots * np.uint8(255), (0, top, dots.shape[1], top + len(dots)))

    def _advance(self, character: str) -> float:
        dots = _dots(character)
        return _lender().advance(character) / _FINENESS if dots is None else dots.shape[1] + 1

    def _lacks(self, character: str) -> bool:
        return _dots(character) is None and _lender().lacks(character)


PIXEL_FACE = PixelFace()


def read_face(path: Path) -> OutlineFace:
    try:
        return OutlineFace(read_bytes(path), _MEASURED_AT, _MEASURED_AT * _EMS_IN_A_LINE)
    except OSError as error:
        raise LoadError(f"{path}: cannot read the font ({error}). Use a TTF or OTF file.") from None


def liberation(style: str, size: int, line_height: int, baseline: int) -> OutlineFace:
    """One of the faces that come with arcade."""
    arcade = importlib.util.find_spec("arcade")
    assert arcade is not None and arcade.origin is not None
    folder = Path(arcade.origin).parent / "resources/system/fonts/ttf/Liberation"
    return OutlineFace(read_bytes(folder / f"Liberation_{style}.ttf"), size, line_height, baseline)


@functools.cache
def _lender() -> OutlineFace:
    return liberation("Sans_Bold", 8 * _FINENESS, 8 * _FINENESS, 7 * _FINENESS)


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


def _dots(character: str) -> NDArray[np.bool_] | None:
    """A character of the pixel face, with its accents."""
    if character.isspace():
        return np.zeros((0, 2), np.bool_)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not {letter, *marks} <= _drawings().keys() or unicodedata.combining(letter):
        return None
    dots = _drawings()["\N{LATIN SMALL LETTER DOTLESS I}" if letter == "i" and marks else letter]
    drawing = np.zeros((_BASELINE + 2, max(dots.shape[1], 4 if marks else 0)), np.bool_)
    _stamp(drawing, dots, _HEADROOM)
    for mark in marks:
        above = max(int(drawing.any(axis=1).argmax()) - 3, 0)
        below = unicodedata.combining(mark) in _MARKS_BELOW
        _stamp(drawing, _drawings()[mark], _BASELINE if below else above)
    return drawing


def _stamp(drawing: NDArray[np.bool_], dots: NDArray[np.bool_], top: int) -> None:
    left = (drawing.shape[1] - dots.shape[1]) // 2
    drawing[top : top + dots.shape[0], left : left + dots.shape[1]] |= dots
