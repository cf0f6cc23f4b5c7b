"""Checks calls: of the script's functions, of verbs, of built-ins and of methods."""

from collections.abc import Sequence

from ecs_keep.core.fields import is_built_in
from ecs_keep.rgs_compiler import hints, primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.data import NODE_METHODS
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.values import Whole, choose, fits, fitted, operation, settled
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.typed_tree import Constant, Expression
from ecs_keep.rgs_compiler.types import (
    F32,
    I32,
    NODE,
    UNKNOWN,
    Parameter,
    Signature,
    Type,
    describe,
)


def function_call(scope: Scope, call: syntax.Call, given: list[Expression]) -> Expression:
    name = call.name.text
    callee = scope.look_up(call.name, scope.functions)
    if callee and not (isinstance(callee, typed_tree.Function) and callee.is_async):
        return _nobody_folded(checked_call(scope, call, callee, given))
    if not callee and scope.look_up(call.name, primitives.FUNCTIONS) is not None:
        return _built_in(scope, call.span, name, primitives.FUNCTIONS[name], given)
    if callee or scope.look_up(call.name, scope.waits):
        return scope.mistake(call.span, f"`{name}` must be awaited", f"write `await {name}(...)`")
    if name in primitives.VEC2_METHODS or name == "len":
        hint = f"it is a method: write `value.{name}(...)`"
    elif scope.component and name in scope.component.states:
        hint = f"it is a state: write `goto {name}(...);`"
    elif name in scope.types and scope.types[name].struct:
        hint = f"it is a struct: write `{name} {{ field: value }}`"
    else:
        hint = hints.NAMES.get(name) or near_name(name, [*scope.functions, *primitives.FUNCTIONS])
    return scope.mistake(call.name.span, f"unknown function `{name}`", hint)


def methods(receiver: Type) -> dict[str, object]:
    """All that can be called on a value of that type, by name."""
    if receiver == NODE:
        return {**primitives.methods(receiver), **NODE_METHODS}
    changes = primitives.changes(receiver) if receiver.item else {}
    return {**primitives.methods(receiver), **{name: [one] for name, one in changes.items()}}


def method_call(
    scope: Scope, receiver: Expression, call: syntax.Call, given: list[Expression]
) -> Expression:
    name, span = call.name.text, receiver.span.to(call.span)
    if isinstance(receiver, Whole):
        offered = primitives.methods(F32)
        for shared, choices in primitives.methods(I32).items():
            offered[shared] = choices + offered[shared]
    else:
        receiver = settled(scope, receiver)
        offered = primitives.methods(receiver.type)
    if receiver.type == UNKNOWN:
        return unknown(span)
    if scope.look_up(call.name, offered):
        return _built_in(scope, span, name, offered[name], [receiver, *given], is_method=True)
    scope.look_up(call.name, methods(receiver.type))
    if receiver.type == I32 and name in primitives.methods(F32):
        hint = f"convert it first: `(value as f32).{name}(...)`"
    elif receiver.type == NODE and f"{name}_of" in scope.functions:
        hint = f"ask about another node with `{name}_of(...)`"
    elif name in scope.functions:
        hint = f"it is a function: write `{name}(...)`"
    else:
        hint = hints.NAMES.get(name) or near_name(name, methods(receiver.type))
    return scope.mistake(call.name.span, f"{receiver.type} has no method `{name}`", hint)


def checked_call(
    scope: Scope,
    call: syntax.Call,
    callee: typed_tree.Function | Signature,
    given: list[Expression],
) -> Expression:
    parameters = [
        one if isinstance(one, Parameter) else Parameter(one.name, one.type)
        for one in callee.parameters
    ]
    counts = range(sum(one.required for one in parameters), len(parameters) + 1)
    if len(given) not in counts:
        hint = f"it is `{describe(call.name.text, parameters, callee.result)}`"
        return scope.mistake(call.span, wrong_count(call.name.text, counts, len(given)), hint)
    arguments = [
        fitted(scope, value, one.type) for value, one in zip(given, parameters, strict=False)
    ]
    if isinstance(callee, Signature) and callee.review:
        constants = [value.value if isinstance(value, Constant) else None for value in arguments]
        if objection := callee.review(constants, _games_components(scope)):
            scope.mistake(arguments[objection.argument].span, objection.message, objection.hint)
    result = typed_tree.Call(call.span, callee.result, callee, arguments)
    if scope.function:
        scope.function.calls.append(result)
    return result


def _games_components(scope: Scope) -> list[str]:
    keys = {name: shape.key for name, shape in scope.components.items()}
    return [name for name, key in keys.items() if not (isinstance(key, type) and is_built_in(key))]


def _nobody_folded(call: Expression) -> Expression:
    """`node(0)` is how a script writes nobody, so it has to be a constant."""
    match call:
        case typed_tree.Call(callee=Signature(name="node"), operands=[Constant(value=0)]):
            return Constant(call.span, NODE, None)
    return call


def _built_in(
    scope: Scope,
    span: Span,
    name: str,
    choices: Sequence[Primitive],
    given: list[Expression],
    *,
    is_method: bool = False,
) -> Expression:
    if result := choose(scope, span, choices, given):
        return result
    same_count = [choice for choice in choices if len(choice.operands) == len(given)]
    if same_count:
        # Fitting the operands to the nearest choice reports those that are wrong.
        nearest = max(reversed(same_count), key=lambda one: sum(map(fits, given, one.operands)))
        return operation(scope, span, nearest, given)
    counts = sorted({len(choice.operands) - is_method for choice in choices})
    forms = (f"{name}({', '.join(map(str, one.operands[is_method:]))})" for one in choices)
    message = wrong_count(name, counts, len(given) - is_method)
    return scope.mistake(span, message, f"it is {listed(dict.fromkeys(forms), 'or')}")


def wrong_count(name: str, counts: Sequence[int], given: int) -> str:
    wanted = f"{counts[0]}" if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return f"`{name}` takes {wanted} argument{'' if wanted == '1' else 's'}, not {given}"
