"""The checked tree: every name is resolved and every value typed. A generator needs no more."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import msgspec

from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.types import Field as Field
from ecs_keep.rgs_compiler.types import Shape, Signature, Type


class Piece(msgspec.Struct, eq=False):
    """Each is only equal to itself. Dataclasses are slow to define, and so to start with."""


class Variable(Piece):
    name: str
    type: Type
    grows: bool = False
    """It is a list that the script changes in place."""


class Expression(Piece):
    span: Span
    type: Type


class Constant(Expression):
    value: object


class Read(Expression):
    place: Variable | Field
    to_change: bool = False
    """The list is wanted as the place's own, to be changed in place and assigned back."""


class ListOf(Expression):
    operands: list[Expression]


class Operation(Expression):
    """A long chain nests in its first operands, so walk those with a loop."""

    primitive: Primitive
    operands: list[Expression]


class Logic(Expression):
    operator: str
    operands: list[Expression]


class Call(Expression):
    callee: "Function | Signature"
    operands: list[Expression]


class Choice(Expression):
    """`if` as a value: a test and its value in turn, and last the value for `else`."""

    operands: list[Expression]


class Effect(Expression):
    """Statements that change a list, and the value that they leave, if any."""

    body: "Block"
    operands: list[Expression]


class Until(Expression):
    """Its operands are the condition, and the call that times it."""

    operands: list[Expression]


class Fork(Expression):
    """`race` or `all`. Each operand is a `Call` that waits, an `Until` or a `Fork`."""

    name: str
    operands: list[Expression]


class Await(Expression):
    """Its one operand is like a `Fork`'s."""

    operands: list[Expression]


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression, and all inside it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        pending += getattr(part, "operands", ())


class Assign(Piece):
    span: Span
    place: Variable | Field
    value: Expression


class Evaluate(Piece):
    value: Expression


class If(Piece):
    arms: list[tuple[Expression, "Block"]]
    otherwise: "Block"


class Loop(Piece):
    """Every kind of loop: the checker writes `for` out as a counter and a test."""

    test: Expression
    body: "Block"


class Jump(Piece):
    span: Span
    leaves_loop: bool


class Return(Piece):
    span: Span
    value: Expression | None


class Goto(Piece):
    span: Span
    state: "State"
    operands: list[Expression]


class Race(Piece):
    """For each of the fork's operands, the variable that takes its result, and what follows."""

    fork: Fork
    arms: list[tuple[Variable | None, "Block"]]


Statement: TypeAlias = Assign | Evaluate | If | Loop | Jump | Return | Goto | Race
Block: TypeAlias = list[Statement]


class Function(Piece):
    """`name` includes the component's, and `wording` is the code without layout or comments.

    A `when` clause is a hook too.
    """

    source: Source
    span: Span
    name: str
    parameters: list[Variable]
    result: Type
    is_hook: bool = False
    is_async: bool = False
    waits: bool = False
    wording: str = ""
    doc: str = ""
    component: str = ""
    body: Block = []
    calls: list[Call] = []
    gotos: list[Goto] = []


def reached_from(functions: Iterable[Function]) -> list[Function]:
    """These functions, and all that they can lead to."""
    reached = list(functions)
    seen = set(reached)
    for function in reached:
        for call in function.calls:
            if isinstance(call.callee, Function) and call.callee not in seen:
                seen.add(call.callee)
                reached.append(call.callee)
    return reached


class State(Piece):
    """`fields` begins with its parameters."""

    name: str
    doc: str
    was: tuple[str, ...]
    parameters: list[Field] = []
    fields: list[Field] = []
    hooks: dict[str, Function] = {}
    whens: list[Function] = []


class Component(Piece):
    """`fields` includes those of its states."""

    name: str
    doc: str
    was: tuple[str, ...]
    shape: Shape
    fields: list[Field] = []
    hooks: dict[str, Function] = {}
    whens: list[Function] = []
    states: dict[str, State] = {}

    def all_hooks(self) -> list[Function]:
        owners: list[Component | State] = [self, *self.states.values()]
        return [hook for owner in owners for hook in (*owner.hooks.values(), *owner.whens)]

    def verb_calls(self) -> list[tuple[Source, Call]]:
        """Each call of a verb that a hook can lead to."""
        return [
            (function.source, call)
            for function in reached_from(self.all_hooks())
            for call in function.calls
            if isinstance(call.callee, Signature)
        ]


class Script(Piece):
    """What one file declares. `types` are its enums and structs."""

    types: list[Type] = []
    components: list[Component] = []
    functions: list[Function] = []
