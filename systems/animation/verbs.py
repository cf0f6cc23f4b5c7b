"""Verbs that steer a node's state machine."""

from ecs_keep.components.animation import StateMachine
from ecs_keep.core import KeepError, Node, as_number, as_text, checked, checker, suggest, write
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.animation.graphs import MOTION, Graph, graph_of
from ecs_keep.systems.animation.machines import Machines

_is_flag = checker(bool)


@verb
def set_param_flag(node: Node, name: str, value: bool) -> None:
    """Set a flag that this node's state machine tests."""
    _set(node, name, checked(_is_flag, value, "set_param_flag: the value", node))


@verb
def set_param_number(node: Node, name: str, value: float) -> None:
    """Set a number that this node's state machine tests."""
    _set(node, name, as_number(value, "set_param_number: the value", node))


@verb
def in_state(node: Node, name: str) -> bool:
    """Is this node's state machine in that state?"""
    machine, graph = _machine_of(node)
    if as_text(name, "in_state: the name", node) not in graph.clips:
        raise KeepError(f'{node}: its graph has no state "{name}".{suggest(name, graph.clips)}')
    return graph.state_of(machine) == name


def _set(node: Node, name: str, value: bool | float) -> None:
    machine, graph = _machine_of(node)
    if as_text(name, "a parameter's name", node) in MOTION:
        raise KeepError(f'{node}: "{name}" comes from how the node moves, and cannot be set.')
    if name not in graph.parameters:
        hint = suggest(name, graph.parameters) or " Declare it in the graph's parameters."
        raise KeepError(f'{node}: its graph has no parameter "{name}".{hint}')
    if type(value) is not type(graph.parameters[name]):
        kind = "number" if type(value) is bool else "flag"
        raise KeepError(f'{node}: the parameter "{name}" is a {kind}. Use set_param_{kind}.')
    write(machine, "parameters", FrozenMap({**graph.parameters_of(machine), name: value}))
    state_of(node).resource(Machines).stirred.add(node)


def _machine_of(node: Node) -> tuple[StateMachine, Graph]:
    machine = node[StateMachine]
    if machine.graph is None:
        raise KeepError(f"{node}: its StateMachine has no graph.")
    return machine, graph_of(state_of(node).assets, machine.graph)
