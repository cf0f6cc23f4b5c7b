"""Text set in lines, in the units of whoever asks."""

from typing import NamedTuple

from ecs_keep.core import Vec2
from ecs_keep.text.faces import Face
from ecs_keep.text.wrapping import Line, lines_of

ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}


class Block(NamedTuple):
    face: Face
    text: str
    size: float
    """The height of a line."""
    anchor: Vec2 = Vec2()
    width: float | None = None
    """Lines wrap to it, and the block is that wide."""
    align: str | None = None
    """None follows the anchor."""
    shown: int | None = None

    @property
    def scale(self) -> float:
        """From the face's own pixels."""
        return self.size / self.face.line_height

    def lines(self) -> tuple[Line, ...]:
        wraps = self.width and self.scale
        return lines_of(self.face, self.text, (self.width or 0) / self.scale if wraps else None)

    def extent(self) -> Vec2:
        lines = self.lines()
        widest = max((line.width for line in lines), default=0) * self.scale
        return Vec2(self.width or widest, len(lines) * self.size)
