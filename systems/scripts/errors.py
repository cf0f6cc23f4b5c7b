"""Words a script's failure."""

import traceback

from ecs_keep.core import KeepError, ScriptError
from ecs_keep.rgs_compiler import runtime
from ecs_keep.systems.scripts.coroutines import Actor


def script_error(actor: Actor, cause: Exception, line: int | None, step: int) -> ScriptError:
    """With no `line`, it is the one that the script was running."""
    source = actor.behaviour.program.source
    places = [
        (frame.f_code.co_filename, at) for frame, at in traceback.walk_tb(cause.__traceback__)
    ]
    line = line or next((at for file, at in reversed(places) if file == source.file), 1)
    is_arithmetic = bool(places) and places[-1][0] in (source.file, runtime.__file__)
    is_ours = is_arithmetic or isinstance(cause, KeepError)
    reason = runtime.explain(cause) if is_ours else f"{type(cause).__name__}: {cause}"
    error = ScriptError(
        f"{source.file}:{line}: {reason}\n"
        f" {line} | {source.text_of(line).strip()[:100]}\n"
        f"{type(actor.component).__name__} has stopped on {actor.node}, in step {step}."
    )
    error.__cause__ = None if is_ours else cause
    return error
