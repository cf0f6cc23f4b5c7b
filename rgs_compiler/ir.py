"""A function as a control-flow graph over named locals. Both back ends start from this.

A Vec2 is two floats, its lanes. A value has no effects, so it may be worked out late. A run that
waits is a stack of frames, each of them a function, the number of an `await`, and locals.
"""

import ast
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, TypeAlias

import msgspec

from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.typed_tree import Piece
from ecs_keep.rgs_compiler.types import Field, Signature, Type


class Local(Piece, dict=True):
    """A lane is named like `spot.x`. What holds a part of an expression has no name."""

    name: str
    type: Type
    serial: int

    @cached_property
    def label(self) -> str:
        return f"{self.name}: {self.type.layout}"


class Constant(Piece):
    value: object


class Given(Piece):
    """What the host supplies: `node`, `now`, `dt`, or the `outcome` that a frame goes on with."""

    name: str


class Load(Piece):
    field: Field


class Apply(Piece):
    """One lane of a formula of primitives.py. `size` counts the pieces of all its syntax."""

    line: int
    formula: ast.expr
    operands: Mapping[str, "Value"]
    size: int


Value: TypeAlias = Local | Constant | Given | Load | Apply
Lanes: TypeAlias = list[Value]
"""Two for a Vec2, none for no value, and otherwise one."""


class Assign(Piece):
    """One value for several targets is taken apart."""

    line: int
    targets: list[Local]
    values: Lanes


class Store(Piece):
    line: int
    field: Field
    values: Lanes


class Call(Piece):
    """Of a verb or of a function. An order has a target only if its promised node is wanted."""

    line: int
    targets: list[Local]
    callee: Signature | typed_tree.Function
    arguments: list[Lanes]


class CountTurn(Piece):
    line: int


Instruction: TypeAlias = Assign | Store | Call | CountTurn


class Jump(Piece):
    line: int
    target: "Block"


class Branch(Piece):
    """The two ways meet at `join`. With none, it is a loop's test."""

    line: int
    test: Value
    yes: "Block"
    no: "Block"
    join: "Block | None"


class Return(Piece):
    line: int
    values: Lanes


class Goto(Piece):
    line: int
    state: typed_tree.State
    arguments: list[Lanes]


class Suspend(Piece):
    """`request` starts the wait: what a verb gave, or the arguments of an `async fn`."""

    line: int
    at: int
    request: Value


End: TypeAlias = Jump | Branch | Return | Goto | Suspend


class Block(Piece):
    end: End
    code: list[Instruction] = msgspec.field(default_factory=list)
    label: int | None = None
    """It is entered from outside, or lies where waiting has cut a loop or a branch apart."""
    loop_exit: "Block | None" = None
    """It begins a loop that is whole."""


class Awaited(Piece):
    """What is waited for. `start` and `test` label code that runs on the waiting frame's locals.

    The first gives an arm's request, and the second the condition of an `until`.
    """

    kind: Literal["verb", "call", "until", "race", "all"]
    name: str
    line: int
    start: int = 0
    test: int = 0
    arms: tuple["Awaited", ...] = ()
    callee: typed_tree.Function | None = None
    gives_flag: bool = False

    @property
    def outline(self) -> str:
        """It is the same after its arguments are edited, or its component is renamed."""
        result = self.callee.result.layout if self.callee else ""
        return f"{self.kind} {self.name}({' '.join(arm.outline for arm in self.arms)}){result}"

    def __str__(self) -> str:
        return self.name + (f"({', '.join(map(str, self.arms))})" if self.arms else "")


class Await(Piece):
    """`saved` is what its frame holds, in the order of a world file."""

    awaited: Awaited
    saved: list[Local]


class Graph(Piece):
    """Label 0 is the start, label n goes on from the nth `await`, and the others are negative."""

    function: typed_tree.Function
    parameters: list[Local]
    blocks: list[Block]
    labels: dict[int, Block]
    awaits: list[Await]
    slots: list[Local]
    """Every local that some `await` saves."""

    def needed_at(self, at: int) -> set[Local]:
        """The locals that may be read, before they are assigned, by a frame that waits there."""
        live: dict[Block, set[Local]] = {block: set() for block in self.blocks}
        is_settled = False
        while not is_settled:
            is_settled = True
            for block in reversed(self.blocks):
                found = set[Local]().union(*(live[one] for one in self._after(block.end)))
                for step in (block.end, *reversed(block.code)):
                    found.difference_update(getattr(step, "targets", ()))
                    found.update(locals_in(step))
                if found != live[block]:
                    live[block], is_settled = found, False
        return set[Local]().union(*(live[one] for one in self._entries(at)))

    def _after(self, end: End) -> list[Block]:
        match end:
            case Jump(target=target):
                return [target]
            case Branch(yes=yes, no=no):
                return [yes, no]
            case Suspend(at=at):
                return self._entries(at)
        return []

    def _entries(self, at: int) -> list[Block]:
        labels, pending = [at], [self.awaits[at - 1].awaited]
        for awaited in pending:
            labels += filter(None, (awaited.start, awaited.test))
            pending += awaited.arms
        return [self.labels[label] for label in labels]


def locals_in(step: Instruction | End) -> Iterator[Local]:
    pending: Lanes = []
    match step:
        case Assign(values=values) | Store(values=values) | Return(values=values):
            pending += values
        case Call(arguments=arguments) | Goto(arguments=arguments):
            pending += (lane for lanes in arguments for lane in lanes)
        case Branch(test=value) | Suspend(request=value):
            pending.append(value)
    for value in pending:
        if isinstance(value, Local):
            yield value
        elif isinstance(value, Apply):
            pending += value.operands.values()
