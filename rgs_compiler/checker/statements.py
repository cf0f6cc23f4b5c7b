"""Checks statements, and writes `for` and `match` out as simpler ones."""

from ecs_keep.rgs_compiler import primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker import places, waits
from ecs_keep.rgs_compiler.checker.calls import wrong_count
from ecs_keep.rgs_compiler.checker.data import state_field
from ecs_keep.rgs_compiler.checker.expressions import binary, check, check_as
from ecs_keep.rgs_compiler.checker.scope import Scope, kept, unknown
from ecs_keep.rgs_compiler.checker.values import common_type, fitted, operation, settled
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.typed_tree import Block, Constant, Expression, Read, Variable
from ecs_keep.rgs_compiler.types import (
    BOOL,
    F32,
    I32,
    NOTHING,
    UNKNOWN,
    Parameter,
    Signature,
    describe,
)


def check_body(scope: Scope, written: syntax.Function, function: typed_tree.Function) -> None:
    scope = scope.inner()
    scope.function = function
    scope.values.update({parameter.name: parameter for parameter in function.parameters})
    function.body = _block(scope, written.body)
    if function.result not in (NOTHING, UNKNOWN) and _can_finish(function.body):
        closer = Span(written.body.span.end - 1, written.body.span.end)
        message = f"`{written.name.text}` can get here without returning its {function.result}"
        scope.mistake(closer, message, "end every path with `return value;`")


def check_when(scope: Scope, written: syntax.When, function: typed_tree.Function) -> None:
    scope = scope.inner()
    scope.function, scope.cannot_wait = function, "a `when`"
    function.body = _statement(scope, syntax.If([(written.test, written.body)], None))


def _block(scope: Scope, block: syntax.Block) -> Block:
    inner = scope.inner()
    return [part for statement in block.statements for part in _statement(inner, statement)]


def _statement(scope: Scope, written: syntax.Statement) -> Block:
    match written:
        case syntax.Block():
            return _block(scope, written)
        case syntax.Let():
            return [_let(scope, written)]
        case syntax.Assign():
            return _assign(scope, written)
        case syntax.Evaluate(value):
            return [_evaluate(scope, value)]
        case syntax.If(arms, otherwise):
            tested = [(check_as(scope, test, BOOL), _block(scope, body)) for test, body in arms]
            return [typed_tree.If(tested, _block(scope, otherwise) if otherwise else [])]
        case syntax.While(test, body):
            return [typed_tree.Loop(check_as(scope, test, BOOL), _loop_body(scope, body))]
        case syntax.For(below=below):
            return _for_range(scope, written, below) if below else _for_list(scope, written)
        case syntax.Jump(keyword):
            if not scope.in_loop:
                hint = "`return` leaves a hook or a function"
                scope.mistake(keyword.span, f"`{keyword.text}` is outside any loop", hint)
            return [typed_tree.Jump(keyword.span, keyword.text == "break")]
        case syntax.Return():
            return _return(scope, written)
        case syntax.Goto():
            return _goto(scope, written)
        case syntax.Race():
            return _race(scope, written)
        case syntax.Error(span):
            return [typed_tree.Return(span, None)]  # It may have been one.
        case syntax.Match():
            return _match(scope, written)


def _let(scope: Scope, let: syntax.Let) -> typed_tree.Assign:
    value = check(scope, let.value)
    declared = scope.type_named(let.type) if let.type else None
    value = fitted(scope, value, declared) if declared else settled(scope, value)
    variable = scope.new_variable(let.name, declared or value.type)
    return typed_tree.Assign(let.name.span, variable, value)


def _assign(scope: Scope, assign: syntax.Assign) -> Block:
    target, value = check(scope, assign.target), check(scope, assign.value)
    place = places.place_of(scope, target, assign.target)
    if place is None:
        return []
    if assign.operator.text == "=":
        return place.assigned(scope, fitted(scope, value, target.type))
    operator = syntax.Name(assign.operator.span, assign.operator.text[0])
    value = fitted(scope, binary(scope, operator, place.read(), value), target.type)
    return place.assigned(scope, value, assign.operator.text)


