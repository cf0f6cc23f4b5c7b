"""Places in a script."""

from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a script, in characters."""

    start: int
    end: int

    def to(self, last: "Span") -> "Span":
        return Span(self.start, last.end)
