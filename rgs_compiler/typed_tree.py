"""The checked tree: every name is resolved and every value typed. A generator needs no more."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.types import Signature, Type


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    type: Type


@dataclass(slots=True, unsafe_hash=True)
class Field:
    name: str
    type: Type
    default: object
    doc: str = ""
    suffix: str = ""
    readonly: bool = False
    hidden: bool = False
    range: tuple[float, float] | None = None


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


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression, and all inside it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Operation | Logic | ListOf | Call):
            pending += part.operands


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


Statement: TypeAlias = Assign | Evaluate | If | Loop | Jump | Return
Block: TypeAlias = list[Statement]


@dataclass(slots=True, eq=False)
class Function:
    """`name` includes the component's, and `wording` is the code without layout or comments."""

    span: Span
    name: str
    parameters: list[Variable]
    result: Type
    is_hook: bool = False
    wording: str = ""
    body: Block = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    @property
    def waits(self) -> bool:
        callees = (call.callee for call in self.calls)
        return any(isinstance(callee, Signature) and callee.kind == "wait" for callee in callees)


@dataclass(slots=True)
class Component:
    name: str
    doc: str
    fields: list[Field]
    hooks: dict[str, Function]

    def verb_calls(self) -> list[Call]:
        """Each call of a verb that a hook can lead to."""
        reached = list(self.hooks.values())
        seen = set(reached)
        for function in reached:
            for call in function.calls:
                if isinstance(call.callee, Function) and call.callee not in seen:
                    seen.add(call.callee)
                    reached.append(call.callee)
        calls = (call for function in reached for call in function.calls)
        return [call for call in calls if isinstance(call.callee, Signature)]


@dataclass(slots=True)
class Script:
    enums: list[Type]
    components: list[Component]
    functions: list[Function]
