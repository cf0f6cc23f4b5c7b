"""Checks what a file declares. Items come in any order, so all headings go before any body."""

import enum
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.fields import check_field, constant
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.statements import check_body
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.prescan import Scanned
from ecs_keep.rgs_compiler.types import (
    BUILT_IN_TYPES,
    F32,
    NOTHING,
    UNKNOWN,
    ScriptEnum,
    Signature,
    Type,
    enum_type,
)

T = TypeVar("T")

HOOKS: dict[str, list[list[Type]]] = {"on_create": [[]], "on_signal": [[]], "loop": [[], [F32]]}


def check_script(
    source: Source, scanned: Scanned, items: Sequence[syntax.Item], verbs: Sequence[Signature]
) -> typed_tree.Script:
    scope = _outermost(source, verbs)
    types = [item for item in items if isinstance(item, syntax.Enum | syntax.Component)]
    _refuse_repeats(scope, (item.name for item in types))
    scope.components = {item.name.text for item in _only(syntax.Component, items)}
    enums = [_enum(scope, item) for item in _only(syntax.Enum, items)]
    written = _only(syntax.Function, items)
    functions = _headings(scope, written)
    _consts(scope, _only(syntax.Const, items))
    for body, function in zip(written, functions, strict=True):
        check_body(scope, body, function)
    components = [
        _component(scope, scanned, item, functions) for item in _only(syntax.Component, items)
    ]
    for call in (call for function in functions for call in function.calls):
        if isinstance(call.callee, typed_tree.Function) and call.callee.waits:
            hint = "move what they share into a function without `await`"
            scope.mistake(call.span, "a hook that waits cannot be called", hint)
    return typed_tree.Script(enums, components, functions)


def _only(kind: type[T], items: Iterable[object]) -> list[T]:
    return [item for item in items if isinstance(item, kind)]


def _outermost(source: Source, verbs: Sequence[Signature]) -> Scope:
    scope = Scope(source, waits={verb.name: verb for verb in verbs if verb.kind == "wait"})
    scope.functions.update({verb.name: verb for verb in verbs if verb.kind != "wait"})
    for verb in verbs:
        for used in (verb.result, *(parameter.type for parameter in verb.parameters)):
            while used.item:
                used = used.item
            if used.enum:
                scope.types[used.name] = used
    return scope


def _refuse_repeats(scope: Scope, names: Iterable[syntax.Name]) -> None:
    first: dict[str, syntax.Name] = {}
    for name in names:
        if first.setdefault(name.text, name) is not name:
            hint = f"the first is on line {scope.source.line_of(first[name.text].span)}"
            scope.mistake(name.span, f"`{name.text}` is declared twice", hint)


def _enum(scope: Scope, item: syntax.Enum) -> Type:
    _refuse_repeats(scope, item.variants)
    names = dict.fromkeys(variant.text for variant in item.variants)
    for variant in item.variants:
        if variant.text.startswith("_") or variant.text == "mro":
            message = f"an enum's value cannot be called `{variant.text}`"
            scope.mistake(variant.span, message, "start it with a capital letter")
            names.pop(variant.text, None)
    if not item.variants:
        scope.mistake(item.name.span, "an enum needs at least one value")
    if item.name.text in BUILT_IN_TYPES:
        scope.mistake(item.name.span, f"`{item.name.text}` is a built-in type", "rename the enum")
        return UNKNOWN
    values = enum_type(_enum_class(scope.source.file, item.name.text, *names)) if names else UNKNOWN
    scope.types[item.name.text] = values
    return values


@lru_cache(maxsize=4096)
def _enum_class(_file: str, name: str, *values: str) -> type[enum.Enum]:
    """Cached so that an enum that a reload leaves alone stays the same class."""
    create: Any = ScriptEnum
    made: type[enum.Enum] = create(name, {value: value for value in values})
    return made


def _consts(scope: Scope, consts: list[syntax.Const]) -> None:
    _refuse_repeats(scope, (const.name for const in consts))
    by_name = {const.name.text: const for const in consts}
    needs = {
        name: [used for used in _names_in(const.value) if used in by_name]
        for name, const in by_name.items()
    }
    scope.values.update({name: unknown(const.name.span) for name, const in by_name.items()})
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        name = by_name[error.args[1][0]].name
        scope.mistake(name.span, f"the value of `{name.text}` depends on itself")
        order = list(by_name)
    for const in (by_name[name] for name in order):
        scope.values[const.name.text] = constant(scope, const.value, scope.type_named(const.type))


def _names_in(expression: syntax.Expression) -> Iterator[str]:
    """The names that it uses as values."""
    pending: list[Any] = [expression]
    while pending:
        piece = pending.pop()
        if isinstance(piece, syntax.Name):
            yield piece.text
        elif isinstance(piece, list):
            pending += piece
        elif is_dataclass(piece):
            parts = (part.name for part in fields(piece))
            pending += (getattr(piece, part) for part in parts if part not in ("name", "type"))


def _headings(
    scope: Scope, written: list[syntax.Function], prefix: str = ""
) -> list[typed_tree.Function]:
    """Declare the functions, without their bodies. They hide verbs of the same name."""
    _refuse_repeats(scope, (function.name for function in written))
    functions = []
    for one in written:
        _refuse_repeats(scope, (name for name, _ in one.parameters))
        parameters = [
            typed_tree.Variable(name.text, scope.type_named(kind)) for name, kind in one.parameters
        ]
        result = scope.type_named(one.result) if one.result else NOTHING
        function = typed_tree.Function(one.name.span, prefix + one.name.text, parameters, result)
        scope.functions[one.name.text] = function
        functions.append(function)
    return functions


def _component(
    outer: Scope, scanned: Scanned, item: syntax.Component, all_functions: list[typed_tree.Function]
) -> typed_tree.Component:
    declared = _only(syntax.Field, item.members)
    _refuse_repeats(outer, (field.name for field in declared))
    own_fields = [check_field(outer, field, scanned.doc(field.span)) for field in declared]
    scope = replace(outer.inner(), functions=outer.functions.new_child())
    scope.values.update({field.name: field for field in own_fields})
    written = _only(syntax.Function, item.members)
    functions = _headings(scope, written, f"{item.name.text}.")
    hooks = {}
    for body, function in zip(written, functions, strict=True):
        if body.name.text in HOOKS:
            hooks[body.name.text] = _as_hook(scope, body.name, function)
            function.wording = scanned.wording(body.span)
        check_body(scope, body, function)
    all_functions += functions
    return typed_tree.Component(item.name.text, scanned.doc(item.span), own_fields, hooks)


def _as_hook(scope: Scope, name: syntax.Name, function: typed_tree.Function) -> typed_tree.Function:
    function.is_hook = True
    types = [parameter.type for parameter in function.parameters]
    if UNKNOWN not in types and (types not in HOOKS[name.text] or function.result != NOTHING):
        forms = (
            "`fn loop()` or `fn loop(dt: f32)`" if name.text == "loop" else f"`fn {name.text}()`"
        )
        scope.mistake(name.span, f"the hook `{name.text}` has the wrong heading", f"write {forms}")
    return function
