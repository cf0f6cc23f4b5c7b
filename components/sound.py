"""Things that are heard."""

from typing import Annotated, Literal

from ecs_keep.core import BuiltIn, Component, about, default
from ecs_keep.core.fields import MaybeFile

LOWEST_PITCH, HIGHEST_PITCH = 1 / 16, 16.0


class Sound(Component, BuiltIn):
    """A sound that belongs to a node. At its end it emits `sound:ended`, unless it loops."""

    file: Annotated[MaybeFile, about("A WAV, Ogg, MP3 or FLAC file.")] = default(None)
    volume: Annotated[float, about("From silent at 0 to as recorded at 1.", ge=0)] = 1.0
    pitch: Annotated[
        float, about("2 is an octave up, and twice as fast.", ge=LOWEST_PITCH, le=HIGHEST_PITCH)
    ] = 1.0
    loop: Annotated[bool, about("Start again at the end, with no gap.")] = False
    playing: Annotated[bool, about("Off stops it, and on starts it from its beginning.")] = True
    bus: Annotated[
        Literal["effects", "music"], about("Which of `world.volumes` turns it down.")
    ] = "effects"
    range: Annotated[
        float | None,
        about("It pans, and fades out this far from the camera. None does neither.", "u", gt=0),
    ] = None
    elapsed: Annotated[float, about("How far into the file it is.", "s", ge=0, hidden=True)] = 0.0
    elapsed_in: Annotated[MaybeFile, about("Which file that is.", hidden=True)] = default(None)
