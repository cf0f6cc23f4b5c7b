"""The places where a script hands a verb the name of a signal, an action, a prefab or a sound."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.typed_tree import Call, Constant, Expression, Function
from ecs_keep.rgs_compiler.types import STR, Parameter, Signature

HEARING = ("heard", "heard_at", "heard_from", "heard_value", "signal")
SENDING = ("emit", "emit_to")
ASKING_INPUT = ("held", "pressed", "released")

# By verb and parameter.
_SUBJECTS = {
    **{(verb, "name"): "heard" for verb in HEARING},
    **{(verb, "name"): "sent" for verb in SENDING},
    **{(verb, "action"): "action" for verb in ASKING_INPUT},
    **{(verb, "file"): "sound" for verb in ("play_music", "play_sound")},
    ("spawn", "prefab"): "prefab",
}


class Mention(NamedTuple):
    subject: str
    text: str | None
    """None if it is known only in play."""
    source: Source
    span: Span


def subject_of(verb: Signature, parameter: Parameter) -> str:
    """What the argument names, or nothing."""
    return _SUBJECTS.get((verb.name, parameter.name), "") if verb.is_built_in else ""


def verb_calls(functions: Iterable[Function]) -> Iterator[tuple[Source, Signature, Call]]:
    for function in functions:
        for call in function.calls:
            if isinstance(call.callee, Signature) and call.callee.is_built_in:
                yield function.source, call.callee, call


def mentions_in(functions: Iterable[Function]) -> Iterator[Mention]:
    for source, verb, call in verb_calls(functions):
        for parameter, argument in zip(verb.parameters, call.operands, strict=False):
            if subject := subject_of(verb, parameter):
                yield Mention(subject, text_of(argument), source, argument.span)


def text_of(value: Expression) -> str | None:
    return str(value.value) if isinstance(value, Constant) and value.type == STR else None
