"""Lowers expressions. Calls become statements, and what is returned has no effects."""

import ast
from itertools import islice

from ecs_keep.core import Vec2
from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.codegen.machine import Suspend
from ecs_keep.rgs_compiler.codegen.templates import (
    Filling,
    at,
    fill,
    literal,
    load,
    names_in,
    tuple_of,
)
from ecs_keep.rgs_compiler.codegen.writer import Await, Lanes, Writer, function_name, verb_name
from ecs_keep.rgs_compiler.primitives import lane_names
from ecs_keep.rgs_compiler.runtime import CALLS_PER_TURN, MAX_CALLS, MAX_DEPTH
from ecs_keep.rgs_compiler.types import ANY, BOOL, F32, NOTHING, VEC2, Signature, Type

# Python's compiler recurses into an expression, so a larger one is cut into statements.
MAX_PIECES = 60

COUNT_CALL = f"""
calls += 1
if depth >= {MAX_DEPTH} or calls > {MAX_CALLS} and calls > {MAX_CALLS} + {CALLS_PER_TURN} * turns:
    too_many_calls(depth)
"""


def lower(writer: Writer, expression: typed_tree.Expression) -> Lanes:
    chain: list[typed_tree.Operation] = []
    while isinstance(expression, typed_tree.Operation) and expression.operands:
        chain.append(expression)
        expression = expression.operands[0]
    lanes = _innermost(writer, expression)
    for operation in reversed(chain):
        values = _in_order(writer, operation, [lanes])
        primitive = operation.primitive
        lanes = _formula(writer, primitive.formula, list(primitive.operands), operation, values)
    return lanes


def _innermost(writer: Writer, expression: typed_tree.Expression) -> Lanes:
    writer.line = writer.source.line_of(expression.span)
    match expression:
        case typed_tree.Constant(value=value):
            return _constant(writer, value)
        case typed_tree.Read(place=typed_tree.Variable() as variable):
            return writer.read(writer.variables[variable])
        case typed_tree.Read(place=field):
            value = at(writer.line, ast.Attribute(load(writer.line, "me"), field.name, ast.Load()))
            return _kept(writer, VEC2, value) if field.type == VEC2 else [value]
        case typed_tree.ListOf():
            items = _in_order(writer, expression, [])
            return [tuple_of(writer.line, [writer.boxed(item) for item in items])]
        case typed_tree.Logic():
            return [_logic(writer, expression)]
        case typed_tree.Call(callee=Signature() as verb):
            return _verb_call(writer, expression, verb, _in_order(writer, expression, []))
        case typed_tree.Call(callee=typed_tree.Function() as function):
            return _function_call(writer, function, _in_order(writer, expression, []))
    raise AssertionError(expression)


def _constant(writer: Writer, value: object) -> Lanes:
    if isinstance(value, Vec2):
        return [literal(writer.line, lane) for lane in value]
    if isinstance(value, bool | int | float | str | None):
        return [literal(writer.line, value)]
    name = f"constant {len(writer.constants)}"
    writer.constants[name] = value
    return [load(writer.line, name)]


def _in_order(
    writer: Writer,
    whole: typed_tree.Operation | typed_tree.ListOf | typed_tree.Call,
    values: list[Lanes],
) -> list[Lanes]:
    """Lower the operands that follow `values`, so that none sees the effects of a later one."""
    held = 0
    for operand in whole.operands[len(values) :]:
        if held < len(values) and any(
            isinstance(one, typed_tree.Call) for one in typed_tree.walk(operand)
        ):
            for index in range(held, len(values)):
                values[index] = writer.hold(whole.operands[index].type, values[index])
            held = len(values)
        values.append(lower(writer, operand))
    writer.line = writer.source.line_of(whole.span)
    return values


