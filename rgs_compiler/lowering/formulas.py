"""Reads the formulas of primitives.py, and applies them to values."""

import ast
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ecs_keep.rgs_compiler import ir


class Lane(NamedTuple):
    syntax: ast.expr
    names: Counter[str]
    size: int


class Formula(NamedTuple):
    """A plain one works out each name that it holds, whatever their values."""

    steps: list[tuple[str, Lane]]
    results: list[Lane]
    names: Counter[str]
    is_plain: bool


@cache
def read(text: str, *, is_pair: bool = False) -> Formula:
    *assignments, last = ast.parse(text).body
    steps = []
    for step in assignments:
        assert isinstance(step, ast.Assign)
        steps.append((ast.unparse(step.targets[0]), _lane(step.value)))
    assert isinstance(last, ast.Expr)
    parts = last.value.elts if is_pair and isinstance(last.value, ast.Tuple) else [last.value]
    results = [_lane(part) for part in parts]
    names = sum((lane.names for lane in (*results, *dict(steps).values())), Counter[str]())
    is_plain = not any(word in text for word in (" if ", " and ", " or "))
    return Formula(steps, results, names, is_plain)


def _lane(syntax: ast.expr) -> Lane:
    pieces = list(ast.walk(syntax))
    return Lane(syntax, Counter(one.id for one in pieces if isinstance(one, ast.Name)), len(pieces))


def applied(line: int, lane: Lane, values: Mapping[str, ir.Value]) -> ir.Value:
    if isinstance(lane.syntax, ast.Name):
        return values[lane.syntax.id]
    operands = {name: values[name] for name in lane.names if name in values}
    added = sum((size_of(value) - 2) * lane.names[name] for name, value in operands.items())
    return ir.Apply(line, lane.syntax, operands, lane.size + added)


def apply(line: int, text: str, **values: ir.Value) -> ir.Value:
    """For a formula of one lane and no steps."""
    return applied(line, read(text).results[0], values)


def joined(line: int, operator: str, values: ir.Lanes) -> ir.Value:
    """Any number of values as a tuple, with `,`, or as one test, with `and` or `or`."""
    operands = {f"a{index}": value for index, value in enumerate(values)}
    names: list[ast.expr] = [ast.Name(name, ast.Load()) for name in operands]
    syntax = (
        ast.Tuple(names, ast.Load())
        if operator == ","
        else ast.BoolOp(ast.And() if operator == "and" else ast.Or(), names)
    )
    return ir.Apply(line, syntax, operands, 2 + sum(map(size_of, values)))


def boxed(line: int, lanes: ir.Lanes) -> ir.Value:
    """A value as one object."""
    if len(lanes) == 1:
        return lanes[0]
    return apply(line, "new_tuple(Vec2, (x, y))", x=lanes[0], y=lanes[1])


def size_of(value: ir.Value) -> int:
    match value:
        case ir.Apply(size=size):
            return size
        case ir.Constant(bool() | int() | float() | str() | None):
            return 1
    return 4 if isinstance(value, ir.Load) else 2
