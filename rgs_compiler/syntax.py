"""The syntax tree: a script as it was written, with the place of every piece."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import msgspec

from ecs_keep.rgs_compiler.spans import Span


class Node(msgspec.Struct, gc=False):
    """A tree has no cycles. Structs, since dataclasses are slow to define, and so to start with."""


class Name(Node):
    span: Span
    text: str


class Error(Node):
    """A value or statement that could not be read. Its mistake is already reported."""

    span: Span


class ListType(Node):
    span: Span
    item: "TypeName"


TypeName: TypeAlias = Name | ListType


class Literal(Node):
    span: Span
    value: bool | int | float | str
    is_mask: bool = False  # Written in hexadecimal or binary, so it may fill all 32 bits.


class Variant(Node):
    """An enum value without its enum, as in `.Keen`."""

    span: Span
    name: Name


class ListOf(Node):
    span: Span
    items: list["Expression"]


class Call(Node):
    span: Span
    name: Name
    arguments: list["Expression"]


class Await(Node):
    span: Span
    call: Call


class StructOf(Node):
    """A struct's value, as in `Clue { at: p, age: 0.0 }`."""

    span: Span
    name: Name
    fields: list[tuple[Name, "Expression"]]


class IfValue(Node):
    """`if a { b } else { c }` as a value. Each arm is a test and its value."""

    span: Span
    arms: list[tuple["Expression", "Expression"]]
    otherwise: "Expression"


class Member(Node):
    span: Span
    name: Name


class Index(Node):
    span: Span
    index: "Expression"


class Unary(Node):
    span: Span
    operator: str


class Cast(Node):
    span: Span
    type: TypeName


class Binary(Node):
    span: Span
    operator: Name
    right: "Expression"


Step: TypeAlias = Member | Call | Index | Unary | Cast | Binary


class Chain(Node):
    """A value, and what is done to it in turn. It is flat so that length costs no recursion."""

    span: Span
    first: "Expression"
    steps: list[Step]


class Logic(Node):
    span: Span
    operator: str
    operands: list["Expression"]


Expression: TypeAlias = (
    Literal | Name | Variant | ListOf | StructOf | IfValue | Call | Await | Chain | Logic | Error
)


class Block(Node):
    span: Span
    statements: list["Statement"]


class Let(Node):
    name: Name
    type: TypeName | None
    value: Expression


class Assign(Node):
    target: Expression
    operator: Name
    value: Expression


class Evaluate(Node):
    value: Expression


class If(Node):
    arms: list[tuple[Expression, Block]]
    otherwise: Block | None


class While(Node):
    test: Expression
    body: Block


class For(Node):
    """A loop over the list `over`, or over the numbers from `over` up to `below`."""

    name: Name
    over: Expression
    below: Expression | None
    body: Block


class Jump(Node):
    keyword: Name


class Return(Node):
    keyword: Name
    value: Expression | None


class Match(Node):
    subject: Expression
    arms: list[tuple[list[Expression], Block]]


class Goto(Node):
    span: Span
    name: Name
    arguments: list[Expression]


class RaceArm(Node):
    """`let name: type = call => body`, where the name and the type may be left out."""

    name: Name | None
    type: TypeName | None
    call: Call
    body: Block


class Race(Node):
    span: Span
    arms: list[RaceArm]


Statement: TypeAlias = (
    Block | Let | Assign | Evaluate | If | While | For | Jump | Return | Match | Goto | Race | Error
)


class Function(Node):
    span: Span
    name: Name
    parameters: list[tuple[Name, TypeName]]
    result: TypeName | None
    body: Block
    is_async: bool = False


class Field(Node):
    span: Span
    attributes: list[Call]
    name: Name
    type: TypeName
    default: Expression | None


class When(Node):
    span: Span
    test: Expression
    body: Block


class State(Node):
    """Like a field, a component, a struct and an enum, it spans from its start to its name."""

    span: Span
    name: Name
    parameters: list[tuple[Name, TypeName]]
    members: list[Field | Function | When]
    attributes: list[Call]
    braces: Span


class Component(Node):
    span: Span
    name: Name
    members: list[Field | Function | When | State]
    attributes: list[Call]
    braces: Span


class Struct(Node):
    span: Span
    name: Name
    fields: list[Field]
    braces: Span


class Use(Node):
    span: Span
    path: str
    path_span: Span


class Enum(Node):
    span: Span
    name: Name
    variants: list[Name]
    variant_attributes: list[list[Call]]  # One list for each.
    braces: Span


class Const(Node):
    name: Name
    type: TypeName
    value: Expression


Item: TypeAlias = Component | Enum | Struct | Const | Function | Use


def walk(tree: object) -> Iterator[Node]:
    """Every node in a tree, or in a list of trees, each before those inside it."""
    pending: list[Any] = [tree]
    while pending:
        piece = pending.pop()
        if type(piece) in (list, tuple):
            pending += piece
        elif isinstance(piece, Node):
            yield piece
            pending += msgspec.structs.astuple(piece)
