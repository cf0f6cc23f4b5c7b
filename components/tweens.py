"""Gradual turns and slides."""

import enum
from typing import Annotated

from ecs_keep.core import Component, Vec2
from ecs_keep.core.fields import BuiltIn, Point, about, default


class Ease(enum.Enum):
    """How a tween spends its time: `In` starts gently, and `Out` ends gently."""

    Linear = enum.auto()
    InQuad = enum.auto()
    OutQuad = enum.auto()
    InOutQuad = enum.auto()
    InCubic = enum.auto()
    OutCubic = enum.auto()
    InOutCubic = enum.auto()
    InSine = enum.auto()
    OutSine = enum.auto()
    InOutSine = enum.auto()
    InExpo = enum.auto()
    OutExpo = enum.auto()
    InOutExpo = enum.auto()
    InBack = enum.auto()
    OutBack = enum.auto()
    InOutBack = enum.auto()
    InBounce = enum.auto()
    OutBounce = enum.auto()
    InOutBounce = enum.auto()


class Tween(Component, BuiltIn):
    """What turns and slides share. The tween verbs add them, and they leave when they end."""

    seconds: Annotated[float, about("How long it takes.", "s", ge=0)] = 0.0
    ease: Annotated[Ease, about("How it spends that time.")] = Ease.Linear
    steps: Annotated[int, about("How many steps it has run.", ge=0, readonly=True)] = 0


class Turn(Tween, BuiltIn):
    """A turn under way, from `anneal_rotation` or `pulse_turn`."""

    start: Annotated[float, about("The world angle that it began at.", "rad")] = 0.0
    by: Annotated[float, about("How far it turns.", "rad")] = 0.0
    pulse: Annotated[bool, about("Swing back and forth for ever.")] = False


class Slide(Tween, BuiltIn):
    """A slide under way, from `anneal_position`."""

    start: Annotated[Point, about("Where it began, in the world.", "u")] = default(Vec2())
    end: Annotated[Point, about("Where it ends, in the world.", "u")] = default(Vec2())
