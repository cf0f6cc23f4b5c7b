"""The Python back end: graphs become code that carries the script's file name and lines.

A function is `f(node, me, depth, *lanes)`, where `me` is the component, and a hook is
`f(node, me, dt)`. One that may wait has three more parameters, `at`, `saved` and `outcome`, and
goes on from the label `at` with its slots set to `saved`. An `async fn` starts at 0, with its
arguments as the outcome. It gives `(at, request, saved)` to wait, and `(0, result, None)` or None
when it ends. An order is `(verb, (node, *arguments), me, (file, line))`. It is handed to the host's
`give`, or to its `promise` if its node is wanted.
"""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from types import CodeType
from typing import Any

from ecs_keep.rgs_compiler import ir, runtime
from ecs_keep.rgs_compiler.codegen.control import define
from ecs_keep.rgs_compiler.codegen.instructions import Globals


@dataclass(frozen=True, slots=True)
class Module:
    """It has a piece of code for each file. `globals` says what the host has to supply."""

    code: list[CodeType]
    globals: Globals

    def link(self, host_names: Mapping[str, object]) -> dict[str, Any]:
        """A fresh copy of the functions, by name, among all else that they can reach."""
        names = {**runtime.NAMES, **self.globals.constants, **host_names}
        for code in self.code:
            exec(code, names)
        return names


def generate(hooks: Iterable[ir.Graph], functions: Iterable[ir.Graph]) -> Module:
    """A hook that is also called belongs among both."""
    shared, code = Globals(), []
    graphs = [*((graph, True) for graph in hooks), *((graph, False) for graph in functions)]
    for file, some in groupby(graphs, key=lambda pair: pair[0].function.source.file):
        definitions = [define(graph, shared, as_hook=as_hook) for graph, as_hook in some]
        code.append(compile(ast.Module(definitions, []), file, "exec"))
    return Module(code, shared)
