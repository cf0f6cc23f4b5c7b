"""Clips of frames, and the graphs that choose between them."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from ecs_keep.components.sprites import MaybeCrop
from ecs_keep.core import Component, Vec2, write
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.fields import Accepts, BuiltIn, FileName, MaybeFile, Point, about, default
from ecs_keep.core.frozen_map import FrozenMap

DEFAULT_FPS = 12.0
FEET = Vec2(0.5, 1.0)
ANY_STATE = "*"


class Frame(msgspec.Struct, BuiltIn, frozen=True):
    """One picture of a clip."""

    region: Annotated[str, about("A named part of the sheet, from its `.meta` file.")] = ""
    duration: Annotated[float, about("How long it shows.", "s", gt=0)] = 1 / DEFAULT_FPS
    pivot: Annotated[
        Point, about("The fraction of it that sits on the node, under `frame_size`.")
    ] = default(FEET)
    crop: MaybeCrop = None
    texture: Annotated[MaybeFile, about("Its own picture, in place of the sheet.")] = default(None)
    signal: Annotated[str, about("Emitted to the node each time that this frame begins.")] = ""


class Clip(msgspec.Struct, BuiltIn, frozen=True):
    """Frames to show in turn."""

    frames: Annotated[
        Accepts[tuple[Frame, ...], Sequence[Frame]], about("In order."), msgspec.Meta(min_length=1)
    ]
    loop: Annotated[bool, about("Start again at the end, or else hold the last frame.")] = True


class Animations(msgspec.Struct, BuiltIn, frozen=True, kw_only=True):
    """The clips of one character or thing."""

    sheet: Annotated[MaybeFile, about("The picture that frames are cut from.")] = default(None)
    clips: Annotated[Mapping[str, Clip], about("By name.")] = default(FrozenMap())


class AnimatedSprite(ColumnComponent, BuiltIn):
    """Plays a clip in place of the picture of the node's `Sprite`."""

    __slots__ = ()
    animations: Annotated[
        Accepts[Animations | FileName | None, Animations | str | os.PathLike[str] | None],
        about("The clips, or their `.anim` file."),
    ] = default(None)
    clip: Annotated[str, about("The one to play. Another name starts from its first frame.")] = (
        "idle"
    )
    playing: Annotated[bool, about("When off, it holds the frame that it is on.")] = True
    speed: Annotated[float, about("Multiplies the rate of play.", ge=0, le=1e6)] = 1.0
    frame_size: Annotated[
        bool, about("Keep each frame's pixel size, with its pivot on the node.")
    ] = False
    frame: Annotated[int, about("The frame on show, from 0.", ge=0, readonly=True)] = 0
    begun: Annotated[str | None, about("The clip that `frame` counts in.", hidden=True)] = None
    elapsed: Annotated[float, about("Play time in this frame.", "s", ge=0, hidden=True)] = 0.0
    ended: Annotated[bool, about("It holds a clip's last frame.", hidden=True)] = False
    fade_clip: Annotated[str, about("The clip that is fading out.", hidden=True)] = ""
    fade_frame: Annotated[int, about("The frame that is fading out.", ge=0, hidden=True)] = 0
    fade_time: Annotated[float, about("The length of the fade.", "s", ge=0, hidden=True)] = 0.0
    fade_left: Annotated[float, about("What is left of it.", "s", ge=0, hidden=True)] = 0.0
    announced: Annotated[
        int, about("In a clip with signals, the last frame that began.", ge=-1, hidden=True)
    ] = -1

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "frame" and self.ended:  # Or a clip of one frame could never play again.
                write(self, "ended", False)
                write(self, "announced", -1)


class Transition(msgspec.Struct, BuiltIn, frozen=True):
    """A way from one state to another."""

    source: Annotated[str, about('The state that it leaves, or "*" for any but its target.')]
    target: Annotated[str, about("The state that it enters.")]
    when: Annotated[str, about("A script expression over the parameters.")] = "true"
    blend: Annotated[float, about("The cross-fade between the two clips.", "s", ge=0)] = 0.0


class StateGraph(msgspec.Struct, BuiltIn, frozen=True, kw_only=True):
    """States, and the conditions that lead from one to another."""

    entry: Annotated[str, about("The state to start in.")]
    states: Annotated[Mapping[str, str], about("Each state, with the clip shown during it.")]
    parameters: Annotated[
        Mapping[str, bool | float], about("Flags and numbers, each with its first value.")
    ] = default(FrozenMap())
    transitions: Annotated[
        Accepts[tuple[Transition, ...], Sequence[Transition]],
        about("Tried in order. The first that matches is taken, one a step."),
    ] = default(())


class StateMachine(Component, BuiltIn):
    """Follows a graph, and sets the clip of the node's `AnimatedSprite`."""

    graph: Annotated[
        Accepts[StateGraph | FileName | None, StateGraph | str | os.PathLike[str] | None],
        about("The graph, or its `.asm` file."),
    ] = default(None)
    state: Annotated[str, about("The state that it is in.", readonly=True)] = ""
    parameters: Annotated[
        Mapping[str, bool | float], about("The graph's parameters now.", readonly=True)
    ] = default(FrozenMap())
