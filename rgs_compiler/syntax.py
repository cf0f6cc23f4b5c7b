"""The syntax tree: a script as it was written, with the place of every piece."""

from dataclasses import dataclass
from typing import TypeAlias

from ecs_keep.rgs_compiler.diagnostics import Span


@dataclass(slots=True)
class Name:
    span: Span
    text: str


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


Expression: TypeAlias = Literal | Name | Variant | ListOf | Call | Await | Chain | Logic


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


Statement: TypeAlias = Block | Let | Assign | Evaluate | If | While | For | Jump | Return | Match


@dataclass(slots=True)
class Function:
    span: Span
    name: Name
    parameters: list[tuple[Name, TypeName]]
    result: TypeName | None
    body: Block


@dataclass(slots=True)
class Field:
    span: Span
    attributes: list[Call]
    name: Name
    type: TypeName
    default: Expression | None


@dataclass(slots=True)
class Component:
    span: Span
    name: Name
    members: list[Field | Function]


@dataclass(slots=True)
class Enum:
    span: Span
    name: Name
    variants: list[Name]


@dataclass(slots=True)
class Const:
    name: Name
    type: TypeName
    value: Expression


Item: TypeAlias = Component | Enum | Const | Function
