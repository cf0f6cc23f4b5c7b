"""Things that take up room."""

from typing import Annotated, Literal

from ecs_keep.core import Component, Vec2
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.fields import EVERY_LAYER, BuiltIn, Point, Points, about, default


class CharacterBody(ColumnComponent, BuiltIn):
    """A box that slides along walls and other bodies."""

    __slots__ = ()
    size: Annotated[Point, about("The box, centred on the node.", "u", gt=0)] = default(
        Vec2(16.0, 16.0)
    )
    motion_mode: Annotated[
        Literal["floating", "grounded"], about("A grounded body falls, and can jump.")
    ] = "floating"
    driven_by: Annotated[
        Literal["keys", "script"], about("The direction actions, or else `velocity`.")
    ] = "keys"
    speed: Annotated[float, about("How fast keys move it.", "u/s", ge=0)] = 100.0
    layer: Annotated[int, about("The collision layers that it is on, as bits.", finite=False)] = 1
    mask: Annotated[int, about("The collision layers that stop it, as bits.", finite=False)] = 1
    gravity: Annotated[float, about("Pulls a grounded body down.", "u/s²")] = 900.0
    jump_speed: Annotated[float, about("The start of a jump.", "u/s", ge=0)] = 300.0
    velocity: Annotated[Point, about("How it tries to move.", "u/s")] = default(Vec2())
    grounded: Annotated[bool, about("It stands on something.", readonly=True)] = False
    moved: Annotated[
        Point,
        about("How it really moved; less than `velocity` against a wall.", "u/s", readonly=True),
    ] = default(Vec2())


class Collider(Component, BuiltIn):
    """A wall, or an area that notices who is in it. It counts while its node is shown."""

    size: Annotated[Point, about("A box, centred on the node.", "u", ge=0)] = default(
        Vec2(64.0, 64.0)
    )
    radius: Annotated[float | None, about("Makes it a circle.", "u", gt=0)] = None
    points: Annotated[Points, about("Makes it a polygon, relative to the node.", "u")] = default(())
    solid: Annotated[bool, about("A wall. When off it is an area.")] = True
    layer: Annotated[int, about("The collision layers that it is on, as bits.")] = 1
    mask: Annotated[int, about("The layers that an area notices; -1 for all.")] = EVERY_LAYER
