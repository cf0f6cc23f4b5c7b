"""Checks calls: of the script's functions, of verbs, of built-ins and of methods."""

from collections.abc import Sequence

from ecs_keep.rgs_compiler import hints, primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.values import Whole, choose, fits, fitted, operation, settled
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.typed_tree import Constant, Expression
from ecs_keep.rgs_compiler.types import F32, I32, NODE, UNKNOWN, Parameter, Signature, describe


def function_call(scope: Scope, call: syntax.Call, given: list[Expression]) -> Expression:
    name = call.name.text
    if callee := scope.functions.get(name):
        return _nobody_folded(_call(scope, call, callee, given))
    if name in primitives.FUNCTIONS:
        return _built_in(scope, call.span, name, primitives.FUNCTIONS[name], given)
    if name in scope.waits:
        return scope.mistake(call.span, f"`{name}` must be awaited", f"write `await {name}(...)`")
    if name in primitives.VEC2_METHODS or name == "len":
        hint = f"it is a method: write `value.{name}(...)`"
    else:
        hint = hints.NAMES.get(name) or near_name(name, [*scope.functions, *primitives.FUNCTIONS])
    return scope.mistake(call.name.span, f"unknown function `{name}`", hint)


def wait_call(scope: Scope, wait: syntax.Await, given: list[Expression]) -> Expression:
    name = wait.call.name
    if not (scope.function and scope.function.is_hook):
        hint = "the hooks are `on_create`, `on_signal` and `loop`"
        return scope.mistake(wait.span, "only a hook can `await`", hint)
    if name.text not in scope.waits:
        hint = near_name(name.text, scope.waits) or f"await {listed(scope.waits, 'or')}"
        return scope.mistake(name.span, f"`{name.text}` cannot be awaited", hint)
    return _call(scope, wait.call, scope.waits[name.text], given)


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
    if name in offered:
        return _built_in(scope, span, name, offered[name], [receiver, *given], is_method=True)
    if receiver.type == I32 and name in primitives.methods(F32):
        hint = f"convert it first: `(value as f32).{name}(...)`"
    elif receiver.type == NODE and f"{name}_of" in scope.functions:
        hint = f"ask about another node with `{name}_of(...)`"
    elif name in scope.functions:
        hint = f"it is a function: write `{name}(...)`"
    else:
        hint = hints.NAMES.get(name) or near_name(name, offered)
    return scope.mistake(call.name.span, f"{receiver.type} has no method `{name}`", hint)


def _call(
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
        return scope.mistake(call.span, _wrong_count(call.name.text, counts, len(given)), hint)
    arguments = [
        fitted(scope, value, one.type) for value, one in zip(given, parameters, strict=False)
    ]
    if isinstance(callee, Signature) and callee.review:
        constants = [value.value if isinstance(value, Constant) else None for value in arguments]
        if objection := callee.review(constants, scope.components):
            scope.mistake(arguments[objection.argument].span, objection.message, objection.hint)
    result = typed_tree.Call(call.span, callee.result, callee, arguments)
    if scope.function:
        scope.function.calls.append(result)
    return result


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
    message = _wrong_count(name, counts, len(given) - is_method)
    return scope.mistake(span, message, f"it is {listed(dict.fromkeys(forms), 'or')}")


def _wrong_count(name: str, counts: Sequence[int], given: int) -> str:
    wanted = f"{counts[0]}" if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return f"`{name}` takes {wanted} argument{'' if wanted == '1' else 's'}, not {given}"
