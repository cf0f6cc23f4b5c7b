"""Checks and compiles state graphs, whether written in Python or in `.asm` files."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeAlias

import msgspec

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.json_reader import json_file, misfit
from ecs_keep.components.animation import ANY_STATE, StateGraph, StateMachine, Transition
from ecs_keep.core import CompileError, KeepError, suggest
from ecs_keep.core.validation import BadValueError, check_record
from ecs_keep.rgs_compiler import compile_condition

Values: TypeAlias = Mapping[str, bool | float]
Number: TypeAlias = Annotated[float, msgspec.Meta(extra={"finite": True})]

MOTION: dict[str, type] = {
    "speed": float,
    "velocity_x": float,
    "velocity_y": float,
    "grounded": bool,
}
"""The parameters that every graph has."""
MAX_STATES = 1000
MAX_TRANSITIONS = 1000


class Exit(NamedTuple):
    target: str
    is_open: Callable[[Values], bool]
    blend: float


class Graph(NamedTuple):
    """A `StateGraph` that has passed its checks."""

    entry: str
    clips: Mapping[str, str]
    parameters: Values
    exits: dict[str, list[Exit]]
    """By state, in the order to try them."""

    def state_of(self, machine: StateMachine) -> str:
        """A machine's state, or the entry if it has not started or has come from another graph."""
        return machine.state if machine.state in self.clips else self.entry

    def parameters_of(self, machine: StateMachine) -> Values:
        """This graph's parameters, with a machine's values for those that it has."""
        held = machine.parameters
        return {
            name: held[name] if type(held.get(name)) is type(first) else first
            for name, first in self.parameters.items()
        }


# A class body cannot declare "from", which Python keeps for itself.
class TransitionEntry(msgspec.defstruct("Ends", [("from", str), ("to", str)])):  # type: ignore[misc]
    when: str = "true"
    blend: Annotated[float, msgspec.Meta(ge=0, extra={"finite": True})] = 0.0


class AsmFile(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    entry: str
    states: Mapping[str, str]
    parameters: Mapping[str, bool | Number] = {}
    transitions: list[TransitionEntry] = []


def graph_of(assets: Assets, source: StateGraph | str) -> Graph:
    """The value of `StateMachine.graph`, compiled."""
    return assets.load(source, read_graph) if isinstance(source, str) else _from_code(source)


def vet_machine(machine: StateMachine) -> None:
    """Refuse a machine whose graph is given in code and makes no sense."""
    if isinstance(machine.graph, StateGraph):
        _from_code(machine.graph)


def read_graph(path: Path) -> Graph:
    with json_file(path, AsmFile) as file:
        transitions = [Transition(*msgspec.structs.astuple(entry)) for entry in file.transitions]
        graph = StateGraph(
            entry=file.entry,
            states=file.states,
            parameters=file.parameters,
            transitions=transitions,
        )
        check_record(graph)
        return _compile(graph, str(path), ends=("from", "to"))


def _from_code(graph: StateGraph) -> Graph:
    try:
        return _remembered(graph, tuple(map(type, graph.parameters.values())))
    except BadValueError as error:
        raise KeepError(error.explain("StateMachine.graph")) from None


@functools.lru_cache(maxsize=256)
def _remembered(graph: StateGraph, kinds: tuple[type, ...]) -> Graph:
    """`kinds` tells a flag from a number, for False equals 0."""
    return _compile(graph, "StateMachine.graph", ends=("source", "target"))


def _compile(graph: StateGraph, origin: str, ends: tuple[str, str]) -> Graph:
    """`ends` are what its author calls a transition's source and target."""
    _check_declarations(graph)
    kinds = {name: type(value) for name, value in graph.parameters.items()} | MOTION
    exits: dict[str, list[Exit]] = {state: [] for state in graph.states}
    for number, transition in enumerate(graph.transitions):
        place = f".transitions[{number}]"
        if transition.source == ANY_STATE:
            sources = [state for state in graph.states if state != transition.target]
        else:
            sources = [_known(graph, transition.source, f"{place}.{ends[0]}")]
        target = _known(graph, transition.target, f"{place}.{ends[1]}")
        is_open = _condition(transition.when, kinds, origin, f"{place}.when")
        way_out = Exit(target, is_open, transition.blend)
        for source in sources:
            exits[source].append(way_out)
    return Graph(graph.entry, graph.states, graph.parameters, exits)


def _check_declarations(graph: StateGraph) -> None:
    if len(graph.states) > MAX_STATES:
        raise misfit(".states", f"has more than the limit of {MAX_STATES:,}.")
    if len(graph.transitions) > MAX_TRANSITIONS:
        raise misfit(".transitions", f"has more than the limit of {MAX_TRANSITIONS:,}.")
    for name in (ANY_STATE, ""):
        if name in graph.states:
            raise misfit(f".states[{name!r}]", "cannot be a state's name. Rename it.")
    _known(graph, graph.entry, ".entry")
    for name in MOTION:
        if name in graph.parameters:
            why = "comes from how the node moves, in every graph. Drop it or rename it."
            raise misfit(f".parameters[{name!r}]", why)


def _known(graph: StateGraph, state: str, place: str) -> str:
    if state not in graph.states:
        raise misfit(place, f'is "{state}", which is no state.{suggest(state, graph.states)}')
    return state


def _condition(
    text: str, kinds: dict[str, type], origin: str, place: str
) -> Callable[[Values], bool]:
    try:
        return compile_condition(text, kinds, origin)
    except CompileError as error:
        # The compiler counts lines within the condition, so its own heading would mislead.
        first = error.diagnostics[0]
        excerpt = str(first).partition("\n")[2]
        raise misfit(place, f"does not compile: {first.message}\n{excerpt}") from None