def _goto(scope: Scope, written: syntax.Goto) -> Block:
    assert scope.function
    given = [check(scope, argument) for argument in written.arguments]
    name, states = written.name.text, scope.component.states if scope.component else {}
    state = scope.look_up(written.name, states)
    if not states:
        where = "this component has no states" if scope.component else "this is in no component"
        hint = f"declare `state {name} {{ }}` in the component, and `goto` from there"
        scope.mistake(written.span, f"there is nowhere to go, since {where}", hint)
    elif state is None:
        hint = near_name(name, states) or f"the states are {listed(list(states)[:20])}"
        scope.mistake(written.name.span, f"unknown state `{name}`", hint)
    elif len(given) != len(state.parameters):
        wanted = [
            Parameter(one.name[len(state_field(name, "")) :], one.type) for one in state.parameters
        ]
        hint = f"it is `{describe(name, wanted, NOTHING)}`"
        scope.mistake(written.span, wrong_count(name, [len(wanted)], len(given)), hint)
    else:
        pairs = zip(given, state.parameters, strict=True)
        operands = [fitted(scope, value, one.type) for value, one in pairs]
        scope.function.gotos.append(typed_tree.Goto(written.span, state, operands))
        return [scope.function.gotos[-1]]
    return [typed_tree.Return(written.span, None)]


def _race(scope: Scope, written: syntax.Race) -> Block:
    fork = waits.check_race(scope, written, check)
    arms: list[tuple[Variable | None, Block]] = []
    for arm, awaited in zip(written.arms, fork.operands, strict=True):
        inner, variable = scope.inner(), None
        if arm.name:
            declared = scope.type_named(arm.type) if arm.type else None
            result = fitted(scope, awaited, declared) if declared else settled(scope, awaited)
            variable = inner.new_variable(arm.name, declared or result.type)
        arms.append((variable, _block(inner, arm.body)))
    return [typed_tree.Race(fork, arms)] if arms else []


def _evaluate(scope: Scope, written: syntax.Expression) -> typed_tree.Evaluate:
    value = check(scope, written)
    last = written.steps[-1] if isinstance(written, syntax.Chain) and written.steps else written
    if not isinstance(last, syntax.Call | syntax.Await) and value.type not in (NOTHING, UNKNOWN):
        is_comparison = isinstance(last, syntax.Binary) and last.operator.text == "=="
        hint = "assign with a single `=`" if is_comparison else "assign it, or `return` it"
        value = scope.mistake(written.span, "this value is not used", hint)
    return typed_tree.Evaluate(value if value.type == NOTHING else settled(scope, value))


def _return(scope: Scope, written: syntax.Return) -> Block:
    assert scope.function
    span, result = written.keyword.span, scope.function.result
    if written.value is None:
        if result not in (NOTHING, UNKNOWN):
            scope.mistake(span, f"expected {result} after `return`")
        return [typed_tree.Return(span, None)]
    value = check(scope, written.value)
    match value:
        case typed_tree.Call(callee=Signature(kind="order")) if result == NOTHING:
            return [typed_tree.Evaluate(value), typed_tree.Return(span, None)]
    if result == NOTHING and value.type not in (NOTHING, UNKNOWN):
        hint = "" if scope.function.is_hook else "declare its result after `->`"
        value = scope.mistake(value.span, f"`{scope.function.name}` returns no value", hint)
    return [typed_tree.Return(span, fitted(scope, value, result))]


def _loop_body(scope: Scope, body: syntax.Block, *variables: Variable) -> Block:
    inner = scope.inner()
    inner.in_loop = True
    inner.values.update({variable.name: variable for variable in variables})
    return _block(inner, body)


def _for_range(scope: Scope, loop: syntax.For, below: syntax.Expression) -> Block:
    ends = [check(scope, loop.over), check(scope, below)]
    number = common_type(ends) or ends[0].type
    if number not in (I32, F32, UNKNOWN):
        message = f"expected a range of i32 or f32, found one of {number}"
        number = scope.mistake(loop.over.span.to(below.span), message).type
    start, counter = kept(fitted(scope, ends[0], number), f"{loop.name.text} (next)")
    return [start, *_counting(scope, loop, counter, fitted(scope, ends[1], number), counter)]


