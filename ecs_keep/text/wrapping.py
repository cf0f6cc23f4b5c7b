"""Breaks text into lines."""

import functools
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.text.faces import Face

# Japanese and Chinese break between any two characters, but for these (kinsoku).
_NEVER_FIRST = frozenset(
    "、。，．・：；？！ー〜…‥々ゝゞヽヾ）」』】〕〉》］｝’”"  # noqa: RUF001
    "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶ,.:;?!)]}%"
)
_NEVER_LAST = frozenset("（「『【〔〈《［｛‘“([{")  # noqa: RUF001
_SPACES = " \N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH SPACE}"
_MOST_IN_A_LINE = 2000  # Characters, so that one huge paragraph is not copied for each line.


class Line(NamedTuple):
    text: str
    start: int
    """How many characters come before it."""
    width: float


@functools.lru_cache(maxsize=2048)
def lines_of(face: Face, text: str, width: float | None = None) -> tuple[Line, ...]:
    """A text's lines, none wider than `width` unless a single character is."""
    return tuple(each_line(face, text, width))


def each_line(face: Face, text: str, width: float | None) -> Iterator[Line]:
    start = 0
    for whole in unicodedata.normalize("NFC", text).splitlines(keepends=True):
        paragraph, at = whole.splitlines()[0].expandtabs(4), 0
        while True:
            end = len(paragraph) if width is None else _line_end(face, paragraph, at, width)
            line = paragraph[at:] if end == len(paragraph) else paragraph[at:end].rstrip(_SPACES)
            yield Line(line, start + at, face.width(line))
            at = end
            while at < len(paragraph) and paragraph[at] in _SPACES:
                at += 1
            if at == len(paragraph):
                break
        start += max(len(whole), len(paragraph))


def _line_end(face: Face, text: str, start: int, width: float) -> int:
    most = start + max(face.fitting(text[start : start + _MOST_IN_A_LINE], width), 1)
    if most >= len(text):
        return len(text)
    ends = range(most, start, -1)
    for end in ends:
        if _may_break(text[end - 1], text[end]):
            return end
    return next((end for end in ends if not _is_mark(text[end])), most)


def _may_break(before: str, after: str) -> bool:
    if after in _SPACES:
        return before not in _SPACES
    if after in _NEVER_FIRST or before in _NEVER_LAST or _is_mark(after):
        return False
    return (before == "-" and after.isalpha()) or _is_wide(before) or _is_wide(after)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _is_wide(character: str) -> bool:
    """Korean is as wide, but has spaces between its words."""
    return unicodedata.east_asian_width(character) in ("W", "F") and not "가" <= character <= "힣"
