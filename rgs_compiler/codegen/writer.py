"""The state of one Python function while it is being written."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias

from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.codegen.templates import Filling, fill, load, targets, tuple_of
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.types import F32, VEC2, Type

# A value as Python expressions: two for a Vec2, none for no value, and otherwise one.
Lanes: TypeAlias = list[ast.expr]


class Local(NamedTuple):
    """A Python local. Its name holds a `#`, so it can meet no name of Python's or the host's."""

    name: str
    type: Type


class Await(NamedTuple):
    line: int
    saved: list[Local]


@dataclass(slots=True)
class Writer:
    source: Source
    constants: dict[str, object]
    as_hook: bool
    line: int
    code: list[ast.stmt] = field(default_factory=list)
    # The locals that have a value here and may be read later: what an `await` has to keep.
    alive: list[Local] = field(default_factory=list)
    variables: dict[typed_tree.Variable, list[Local]] = field(default_factory=dict)
    awaits: list[Await] = field(default_factory=list)
    has_loops: bool = False
    _serials: Iterator[int] = field(default_factory=count)

    def emit(self, template: str, **fillings: Filling) -> None:
        self.code += fill(template, self.line, fillings)

    def expression(self, template: str, **fillings: Filling) -> ast.expr:
        [statement] = fill(template, self.line, fillings)
        assert isinstance(statement, ast.Expr)
        return statement.value

    @contextmanager
    def branch(self) -> Iterator[list[ast.stmt]]:
        """Collects code that may not run, so whose locals end with it."""
        outer, alive, line = self.code, len(self.alive), self.line
        self.code = []
        yield self.code
        self.code, self.line = outer, line
        del self.alive[alive:]

    def new_locals(self, kind: Type, name: str = "") -> list[Local]:
        if kind == VEC2:
            return [self.new_locals(F32, f"{name}.{axis}")[0] for axis in "xy"]
        return [Local(f"{name}#{next(self._serials)}", kind)]

    def assign(self, locals_: list[Local], lanes: Lanes) -> None:
        """One lane for two locals is a Vec2 still to be taken apart."""
        names = [local.name for local in locals_]
        value = lanes[0] if len(lanes) == 1 else tuple_of(self.line, lanes)
        target = names[0] if len(names) == 1 else targets(self.line, names)
        self.emit("target = value", target=target, value=value)

    def read(self, locals_: list[Local]) -> Lanes:
        return [load(self.line, local.name) for local in locals_]

    def temporary(self, kind: Type, lanes: Lanes) -> list[Local]:
        """Work a value out now, into new locals."""
        locals_ = self.new_locals(kind)
        self.assign(locals_, lanes)
        self.alive += locals_
        return locals_

    def hold(self, kind: Type, lanes: Lanes) -> Lanes:
        """The same value, in a form that costs nothing to repeat and that nothing can change."""
        lane_type = F32 if kind == VEC2 else kind
        return [
            lane
            if isinstance(lane, ast.Name | ast.Constant)
            else self.read(self.temporary(lane_type, [lane]))[0]
            for lane in lanes
        ]

    def boxed(self, lanes: Lanes) -> ast.expr:
        """The value as one Python object."""
        if len(lanes) == 1:
            return lanes[0]
        return self.expression("new_tuple(Vec2, (x, y))", x=lanes[0], y=lanes[1])


def function_name(function: typed_tree.Function) -> str:
    return f"fn {function.name}"


def verb_name(name: str) -> str:
    return f"verb {name}"
