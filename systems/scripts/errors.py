"""Words a script's failure."""

import traceback
from typing import TypeAlias

from ecs_keep.core import KeepError, ScriptError
from ecs_keep.rgs_compiler import runtime
from ecs_keep.systems.scripts.actors import Actor

Place: TypeAlias = tuple[str, int]
"""A script's file, and a line of it."""


class PlacedError(KeepError):
    """A fault that is found while none of the script's own code is running."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.place = place


def script_error(actor: Actor, cause: Exception, place: Place | None, step: int) -> ScriptError:
    """With no `place`, it is the one that the script was running."""
    sources = actor.behaviour.linked.sources
    places = [
        (frame.f_code.co_filename, at) for frame, at in traceback.walk_tb(cause.__traceback__)
    ]
    running = (one for one in reversed(places) if one[0] in sources)
    place = cause.place if isinstance(cause, PlacedError) else place
    file, line = place or next(running, (next(iter(sources)), 1))
    # An order that changes a field does its sum in a function that has no file.
    is_arithmetic = bool(places) and places[-1][0] in (*sources, runtime.__file__, runtime.FORMULA)
    is_ours = is_arithmetic or isinstance(cause, KeepError)
    reason = runtime.explain(cause) if is_ours else f"{type(cause).__name__}: {cause}"
    error = ScriptError(
        f"{file}:{line}: {reason}\n"
        f" {line} | {sources[file].text_of(line).strip()[:100]}\n"
        f"{type(actor.component).__name__} has stopped on {actor.node}, in step {step}."
    )
    error.__cause__ = None if is_ours else cause
    return error
