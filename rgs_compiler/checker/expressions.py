"""Checks expressions, from the inside out."""

from collections.abc import Sequence

from ecs_keep.rgs_compiler import hints, primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker import calls, data, places, waits
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.values import (
    SOME_ENUM,
    SOME_LIST,
    BareVariant,
    OpenChoice,
    OpenList,
    Whole,
    choose,
    common_type,
    fitted,
    operation,
    settled,
    variant,
)
from ecs_keep.rgs_compiler.diagnostics import Span, near_name
from ecs_keep.rgs_compiler.runtime import I32_MAX, I32_MIN
from ecs_keep.rgs_compiler.typed_tree import Constant, Expression
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NODE, NOTHING, STR, UNKNOWN, VEC2, Type


def check(scope: Scope, written: syntax.Expression) -> Expression:
    """The value may still be waiting for a type: pass it to `fitted` or `settled`."""
    match written:
        case syntax.Literal():
            return _literal(written)
        case syntax.Name():
            return _name(scope, written)
        case syntax.Variant(span, name):
            return BareVariant(span, SOME_ENUM, name)
        case syntax.ListOf(span, items):
            return OpenList(span, SOME_LIST, _each(scope, items))
        case syntax.Call():
            return calls.function_call(scope, written, _each(scope, written.arguments))
        case syntax.Await():
            return waits.check_await(scope, written, check)
        case syntax.StructOf(fields=given):
            return data.struct_of(scope, written, [check(scope, value) for _, value in given])
        case syntax.IfValue():
            return _choice(scope, written)
        case syntax.Error(span):
            return unknown(span)
        case syntax.Logic():
            return _logic(scope, written, _each(scope, written.operands))
        case syntax.Chain():
            value, steps = _start_of(scope, written)
            for step in steps:
                value = _step(scope, value, step)
            return data.as_value(scope, value)


def check_as(scope: Scope, written: syntax.Expression, wanted: Type) -> Expression:
    return fitted(scope, check(scope, written), wanted)


def binary(scope: Scope, operator: syntax.Name, left: Expression, right: Expression) -> Expression:
    span = left.span.to(right.span)
    if operator.text in ("==", "!="):
        return _equality(scope, span, operator.text, [left, right])
    if result := choose(scope, span, primitives.OPERATORS[operator.text], [left, right]):
        return result
    types = {left.type, right.type}
    hint = ""
    if types == {I32, F32}:
        hint = "convert one side with `as f32` or `as i32`"
        if any(_is_whole_variable(side) for side in (left, right)):
            hint += "; `let x = 0;` makes an i32, and `let x = 0.0;` an f32"
    elif types == {VEC2} and operator.text == "*":
        hint = "for the dot product, write `a.dot(b)`"
    elif left.type == BOOL and operator.text[0] in "<>":
        hint = "comparisons do not chain: write `a < b && b < c`"
    elif STR in types and operator.text == "+":
        hint = "make a str of the other side with `text(...)`"
    message = f"`{operator.text}` does not work on {left.type} and {right.type}"
    return scope.mistake(operator.span, message, hint)


def _is_whole_variable(value: Expression) -> bool:
    is_variable = isinstance(value, typed_tree.Read) and isinstance(
        value.place, typed_tree.Variable
    )
    return is_variable and value.type == I32


def _each(scope: Scope, written: Sequence[syntax.Expression]) -> list[Expression]:
    return [check(scope, one) for one in written]


def _literal(written: syntax.Literal) -> Expression:
    span, value = written.span, written.value
    if isinstance(value, bool | float | str):
        return Constant(span, {bool: BOOL, float: F32, str: STR}[type(value)], value)
    whole = value - (1 << 32) if written.is_mask and I32_MAX < value < 1 << 32 else value
    as_i32 = Constant(span, I32, whole) if whole <= I32_MAX else None
    return Whole(span, I32, as_i32, Constant(span, F32, float(value)))


def _name(scope: Scope, name: syntax.Name) -> Expression:
    meaning = scope.look_up(name, scope.values)
    if isinstance(meaning, Constant):
        return Constant(name.span, meaning.type, meaning.value)
    if meaning:
        return typed_tree.Read(name.span, meaning.type, meaning)
    for others in (scope.types, scope.functions, primitives.FUNCTIONS):
        scope.look_up(name, others)
    return scope.mistake(name.span, f"unknown name `{name.text}`", _name_hint(scope, name.text))


def _name_hint(scope: Scope, name: str) -> str:
    if name in ("position", "rotation"):
        order = "move_to" if name == "position" else "set_rotation"
        return f"read it with `{name}()`, and change it with `{order}(...)`"
    if name in scope.functions or name in primitives.FUNCTIONS:
        return f"to call the function, write `{name}(...)`"
    enums = {known.name: known.enum for known in scope.types.values() if known.enum}
    for enum_name, values in enums.items():
        if name in values.__members__:
            return f"did you mean `{enum_name}.{name}`?"
    if name in scope.components:
        return f"reach a component through a node, as in `this().{name}.field`"
    for state in scope.component.states.values() if scope.component else ():
        if any(field.name == data.state_field(state.name, name) for field in state.fields):
            return f"it belongs to the state `{state.name}`; declare it in the component"
    if name in hints.NAMES:
        return hints.NAMES[name]
    if name in scope.types:
        return f"`{name}` is a type, not a value"
    return near_name(name, [*scope.values, *enums, "true", "false"])


