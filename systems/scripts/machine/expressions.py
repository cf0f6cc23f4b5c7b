"""Assembles a graph's values, by reading the formulas of rgs_compiler/primitives.py."""

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple

from ecs_keep.rgs_compiler import ir
from ecs_keep.rgs_compiler.types import Field, Type
from ecs_keep.systems.scripts.machine import records as m

_OPERATORS = {ast.Add: m.ADD, ast.Sub: m.SUBTRACT, ast.Mult: m.MULTIPLY, ast.Div: m.DIVIDE}
_FUNCTIONS = {
    "abs": m.ABS,
    "atan2": m.ATAN2,
    "cos": m.COS,
    "floor": m.FLOOR,
    "hypot": m.HYPOT,
    "pow": m.POW,
    "quotient": m.QUOTIENT,
    "remainder": m.REMAINDER,
    "rounded": m.ROUND,
    "sin": m.SIN,
    "sqrt": m.SQRT,
    "tan": m.TAN,
    "truncated": m.TRUNCATE,
}
_NO_CHANGE = ("float", "int", "ordinal", "tuple")
# The instruction, whether the sides change places, and whether the answer is turned round.
_COMPARISONS = {
    ast.Lt: (m.UNLESS_LESS, False, False),
    ast.LtE: (m.UNLESS_AT_MOST, False, False),
    ast.Gt: (m.UNLESS_LESS, True, False),
    ast.GtE: (m.UNLESS_AT_MOST, True, False),
    ast.Eq: (m.UNLESS_EQUAL, False, False),
    ast.NotEq: (m.UNLESS_EQUAL, False, True),
    ast.Is: (m.UNLESS_SAME, False, False),
    ast.IsNot: (m.UNLESS_SAME, False, True),
}
_DATA = "text, a struct, or a list that changes"


class UnfitError(Exception):
    """The machine has no instructions for something, which the argument names."""


class Operand(NamedTuple):
    """A Vec2 is in this register and the next."""

    register: int
    is_list: bool = False


class Label:
    """A place in the code, with the instructions that jump there."""

    def __init__(self) -> None:
        self.jumps: list[list[int]] = []


