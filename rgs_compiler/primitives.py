"""Every operator and built-in function, each defined once by a formula.

A formula is a Python expression, after any number of assignments. Its operands are `a`, `b` and
`c`. A Vec2 is two floats, `ax` and `ay`, and a formula that gives one gives a pair. The generator
writes formulas into the script's code, and the checker runs them to work out constants.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ecs_keep.core import Vec2
from ecs_keep.rgs_compiler import runtime
from ecs_keep.rgs_compiler.types import ANY, BOOL, F32, I32, NODE, STR, VEC2, Type


@dataclass(frozen=True)
class Primitive:
    operands: tuple[Type, ...]
    result: Type
    formula: str
    setter: "Primitive | None" = None
    """For one that reads a part of a value: the whole, given these operands and a new part."""
    only_looks: bool = False
    """It keeps no hold on the list that it is given, which therefore needs no copying."""

    def __call__(self, *values: Any) -> object:
        return self._function(*values)

    @cached_property
    def _function(self) -> Callable[..., object]:
        run = _as_function(self)
        return partial(self._by_lanes, run) if VEC2 in (*self.operands, self.result) else run

    def _by_lanes(self, run: Callable[..., Any], *values: Any) -> object:
        lanes = [
            lane
            for value, operand in zip(values, self.operands, strict=True)
            for lane in (value if operand == VEC2 else [value])
        ]
        result = run(*lanes)
        return Vec2(*result) if self.result == VEC2 else result


def lane_names(operands: Sequence[Type]) -> list[str]:
    """What a formula calls its operands."""
    return [
        chr(ord("a") + position) + axis
        for position, operand in enumerate(operands)
        for axis in (("x", "y") if operand == VEC2 else ("",))
    ]


def _as_function(primitive: Primitive) -> Callable[..., Any]:
    *steps, result = primitive.formula.split("; ")
    body = "; ".join([*steps, f"return {result}"])
    defined: dict[str, Callable[..., Any]] = {}
    source = f"def run({', '.join(lane_names(primitive.operands))}): {body}"
    exec(compile(source, runtime.FORMULA, "exec"), runtime.NAMES, defined)
    return defined["run"]


def _wrapped(formula: str) -> str:
    return f"({formula} + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000"


def _for_numbers(operands: int, formula: str, *, wraps: bool = False) -> list[Primitive]:
    return [
        Primitive((I32,) * operands, I32, _wrapped(formula) if wraps else formula),
        Primitive((F32,) * operands, F32, formula),
    ]


def _for_floats(operands: int, formula: str) -> list[Primitive]:
    return [Primitive((F32,) * operands, F32, formula)]


def _comparison(operator: str) -> list[Primitive]:
    return [Primitive((number, number), BOOL, f"a {operator} b") for number in (I32, F32)]


# Where several fit, the first is taken.
OPERATORS: dict[str, list[Primitive]] = {
    "+": [
        *_for_numbers(2, "a + b", wraps=True),
        Primitive((VEC2, VEC2), VEC2, "ax + bx, ay + by"),
        Primitive((STR, STR), STR, "within_limit(a + b)"),
    ],
    "-": [
        *_for_numbers(2, "a - b", wraps=True),
        *_for_numbers(1, "-a", wraps=True),
        Primitive((VEC2, VEC2), VEC2, "ax - bx, ay - by"),
        Primitive((VEC2,), VEC2, "-ax, -ay"),
    ],
    "*": [
        *_for_numbers(2, "a * b", wraps=True),
        Primitive((VEC2, F32), VEC2, "ax * b, ay * b"),
        Primitive((F32, VEC2), VEC2, "a * bx, a * by"),
        Primitive((VEC2, I32), VEC2, "ax * b, ay * b"),
        Primitive((I32, VEC2), VEC2, "a * bx, a * by"),
    ],
    "/": [
        Primitive((I32, I32), I32, _wrapped("quotient(a, b)")),
        *_for_floats(2, "a / b"),
        Primitive((VEC2, F32), VEC2, "ax / b, ay / b"),
        Primitive((VEC2, I32), VEC2, "ax / b, ay / b"),
    ],
    "%": [Primitive((I32, I32), I32, "whole_remainder(a, b)"), *_for_floats(2, "remainder(a, b)")],
    "!": [Primitive((BOOL,), BOOL, "not a")],
    **{operator: _comparison(operator) for operator in ("<", "<=", ">", ">=")},
}

# These may also be called as methods of their first operand.
FUNCTIONS: dict[str, list[Primitive]] = {
    "pi": _for_floats(0, repr(math.pi)),
    "tau": _for_floats(0, repr(math.tau)),
    "sqrt": _for_floats(1, "0.0 if a < 0.0 else sqrt(a)"),
    "pow": _for_floats(2, "pow(a, b)"),
    "sin": _for_floats(1, "sin(a)"),
    "cos": _for_floats(1, "cos(a)"),
    "tan": _for_floats(1, "tan(a)"),
    "floor": _for_floats(1, "floor(a)"),
    "ceil": _for_floats(1, "0.0 - floor(-a)"),
    "round": _for_floats(1, "rounded(a)"),
    "abs": _for_numbers(1, "abs(a)", wraps=True),
    "min": _for_numbers(2, "b if b < a else a"),
    "max": _for_numbers(2, "b if b > a else a"),
    "clamp": _for_numbers(3, "b if a < b else c if a > c else a"),
    "lerp": [
        *_for_floats(3, "a + (b - a) * c"),
        Primitive((VEC2, VEC2, F32), VEC2, "ax + (bx - ax) * c, ay + (by - ay) * c"),
    ],
    "vec2": [Primitive((F32, F32), VEC2, "a, b")],
    # Adding zero turns -0 into 0, which atan2 would tell apart.
    "angle_of": [Primitive((VEC2,), F32, "atan2(ay + 0.0, ax + 0.0)")],
    "angle_between": [
        Primitive((VEC2, VEC2), F32, "atan2(abs(ax * by - ay * bx), ax * bx + ay * by + 0.0)")
    ],
    "text": [Primitive((ANY,), STR, "text(a)"), Primitive((F32, I32), STR, "fixed(a, b)")],
}

VEC2_METHODS: dict[str, list[Primitive]] = {
    "length": [Primitive((VEC2,), F32, "hypot(ax, ay)")],
    "normalized": [Primitive((VEC2,), VEC2, "size = hypot(ax, ay) or 1.0; ax / size, ay / size")],
    "dot": [Primitive((VEC2, VEC2), F32, "ax * bx + ay * by")],
    "distance_to": [Primitive((VEC2, VEC2), F32, "hypot(ax - bx, ay - by)")],
    "rotated": [
        Primitive(
            (VEC2, F32),
            VEC2,
            "cosine = cos(b); sine = sin(b); ax * cosine - ay * sine, ax * sine + ay * cosine",
        )
    ],
}

AXES = {
    "x": Primitive((VEC2,), F32, "ax", Primitive((VEC2, F32), VEC2, "b, ay")),
    "y": Primitive((VEC2,), F32, "ay", Primitive((VEC2, F32), VEC2, "ax, b")),
}


def methods(receiver: Type) -> dict[str, list[Primitive]]:
    """What can be called on a value of that type."""
    if receiver.item:
        member = "Vec2(bx, by)" if receiver.item == VEC2 else "b"
        return {
            "len": [Primitive((receiver,), I32, "len(a)", only_looks=True)],
            "contains": [
                Primitive((receiver, receiver.item), BOOL, f"{member} in a", only_looks=True)
            ],
        }
    if receiver == STR:
        return {"len": [Primitive((STR,), I32, "len(a)")]}
    offered = {
        name: [choice for choice in choices if choice.operands[:1] == (receiver,)]
        for name, choices in (FUNCTIONS | VEC2_METHODS).items()
    }
    return {name: choices for name, choices in offered.items() if choices}


def indexing(items: Type, item: Type) -> Primitive:
    setter = Primitive((items, I32, ANY), items, "with_item(a, b, c)")
    return Primitive((items, I32), item, "item(a, b)", setter, only_looks=True)


def changes(items: Type) -> dict[str, Primitive]:
    """The methods that change a list. Each gives the list as it then is."""
    return {
        "push": Primitive((items, ANY), items, "pushed(a, b)"),
        "pop": Primitive((items,), items, "without(a, len(a) - 1)"),
        "remove_at": Primitive((items, I32), items, "without(a, b)"),
        "clear": Primitive((items,), items, "()"),
    }


def last_item(items: Type, item: Type) -> Primitive:
    return Primitive((items,), item, "last(a)", only_looks=True)


def struct_field(struct: Type, part: Type) -> Primitive:
    """Its second operand is the field's name."""
    setter = Primitive((struct, STR, ANY), struct, "with_field(a, b, c)")
    return Primitive((struct, STR), part, "getattr(a, b)", setter)


def struct_of(struct: Type) -> Primitive:
    """Its operands are the class, some fields' names, and their values."""
    return Primitive((ANY, ANY, ANY), struct, "built(a, b, c)")


def equality(operator: str, compared: Type) -> Primitive:
    if compared == VEC2:
        formula = f"ax {operator} bx {'and' if operator == '==' else 'or'} ay {operator} by"
    elif compared == NODE or compared.enum:
        formula = "a is b" if operator == "==" else "a is not b"
    else:
        formula = f"a {operator} b"
    return Primitive((compared, compared), BOOL, formula)


def conversion(origin: Type, target: Type) -> Primitive | None:
    """What `as` does, if it can."""
    if origin.enum and target == I32:
        return Primitive((origin,), I32, "ordinal(a)")
    formula = {
        (I32, F32): "float(a)",
        (BOOL, F32): "float(a)",
        (BOOL, I32): "int(a)",
        (F32, I32): "truncated(a)",
    }.get((origin, target))
    return Primitive((origin,), target, formula) if formula else None


def following(number: Type) -> Primitive:
    """A loop counter's next value. It stays below another of its type, so it cannot wrap."""
    return Primitive((number,), number, "a + 1" if number == I32 else "a + 1.0")