def _choice(scope: Scope, written: syntax.IfValue) -> Expression:
    tests = [check_as(scope, test, BOOL) for test, _ in written.arms]
    values = _each(scope, [*(value for _, value in written.arms), written.otherwise])
    if silent := [value for value in values if value.type == NOTHING]:
        return settled(scope, silent[0])
    choice = OpenChoice(written.span, common_type(values) or values[0].type, tests, values)
    is_open = all(isinstance(one, Whole | BareVariant | OpenList | OpenChoice) for one in values)
    return choice if is_open else settled(scope, choice)


def _logic(scope: Scope, written: syntax.Logic, given: list[Expression]) -> Expression:
    operands = [fitted(scope, operand, BOOL) for operand in given]
    constants = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(operands):
        return Constant(written.span, BOOL, (any if written.operator == "||" else all)(constants))
    return typed_tree.Logic(written.span, BOOL, written.operator, operands)


def _start_of(scope: Scope, chain: syntax.Chain) -> tuple[Expression, list[syntax.Step]]:
    """The chain's first value, which two of its pieces may make, and the steps left."""
    match chain.first, chain.steps:
        case syntax.Name(span, name) as first, [syntax.Member(_, member), *rest] if (
            name not in scope.values and (named := scope.look_up(first, scope.types)) and named.enum
        ):
            return variant(scope, span.to(member.span), named, member), rest
        case syntax.Literal(span, 0x8000_0000 as size), [syntax.Unary(sign, "-"), *rest] if (
            isinstance(size, int)
        ):
            span = sign.to(span)
            lowest = Constant(span, I32, I32_MIN), Constant(span, F32, float(I32_MIN))
            return Whole(span, I32, *lowest), rest
    value = check(scope, chain.first)
    if not chain.steps:
        value.span = chain.span
    return value, chain.steps


def _step(scope: Scope, value: Expression, step: syntax.Step) -> Expression:
    if isinstance(value, data.ComponentOf) and isinstance(step, syntax.Member):
        return data.field_of(scope, value, step.name)
    value = data.as_value(scope, value)
    if isinstance(step, syntax.Call) and isinstance(value, OpenList):
        value = settled(scope, value)
    match step:
        case syntax.Call() if value.type == NODE and step.name.text in data.NODE_METHODS:
            scope.look_up(step.name, data.NODE_METHODS)
            return data.has(scope, value, step)
        case syntax.Call() if value.type.item and step.name.text in primitives.changes(value.type):
            return places.list_change(scope, value, step, _each(scope, step.arguments))
        case syntax.Binary(_, operator, right):
            return binary(scope, operator, value, check(scope, right))
        case syntax.Unary(span, operator):
            result = choose(scope, span.to(value.span), primitives.OPERATORS[operator], [value])
            return result or scope.mistake(span, f"`{operator}` does not work on {value.type}")
        case syntax.Call():
            return calls.method_call(scope, value, step, _each(scope, step.arguments))
        case syntax.Member(_, name):
            return member(scope, settled(scope, value), name)
        case syntax.Index(span, index):
            return _index(scope, span, settled(scope, value), check_as(scope, index, I32))
        case syntax.Cast(span, target):
            return _cast(scope, value.span.to(span), value, scope.type_named(target))


def member(scope: Scope, value: Expression, name: syntax.Name) -> Expression:
    span = value.span.to(name.span)
    if value.type == UNKNOWN:
        return unknown(span)
    if value.type == VEC2 and (axis := scope.look_up(name, primitives.AXES)):
        return operation(scope, span, axis, [value])
    offered = calls.methods(value.type)
    scope.look_up(name, offered)
    if value.type == NODE:
        return data.component_of(scope, value, name)
    if value.type.struct:
        return data.struct_field(scope, value, name)
    hint = "its parts are `x` and `y`" if value.type == VEC2 else ""
    hint = f"call it: `.{name.text}()`" if name.text in offered else hint
    return scope.mistake(name.span, f"{value.type} has no part `{name.text}`", hint)


def _index(scope: Scope, span: Span, items: Expression, index: Expression) -> Expression:
    if items.type.item:
        primitive = primitives.indexing(items.type, items.type.item)
        return operation(scope, items.span.to(span), primitive, [items, index])
    if items.type == UNKNOWN:
        return items
    return scope.mistake(span, f"expected a list to index, found {items.type}")


def _cast(scope: Scope, span: Span, value: Expression, target: Type) -> Expression:
    if isinstance(value, Whole) and value.as_i32 is None:
        value = value.as_f32
    value = settled(scope, value)
    if UNKNOWN in (value.type, target):
        return unknown(span)
    if value.type == target:
        return value
    if primitive := primitives.conversion(value.type, target):
        return operation(scope, span, primitive, [value])
    hints = {STR: "use `text(...)`", BOOL: "compare it instead, as in `!= 0`"}
    hint = hints.get(target, "`as` makes an i32 or an f32")
    return scope.mistake(span, f"{value.type} cannot be converted to {target}", hint)


def _equality(scope: Scope, span: Span, operator: str, sides: list[Expression]) -> Expression:
    compared = common_type(sides)
    if compared is None or compared == NOTHING:
        return settled(scope, min(sides, key=lambda side: side.type != NOTHING))
    return operation(scope, span, primitives.equality(operator, compared), sides)
