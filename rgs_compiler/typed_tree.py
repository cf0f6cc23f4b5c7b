"""The checked tree: every name is resolved and every value typed. A generator needs no more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.types import Field as Field
from ecs_keep.rgs_compiler.types import Shape, Signature, Type


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    type: Type
    grows: bool = False
    """It is a list that the script changes in place."""


@dataclass(slots=True, eq=False)
class Expression:
    span: Span
    type: Type


@dataclass(slots=True, eq=False)
class Constant(Expression):
    value: object


@dataclass(slots=True, eq=False)
class Read(Expression):
    place: Variable | Field
    to_change: bool = False
    """The list is wanted as the place's own, to be changed in place and assigned back."""


@dataclass(slots=True, eq=False)
class ListOf(Expression):
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Operation(Expression):
    """A long chain nests in its first operands, so walk those with a loop."""

    primitive: Primitive
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Logic(Expression):
    operator: str
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Call(Expression):
    callee: "Function | Signature"
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Choice(Expression):
    """`if` as a value: a test and its value in turn, and last the value for `else`."""

    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Effect(Expression):
    """Statements that change a list, and the value that they leave, if any."""

    body: "Block"
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Until(Expression):
    """Its operands are the condition, and the call that times it."""

    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Fork(Expression):
    """`race` or `all`. Each operand is a `Call` that waits, an `Until` or a `Fork`."""

    name: str
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Await(Expression):
    """Its one operand is like a `Fork`'s."""

    operands: list[Expression]


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression, and all inside it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        pending += getattr(part, "operands", ())


@dataclass(slots=True)
class Assign:
    span: Span
    place: Variable | Field
    value: Expression


@dataclass(slots=True)
class Evaluate:
    value: Expression


@dataclass(slots=True)
class If:
    arms: list[tuple[Expression, "Block"]]
    otherwise: "Block"


@dataclass(slots=True)
class Loop:
    """Every kind of loop: the checker writes `for` out as a counter and a test."""

    test: Expression
    body: "Block"


@dataclass(slots=True)
class Jump:
    span: Span
    leaves_loop: bool


@dataclass(slots=True)
class Return:
    span: Span
    value: Expression | None


@dataclass(slots=True)
class Goto:
    span: Span
    state: "State"
    operands: list[Expression]


@dataclass(slots=True)
class Race:
    """For each of the fork's operands, the variable that takes its result, and what follows."""

    fork: Fork
    arms: list[tuple[Variable | None, "Block"]]


Statement: TypeAlias = Assign | Evaluate | If | Loop | Jump | Return | Goto | Race
Block: TypeAlias = list[Statement]


@dataclass(slots=True, eq=False)
class Function:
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
    body: Block = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    gotos: list[Goto] = field(default_factory=list)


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


@dataclass(slots=True, eq=False)
class State:
    """`fields` begins with its parameters."""

    name: str
    doc: str
    was: tuple[str, ...]
    parameters: list[Field] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    hooks: dict[str, Function] = field(default_factory=dict)
    whens: list[Function] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Component:
    """`fields` includes those of its states."""

    name: str
    doc: str
    was: tuple[str, ...]
    shape: Shape
    fields: list[Field] = field(default_factory=list)
    hooks: dict[str, Function] = field(default_factory=dict)
    whens: list[Function] = field(default_factory=list)
    states: dict[str, State] = field(default_factory=dict)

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


@dataclass(slots=True)
class Script:
    """What one file declares. `types` are its enums and structs."""

    types: list[Type] = field(default_factory=list)
    components: list[Component] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
