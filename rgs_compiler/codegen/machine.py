"""Rewrites a function as a state machine, so that it can stop at an `await` and go on from data.

Each state is a stretch of code that ends by returning, or by choosing the next state. State 0 is
the start, state n resumes the nth `await`, and the others are negative.
"""

import ast
import math
from itertools import count
from typing import NamedTuple

from ecs_keep.rgs_compiler.codegen.templates import fill, literal, load, targets, tuple_of

# Python refuses to nest more than 20 loops, and a script may. The outer ones become states too.
MAX_NESTED_LOOPS = 16


class Suspend(ast.stmt):
    """Stands for an `await` until the machine is made."""

    def __init__(self, state: int, wait: ast.expr, saved: list[str]) -> None:
        self.state, self.wait, self.saved = state, wait, saved


class _Loop(NamedTuple):
    start: int
    end: int


def flattened(code: list[ast.stmt], line: int) -> list[ast.stmt] | None:
    """The code as a machine that begins in `state`, or None if Python can run it as it is."""
    if _depth(code) <= MAX_NESTED_LOOPS:
        return None
    machine = _Machine()
    machine.add([*code, *fill("return", line, {})], None)
    states = [
        statement
        for state, body in machine.states.items()
        for statement in fill(
            "if state == number:\n body", line, {"number": literal(line, state), "body": body}
        )
    ]
    return fill("while True:\n states", line, {"states": states})


def _depth(code: list[ast.stmt]) -> float:
    """How deep its loops go. An `await` is bottomless, since no loop or `if` can hold one."""
    deepest = 0.0
    for statement in code:
        if isinstance(statement, Suspend):
            return math.inf
        if isinstance(statement, ast.If | ast.While):
            inner = _depth(statement.body + statement.orelse)
            deepest = max(deepest, inner + isinstance(statement, ast.While))
    return deepest


class _Machine:
    def __init__(self) -> None:
        self._code: list[ast.stmt] = []
        self._numbers = count(-1, -1)
        self.states = {0: self._code}

    def add(self, code: list[ast.stmt], loop: _Loop | None) -> None:
        for statement in code:
            if isinstance(statement, Suspend):
                self._suspend(statement)
            elif _depth([statement]) <= MAX_NESTED_LOOPS:
                self._code += _redirected([statement], loop) if loop else [statement]
            elif isinstance(statement, ast.If):
                self._branch(statement, loop)
            elif isinstance(statement, ast.While):
                self._repeat(statement)

    def _begin(self, state: int) -> None:
        self._code = self.states[state] = []

    def _suspend(self, suspend: Suspend) -> None:
        line = suspend.lineno
        values = tuple_of(line, [load(line, name) for name in suspend.saved])
        fillings = {"at": literal(line, suspend.state), "wait": suspend.wait, "values": values}
        self._code += fill("return at, wait, values", line, fillings)
        self._begin(suspend.state)
        self._code += fill("names = saved", line, {"names": targets(line, suspend.saved)})

    def _branch(self, branch: ast.If, loop: _Loop | None) -> None:
        line = branch.lineno
        yes, no, end = (next(self._numbers) for _ in range(3))
        fillings = {"yes": literal(line, yes), "test": branch.test, "no": literal(line, no)}
        self._code += fill("state = yes if test else no", line, fillings)
        for state, code in ((yes, branch.body), (no, branch.orelse)):
            self._begin(state)
            self.add(code, loop)
            self._code += _go_to(end, line)
        self._begin(end)

    def _repeat(self, forever: ast.While) -> None:
        loop = _Loop(next(self._numbers), next(self._numbers))
        self._code += _go_to(loop.start, forever.lineno)
        self._begin(loop.start)
        self.add(forever.body, loop)
        self._code += _go_to(loop.start, forever.lineno)
        self._begin(loop.end)


def _go_to(state: int, line: int) -> list[ast.stmt]:
    return fill("state = number", line, {"number": literal(line, state)})


def _redirected(code: list[ast.stmt], loop: _Loop) -> list[ast.stmt]:
    """The code with `break` and `continue` going to the states of a loop that was taken apart."""
    result = []
    for statement in code:
        if isinstance(statement, ast.Break | ast.Continue):
            state = loop.end if isinstance(statement, ast.Break) else loop.start
            result += [*_go_to(state, statement.lineno), *fill("continue", statement.lineno, {})]
            continue
        if isinstance(statement, ast.If):
            statement.body = _redirected(statement.body, loop)
            statement.orelse = _redirected(statement.orelse, loop)
        result.append(statement)
    return result