class Expressions:
    """`into` is where a result is wanted. It is written last, and may be passed over."""

    def __init__(self, code: list[list[int]]) -> None:
        self.code = code

    def new_register(self, count: int = 1) -> int:
        raise NotImplementedError

    def constant(self, value: Any) -> int:
        raise NotImplementedError

    def local(self, local: ir.Local) -> int:
        raise NotImplementedError

    def field(self, field: Field) -> int:
        raise NotImplementedError

    def emit(self, op: int, to: int | Label = 0, *operands: int) -> None:
        instruction = [op, 0 if isinstance(to, Label) else to, *operands]
        self.code.append(instruction + [0] * (m.WIDTH - len(instruction)))
        if isinstance(to, Label):
            to.jumps.append(self.code[-1])

    def place(self, label: Label) -> None:
        for jump in label.jumps:
            jump[1] = len(self.code)

    def assign(self, target: int, value: ir.Value) -> None:
        self._move(target, self.value(value, target).register)

    def value(self, value: ir.Value, into: int | None = None) -> Operand:
        match value:
            case ir.Local():
                return Operand(self.local(value), bool(value.type.item))
            case ir.Load(field):
                return Operand(self.field(field), bool(field.type.item))
            case ir.Constant(constant):
                return Operand(self.constant(constant), type(constant) is tuple)
            case ir.Given(name):
                return Operand({"node": m.THIS, "now": m.NOW, "dt": m.DT}[name])
            case ir.Apply(_, formula, operands):
                return self._formula(formula, operands, into)

    def pair(self, target: int, value: ir.Value) -> None:
        """Take apart a Vec2 that comes as one value."""
        match value:
            case ir.Load(field):
                self.emit(m.MOVE_PAIR, target, self.field(field), self.field(field) + 1)
            case ir.Apply(_, ast.Call(ast.Name("item"), parts), operands):
                self.emit(m.ITEM_PAIR, target, *self._each(parts, operands))
            case _:
                raise UnfitError(_DATA)

    def unless(self, test: ir.Value, label: Label) -> None:
        self._jump(ast.Name("a"), {"a": test}, label, when=False)

    def _jump(
        self, test: ast.expr, operands: Mapping[str, ir.Value], label: Label, *, when: bool
    ) -> None:
        past = Label()
        match test:
            case ast.Name(name) if isinstance(inner := operands.get(name), ir.Apply):
                self._jump(inner.formula, inner.operands, label, when=when)
            case ast.UnaryOp(ast.Not(), part):
                self._jump(part, operands, label, when=not when)
            case ast.BoolOp(operator, [*firsts, last]):
                decisive = isinstance(operator, ast.Or)
                for part in firsts:
                    self._jump(part, operands, label if when == decisive else past, when=decisive)
                self._jump(last, operands, label, when=when)
            case ast.Compare(left, [comparison], [right]) if type(comparison) in _COMPARISONS:
                op, is_swapped, is_turned = _COMPARISONS[type(comparison)]
                sides = [self._formula(side, operands) for side in (right, left)][::-1]
                if _is_length(left, operands):
                    self.code[-1][0], self.code[-1][4] = m.HYPOT_AGAINST, sides[1].register
                if any(side.is_list for side in sides):
                    raise UnfitError("a comparison of lists")
                a, b = (side.register for side in (sides[::-1] if is_swapped else sides))
                self.emit(op, label if when == is_turned else past, a, b)
                if when != is_turned:
                    self.emit(m.JUMP, label)
            case ast.Compare():
                raise UnfitError("`contains`")
            case _:
                self.emit(m.IF if when else m.UNLESS, label, self._formula(test, operands).register)
        self.place(past)

    def _formula(
        self, formula: ast.expr, operands: Mapping[str, ir.Value], into: int | None = None
    ) -> Operand:
        match formula:
            case ast.Name(name) if name in operands:
                return self.value(operands[name], into)
            case ast.Constant(number):
                return Operand(self.constant(number))
            case ast.BinOp(ast.BinOp(ast.BinOp(whole), ast.BitAnd())):  # An i32, wrapped.
                if isinstance(whole, ast.BinOp) and isinstance(whole.op, ast.Mult):
                    return self._op(m.WHOLE_PRODUCT, into, [whole.left, whole.right], operands)
                return self._op(m.WRAP, into, [whole], operands)
            case ast.BinOp(left, operator, right):
                return self._op(_OPERATORS[type(operator)], into, [left, right], operands)
            case ast.UnaryOp(ast.USub(), part):
                return self._op(m.NEGATE, into, [part], operands)
            case ast.Call(ast.Name(name), parts):
                return self._call(name, parts, operands, into)
            case ast.IfExp(test, yes, no):
                return self._choice((test, yes, no), operands, into)
            case ast.BoolOp(ast.Or(), [first, ast.Constant() as fallback]):
                result, end = self._target(into), Label()
                self._move(result, self._formula(first, operands, result).register)
                self.emit(m.IF, end, result)
                self._move(result, self._formula(fallback, operands).register)
                self.place(end)
                return Operand(result)
            case ast.BoolOp() | ast.Compare() | ast.UnaryOp():
                return self._choice(
                    (formula, ast.Constant(True), ast.Constant(False)), operands, into
                )
        raise UnfitError("a new list" if isinstance(formula, ast.Tuple) else _DATA)

    def _call(
        self, name: str, parts: list[ast.expr], operands: Mapping[str, ir.Value], into: int | None
    ) -> Operand:
        if name in _NO_CHANGE:
            return self._formula(parts[0], operands, into)
        if name in ("sin", "cos"):
            angle, target = self._each(parts, operands), self._target(into)
            self.emit(_FUNCTIONS[name], target, *angle, 0, self.new_register(2))
            return Operand(target)
        if name in _FUNCTIONS:
            return self._op(_FUNCTIONS[name], into, parts, operands)
        if name == "whole_remainder":  # Wrapping turns -0 into 0.
            result = self._op(m.REMAINDER, into, parts, operands)
            self.emit(m.WRAP, result.register, result.register)
            return result
        if name in ("len", "item"):
            items, *index = (self._formula(part, operands) for part in parts)
            if items.is_list:
                result = Operand(self._target(into))
                registers = (one.register for one in (items, *index))
                self.emit(m.ITEM if index else m.LENGTH, result.register, *registers)
                return result
        raise UnfitError(_DATA)

    def _choice(
        self, parts: tuple[ast.expr, ...], operands: Mapping[str, ir.Value], into: int | None
    ) -> Operand:
        (test, yes, no), result, otherwise, end = parts, self._target(into), Label(), Label()
        self._jump(test, operands, otherwise, when=False)
        self._move(result, self._formula(yes, operands, result).register)
        self.emit(m.JUMP, end)
        self.place(otherwise)
        self._move(result, self._formula(no, operands, result).register)
        self.place(end)
        return Operand(result)

    def _op(
        self, op: int, into: int | None, parts: list[ast.expr], operands: Mapping[str, ir.Value]
    ) -> Operand:
        registers = self._each(parts, operands)
        result = self._target(into)
        self.emit(op, result, *registers)
        return Operand(result)

    def _target(self, into: int | None) -> int:
        return self.new_register() if into is None else into

    def _each(self, parts: list[ast.expr], operands: Mapping[str, ir.Value]) -> list[int]:
        return [self._formula(part, operands).register for part in parts]

    def _move(self, target: int, source: int) -> None:
        if target != source:
            self.emit(m.MOVE, target, source)


def _is_length(formula: ast.expr, operands: Mapping[str, ir.Value]) -> bool:
    match operands.get(formula.id) if isinstance(formula, ast.Name) else None:
        case ir.Apply(_, ast.Call(ast.Name("hypot"))):
            return True
    return False


def is_flat(kind: Type) -> bool:
    """Whether the machine can hold a value of this type."""
    inner = kind.item or kind
    return not (inner.item or inner.struct)
