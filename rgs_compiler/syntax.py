"""The syntax tree: a script as it was written, with the place of every piece."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from ecs_keep.rgs_compiler.spans import Span


@dataclass(slots=True)
class Name:
    span: Span
    text: str


@dataclass(slots=True)
class Error:
    """A value or statement that could not be read. Its mistake is already reported."""

    span: Span


@dataclass(slots=True)
class ListType:
    span: Span
    item: "TypeName"


TypeName: TypeAlias = Name | ListType


@dataclass(slots=True)
class Literal:
    span: Span
    value: bool | int | float | str
    is_mask: bool = False  # Written in hexadecimal or binary, so it may fill all 32 bits.


@dataclass(slots=True)
class Variant:
    """An enum value without its enum, as in `.Keen`."""

    span: Span
    name: Name


@dataclass(slots=True)
class ListOf:
    span: Span
    items: list["Expression"]


@dataclass(slots=True)
class Call:
    span: Span
    name: Name
    arguments: list["Expression"]


@dataclass(slots=True)
class Await:
    span: Span
    call: Call


@dataclass(slots=True)
class StructOf:
    """A struct's value, as in `Clue { at: p, age: 0.0 }`."""

    span: Span
    name: Name
    fields: list[tuple[Name, "Expression"]]


@dataclass(slots=True)
class IfValue:
    """`if a { b } else { c }` as a value. Each arm is a test and its value."""

    span: Span
    arms: list[tuple["Expression", "Expression"]]
    otherwise: "Expression"


@dataclass(slots=True)
class Member:
    span: Span
    name: Name


@dataclass(slots=True)
class Index:
    span: Span
    index: "Expression"


@dataclass(slots=True)
class Unary:
    span: Span
    operator: str


@dataclass(slots=True)
class Cast:
    span: Span
    type: TypeName


@dataclass(slots=True)
class Binary:
    span: Span
    operator: Name
    right: "Expression"


Step: TypeAlias = Member | Call | Index | Unary | Cast | Binary


@dataclass(slots=True)
class Chain:
    """A value, and what is done to it in turn. It is flat so that length costs no recursion."""

    span: Span
    first: "Expression"
    steps: list[Step]


@dataclass(slots=True)
class Logic:
    span: Span
    operator: str
    operands: list["Expression"]


Expression: TypeAlias = (
    Literal | Name | Variant | ListOf | StructOf | IfValue | Call | Await | Chain | Logic | Error
)


@dataclass(slots=True)
class Block:
    span: Span
    statements: list["Statement"]


@dataclass(slots=True)
class Let:
    name: Name
    type: TypeName | None
    value: Expression


@dataclass(slots=True)
class Assign:
    target: Expression
    operator: Name
    value: Expression


@dataclass(slots=True)
class Evaluate:
    value: Expression


@dataclass(slots=True)
class If:
    arms: list[tuple[Expression, Block]]
    otherwise: Block | None


@dataclass(slots=True)
class While:
    test: Expression
    body: Block


@dataclass(slots=True)
class For:
    """A loop over the list `over`, or over the numbers from `over` up to `below`."""

    name: Name
    over: Expression
    below: Expression | None
    body: Block


@dataclass(slots=True)
class Jump:
    keyword: Name


@dataclass(slots=True)
class Return:
    keyword: Name
    value: Expression | None


@dataclass(slots=True)
class Match:
    subject: Expression
    arms: list[tuple[list[Expression], Block]]


@dataclass(slots=True)
class Goto:
    span: Span
    name: Name
    arguments: list[Expression]


@dataclass(slots=True)
class RaceArm:
    """`let name: type = call => body`, where the name and the type may be left out."""

    name: Name | None
    type: TypeName | None
    call: Call
    body: Block


@dataclass(slots=True)
class Race:
    span: Span
    arms: list[RaceArm]


Statement: TypeAlias = (
    Block | Let | Assign | Evaluate | If | While | For | Jump | Return | Match | Goto | Race | Error
)


@dataclass(slots=True)
class Function:
    span: Span
    name: Name
    parameters: list[tuple[Name, TypeName]]
    result: TypeName | None
    body: Block
    is_async: bool = False


@dataclass(slots=True)
class Field:
    span: Span
    attributes: list[Call]
    name: Name
    type: TypeName
    default: Expression | None


@dataclass(slots=True)
class When:
    span: Span
    test: Expression
    body: Block


@dataclass(slots=True)
class State:
    """Like a field, a component, a struct and an enum, it spans from its start to its name."""

    span: Span
    name: Name
    parameters: list[tuple[Name, TypeName]]
    members: list[Field | Function | When]
    attributes: list[Call]
    braces: Span


@dataclass(slots=True)
class Component:
    span: Span
    name: Name
    members: list[Field | Function | When | State]
    attributes: list[Call]
    braces: Span


@dataclass(slots=True)
class Struct:
    span: Span
    name: Name
    fields: list[Field]
    braces: Span


@dataclass(slots=True)
class Use:
    span: Span
    path: str
    path_span: Span


@dataclass(slots=True)
class Enum:
    span: Span
    name: Name
    variants: list[Name]
    variant_attributes: list[list[Call]]  # One list for each.
    braces: Span


@dataclass(slots=True)
class Const:
    name: Name
    type: TypeName
    value: Expression


Item: TypeAlias = Component | Enum | Struct | Const | Function | Use


def walk(tree: object) -> Iterator[object]:
    """Every node in a tree, or in a list of trees, each before those inside it."""
    pending: list[Any] = [tree]
    while pending:
        piece = pending.pop()
        if type(piece) in (list, tuple):
            pending += piece
        elif attributes := getattr(piece, "__dataclass_fields__", None):
            yield piece
            pending += [getattr(piece, attribute) for attribute in attributes]
