"""Checks a component's fields: their defaults and attributes."""

from collections.abc import Collection, Iterable
from typing import Any

from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.expressions import check_as
from ecs_keep.rgs_compiler.checker.scope import Scope
from ecs_keep.rgs_compiler.diagnostics import listed, near_name
from ecs_keep.rgs_compiler.types import F32, I32, STR, UNKNOWN, Type

ATTRIBUTES = {
    "suffix": ('#[suffix("u")]', 1),
    "readonly": ("#[readonly]", 0),
    "hidden": ("#[hidden]", 0),
    "range": ("#[range(0, 10)]", 2),
    "was": ('#[was("old_name")]', 1),
}


def constant(scope: Scope, written: syntax.Expression, wanted: Type) -> typed_tree.Constant:
    value = check_as(scope, written, wanted)
    if isinstance(value, typed_tree.Constant):
        return value
    hint = "use literals, consts and arithmetic that cannot fail; do the rest in `on_create`"
    return scope.mistake(written.span, "expected a constant", hint)


def check_field(scope: Scope, written: syntax.Field, doc: str) -> typed_tree.Field:
    name, kind = written.name, scope.type_named(written.type)
    # A field is also an attribute of a Python class.
    if name.text.startswith("__") or not name.text.isidentifier():
        hint = "use letters and digits, with at most one `_` in front"
        scope.mistake(name.span, f"a field cannot be called `{name.text}`", hint)
    default = constant(scope, written.default, kind).value if written.default else kind.zero
    field = scope.declare(name, typed_tree.Field(name.text, kind, default, doc))
    for attribute in written.attributes:
        if _is_sound(scope, attribute, ATTRIBUTES):
            _apply(scope, attribute, field)
    return field


def former_names(scope: Scope, attributes: Iterable[syntax.Call]) -> tuple[str, ...]:
    """For what takes no attribute but `was`."""
    sound = (one for one in attributes if _is_sound(scope, one, ["was"]))
    return tuple(_former_name(scope, attribute) for attribute in sound)


def _former_name(scope: Scope, attribute: syntax.Call) -> str:
    # Names are wanted before any const has its value.
    match attribute.arguments[0]:
        case syntax.Literal(value=str(name)):
            return name
    scope.mistake(attribute.span, "expected a name in quotes", f"write `{ATTRIBUTES['was'][0]}`")
    return ""


def _is_sound(scope: Scope, attribute: syntax.Call, allowed: Collection[str]) -> bool:
    name = attribute.name.text
    if name not in allowed:
        those = "attributes are" if len(allowed) > 1 else "one attribute here is"
        hint = near_name(name, allowed) or f"the {those} {listed(allowed)}"
        scope.mistake(attribute.name.span, f"unknown attribute `{name}`", hint)
    elif len(attribute.arguments) != ATTRIBUTES[name][1]:
        hint = f"write it like `{ATTRIBUTES[name][0]}`"
        scope.mistake(attribute.span, f"wrong number of arguments for `{name}`", hint)
    else:
        return True
    return False


def _apply(scope: Scope, attribute: syntax.Call, field: typed_tree.Field) -> None:
    name = attribute.name.text
    if name == "was":
        field.was += (_former_name(scope, attribute),)
    elif name == "suffix":
        field.suffix = str(constant(scope, attribute.arguments[0], STR).value)
    elif name == "range":
        field.range = _range(scope, attribute, field)
    else:
        setattr(field, name, True)


def _range(scope: Scope, attribute: syntax.Call, field: typed_tree.Field) -> tuple[Any, Any] | None:
    if field.type not in (F32, I32, UNKNOWN):
        scope.mistake(attribute.span, f"a range is for an f32 or an i32, not {field.type}")
        return None
    numbers: list[Any] = [constant(scope, end, field.type).value for end in attribute.arguments]
    numbers.append(field.default)
    if None in numbers:
        return None
    low, high, default = numbers
    if not low <= high:
        scope.mistake(attribute.span, "this range is empty", "give the lower end first")
    elif not low <= default <= high:
        message = f"`{field.name}` starts at {default:g}, outside this range"
        scope.mistake(attribute.span, message, "give it a default inside the range")
    return low, high
