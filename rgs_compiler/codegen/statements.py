"""Lowers statements."""

import ast

from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.codegen.expressions import lower
from ecs_keep.rgs_compiler.codegen.templates import literal, tuple_of
from ecs_keep.rgs_compiler.codegen.writer import Writer
from ecs_keep.rgs_compiler.runtime import MAX_TURNS
from ecs_keep.rgs_compiler.types import BOOL

# To Python an `elif` is nesting, which its compiler recurses into. Longer chains use a flag.
MAX_NESTED_ARMS = 4

LOOP = f"""
while True:
    prepare
    if not test:
        break
    turns += 1
    if turns > {MAX_TURNS}:
        too_many_turns()
    body
"""


def lower_block(writer: Writer, block: typed_tree.Block) -> list[ast.stmt]:
    with writer.branch() as code:
        for statement in block:
            _statement(writer, statement)
    return code


def _statement(writer: Writer, statement: typed_tree.Statement) -> None:
    alive, declared = len(writer.alive), []
    match statement:
        case typed_tree.Assign(_, typed_tree.Variable() as variable, value):
            if variable not in writer.variables:
                declared = writer.new_locals(variable.type, variable.name)
                writer.variables[variable] = declared
            writer.assign(writer.variables[variable], lower(writer, value))
        case typed_tree.Assign(_, field, value):
            boxed = writer.boxed(lower(writer, value))
            name = literal(writer.line, field.name)
            writer.emit("set_field(me, name, value)", name=name, value=boxed)
        case typed_tree.Evaluate(value):
            writer.hold(value.type, lower(writer, value))
        case typed_tree.If(arms, otherwise):
            (_nested if len(arms) <= MAX_NESTED_ARMS else _flagged)(writer, arms, otherwise)
        case typed_tree.Loop(test, body):
            _loop(writer, test, body)
        case typed_tree.Jump(span, leaves_loop):
            writer.line = writer.source.line_of(span)
            writer.emit("break" if leaves_loop else "continue")
        case typed_tree.Return(span, value):
            lanes = lower(writer, value) if value else []
            writer.line = writer.source.line_of(span)
            result = lanes[0] if len(lanes) == 1 else tuple_of(writer.line, lanes)
            writer.emit("return result" if lanes else "return", result=result)
    writer.alive[alive:] = declared


def _test(writer: Writer, condition: typed_tree.Expression) -> ast.expr:
    alive = len(writer.alive)
    [test] = lower(writer, condition)
    del writer.alive[alive:]
    return test


def _nested(
    writer: Writer,
    arms: list[tuple[typed_tree.Expression, typed_tree.Block]],
    otherwise: typed_tree.Block,
) -> None:
    if not arms:
        writer.code += lower_block(writer, otherwise)
        return
    test = _test(writer, arms[0][0])
    body = lower_block(writer, arms[0][1])
    with writer.branch() as rest:
        _nested(writer, arms[1:], otherwise)
    template = "if test:\n body\nelse:\n rest" if rest else "if test:\n body"
    writer.emit(template, test=test, body=body, rest=rest)


def _flagged(
    writer: Writer,
    arms: list[tuple[typed_tree.Expression, typed_tree.Block]],
    otherwise: typed_tree.Block,
) -> None:
    [(undecided, _)] = writer.temporary(BOOL, [literal(writer.line, True)])
    for condition, block in arms:
        with writer.branch() as arm:
            test = _test(writer, condition)
            body = lower_block(writer, block)
            writer.emit("if test:\n flag = False\n body", test=test, flag=undecided, body=body)
        writer.emit("if flag:\n arm", flag=undecided, arm=arm)
    writer.emit("if flag:\n body", flag=undecided, body=lower_block(writer, otherwise))


def _loop(writer: Writer, condition: typed_tree.Expression, block: typed_tree.Block) -> None:
    writer.has_loops = True
    with writer.branch() as prepare:
        [test] = lower(writer, condition)
    writer.line = writer.source.line_of(condition.span)
    writer.emit(LOOP, prepare=prepare, test=test, body=lower_block(writer, block))
