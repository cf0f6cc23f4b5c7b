"""What a node can see, and what a side has seen."""

import math
from collections.abc import Sequence
from typing import Annotated

from ecs_keep.core import Component, Node
from ecs_keep.core.fields import Accepts, BuiltIn, Color, Rgba, about, default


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
    seen: Annotated[
        tuple[Node, ...], about("The group's members in view, nearest first.", readonly=True)
    ] = ()


class Fog(Component, BuiltIn):
    """Hides what a group's `Sight`s have never seen, and dims what they do not see now."""

    group: Annotated[str, about("The nodes whose `Sight`s lift it, or their parents.")] = ""
    cell_size: Annotated[
        float, about("The side of the squares that it remembers. Smaller costs more.", "u", gt=0)
    ] = 8.0
    color: Annotated[Color, about("Over what was never seen.")] = default((0, 0, 0))
    dim: Annotated[
        float, about("How much of `color` lies over what was seen before.", ge=0, le=1)
    ] = 0.6
