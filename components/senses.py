"""What a node can see, and what a side has seen."""

import math
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import msgspec

from ecs_keep.components.sprites import SortLayer
from ecs_keep.core import Component, Node, Pair, as_point
from ecs_keep.core.fields import Accepts, BuiltIn, Color, Rgba, about, default

Blocks: TypeAlias = dict[tuple[int, int], int]
"""Squares in blocks of 8 by 8, by column and row. A block's 64 bits go row after row."""


class Sight(Component, BuiltIn):
    """A cone along the node's rotation. It emits `sight:entered` and `sight:left`."""

    range: Annotated[float, about("How far it sees.", "u", ge=0)] = 100.0
    half_angle: Annotated[
        float, about("How far it sees to each side; from pi up, all round.", "rad", ge=0)
    ] = math.pi
    group: Annotated[str, about("Whom it looks for. With none it only lifts fog.")] = ""
    mask: Annotated[int, about("The collision layers whose walls hide things, as bits.")] = 1
    color: Annotated[
        Accepts[Rgba | None, Sequence[int] | None], about("Draws what it sees, up to the walls.")
    ] = default(None)
    sort_layer: SortLayer = 0
    seen: Annotated[
        tuple[Node, ...], about("The group's members in view, nearest first.", readonly=True)
    ] = ()


class Fog(Component, BuiltIn):
    """Hides what a group's `Sight`s have never seen, and dims what they do not see now."""

    group: Annotated[
        str, about("The `Sight`s on or under these nodes lift it. With none, all do.")
    ] = ""
    cell_size: Annotated[
        float, about("The side of the squares that it remembers. Smaller costs more.", "u", ge=0.01)
    ] = 8.0
    color: Annotated[Color, about("Over what was never seen.")] = default((0, 0, 0))
    dim: Annotated[
        float, about("How much of `color` lies over what was seen before.", ge=0, le=1)
    ] = 0.6
    blocks: Annotated[
        Blocks, about("What has been seen.", ge=-(2**63), le=2**63 - 1, hidden=True)
    ] = msgspec.field(default_factory=dict)
    blocks_size: Annotated[float, about("The `cell_size` of `blocks`.", gt=0, hidden=True)] = 8.0

    def explored(self, point: Pair) -> bool:
        """Has any part of the square that holds a point been seen?"""
        x, y = as_point(point, "Fog.explored: the point") / self.blocks_size
        if not math.isfinite(x + y):
            return False
        (across, column), (down, row) = divmod(math.floor(x), 8), divmod(math.floor(y), 8)
        return bool(self.blocks.get((across, down), 0) >> 8 * row + column & 1)
