"""Writes a graph's values and instructions as Python."""

import ast
from dataclasses import dataclass, field

from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.codegen.templates import (
    at,
    fill,
    filled,
    literal,
    load,
    targets,
    tuple_of,
)
from ecs_keep.rgs_compiler.lowering.formulas import boxed
from ecs_keep.rgs_compiler.runtime import CALLS_PER_TURN, MAX_CALLS, MAX_DEPTH, MAX_TURNS
from ecs_keep.rgs_compiler.types import Signature

COUNT_TURN = f"""
turns += 1
if turns > {MAX_TURNS}:
    too_many_turns()
"""
COUNT_CALL = f"""
calls += 1
if depth >= {MAX_DEPTH} or calls > {MAX_CALLS} and calls > {MAX_CALLS} + {CALLS_PER_TURN} * turns:
    too_many_calls(depth)
"""


@dataclass(slots=True)
class Globals:
    """The names that a module's functions share. Each holds a space, so none is the host's."""

    constants: dict[str, object] = field(default_factory=dict)
    verbs: dict[str, Signature] = field(default_factory=dict)
    functions: dict[typed_tree.Function, str] = field(default_factory=dict)
    given: set[str] = field(default_factory=set)
    setters: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each, a component and its slot. They spare a field's assignment Python's checks."""

    def setter(self, component: str, assigned: typed_tree.Field) -> str:
        name = f"set {component}.{assigned.name}"
        self.setters[name] = component, assigned.slot
        return name

    def constant(self, value: object) -> str:
        name = f"constant {len(self.constants)}"
        self.constants[name] = value
        return name

    def verb(self, verb: Signature) -> str:
        name = f"verb {verb.name} {id(verb)}" if verb.access else f"verb {verb.name}"
        self.verbs[name] = verb
        return name

    def function(self, function: typed_tree.Function) -> str:
        """Two used files may each have a function of one name."""
        if function not in self.functions:
            serial = f" {len(self.functions)}" if ":" in function.name else ""
            self.functions[function] = f"fn {function.name}{serial}"
        return self.functions[function]


def name_of(local: ir.Local) -> str:
    return f"{local.name}#{local.serial}"


def answer_of(verb: Signature) -> str:
    return f"answer {verb.name}"


@dataclass(slots=True)
class Instructions:
    shared: Globals
    as_hook: bool
    file: str
    component: str
    remembered: list[str]
    """The steady questions that this function asks more than once. Each has a local."""

    def forget(self, line: int) -> list[ast.stmt]:
        return [
            step for name in self.remembered for step in fill("answer = None", line, answer=name)
        ]

    def value(self, line: int, value: ir.Value) -> ast.expr:
        match value:
            case ir.Local():
                return load(line, name_of(value))
            case ir.Apply(line, formula, operands):
                fillings = {name: self.value(line, one) for name, one in operands.items()}
                expression: ast.expr = filled(formula, line, fillings)
                return expression
            case ir.Constant(bool() | int() | float() | str() | None as plain):
                return literal(line, plain)
            case ir.Constant(other):
                return load(line, self.shared.constant(other))
            case ir.Given(name):
                self.shared.given.add(name)
                return load(line, name)
            case ir.Load(field):
                return at(line, ast.Attribute(load(line, "me"), field.slot, ast.Load()))

    def lanes(self, line: int, lanes: ir.Lanes) -> ast.expr:
        values = [self.value(line, lane) for lane in lanes]
        return values[0] if len(values) == 1 else tuple_of(line, values)

    def boxed(self, line: int, values: list[ir.Lanes]) -> list[ast.expr]:
        return [self.value(line, boxed(line, lanes)) for lanes in values]

    def instruction(self, step: ir.Instruction) -> list[ast.stmt]:
        line = step.line
        match step:
            case ir.Assign(_, locals_, values):
                return [_assign(line, locals_, self.lanes(line, values))]
            case ir.Store(_, field, values):
                setter, value = (
                    load(line, self.shared.setter(self.component, field)),
                    self.lanes(line, values),
                )
                return fill("setter(me, value)", line, setter=setter, value=value)
            case ir.CountTurn():
                return fill(COUNT_TURN, line)
            case ir.Call(callee=Signature() as verb):
                return self._verb(step, verb)
            case ir.Call(_, locals_, typed_tree.Function() as function, arguments):
                [depth] = fill("1" if self.as_hook else "depth + 1", line)
                assert isinstance(depth, ast.Expr)
                lanes = [self.value(line, lane) for lanes in arguments for lane in lanes]
                call = _call(
                    line, self.shared.function(function), [load(line, "me"), depth.value, *lanes]
                )
                return [
                    *([] if self.as_hook else fill(COUNT_CALL, line)),
                    _assign(line, locals_, call),
                    *self.forget(line),
                ]
        raise AssertionError(step)

    def _verb(self, call: ir.Call, verb: Signature) -> list[ast.stmt]:
        line, values = call.line, call.arguments
        if verb.takes_lanes:
            values = [[lane] for lanes in values for lane in lanes]
        name, arguments = self.shared.verb(verb), self.boxed(line, values)
        if verb.is_steady and (answer := answer_of(verb)) in self.remembered:
            [asked] = fill("answer or (answer := verb(node))", line, answer=answer, verb=name)
            assert isinstance(asked, ast.Expr)
            return [_assign(line, call.targets, asked.value)]
        if count := verb.looked_up:
            key = tuple_of(line, arguments[-count:])
            found = at(line, ast.Subscript(load(line, name), key, ast.Load()))
            return [_assign(line, call.targets, at(line, ast.Call(found, arguments[:-count], [])))]
        if verb.kind != "order":
            asking = _assign(line, call.targets, _call(line, name, arguments))
            return [asking] if verb.is_built_in or verb.access else [asking, *self.forget(line)]
        arguments = [tuple_of(line, [load(line, "node"), *arguments])]
        order = tuple_of(
            line, [load(line, name), *arguments, load(line, "me"), literal(line, (self.file, line))]
        )
        taker = load(line, "promise" if call.targets else "give")
        return [_assign(line, call.targets, at(line, ast.Call(taker, [order], [])))]


def _assign(line: int, locals_: list[ir.Local], value: ast.expr) -> ast.stmt:
    names = [name_of(local) for local in locals_]
    if not names:
        return at(line, ast.Expr(value))
    target = targets(line, names) if len(names) > 1 else at(line, ast.Name(names[0], ast.Store()))
    return at(line, ast.Assign([target], value))


def _call(line: int, name: str, arguments: list[ast.expr]) -> ast.expr:
    return at(line, ast.Call(load(line, name), [load(line, "node"), *arguments], []))
