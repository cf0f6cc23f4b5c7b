"""Text."""

from typing import Annotated, Literal

from ecs_keep.components.sprites import CENTER, WHITE, SortLayer
from ecs_keep.core import Component
from ecs_keep.core.fields import BuiltIn, Color, MaybeFile, Point, about, default


class Label(Component, BuiltIn):
    """Text in the world, pinned to the view, or laid out by a `Panel`."""

    text: Annotated[str, about("What it says.")] = ""
    size: Annotated[float, about("The height of a line.", "u", gt=0)] = 8.0
    color: Annotated[Color, about("The ink.")] = default(WHITE)
    anchor: Annotated[Point, about("The fraction of the text that sits on the node.")] = default(
        CENTER
    )
    sort_layer: SortLayer = 10
    screen: Annotated[bool, about("Place it in view units from the top left, for a HUD.")] = False
    width: Annotated[float | None, about("Lines wrap to it. None or 0 for never.", "u", ge=0)] = (
        None
    )
    align: Annotated[
        Literal["left", "center", "right"] | None, about("Of the lines; None follows `anchor`.")
    ] = None
    font: Annotated[
        MaybeFile, about("A TTF or OTF file; None for its panel's, or else the pixel font.")
    ] = default(None)
    shown: Annotated[
        int | None, about("How many characters are drawn, for a typewriter; None for all.", ge=0)
    ] = None
