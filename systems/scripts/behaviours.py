"""A compiled script, linked to one world."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ecs_keep.rgs_compiler import Program, ir, typed_tree
from ecs_keep.rgs_compiler.types import CURRENT_STATE, Field, Signature


@dataclass(eq=False)
class Code:
    """A hook, a `when` or an `async fn`. rgs_compiler/codegen says how `function` is called."""

    graph: ir.Graph
    function: Callable[..., Any]
    hook: str = ""
    in_state: bool = False

    @property
    def name(self) -> str:
        return self.graph.function.name

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the code, and with nothing else that a waiting run can ignore."""
        layout = [[local.type.layout for local in point.saved] for point in self.graph.awaits]
        return _fingerprint(f"{self.graph.function.wording} {layout}")

    @cached_property
    def outline(self) -> str:
        """It changes with what is awaited, and in which order."""
        return _fingerprint(" ".join(point.awaited.outline for point in self.graph.awaits))

    @cached_property
    def positions(self) -> dict[ir.Local, int]:
        """Where a frame keeps each local."""
        return {local: index for index, local in enumerate(self.graph.slots)}


@dataclass(slots=True, eq=False)
class Stage:
    """The code of one state."""

    declared: typed_tree.State
    value: Any
    """What `current_state` is in it."""
    hooks: dict[str, Code]
    whens: tuple[Code, ...]


class Behaviour:
    """The code of one component class."""

    def __init__(self, declared: typed_tree.Component, linked: "Linked") -> None:
        self.declared, self.linked = declared, linked
        self.hooks, self.whens = self._codes(declared)
        self.stages: dict[str, Stage] = {}
        self.current_state: Field | None = None
        if declared.states:
            self.current_state = declared.shape.members[CURRENT_STATE]
            values: Any = self.current_state.type.enum
            for name, state in declared.states.items():
                self.stages[name] = Stage(state, values[name], *self._codes(state))
        self._routines: dict[tuple[Stage | None, bool, bool], tuple[Code, ...]] = {}

    def routine(self, stage: Stage | None, own_loop: bool, state_loop: bool) -> tuple[Code, ...]:
        """What it runs in a step in which nothing happens to it, given which loops may start."""
        key = stage, own_loop, state_loop
        if key not in self._routines:
            codes = [self.hooks.get("loop") if own_loop else None, *self.whens]
            if stage:
                codes += [*stage.whens, stage.hooks.get("loop") if state_loop else None]
            self._routines[key] = tuple(filter(None, codes))
        return self._routines[key]

    @cached_property
    def routines(self) -> list[tuple[Code, ...]]:
        """All that it can have, the fullest of each state first."""
        stages, choices = self.stages.values() or [None], (True, False)
        every = (self.routine(stage, a, b) for stage in stages for a in choices for b in choices)
        return list(dict.fromkeys(filter(None, every)))

    def _codes(
        self, owner: typed_tree.Component | typed_tree.State
    ) -> tuple[dict[str, Code], tuple[Code, ...]]:
        graphs, names = self.linked.program.graphs, self.linked.names
        in_state = owner is not self.declared
        hooks = {
            key: Code(graphs[hook], names[hook.name], key, in_state)
            for key, hook in owner.hooks.items()
        }
        whens = (Code(graphs[when], names[when.name], "when", in_state) for when in owner.whens)
        return hooks, tuple(whens)


class Linked:
    """One version of a script. `names` is all that its generated code can reach."""

    def __init__(self, program: Program, names: dict[str, Any]) -> None:
        self.program, self.names = program, names
        self.sources = {source.file: source for source in (program.source, *program.used)}
        self.fingerprint = _fingerprint("".join(one.text for one in self.sources.values()))
        self.async_functions = {
            function: Code(graph, names[program.module.globals.function(function)])
            for function, graph in program.graphs.items()
            if function.is_async
        }

    def verb(self, verb: Signature) -> Callable[..., Any]:
        function: Callable[..., Any] = self.names[self.program.module.globals.verb(verb)]
        return function


def _fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