def _formula(
    writer: Writer,
    formula: str,
    parameters: list[Type],
    whole: typed_tree.Operation | typed_tree.Call,
    values: list[Lanes],
) -> Lanes:
    lanes: list[tuple[Type, ast.expr]] = []
    for parameter, operand, value in zip(parameters, whole.operands, values, strict=True):
        if parameter == VEC2:
            lanes += [(F32, lane) for lane in value]
        else:
            lanes.append((operand.type, writer.boxed(value) if parameter == ANY else value[0]))
    loads = names_in(formula, ast.Load)
    is_plain = not any(word in formula for word in (" if ", " and ", " or ", "\n"))
    fillings: dict[str, Filling] = {}
    for name, (kind, lane) in zip(lane_names(parameters), lanes, strict=True):
        runs_once = is_plain and loads.count(name) == 1 and not _is_large(lane)
        fillings[name] = lane if runs_once else writer.hold(kind, [lane])[0]
    lane_type = F32 if whole.type == VEC2 else whole.type
    own = {name: writer.new_locals(lane_type)[0] for name in names_in(formula, ast.Store)}
    *steps, last = fill(formula, writer.line, fillings | {name: own[name].name for name in own})
    writer.code += steps
    assert isinstance(last, ast.Expr)
    if own:
        used = {piece.id for piece in ast.walk(last) if isinstance(piece, ast.Name)}
        writer.alive += [local for local in own.values() if local.name in used]
    if whole.type != VEC2:
        return [last.value]
    return last.value.elts if isinstance(last.value, ast.Tuple) else _kept(writer, VEC2, last.value)


def _is_large(lane: ast.expr) -> bool:
    if isinstance(lane, ast.Name | ast.Constant):
        return False
    return any(islice(ast.walk(lane), MAX_PIECES, None))


def _logic(writer: Writer, logic: typed_tree.Logic) -> ast.expr:
    first, *others = logic.operands
    [value] = lower(writer, first)
    if not others:
        return value
    [result] = writer.new_locals(BOOL)
    branches = []
    for operand in others:
        with writer.branch() as code:
            branches.append((code, lower(writer, operand)[0]))
    if not any(code for code, _ in branches):
        operator = ast.And() if logic.operator == "&&" else ast.Or()
        return at(writer.line, ast.BoolOp(operator, [value, *(test for _, test in branches)]))
    writer.assign([result], [value])
    undecided = "result" if logic.operator == "&&" else "not result"
    for code, test in branches:
        template = f"if {undecided}:\n code\n result = test"
        writer.emit(template, result=result.name, code=code, test=test)
    writer.alive.append(result)
    return writer.read([result])[0]


def _function_call(writer: Writer, function: typed_tree.Function, values: list[Lanes]) -> Lanes:
    if not writer.as_hook:
        writer.emit(COUNT_CALL)
    depth = writer.expression("1" if writer.as_hook else "depth + 1")
    arguments = [load(writer.line, "me"), depth, *(lane for value in values for lane in value)]
    return _kept(writer, function.result, _call(writer, function_name(function), arguments))


def _verb_call(
    writer: Writer, call: typed_tree.Call, verb: Signature, values: list[Lanes]
) -> Lanes:
    parameters = [parameter.type for parameter in verb.parameters if parameter.required]
    if verb.formula and len(values) == len(parameters):
        lanes = _formula(writer, verb.formula, parameters, call, values)
        return lanes if verb.result == VEC2 else writer.hold(verb.result, lanes)
    if verb.takes_lanes:
        values = [[lane] for value in values for lane in value]
    arguments = [writer.boxed(value) for value in values]
    if verb.kind == "order":
        writer.emit(
            "give((verb, arguments, me, line))",
            verb=verb_name(verb.name),
            arguments=tuple_of(writer.line, [load(writer.line, "node"), *arguments]),
            line=literal(writer.line, writer.line),
        )
        return []
    answer = _call(writer, verb_name(verb.name), arguments)
    if verb.kind == "wait":
        writer.awaits.append(Await(writer.line, writer.alive.copy()))
        suspend = Suspend(len(writer.awaits), answer, [local.name for local in writer.alive])
        writer.code.append(at(writer.line, suspend))
        answer = load(writer.line, "outcome")
    return _kept(writer, verb.result, answer)


def _call(writer: Writer, name: str, arguments: list[ast.expr]) -> ast.expr:
    line = writer.line
    return at(line, ast.Call(load(line, name), [load(line, "node"), *arguments], []))


def _kept(writer: Writer, kind: Type, value: ast.expr) -> Lanes:
    if kind == NOTHING:
        writer.emit("value", value=value)
        return []
    return writer.read(writer.temporary(kind, [value]))
