"""Sparks, smoke and dust."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from ecs_keep.components.sprites import WHITE, AtlasRegion, Texture
from ecs_keep.core import BuiltIn, Vec2, about, default
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.fields import Accepts, Point, Rgba

MAX_PARTICLES = 200_000
"""Alive in one world. Past it, no more are born until some have died."""

_SOME = msgspec.Meta(min_length=1)


class Particles(ColumnComponent, BuiltIn):
    """Throws out specks that are only drawn. They outlive their node, and do not move with it."""

    __slots__ = ()
    rate: Annotated[float, about("How many are born each second.", ge=0, le=1e6)] = 0.0
    burst: Annotated[
        int, about("How many are born at once, in its first step.", ge=0, le=MAX_PARTICLES)
    ] = 0
    emitting: Annotated[bool, about("Off, or on a hidden node, `rate` gives none.")] = True
    lifetime: Annotated[float, about("The longest that one lives.", "s", gt=0, le=3600)] = 1.0
    speed: Annotated[float, about("The fastest that one sets out.", "u/s")] = 40.0
    variation: Annotated[
        float, about("Each lifetime and speed is cut by up to this share.", ge=0, le=1)
    ] = 0.5
    direction: Annotated[float, about("Where they head, from the node's rotation.", "rad")] = 0.0
    spread: Annotated[float, about("The whole width of the fan.", "rad", ge=0)] = math.tau
    area: Annotated[Point, about("The box round the node that they start in.", "u", ge=0)] = (
        default(Vec2())
    )
    gravity: Annotated[Point, about("A steady pull.", "u/s²")] = default(Vec2())
    drag: Annotated[float, about("How quickly they lose their first speed.", "1/s", ge=0)] = 0.0
    colors: Annotated[
        Accepts[tuple[Rgba, ...], Sequence[Sequence[int]]],
        about("Blended in turn over a life. A last alpha of 0 fades it out."),
        _SOME,
    ] = default((WHITE,))
    sizes: Annotated[
        Accepts[tuple[Annotated[float, about("", ge=0)], ...], Sequence[float]],
        about("Its width, blended in turn over a life.", "u"),
        _SOME,
    ] = default((2.0,))
    texture: Texture = default(None)
    atlas_region: AtlasRegion = ""
    blend: Annotated[Literal["alpha", "add"], about("Cover what is behind, or add light.")] = (
        "alpha"
    )
    sort_layer: Annotated[int, about("They are drawn over the sprites of this layer.")] = 0
    begun: Annotated[bool, about("`burst` has had its turn.", hidden=True)] = False
    owed: Annotated[float, about("The part of one that is due.", ge=0, le=1, hidden=True)] = 0.0
