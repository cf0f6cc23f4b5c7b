"""Checks what is awaited: alone, or as the arms of `race` and `all`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.calls import checked_call
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.typed_tree import Expression
from ecs_keep.rgs_compiler.types import BOOL, NOTHING, UNKNOWN, Parameter, Signature, Type

Check: TypeAlias = Callable[[Scope, syntax.Expression], Expression]

ALL = Signature(
    "all",
    (Parameter("waits", Type("...")),),
    BOOL,
    "wait",
    doc="Start each wait, and go on when all have ended: with false if one of them gave false.",
)


def check_await(scope: Scope, written: syntax.Await, check: Check) -> Expression:
    may_wait = _may_wait(scope, written.span, "await")
    awaited = _awaitable(scope, written.call, check)
    if awaited.type == UNKNOWN or not may_wait:
        return unknown(written.span)
    return typed_tree.Await(written.call.span, awaited.type, [awaited])


def check_race(scope: Scope, written: syntax.Race, check: Check) -> typed_tree.Fork:
    _may_wait(scope, Span(written.span.start, written.span.start + len("race")), "race")
    if not written.arms:
        scope.mistake(written.span, "a `race` needs an arm", "write one like `wait(1.0) => { }`")
    arms = [_arm(scope, arm.call, "race", check) for arm in written.arms]
    return typed_tree.Fork(written.span, NOTHING, "race", arms)


def _may_wait(scope: Scope, span: Span, word: str) -> bool:
    function = scope.function
    if scope.cannot_wait:
        hint = "`goto` a state that waits in its `on_enter`"
        if scope.is_replayed:
            hint = "move it into an `async fn`"
        elif "on_exit" in scope.cannot_wait:
            hint = "wait before the `goto`, or in the next state's `on_enter`"
        scope.mistake(span, f"{scope.cannot_wait} cannot `{word}`", hint)
    elif not (function and (function.is_hook or function.is_async)):
        hint = "write `async fn`, and `await` each call of it" if function else ""
        scope.mistake(span, f"only a hook or an `async fn` can `{word}`", hint)
    else:
        function.waits = True
        return True
    return False


def _arm(scope: Scope, written: syntax.Expression, fork: str, check: Check) -> Expression:
    if isinstance(written, syntax.Call):
        inner = replace(scope, cannot_wait=f"an arm of `{fork}`", is_replayed=True)
        return _awaitable(inner, written, check)
    if isinstance(written, syntax.Error):
        return unknown(written.span)
    is_awaited = isinstance(written, syntax.Await)
    hint = "leave out `await`" if is_awaited else "to wait for a condition, write `until(...)`"
    return scope.mistake(written.span, "expected a call that waits", hint)


def _awaitable(scope: Scope, call: syntax.Call, check: Check) -> Expression:
    name = call.name.text
    own = scope.functions.get(name)
    callee: typed_tree.Function | Signature | None
    if isinstance(own, typed_tree.Function) and own.is_async:
        callee = scope.look_up(call.name, scope.functions)
    else:
        callee = scope.look_up(call.name, scope.waits)
    if callee is ALL:
        if not call.arguments:
            return scope.mistake(call.span, "`all` needs something to wait for")
        arms = [_arm(scope, argument, "all", check) for argument in call.arguments]
        return typed_tree.Fork(call.span, BOOL, "all", arms)
    if isinstance(callee, Signature) and name == "until":
        return _until(scope, call, callee, check)
    given = [check(scope, argument) for argument in call.arguments]
    if callee:
        return checked_call(scope, call, callee, given)
    offered = {
        **scope.waits,
        **{key: one for key, one in scope.functions.items() if getattr(one, "is_async", False)},
    }
    scope.look_up(call.name, offered)
    if isinstance(own, typed_tree.Function) and not own.is_hook:
        hint = f"it does not wait: call it without `await`, or declare it as `async fn {name}`"
    else:
        hint = near_name(name, offered) or f"await {listed([*scope.waits, 'async fn'], 'or an')}"
    return scope.mistake(call.name.span, f"`{name}` cannot be awaited", hint)


def _until(scope: Scope, call: syntax.Call, verb: Signature, check: Check) -> Expression:
    inner = replace(scope, cannot_wait="the condition of `until`", is_replayed=True)
    given = [check(scope if index else inner, one) for index, one in enumerate(call.arguments)]
    timer = checked_call(scope, call, verb, given)
    if not isinstance(timer, typed_tree.Call):
        return timer
    # The condition is worked out apart, each step.
    test, timer.operands[0] = timer.operands[0], typed_tree.Constant(call.span, BOOL, False)
    return typed_tree.Until(call.span, BOOL, [test, timer])
