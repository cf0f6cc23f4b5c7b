"""What the player sees."""

from typing import Annotated, Literal

from ecs_keep.core import Component, Vec2
from ecs_keep.core.fields import BuiltIn, Color, MaybePoint, Point, about, default


class Camera(Component, BuiltIn):
    """The view, centred on its node. The first active one is used."""

    scaling: Annotated[
        Literal["pixels", "letterbox"],
        about("Scale by a whole number and show what fits, or show exactly `width` by `extent`."),
    ] = "pixels"
    width: Annotated[float, about("The width of a letterboxed view.", "u", gt=0)] = 640.0
    extent: Annotated[float, about("The height of the view.", "u", gt=0)] = 360.0
    zoom: Annotated[float, about("Above 1 it shows less, larger.", gt=0)] = 1.0
    background: Annotated[Color, about("Behind the scene and in spare window.")] = default(
        (24, 20, 28)
    )
    pixel_snap: Annotated[bool, about("Round the view's place to whole screen pixels.")] = True
    active: Annotated[bool, about("May be used.")] = True
    center: Annotated[Point, about("The middle of the view.", "u", readonly=True)] = default(Vec2())
    smoothing: Annotated[
        float, about("How long the view takes to make up two thirds of its lag.", "s", ge=0)
    ] = 0.0
    dead_zone: Annotated[
        Point, about("A box in the middle, in which the node moves and the view stays.", "u", ge=0)
    ] = default(Vec2())
    focus: Annotated[
        MaybePoint, about("Where a lagging view has got to. None cuts to the node.", "u")
    ] = default(None)
    last_move: Annotated[Point, about("Of `focus`, in the last step.", "u", hidden=True)] = default(
        Vec2()
    )


class Confiner(Component, BuiltIn):
    """Keeps the view inside a rectangle while the camera's node is in it."""

    bounds: Annotated[Point, about("The rectangle, centred on the node.", "u", gt=0)] = default(
        Vec2(640.0, 360.0)
    )
