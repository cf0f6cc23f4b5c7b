"""What a drawer draws on."""

import os
from collections.abc import Sequence
from typing import Literal, Protocol

from ecs_keep.components.sprites import CENTER, WHITE
from ecs_keep.core import Node, Pair, Vec2


class Canvas(Protocol):
    """One frame, over the scene. What is drawn later covers what was drawn earlier.

    Places and sizes are in world units, or with `screen=True` in view units from the top left.
    `width` is the thickness of a line, or of the outline of a shape that is not `filled`.
    """

    @property
    def view_size(self) -> Vec2:
        """The view's width and height, in view units."""

    def position_of(self, node: Node) -> Vec2:
        """Where a node is drawn in this frame, which may fall between two steps."""

    def line(
        self,
        start: Pair,
        end: Pair,
        color: Sequence[int] = WHITE,
        *,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        """A straight line, never thinner than a pixel."""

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
        """An upright rectangle. An outline lies inside its edges."""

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
        """A disc, or a ring that lies inside `radius`."""

    def polygon(
        self,
        points: Sequence[Pair],
        color: Sequence[int] = WHITE,
        *,
        filled: bool = True,
        width: float = 1,
        screen: bool = False,
    ) -> None:
        """Any polygon that does not cross itself, concave too."""

    def text(
        self,
        text: str,
        position: Pair,
        color: Sequence[int] = WHITE,
        *,
        size: float = 8,
        anchor: Pair = CENTER,
        screen: bool = False,
        font: str | os.PathLike[str] | None = None,
        width: float | None = None,
        align: Literal["left", "center", "right"] | None = None,
    ) -> None:
        """Text as a `Label` draws it."""

    def image(
        self,
        texture: str | os.PathLike[str],
        position: Pair,
        color: Sequence[int] = WHITE,
        *,
        region: str = "",
        size: Pair | None = None,
        anchor: Pair = CENTER,
        rotation: float = 0,
        screen: bool = False,
    ) -> None:
        """A picture or a named part of it, tinted, as a `Sprite` draws it."""
