"""Turns a checked function into a control-flow graph."""

from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.lowering.statements import Statements


def lower(function: typed_tree.Function) -> ir.Graph:
    builder = Statements(function)
    graph = builder.graph
    for parameter in function.parameters:
        graph.parameters += builder.declare(parameter)
    builder.alive += graph.parameters
    builder.lower_block(function.body)
    saved: dict[ir.Local, None] = {}
    for point in graph.awaits:
        saved.update(dict.fromkeys(point.saved))
    graph.slots += saved
    return graph