def _for_list(scope: Scope, loop: syntax.For) -> Block:
    span = loop.over.span
    keep, items = kept(settled(scope, check(scope, loop.over)), f"{loop.name.text} (list)")
    start, counter = kept(Constant(span, I32, 0), f"{loop.name.text} (index)")
    length: Expression = unknown(span)
    item: Expression = unknown(span)
    if items.type.item:
        length = operation(scope, span, primitives.methods(items.type)["len"][0], [items])
        item = operation(
            scope, span, primitives.indexing(items.type, items.type.item), [items, counter]
        )
    elif items.type != UNKNOWN:
        hint = "to count, write `0..n`" if items.type in (I32, F32) else ""
        scope.mistake(span, f"expected a list or a range, found {items.type}", hint)
    return [keep, start, *_counting(scope, loop, counter, length, item)]


def _counting(
    scope: Scope, loop: syntax.For, counter: Read, below: Expression, item: Expression
) -> Block:
    """The loop in which `counter` goes up by one, and the loop's variable is `item` each turn."""
    span, number = loop.name.span, counter.type
    variable = scope.declare(loop.name, Variable(loop.name.text, item.type))
    keep, limit = kept(below, f"{loop.name.text} (end)")
    body = [
        typed_tree.Assign(span, variable, item),
        typed_tree.Assign(
            span, counter.place, operation(scope, span, primitives.following(number), [counter])
        ),
        *_loop_body(scope, loop.body, variable),
    ]
    return [keep, typed_tree.Loop(binary(scope, syntax.Name(span, "<"), counter, limit), body)]


def _match(scope: Scope, written: syntax.Match) -> Block:
    value = settled(scope, check(scope, written.subject))
    if not value.type.enum and value.type != UNKNOWN:
        message = f"expected an enum to match, found {value.type}"
        value = scope.mistake(value.span, message, "use `if` and `else if`")
    keep, subject = kept(value)
    left: dict[str, object] = dict(value.type.enum.__members__) if value.type.enum else {}
    mistakes = len(scope.source.mistakes)
    tests = [
        typed_tree.Logic(
            value.span, BOOL, "||", [_pattern(scope, subject, one, left) for one in any_of]
        )
        for any_of, _ in written.arms
    ]
    if left and len(scope.source.mistakes) == mistakes:
        missing = listed(f".{name}" for name in list(left)[:20])
        scope.mistake(value.span, f"this `match` leaves out {missing}", "add arms, or `_ => { }`")
    bodies = [_block(scope, body) for _, body in written.arms]
    arms: list[tuple[Expression, Block]] = list(zip(tests, bodies, strict=True))
    # The arms cover every value, so the last needs no test.
    return [keep, typed_tree.If(arms[:-1], arms[-1][1])] if arms else []


def _pattern(
    scope: Scope, subject: Read, pattern: syntax.Expression, left: dict[str, object]
) -> Expression:
    """The test for one pattern. What it covers is taken out of `left`."""
    if isinstance(pattern, syntax.Name) and pattern.text == "_":
        left.clear()
        return Constant(pattern.span, BOOL, True)
    value = check_as(scope, pattern, subject.type)
    if UNKNOWN in (value.type, subject.type):
        return unknown(value.span)
    if not isinstance(value, Constant):
        return scope.mistake(value.span, "expected one of the enum's values, or `_`")
    if left.pop(getattr(value.value, "name", ""), None) is None:
        return scope.mistake(value.span, "an earlier arm already takes this value")
    return binary(scope, syntax.Name(pattern.span, "=="), subject, value)


def _can_finish(block: Block) -> bool:
    """Whether running it can lead to the statement after it."""
    for statement in block:
        match statement:
            case typed_tree.Return() | typed_tree.Jump() | typed_tree.Goto():
                return False
            case typed_tree.Race(_, ends) if not any(_can_finish(body) for _, body in ends):
                return False
            case typed_tree.If(arms, otherwise):
                if not any(map(_can_finish, [otherwise, *(body for _, body in arms)])):
                    return False
            case typed_tree.Loop(Constant(value=True), body) if not _breaks(body):
                return False
    return True


def _breaks(block: Block) -> bool:
    for statement in block:
        match statement:
            case typed_tree.Jump(leaves_loop=True):
                return True
            case typed_tree.Race(_, ends) if any(_breaks(body) for _, body in ends):
                return True
            case typed_tree.If(arms, otherwise):
                if any(map(_breaks, [otherwise, *(body for _, body in arms)])):
                    return True
    return False
