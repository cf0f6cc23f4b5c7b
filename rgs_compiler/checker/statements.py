"""Checks statements, and writes `for` and `match` out as simpler ones."""

from ecs_keep.rgs_compiler import primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.expressions import binary, check, check_as, member
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.values import choose, common_type, fitted, operation, settled
from ecs_keep.rgs_compiler.diagnostics import Span, listed
from ecs_keep.rgs_compiler.typed_tree import Block, Constant, Expression, Read, Variable
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NOTHING, UNKNOWN


def check_body(scope: Scope, written: syntax.Function, function: typed_tree.Function) -> None:
    scope = scope.inner()
    scope.function = function
    scope.values.update({parameter.name: parameter for parameter in function.parameters})
    function.body = _block(scope, written.body)
    if function.result not in (NOTHING, UNKNOWN) and _can_finish(function.body):
        closer = Span(written.body.span.end - 1, written.body.span.end)
        message = f"`{written.name.text}` can get here without returning its {function.result}"
        scope.mistake(closer, message, "end every path with `return value;`")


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
            return [_return(scope, written)]
        case syntax.Match():
            return _match(scope, written)


def _let(scope: Scope, let: syntax.Let) -> typed_tree.Assign:
    value = check(scope, let.value)
    declared = scope.type_named(let.type) if let.type else None
    value = fitted(scope, value, declared) if declared else settled(scope, value)
    variable = scope.values[let.name.text] = Variable(let.name.text, declared or value.type)
    return typed_tree.Assign(let.name.span, variable, value)


def _assign(scope: Scope, assign: syntax.Assign) -> Block:
    target, axis = assign.target, None
    match target:
        case syntax.Chain(first=syntax.Name() as name, steps=[syntax.Member(name=part)]):
            target, axis = name, part
    whole, value = check(scope, target), check(scope, assign.value)
    if not isinstance(whole, Read):
        if whole.type != UNKNOWN:
            is_const = isinstance(target, syntax.Name)
            hint = "a variable, a field, or the `.x` or `.y` of one can; lists never change"
            message = f"{'a const' if is_const else 'this'} cannot be assigned to"
            scope.mistake(target.span, message, hint)
        return []
    old = member(scope, whole, axis) if axis else whole
    if assign.operator.text != "=":
        value = binary(
            scope, syntax.Name(assign.operator.span, assign.operator.text[0]), old, value
        )
    value = fitted(scope, value, old.type)
    if isinstance(whole.place, typed_tree.Field) and whole.place.range:
        ends = [Constant(value.span, whole.type, end) for end in whole.place.range]
        value = choose(scope, value.span, primitives.FUNCTIONS["clamp"], [value, *ends]) or value
    if axis is None or old.type == UNKNOWN:
        return [typed_tree.Assign(target.span, whole.place, value)]
    # The other axis is read last, as working out the value may change it.
    keep, new = _kept(value)
    joined = operation(scope, target.span, primitives.WITH_AXIS[axis.text], [whole, new])
    return [keep, typed_tree.Assign(target.span, whole.place, joined)]


def _evaluate(scope: Scope, written: syntax.Expression) -> typed_tree.Evaluate:
    value = check(scope, written)
    last = written.steps[-1] if isinstance(written, syntax.Chain) and written.steps else written
    if not isinstance(last, syntax.Call | syntax.Await) and value.type not in (NOTHING, UNKNOWN):
        is_comparison = isinstance(last, syntax.Binary) and last.operator.text == "=="
        hint = "assign with a single `=`" if is_comparison else "assign it, or `return` it"
        value = scope.mistake(written.span, "this value is not used", hint)
    return typed_tree.Evaluate(value if value.type == NOTHING else settled(scope, value))


def _return(scope: Scope, written: syntax.Return) -> typed_tree.Return:
    assert scope.function
    span, result = written.keyword.span, scope.function.result
    if written.value is None:
        if result not in (NOTHING, UNKNOWN):
            scope.mistake(span, f"expected {result} after `return`")
        return typed_tree.Return(span, None)
    value = check(scope, written.value)
    if result == NOTHING and value.type not in (NOTHING, UNKNOWN):
        hint = "" if scope.function.is_hook else "declare its result after `->`"
        value = scope.mistake(value.span, f"`{scope.function.name}` returns no value", hint)
    return typed_tree.Return(span, fitted(scope, value, result))


def _kept(value: Expression) -> tuple[typed_tree.Assign, Read]:
    """A statement that works the value out once, and a way to read it afterwards."""
    variable = Variable("", value.type)
    return typed_tree.Assign(value.span, variable, value), Read(value.span, value.type, variable)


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
    start, counter = _kept(fitted(scope, ends[0], number))
    return [start, *_counting(scope, loop, counter, fitted(scope, ends[1], number), counter)]


def _for_list(scope: Scope, loop: syntax.For) -> Block:
    span = loop.over.span
    keep, items = _kept(settled(scope, check(scope, loop.over)))
    start, counter = _kept(Constant(span, I32, 0))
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
    variable = Variable(loop.name.text, item.type)
    keep, limit = _kept(below)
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
    keep, subject = _kept(value)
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
            case typed_tree.Return() | typed_tree.Jump():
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
            case typed_tree.If(arms, otherwise):
                if any(map(_breaks, [otherwise, *(body for _, body in arms)])):
                    return True
    return False
