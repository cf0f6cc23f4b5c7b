"""The state of one function's graph while it is being built."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.types import F32, NOTHING, VEC2, Type


class Builder:
    """`alive` is what an `await` saves: each variable in scope, and the statement's temporaries.

    World files and their hashes hold exactly that, in that order. So which temporaries an
    expression makes is part of the format, for all that release 1.0 could compile.
    """

    def __init__(self, function: typed_tree.Function) -> None:
        self.graph = ir.Graph(function, [], [], {}, [], [])
        self.line = function.source.line_of(function.span)
        self.alive: list[ir.Local] = []
        self.variables: dict[typed_tree.Variable, list[ir.Local]] = {}
        self.loops: list[tuple[ir.Block, ir.Block]] = []
        """Each open loop's start and exit."""
        self.cuts = 0
        """Goes up at each place that no whole loop or branch can hold, such as an `await`."""
        self._serials, self._labels = count(), count(-1, -1)
        self.block = self.new_block()
        self.label(self.block, 0)

    def at(self, span: Span) -> int:
        self.line = self.graph.function.source.line_of(span)
        return self.line

    def new_block(self) -> ir.Block:
        self.graph.blocks.append(ir.Block(ir.Return(self.line, [])))
        return self.graph.blocks[-1]

    def label(self, block: ir.Block, number: int | None = None) -> int:
        block.label = next(self._labels) if number is None else number
        self.graph.labels[block.label] = block
        return block.label

    def add(self, instruction: ir.Instruction) -> None:
        self.block.code.append(instruction)

    def end(self, end: ir.End, following: ir.Block | None = None) -> None:
        """With nothing to follow, what comes next is never reached."""
        self.block.end = end
        self.block = following or self.new_block()

    def jump(self, target: ir.Block) -> None:
        self.end(ir.Jump(self.line, target), target)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """For code that may not run, so whose locals end with it."""
        alive, line = len(self.alive), self.line
        yield
        self.line = line
        del self.alive[alive:]

    @contextmanager
    def meeting(self) -> Iterator[ir.Block]:
        """Gives the block at which the ways that part inside it meet again."""
        join, cuts = self.new_block(), self.cuts
        yield join
        self.jump(join)
        if self.cuts != cuts:
            self.label(join)

    @contextmanager
    def only_if(self, test: ir.Value) -> Iterator[None]:
        with self.meeting() as join, self.scope():
            yes = self.new_block()
            self.end(ir.Branch(self.line, test, yes, join, join), yes)
            yield

    @contextmanager
    def apart(self) -> Iterator[ir.Block]:
        """Code that nothing leads to as yet."""
        outer, self.block = self.block, self.new_block()
        with self.scope():
            yield self.block
        self.block = outer

    def new_locals(self, kind: Type, name: str = "") -> list[ir.Local]:
        if kind == VEC2:
            return [self.new_locals(F32, name and f"{name}.{axis}")[0] for axis in "xy"]
        return [] if kind == NOTHING else [ir.Local(name, kind, next(self._serials))]

    def declare(self, variable: typed_tree.Variable) -> list[ir.Local]:
        self.variables[variable] = self.new_locals(variable.type, variable.name)
        return self.variables[variable]

    def assign(self, targets: list[ir.Local], values: ir.Lanes) -> None:
        if targets:
            self.add(ir.Assign(self.line, targets, values))

    def temporary(self, kind: Type, values: ir.Lanes) -> ir.Lanes:
        """Work a value out now, into new locals."""
        targets = self.new_locals(kind)
        self.assign(targets, values)
        self.alive += targets
        return [*targets]

    def hold(self, kind: Type, lanes: ir.Lanes, *, locals_too: bool = False) -> ir.Lanes:
        """The same value, in a form that costs nothing to repeat and that no call can change."""
        steady = (ir.Constant, ir.Given) if locals_too else (ir.Constant, ir.Given, ir.Local)
        lane_type = F32 if kind == VEC2 else kind
        return [
            lane if isinstance(lane, steady) else self.temporary(lane_type, [lane])[0]
            for lane in lanes
        ]
