"""Fitting values to types. Four kinds of value take their type from where they are used."""

from collections.abc import Sequence

from ecs_keep.core import KeepError
from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.prescan import MAX_NESTING
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.typed_tree import Constant, Expression
from ecs_keep.rgs_compiler.types import (
    ANY,
    BOOL,
    F32,
    I32,
    NODE,
    NOTHING,
    STR,
    UNKNOWN,
    Type,
    list_of,
)

SOME_ENUM = Type("an enum's value")
SOME_LIST = Type("a list")


class Whole(Expression):
    """Integer literals and arithmetic on them, worked out both ways. Too large has no `as_i32`."""

    as_i32: Expression | None
    as_f32: Expression


class BareVariant(Expression):
    name: syntax.Name


class OpenList(Expression):
    items: list[Expression]


class OpenChoice(Expression):
    """`if` as a value, with one more value than tests."""

    tests: list[Expression]
    values: list[Expression]


def fits(value: Expression, wanted: Type) -> bool:
    if UNKNOWN in (value.type, wanted) or (wanted == ANY and value.type != NOTHING):
        return True
    match value:
        case Whole():
            return wanted == F32 or (wanted == I32 and value.as_i32 is not None)
        case BareVariant():
            return wanted.enum is not None
        case OpenList():
            return wanted.item is not None
        case OpenChoice():
            return all(fits(one, wanted) for one in value.values)
    return value.type == wanted


def fitted(scope: Scope, value: Expression, wanted: Type) -> Expression:
    """The value as that type. It is a mistake if it cannot be."""
    if isinstance(value, OpenChoice) and wanted != ANY:
        return _chosen(value, [fitted(scope, one, wanted) for one in value.values])
    if not fits(value, wanted):
        return _mismatch(scope, value, wanted)
    if wanted == ANY:
        return value if value.type == ANY else settled(scope, value)
    match value:
        case Whole():
            return value.as_f32 if wanted == F32 or value.as_i32 is None else value.as_i32
        case BareVariant() if wanted.enum:
            return variant(scope, value.span, wanted, value.name)
        case OpenList() if wanted.item:
            items = [fitted(scope, item, wanted.item) for item in value.items]
            if any(item.type == UNKNOWN for item in items):
                return unknown(value.span)
            constants = [item.value for item in items if isinstance(item, Constant)]
            if len(constants) == len(items):
                return Constant(value.span, wanted, tuple(constants))
            return typed_tree.ListOf(value.span, wanted, items)
    return unknown(value.span) if wanted == UNKNOWN else value


def _chosen(choice: OpenChoice, values: list[Expression]) -> Expression:
    if any(value.type == UNKNOWN for value in (*choice.tests, *values)):
        return unknown(choice.span)
    arms = list(zip(choice.tests, values, strict=False))
    if all(isinstance(test, Constant) for test in choice.tests):
        return next((value for test, value in arms if getattr(test, "value", False)), values[-1])
    operands = [*(one for arm in arms for one in arm), values[-1]]
    return typed_tree.Choice(choice.span, values[0].type, operands)


def settled(scope: Scope, value: Expression) -> Expression:
    """The value where nothing says which type it should have."""
    if value.type == NOTHING:
        return _mismatch(scope, value, ANY)
    own = common_type([value])
    if own is None:
        example = (
            "let mood: Mood = .Keen;" if value.type == SOME_ENUM else "let spots: [Vec2] = [];"
        )
        hint = f"name the type, as in `{example}`"
        return scope.mistake(value.span, "the type of this value is not known here", hint)
    if own.depth > MAX_NESTING:
        return scope.mistake(value.span, f"lists are nested deeper than the limit of {MAX_NESTING}")
    return fitted(scope, value, own)


def common_type(values: Sequence[Expression]) -> Type | None:
    """The type for values that must share one: that of the first to have its own."""
    if any(isinstance(value, OpenChoice) for value in values):
        arms = (one.values if isinstance(one, OpenChoice) else [one] for one in values)
        return common_type([value for arm in arms for value in arm])
    for value in values:
        if not isinstance(value, Whole | BareVariant | OpenList):
            return value.type
    if any(isinstance(value, Whole) for value in values):
        return I32
    items = [item for value in values if isinstance(value, OpenList) for item in value.items]
    item = common_type(items) if items else None
    return list_of(item) if item else None


def variant(scope: Scope, span: Span, enum: Type, written: syntax.Name) -> Constant:
    assert enum.enum
    name, names = written.text, enum.enum.__members__
    if scope.look_up(written, enum.members) is not None:
        return Constant(span, enum, names[name])
    hint = near_name(name, names) or f"its values are {listed(list(names)[:20])}"
    return scope.mistake(span, f"`{enum}` has no value `{name}`", hint)


def operation(
    scope: Scope, span: Span, primitive: Primitive, given: Sequence[Expression]
) -> Expression:
    """The primitive on those operands, worked out now if they are constants."""
    operands = [fitted(scope, *pair) for pair in zip(given, primitive.operands, strict=True)]
    if any(operand.type == UNKNOWN for operand in operands):
        return unknown(span)
    constants = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(operands):
        try:
            return Constant(span, primitive.result, primitive(*constants))
        except (ArithmeticError, ValueError, KeepError):
            pass  # It is a fault only if the script ever gets here.
    return typed_tree.Operation(span, primitive.result, primitive, operands)


def choose(
    scope: Scope, span: Span, choices: Sequence[Primitive], given: Sequence[Expression]
) -> Expression | None:
    """The first of the primitives that takes these operands, applied to them."""
    if any(value.type == UNKNOWN for value in given):
        return unknown(span)
    fitting = [
        choice
        for choice in choices
        if len(choice.operands) == len(given) and all(map(fits, given, choice.operands))
    ]
    by_result = {choice.result: choice for choice in fitting}
    if F32 in by_result and I32 in by_result:
        whole, real = (operation(scope, span, by_result[number], given) for number in (I32, F32))
        return Whole(span, I32, whole, real)
    return operation(scope, span, fitting[0], given) if fitting else None


def conversion_hint(found: Type, wanted: Type) -> str:
    if found.name == wanted.name:
        return f"this file's `{found}` hides another of that name: rename it"
    if {found, wanted} == {I32, F32}:
        return f"convert it with `as {wanted}`"
    if wanted == STR and found != NOTHING:
        return "make a str of it with `text(...)`"
    if wanted == BOOL and found in (I32, F32, NODE):
        return f"compare it, as in `!= {'node(0)' if found == NODE else 0}`"
    return ""


def _mismatch(scope: Scope, value: Expression, wanted: Type) -> Constant:
    if isinstance(value, Whole) and wanted == I32:
        hint = "an i32 is from -2147483648 to 2147483647; add `.0` for an f32"
        return scope.mistake(value.span, "this number does not fit an i32", hint)
    expected = "a value" if wanted == ANY else wanted
    found = "a call that gives no value" if value.type == NOTHING else value.type
    hint = conversion_hint(value.type, wanted)
    return scope.mistake(value.span, f"expected {expected}, found {found}", hint)
