"""Writes a graph's blocks as one Python function.

Whole branches and loops become `if` and `while`. The labelled blocks become the cases of one loop
round a search for `at`.
"""

import ast
from collections import Counter

from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.codegen.instructions import Globals, Instructions, answer_of, name_of
from ecs_keep.rgs_compiler.codegen.templates import at, fill, literal, load, targets, tuple_of
from ecs_keep.rgs_compiler.types import Signature

PLAIN = "def function(node, me, third):\n global turns, calls\n body"
WAITING = """
def function(node, me, third, at=0, saved=blank, outcome=None):
    global turns, calls
    unpack
    while True:
        cases
    return at, request, values
"""


def define(graph: ir.Graph, shared: Globals, *, as_hook: bool) -> ast.stmt:
    function = graph.function
    line = function.source.line_of(function.span)
    writer = _Writer(shared, as_hook, function.source.file, function.component, _asked_twice(graph))
    writer.may_wait = function.is_async or function.waits
    cases = {label: writer.blocks(block) for label, block in graph.labels.items()}
    cases[0][:0] = _prologue(graph, line, as_hook=as_hook)
    if writer.may_wait:
        names = [name_of(local) for local in graph.slots]
        [definition] = fill(
            WAITING,
            line,
            blank=load(line, shared.constant((None,) * len(names))),
            unpack=fill("slots = saved", line, slots=targets(line, names)) if names else [],
            cases=_search(line, sorted(cases.items())),
            values=tuple_of(line, [load(line, name) for name in names]),
        )
    else:
        body = cases[0]
        if len(cases) > 1:
            body = fill(
                "at = 0\nwhile True:\n cases", line, cases=_search(line, sorted(cases.items()))
            )
        [definition] = fill(PLAIN, line, body=body)
    assert isinstance(definition, ast.FunctionDef)
    definition.body[1:1] = writer.forget(line)
    definition.name = function.name if as_hook else shared.function(function)
    definition.args.args[2].arg = "dt" if as_hook else "depth"
    if not as_hook and not writer.may_wait:
        definition.args.args += [at(line, ast.arg(name_of(local))) for local in graph.parameters]
    return definition


def _asked_twice(graph: ir.Graph) -> list[str]:
    callees = (
        step.callee for block in graph.blocks for step in block.code if type(step) is ir.Call
    )
    asked = Counter(answer_of(one) for one in callees if type(one) is Signature and one.is_steady)
    return [answer for answer, count in asked.items() if count > 1]


def _prologue(graph: ir.Graph, line: int, *, as_hook: bool) -> list[ast.stmt]:
    names = [name_of(local) for local in graph.parameters]
    if not as_hook:
        takes_outcome = graph.function.is_async and names
        return fill("names = outcome", line, names=targets(line, names)) if takes_outcome else []
    steps = (step for block in graph.blocks for step in block.code)
    counts = any(isinstance(step, ir.CountTurn) for step in steps) or any(
        isinstance(call.callee, typed_tree.Function) for call in graph.function.calls
    )
    code = fill("turns = calls = 0", line) if counts else []
    return code + [step for name in names for step in fill("name = dt", line, name=name)]


def _search(line: int, cases: list[tuple[int, list[ast.stmt]]]) -> list[ast.stmt]:
    if len(cases) == 1:
        return cases[0][1]
    half = len(cases) // 2
    low, high = _search(line, cases[:half]), _search(line, cases[half:])
    middle = literal(line, cases[half][0])
    return fill("if at < middle:\n low\nelse:\n high", line, middle=middle, low=low, high=high)


class _Writer(Instructions):
    may_wait = False

    def blocks(
        self,
        block: ir.Block,
        stop: ir.Block | None = None,
        loop: ir.Block | None = None,
        *,
        is_reached: bool = False,
    ) -> list[ast.stmt]:
        """From this block on. `loop` begins the innermost `while` that the code is in."""
        code: list[ast.stmt] = []
        while block is not stop:
            line = block.code[0].line if block.code else block.end.line
            if is_reached and block.label is not None:
                return code + fill("at = label\ncontinue", line, label=literal(line, block.label))
            if is_reached and loop and block in (loop, loop.loop_exit):
                return code + fill("continue" if block is loop else "break", block.end.line)
            if is_reached and block.loop_exit:
                code += fill("while True:\n body", line, body=self.blocks(block, None, block))
                block = block.loop_exit
                continue
            for step in block.code:
                code += self.instruction(step)
            end, is_reached = block.end, True
            if isinstance(end, ir.Jump):
                block = end.target
            elif isinstance(end, ir.Branch):
                code += self._branch(end, loop)
                block = end.join or end.yes
            else:
                return code + self._leave(end)
        return code

    def _branch(self, branch: ir.Branch, loop: ir.Block | None) -> list[ast.stmt]:
        line, test = branch.line, self.value(branch.line, branch.test)
        no = self.blocks(branch.no, branch.join, loop, is_reached=True)
        if branch.join is None:
            return fill("if not test:\n no", line, test=test, no=no)
        yes = self.blocks(branch.yes, branch.join, loop, is_reached=True)
        return [at(line, ast.If(test, yes or [at(line, ast.Pass())], no))]

    def _leave(self, end: ir.Return | ir.Goto | ir.Suspend) -> list[ast.stmt]:
        line = end.line
        match end:
            case ir.Return(values=[]):
                return fill("return", line)
            case ir.Return(values=values):
                template = "return 0, result, None" if self.may_wait else "return result"
                return fill(template, line, result=self.lanes(line, values))
            case ir.Goto(_, state, arguments):
                given = tuple_of(line, self.boxed(line, arguments))
                name, place = literal(line, state.name), literal(line, (self.file, line))
                return fill(
                    "raise Goto(name, given, place)", line, name=name, given=given, place=place
                )
            case ir.Suspend(_, label, request):
                number, value = literal(line, label), self.value(line, request)
                return fill("request = value\nat = number\nbreak", line, value=value, number=number)
