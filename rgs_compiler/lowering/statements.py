"""Lowers statements."""

from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.lowering.expressions import OUTCOME, Expressions
from ecs_keep.rgs_compiler.lowering.formulas import apply
from ecs_keep.rgs_compiler.typed_tree import Block, Expression
from ecs_keep.rgs_compiler.types import BOOL, NOTHING, Signature

# To Python an `elif` is nesting, which its compiler recurses into. Longer chains use a flag.
MAX_NESTED_ARMS = 4
# Python refuses to nest more than 20 loops, and a script may.
MAX_NESTED_LOOPS = 16


class Statements(Expressions):
    def lower_block(self, block: Block) -> None:
        with self.scope():
            for statement in block:
                self.lower_statement(statement)

    def lower_statement(self, statement: typed_tree.Statement) -> None:
        alive, declared = len(self.alive), []
        match statement:
            case typed_tree.Assign(_, typed_tree.Variable() as variable, value):
                if variable not in self.variables:
                    declared = self.declare(variable)
                self.assign(self.variables[variable], self.lower(value))
            case typed_tree.Assign(_, typed_tree.Field() as field, value):
                lanes = self.lower(value)
                self.add(ir.Store(self.line, field, lanes))
            case typed_tree.Evaluate(typed_tree.Call(callee=Signature(kind="order")) as order):
                self.call(order, NOTHING)
            case typed_tree.Evaluate(value):
                self.hold(value.type, self.lower(value))
            case typed_tree.If(arms, otherwise):
                (self._nested if len(arms) <= MAX_NESTED_ARMS else self._flagged)(arms, otherwise)
            case typed_tree.Loop(test, body):
                self._loop(test, body)
            case typed_tree.Jump(span, leaves_loop):
                self.end(ir.Jump(self.at(span), self.loops[-1][leaves_loop]))
            case typed_tree.Return(span, value):
                lanes = self.lower(value) if value else []
                self.end(ir.Return(self.at(span), lanes))
            case typed_tree.Goto(_, state, operands):
                arguments = self.in_order(statement, operands, [])
                self.end(ir.Goto(self.line, state, arguments))
            case typed_tree.Race():
                self._race(statement)
        self.alive[alive:] = declared

    def _nested(self, arms: list[tuple[Expression, Block]], otherwise: Block) -> None:
        if not arms:
            self.lower_block(otherwise)
            return
        test, yes, no = self.test(arms[0][0]), self.new_block(), self.new_block()
        with self.meeting() as join:
            self.end(ir.Branch(self.line, test, yes, no, join), yes)
            self.lower_block(arms[0][1])
            self.end(ir.Jump(self.line, join), no)
            with self.scope():
                self._nested(arms[1:], otherwise)

    def _flagged(self, arms: list[tuple[Expression, Block]], otherwise: Block) -> None:
        [undecided] = flag = self.new_locals(BOOL)
        self.assign(flag, [ir.Constant(True)])
        self.alive += flag
        for condition, block in arms:
            with self.only_if(undecided), self.only_if(self.test(condition)):
                self.assign(flag, [ir.Constant(False)])
                self.lower_block(block)
        with self.only_if(undecided):
            self.lower_block(otherwise)

    def _loop(self, condition: Expression, block: Block) -> None:
        start, body, exit_, cuts = self.new_block(), self.new_block(), self.new_block(), self.cuts
        self.cuts += len(self.loops) >= MAX_NESTED_LOOPS
        self.jump(start)
        with self.scope():
            [test] = self.lower(condition)
        self.end(ir.Branch(self.at(condition.span), test, body, exit_, None), body)
        self.add(ir.CountTurn(self.line))
        self.loops.append((start, exit_))
        self.lower_block(block)
        self.loops.pop()
        self.end(ir.Jump(self.line, start), exit_)
        if self.cuts == cuts:
            start.loop_exit = exit_
        else:
            self.label(start)
            self.label(exit_)

    def _race(self, race: typed_tree.Race) -> None:
        """The outcome is the winner's index, and its result."""
        with self.meeting() as end:
            self.suspend(race.fork)
            for index, (variable, block) in enumerate(race.arms):
                with self.only_if(apply(self.line, "a[0] == b", a=OUTCOME, b=ir.Constant(index))):
                    if variable:
                        self.alive += self.declare(variable)
                        self.assign(self.variables[variable], [apply(self.line, "a[1]", a=OUTCOME)])
                    self.lower_block(block)
                    self.end(ir.Jump(self.line, end))
