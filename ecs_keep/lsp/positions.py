"""Turns the compiler's offsets into an editor's lines and columns, and back."""

from bisect import bisect_left

from lsprotocol import types
from pygls.workspace import PositionCodec

from ecs_keep.rgs_compiler.diagnostics import Source, Span

_MARK = "\ufeff"


class Positions:
    """For one text. pygls's own would also end a line at a form feed, which no editor does."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._source, self._codec = Source(text, ""), codec
        self._mark = codec.client_num_units(_MARK) * text.startswith(_MARK)

    def offset(self, position: types.Position) -> int:
        start = self._source.offset_of(position.line + 1)
        if start == len(self._source.text):
            return start
        text = self._source.text_of(position.line + 1)
        units = position.character - self._mark * (position.line == 0)
        return start + bisect_left(range(len(text)), units, key=lambda n: self.units(text[:n]))

    def position(self, offset: int) -> types.Position:
        line = self._source.line_of(Span(offset, offset))
        units = self.units(self._source.text[self._source.offset_of(line) : offset])
        return types.Position(line - 1, units + self._mark * (line == 1))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def units(self, text: str) -> int:
        """Its length, as the editor counts."""
        return len(text) if text.isascii() else self._codec.client_num_units(text)
