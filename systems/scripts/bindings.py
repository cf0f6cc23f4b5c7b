"""Reads the compiler's signatures off annotated Python functions."""

import inspect
import types
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple, Union, get_type_hints

from ecs_keep.core import KeepError, Node, Pair, Vec2, about, checked, checker
from ecs_keep.core.inner import store_of
from ecs_keep.core.schema import schema_of
from ecs_keep.rgs_compiler import types as rgs
from ecs_keep.rgs_compiler.python_types import annotation_of
from ecs_keep.rgs_compiler.runtime import I32_MAX, I32_MIN, text
from ecs_keep.rgs_compiler.types import Parameter, Signature, Type
from ecs_keep.runtime.verb import VERBS
from ecs_keep.systems.scripts import reflection, shortcuts, waits

_TYPES: dict[Any, Type] = {
    float: rgs.F32,
    int: rgs.I32,
    bool: rgs.BOOL,
    str: rgs.STR,
    Node: rgs.NODE,
    Vec2: rgs.VEC2,
}


class Binding(NamedTuple):
    """Something that scripts may call."""

    signature: Signature
    function: Callable[..., Any]


def built_in_offers() -> dict[str, Binding]:
    verbs = (_verb_offer(*verb) for verb in VERBS.values())
    return {offer.signature.name: offer for offer in (*verbs, *_own_offers())}


def user_offer(function: Callable[..., Any]) -> Binding:
    """Unlike our verbs, it is not trusted to give the type that it promises."""
    signature = signature_of(function)
    hints = get_type_hints(function)
    adapt = [
        checker(hints[one.name]) if one.type.item else _unchanged for one in signature.parameters
    ]
    is_whole = signature.result.innermost == rgs.I32
    limits = about("", ge=I32_MIN, le=I32_MAX) if is_whole else about("", finite=False)
    is_order = signature.kind == "order"
    check = _unchanged if is_order else checker(annotation_of(signature.result), limits)

    def call(node: Node, *arguments: object) -> Any:
        adapted = (convert(value) for convert, value in zip(adapt, arguments, strict=False))
        return checked(check, function(node, *adapted), f"the result of {signature.name}")

    return Binding(signature, call)


def signature_of(function: Callable[..., Any], *, is_order: bool = False) -> Signature:
    name = getattr(function, "__name__", "")
    if not inspect.isroutine(function) or not name.isidentifier():
        raise KeepError(f"Scripts can call a function made with `def`, not {function!r}.")
    try:
        hints = get_type_hints(function)
    except NameError as error:
        raise KeepError(f"{name}: its annotations cannot be read: {error}.") from None
    declared = list(inspect.signature(function).parameters.values())
    if not declared or script_type(hints.get(declared[0].name, Node)) != rgs.NODE:
        raise KeepError(f"{name}: its first parameter must be the Node that runs the script.")
    parameters = []
    for one in declared[1:]:
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            kind = _annotated(hints, one.name, f"{name}: the parameter {one.name}")
            parameters.append(Parameter(one.name, kind, one.default is one.empty))
        elif one.default is one.empty:
            raise KeepError(f"{name}: a script can pass only positional arguments, not {one}.")
    doc = inspect.getdoc(function) or ""
    if is_order or hints.get("return") is types.NoneType:
        result = rgs.NODE if hints.get("return") is Node else rgs.NOTHING
        return Signature(name, tuple(parameters), result, "order", doc=doc)
    result = _annotated(hints, "return", f"{name}: its result (None for an order)")
    return Signature(name, tuple(parameters), result, "question", doc=doc)


def _annotated(hints: dict[str, Any], key: str, what: str) -> Type:
    kind = rgs.ANY if key != "return" and hints.get(key) is object else script_type(hints.get(key))
    if kind is None:
        raise KeepError(
            f"{what} must be annotated as float, int, bool, str, Vec2, Node, an enum, "
            "or a list of one of those."
        )
    return kind


def script_type(annotation: Any) -> Type | None:
    schema = schema_of(annotation)
    kind, parts = schema.type, schema.parts
    if schema.written == Pair:
        return rgs.VEC2
    if kind in _TYPES:
        return _TYPES[kind]
    if schema.is_enum:
        return rgs.enum_type(kind)
    if kind is Literal:
        return rgs.STR if all(isinstance(choice, str) for choice in schema.choices) else None
    if kind is Union:
        kinds = set(map(script_type, schema.options))
        return kinds.pop() if len(kinds) == 1 else None
    if kind is tuple and not schema.repeats:
        return rgs.VEC2 if [part.type for part in parts] == [float, float] else None
    item = script_type(parts[0]) if kind in (list, Sequence, tuple) and parts else None
    return rgs.list_of(item) if item else None


@cache
def _verb_offer(function: Callable[..., Any], is_order: bool) -> Binding:
    signature = signature_of(function, is_order=is_order)
    signature = replace(
        signature,
        given=shortcuts.GIVEN.get(signature.name),
        is_steady=signature.name in shortcuts.STEADY,
        looked_up=shortcuts.LOOKED_UP.get(signature.name, 0),
        takes_lanes=signature.name in shortcuts.TAKE_LANES,
        review=reflection.REVIEWS.get(signature.name),
        is_built_in=True,
    )
    if signature.result.item:
        return Binding(signature, lambda *arguments: tuple(function(*arguments)))
    return Binding(signature, function)


@cache
def _own_offers() -> list[Binding]:
    """What scripts alone have, since Python has its own ways to do these."""
    offers = [
        Binding(replace(signature_of(function), name=name, is_built_in=True), function)
        for name, function in (("node", _node), ("print", _print))
    ]
    for start, result in waits.STARTS.items():
        signature = signature_of(start, is_order=True)
        signature = replace(signature, result=result, kind="wait", is_built_in=True)
        offers.append(Binding(signature, start))
    return offers


def _node(node: Node, id: int) -> Node | None:
    """The node with that entity id, or else nobody."""
    return store_of(node).nodes.get(id)


def _print(node: Node, value: object) -> None:
    """Write a value on the standard output."""
    print(text(value))


def _unchanged(value: Any) -> Any:
    return value
