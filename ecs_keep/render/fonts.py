"""Turns blocks of text into quads, for labels, widgets, drawers and the tools."""

import functools
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.render import quads
from ecs_keep.render.atlas import ATLAS, FLAT, Page, Patch
from ecs_keep.render.quads import Four, Quads, Row
from ecs_keep.text.blocks import ALIGNMENTS, Block
from ecs_keep.text.faces import Face, Mask, OutlineFace

_WHITE = quads.ink((255, 255, 255))
_LARGEST_LINE = 256  # Pixels. Larger text is stretched from this.
_LONGEST_SHAPED = 8192  # Pixels, which is as wide as a texture is sure to be.


class Letters(NamedTuple):
    quads: Quads
    pages: tuple[Page, ...]
    """To be held for as long as the quads are drawn."""


def set_text(block: Block, color: tuple[int, ...], pixels_per_unit: float = 1) -> Letters:
    """Quads round the block's anchor, in its units. An outline face is made sharp at that scale."""
    face, line = block.face, block.face.line_height
    if isinstance(face, OutlineFace):
        line = max(min(block.size * pixels_per_unit, _LARGEST_LINE), 2)
        face = face if round(line) == face.line_height else face.scaled(round(line))
    white, pages = _set(block, face, line)
    letters = white.copy()
    letters[:, quads.COLOR] = quads.ink(color)
    letters[:, : quads.Y.stop] *= block.size / line
    return Letters(letters, pages)


@functools.lru_cache(maxsize=2048)
def _set(block: Block, drawn: Face, line_height: float) -> Letters:
    """In the pixels of the face that is drawn. The block's own face gives the measures."""
    rows: list[Row] = []
    pages: list[Page] = []
    lines, ratio = block.lines(), line_height / block.face.line_height
    width = block.extent().x / block.scale * ratio if block.scale else 0
    align = ALIGNMENTS[block.align] if block.align else block.anchor.x
    for number, line in enumerate(lines):
        text = line.text if block.shown is None else line.text[: max(block.shown - line.start, 0)]
        left = width * (align - block.anchor.x)
        y = (number - len(lines) * block.anchor.y) * line_height
        if not isinstance(drawn, OutlineFace):
            rows += _glyphs(text, block.face, drawn, 1, left - line.width * align, y)
        elif _needs_shaping(text) and line.width * ratio < _LONGEST_SHAPED:
            page, edges = _shaped(drawn, text)
            whole = drawn.shaped_width(line.text)
            left += whole - drawn.shaped_width(text) if _reads_leftwards(text) else 0
            rows.append(_quad(page.whole(), edges, round(left - whole * align), round(y)))
            pages.append(page)
        else:
            left -= line.width * ratio * align
            rows += _glyphs(text, block.face, drawn, ratio, left, round(y))
    return Letters(quads.batch(rows), tuple(pages))


def _glyphs(
    text: str, measured: Face, drawn: Face, ratio: float, x: float, y: float
) -> Iterator[Row]:
    snaps = isinstance(drawn, OutlineFace)
    for character in text:
        patch, edges = _glyph(drawn, character)
        if patch is not FLAT:
            yield _quad(patch, edges, round(x) if snaps else x, y)
        x += measured.advance(character) * ratio


def _quad(patch: Patch, edges: Four, x: float, y: float) -> Row:
    left, top, right, bottom = edges
    return quads.box((x + left, y + top, x + right, y + bottom), _WHITE, patch)


@functools.lru_cache(maxsize=16384)
def _glyph(face: Face, character: str) -> tuple[Patch, Four]:
    mask = face.mask(character)
    return ATLAS.add(_pixels(mask)) if mask.alpha.any() else FLAT, mask.edges


@functools.lru_cache(maxsize=256)
def _shaped(face: Face, line: str) -> tuple[Page, Four]:
    """A whole line, on a page of its own, since the atlas would keep every line for ever."""
    mask = face.mask(line)
    if not mask.alpha.size:
        mask = Mask(np.zeros((1, 1), np.uint8), (0, 0, 1, 1))
    return Page(_pixels(mask)), mask.edges


def _pixels(mask: Mask) -> NDArray[np.uint8]:
    return np.dstack([np.full_like(mask.alpha, 255)] * 3 + [mask.alpha])


def _needs_shaping(text: str) -> bool:
    """Whether its letters join, stack or change places, as in Arabic, Thai and Devanagari."""
    marks = (unicodedata.category(character).startswith("M") for character in text)
    return not text.isascii() and (any(marks) or _reads_leftwards(text))


def _reads_leftwards(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
