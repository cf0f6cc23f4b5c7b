"""Reads the compiler's signatures off annotated Python functions."""

import enum
import inspect
import types
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from ecs_keep.components.arguments import checked
from ecs_keep.components.checks import checker, is_union
from ecs_keep.components.errors import KeepError
from ecs_keep.components.fields import about
from ecs_keep.components.node import Node
from ecs_keep.components.vec2 import Pair, Vec2
from ecs_keep.rgs_compiler import types as rgs
from ecs_keep.rgs_compiler.runtime import I32_MAX, I32_MIN, text
from ecs_keep.rgs_compiler.types import Parameter, Signature, Type
from ecs_keep.systems.scripts import reflection, shortcuts, waits
from ecs_keep.systems.scripts.classes import annotation_of
from ecs_keep.systems.verb import VERBS

_TYPES: dict[Any, Type] = {
    float: rgs.F32,
    int: rgs.I32,
    bool: rgs.BOOL,
    str: rgs.STR,
    Node: rgs.NODE,
    Vec2: rgs.VEC2,
    Pair: rgs.VEC2,
    tuple[float, float]: rgs.VEC2,
}


class Offer(NamedTuple):
    """Something that scripts may call."""

    signature: Signature
    function: Callable[..., Any]


def built_in_offers() -> dict[str, Offer]:
    verbs = (_verb_offer(*verb) for verb in VERBS.values())
    return {offer.signature.name: offer for offer in (*verbs, *_own_offers())}


def user_offer(function: Callable[..., Any]) -> Offer:
    """Unlike our verbs, it is not trusted to give the type that it promises."""
    signature = signature_of(function)
    hints = get_type_hints(function)
    adapt = [
        checker(hints[one.name]) if one.type.item else _unchanged for one in signature.parameters
    ]
    is_whole = signature.result.name.strip("[]") == rgs.I32.name
    limits = about("", ge=I32_MIN, le=I32_MAX) if is_whole else about("", finite=False)
    is_order = signature.kind == "order"
    check = _unchanged if is_order else checker(annotation_of(signature.result), limits)

    def call(node: Node, *arguments: object) -> Any:
        adapted = (convert(value) for convert, value in zip(adapt, arguments, strict=False))
        return checked(check, function(node, *adapted), f"the result of {signature.name}")

    return Offer(signature, call)


def signature_of(function: Callable[..., Any], *, is_order: bool = False) -> Signature:
    name = getattr(function, "__name__", "")
    if not inspect.isroutine(function) or not name.isidentifier():
        raise KeepError(f"Scripts can call a function made with `def`, not {function!r}.")
    try:
        hints = get_type_hints(function)
    except NameError as error:
        raise KeepError(f"{name}: its annotations cannot be read: {error}.") from None
    declared = list(inspect.signature(function).parameters.values())
    if not declared or _script_type(hints.get(declared[0].name, Node)) != rgs.NODE:
        raise KeepError(f"{name}: its first parameter must be the Node that runs the script.")
    parameters = []
    for one in declared[1:]:
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            kind = _annotated(hints, one.name, f"{name}: the parameter {one.name}")
            parameters.append(Parameter(one.name, kind, one.default is one.empty))
        elif one.default is one.empty:
            raise KeepError(f"{name}: a script can pass only positional arguments, not {one}.")
    if is_order or hints.get("return") is types.NoneType:
        return Signature(name, tuple(parameters), rgs.NOTHING, "order")
    result = _annotated(hints, "return", f"{name}: its result (None for an order)")
    return Signature(name, tuple(parameters), result, "question")


def _annotated(hints: dict[str, Any], key: str, what: str) -> Type:
    kind = rgs.ANY if key != "return" and hints.get(key) is object else _script_type(hints.get(key))
    if kind is None:
        raise KeepError(
            f"{what} must be annotated as float, int, bool, str, Vec2, Node, an enum, "
            "or a list of one of those."
        )
    return kind


def _script_type(annotation: Any) -> Type | None:
    origin, args = get_origin(annotation), get_args(annotation)
    if annotation in _TYPES:
        return _TYPES[annotation]
    if isinstance(annotation, enum.EnumType):
        return rgs.enum_type(annotation)  # type: ignore[arg-type]
    if origin is Literal:
        return rgs.STR if all(isinstance(choice, str) for choice in args) else None
    if is_union(annotation):
        kinds = {_script_type(arg) for arg in args if arg is not types.NoneType}
        return kinds.pop() if len(kinds) == 1 else None
    if origin in (list, Sequence) or (origin is tuple and args[1:] == (...,)):
        item = _script_type(args[0]) if args else None
        return rgs.list_of(item) if item else None
    return None


@cache
def _verb_offer(function: Callable[..., Any], is_order: bool) -> Offer:
    signature = signature_of(function, is_order=is_order)
    signature = replace(
        signature,
        formula=shortcuts.FORMULAS.get(signature.name),
        review=reflection.REVIEWS.get(signature.name),
    )
    if quicker := shortcuts.ORDERS.get(signature.name):
        return Offer(replace(signature, takes_lanes=True), quicker)
    if signature.result.item:
        return Offer(signature, lambda *arguments: tuple(function(*arguments)))
    return Offer(signature, function)


@cache
def _own_offers() -> list[Offer]:
    """What scripts alone have, since Python has its own ways to do these."""
    offers = [
        Offer(replace(signature_of(function), name=name), function)
        for name, function in (("node", _node), ("print", _print))
    ]
    for start, result in waits.STARTS.items():
        signature = replace(signature_of(start, is_order=True), result=result, kind="wait")
        offers.append(Offer(signature, start))
    return offers


def _node(node: Node, id: int) -> Node | None:
    return node._store.nodes.get(id)


def _print(node: Node, value: object) -> None:
    print(text(value))


def _unchanged(value: Any) -> Any:
    return value
