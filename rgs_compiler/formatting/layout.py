"""Chooses where lines break. A stretch that is too wide is cut at its loosest joints, and so on."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ecs_keep.rgs_compiler.formatting.pieces import Piece, Role

WIDTH = 100
INDENT = "    "

_LISTINGS = (Role.BLOCK, Role.COMPONENT, Role.LISTING)


class Break(NamedTuple):
    indent: int
    keeps_blank: bool = False
    needs_blank: bool = False


class _Line(NamedTuple):
    """The pieces from `start` up to `end`. If it is cut at an operator, the rest go to `hang`."""

    start: int
    end: int
    indent: int
    hang: int


def breaks_of(pieces: list[Piece]) -> dict[int, Break]:
    """By the index of each piece that starts a line."""
    layout, last = _Layout(pieces), len(pieces) - 1
    layout.listing(0, last, 0, is_airy=True)
    return layout.breaks | {last: Break(0, keeps_blank=True)}


class _Layout:
    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces, self.breaks = pieces, dict[int, Break]()
        widths = (
            len(piece.lead + piece.text) + WIDTH * (piece.must_start_line or self._ends_list(at))
            for at, piece in enumerate(pieces)
        )
        self._columns = list(accumulate(widths))

    def listing(self, start: int, end: int, indent: int, *, is_airy: bool) -> None:
        """An entry to a line. In an airy listing, a blank line sets off each that has a body."""
        had_body = False
        for first, after in pairwise([*self._entries(start, end), end]):
            self._entry(first, after, indent)
            has_body = self.pieces[after - 1].text == "}" and after - 1 in self.breaks
            needs_blank = is_airy and first > start and (has_body or had_body)
            self.breaks[first], had_body = Break(indent, first > start, needs_blank), has_body

    def _entries(self, start: int, end: int) -> Iterator[int]:
        has_ended = True
        for at in self._outermost(start, end):
            piece = self.pieces[at]
            goes_on = at > start and piece.text in ("else", ";", ",")
            if piece.role is Role.MEMBER or (has_ended and not goes_on):
                yield at
                is_type = piece.text in ("enum", "struct") and self.pieces[at + 2].text == "{"
            has_ended = piece.text in (";", ",") or piece.role in _LISTINGS
            has_ended |= is_type and piece.text == "{"

    def _entry(self, start: int, end: int, indent: int) -> None:
        start = self._attributes(start, end, indent)
        outermost = list(self._outermost(start, end))
        bodies = [at for at in outermost if self.pieces[at].role in _LISTINGS]
        if not bodies:
            return self._wrap(_Line(start, end, indent, indent + 1))
        elses = [self.pieces[at].closer + 1 for at in bodies[:-1]]
        arms = list(pairwise([start, *elses, end]))
        if all(map(self._is_short, bodies)) and all(self._fits(*arm, indent) for arm in arms):
            return self.breaks.update(dict.fromkeys(elses, Break(indent)))
        for at in bodies:
            # A heading hangs further in than the body under it.
            self._wrap(_Line(start, at + 1, indent, indent + 2))
            start, is_airy = self.pieces[at].closer, self.pieces[at].role is Role.COMPONENT
            self.listing(at + 1, start, indent + 1, is_airy=is_airy)
            self.breaks[start] = Break(indent, keeps_blank=start > at + 1)
        return self._wrap(_Line(start, end, indent, indent))

    def _attributes(self, start: int, end: int, indent: int) -> int:
        """Give each a line of its own. It returns the index of what they belong to."""
        while start < end and self.pieces[start].text == "#[":
            after = self.pieces[start].closer + 1
            self._wrap(_Line(start, after, indent, indent + 1))
            self.breaks[after], start = Break(indent), after
        return start

    def _is_short(self, opener: int) -> bool:
        """Whether a body is empty, or is one statement with no body of its own."""
        start, end = opener + 1, self.pieces[opener].closer
        return start == end or (
            self.pieces[opener].role is Role.BLOCK
            and len(list(self._entries(start, end))) == 1
            and not any(self.pieces[at].role in _LISTINGS for at in self._outermost(start, end))
        )

    def _wrap(self, whole: _Line) -> None:
        pending = [whole]
        while pending:
            line = pending.pop()
            if not self._fits(line.start, line.end, line.indent):
                pending += self._cut(line)

    def _cut(self, line: _Line) -> list[_Line]:
        """Break a line once, and give the lines that come of it."""
        pieces, outermost = self.pieces, list(self._outermost(line.start, line.end))
        pairs = [at for at in outermost if at + 1 < pieces[at].closer < line.end]
        if braces := [at for at in pairs if pieces[at].text == "{"]:
            return self._open(line, braces)
        levels = {at: level for at in outermost[1:] if (level := pieces[at].level) is not None}
        if levels:
            loosest = min(levels.values())
            return self._hang(line, [at for at, level in levels.items() if level == loosest])
        calls = [at for at in outermost[1:] if pieces[at - 1].text + pieces[at].text == ")."]
        if len(calls) > 1:
            return self._hang(line, calls)
        widths = {at: self._width(at, pieces[at].closer + 1) for at in pairs}
        if wide := [at for at in pairs if widths[at] > 2 * len(INDENT)]:
            # Very many are opened together, as one by one would take quadratic time.
            return self._open(line, wide if len(wide) > 8 else [max(wide, key=widths.__getitem__)])
        for at in range(line.start + 1, line.end):  # Only a comment is left to break it.
            if pieces[at].must_start_line:
                is_aligned = pieces[at].is_closer or pieces[at].text in ("else", "{")
                self.breaks[at] = Break(line.indent if is_aligned else line.hang)
        return []

    def _hang(self, line: _Line, cuts: list[int]) -> list[_Line]:
        self.breaks.update(dict.fromkeys(cuts, Break(line.hang)))
        rest = (_Line(*part, line.hang, line.hang + 1) for part in pairwise([*cuts, line.end]))
        return [line._replace(end=cuts[0], hang=line.hang + 1), *rest]

    def _open(self, line: _Line, openers: list[int]) -> list[_Line]:
        """Move what these brackets hold to one line below if it fits, or else an item to each."""
        lines, start, inner = [], line.start, line.indent + 1
        for opener in openers:
            lines.append(line._replace(start=start, end=opener + 1))
            first, start = opener + 1, self.pieces[opener].closer
            items = [first]
            is_spread = self.pieces[opener].text == "{" or self._ends_list(start)
            if is_spread or not self._fits(first, start, inner):
                commas = (at for at in self._outermost(first, start - 1))
                items += (at + 1 for at in commas if self.pieces[at].text == ",")
            for item, after in pairwise([*items, start]):
                self.breaks[item] = Break(inner, keeps_blank=item > first)
                lines.append(_Line(self._attributes(item, after, inner), after, inner, inner + 1))
            self.breaks[start] = Break(line.indent)
        return [*lines, line._replace(start=start)]

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        """The pieces in no brackets. An opening bracket stands for its pair and all between."""
        while start < end:
            yield start
            start = (self.pieces[start].closer or start) + 1

    def _ends_list(self, at: int) -> bool:
        """A comma before the closing bracket asks for an item to a line."""
        return self.pieces[at].is_closer and self.pieces[at - 1].text == ","

    def _width(self, start: int, end: int) -> int:
        return len(self.pieces[start].text) + self._columns[end - 1] - self._columns[start]

    def _fits(self, start: int, end: int, indent: int) -> bool:
        return indent * len(INDENT) + self._width(start, end) <= WIDTH
