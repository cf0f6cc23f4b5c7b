"""Turns the checked tree into Python code that carries the script's file name and lines.

A function becomes `f(node, me, depth, *lanes)`, where `me` is the component. A hook becomes
`f(node, me, dt)`, and gives None when it ends. At an `await` it gives `(state, wait, saved)`, and
`f(node, me, dt, state, saved, outcome)` takes it on from there. An order is handed to the host's
`give` as `(verb, (node, *arguments), me, line)`.
"""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any

from ecs_keep.rgs_compiler import runtime, typed_tree
from ecs_keep.rgs_compiler.codegen.machine import flattened
from ecs_keep.rgs_compiler.codegen.statements import lower_block
from ecs_keep.rgs_compiler.codegen.templates import at, fill
from ecs_keep.rgs_compiler.codegen.writer import Await, Local, Writer, function_name
from ecs_keep.rgs_compiler.diagnostics import Source

HOOK = "def hook(node, me, dt):\n global turns, calls\n body"
MACHINE = "def hook(node, me, dt, state=0, saved=(), outcome=None):\n global turns, calls\n body"
FUNCTION = "def function(node, me, depth):\n global turns, calls\n body"


@dataclass(frozen=True, slots=True)
class Module:
    """`awaits` lists each hook's awaits by its name. The first is resumed in state 1."""

    code: CodeType
    constants: dict[str, object]
    awaits: dict[str, list[Await]]

    def link(self, host_names: Mapping[str, object]) -> dict[str, Any]:
        """A fresh copy of the functions, by name, among all else that they can reach."""
        names = {**runtime.NAMES, **self.constants, **host_names}
        exec(self.code, names)
        return names


def generate(
    source: Source, hooks: Iterable[typed_tree.Function], functions: Iterable[typed_tree.Function]
) -> Module:
    constants: dict[str, object] = {}
    awaits = {}
    definitions: list[ast.stmt] = []
    for function in functions:
        writer = Writer(source, constants, False, source.line_of(function.span))
        definitions.append(_function(writer, function))
    for hook in hooks:
        writer = Writer(source, constants, True, source.line_of(hook.span))
        definitions.append(_hook(writer, hook))
        awaits[hook.name] = writer.awaits
    return Module(compile(ast.Module(definitions, []), source.file, "exec"), constants, awaits)


def _function(writer: Writer, function: typed_tree.Function) -> ast.stmt:
    line, parameters = writer.line, _parameters(writer, function)
    body = lower_block(writer, function.body)
    if machine := flattened(body, line):
        body = [*fill("state = 0", line, {}), *machine]
    definition = _define(FUNCTION, function_name(function), line, body)
    definition.args.args += [at(line, ast.arg(local.name)) for local in parameters]
    return definition


def _hook(writer: Writer, hook: typed_tree.Function) -> ast.stmt:
    line = writer.line
    for dt in _parameters(writer, hook):
        writer.emit("local = dt", local=dt.name)
    body = writer.code + lower_block(writer, hook.body)
    machine = flattened(body, line)
    counts = writer.has_loops or any(
        isinstance(one.callee, typed_tree.Function) for one in hook.calls
    )
    start = fill("turns = calls = 0", line, {}) if counts else []
    return _define(MACHINE if machine else HOOK, hook.name, line, start + (machine or body))


def _parameters(writer: Writer, function: typed_tree.Function) -> list[Local]:
    for parameter in function.parameters:
        writer.variables[parameter] = writer.new_locals(parameter.type, parameter.name)
        writer.alive += writer.variables[parameter]
    return writer.alive.copy()


def _define(template: str, name: str, line: int, body: list[ast.stmt]) -> ast.FunctionDef:
    [definition] = fill(template, line, {"body": body})
    assert isinstance(definition, ast.FunctionDef)
    definition.name = name
    return definition
