"""Notices when restoring a save replaces a node that had callbacks with one that has none."""

from collections.abc import Iterator, Mapping

from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.inner import callbacks_of
from ecs_keep.core.node import Node
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import Resource, State


class LostCallbacks(Resource):
    signals: Mapping[Node, str] = {}
    """For each restored node, a signal that its namesake was listening for."""

    def note(self, replaced: Mapping[Node, Callbacks]) -> None:
        by_name = {node.name: callbacks.signals()[0] for node, callbacks in replaced.items()}
        nodes = self.state.store.nodes.values()
        self.signals = {node: by_name[node.name] for node in nodes if node.name in by_name}


def problems(state: State) -> Iterator[Problem]:
    for node, signal in state.resource(LostCallbacks).signals.items():
        if node.alive and not callbacks_of(node):
            yield problem(
                node,
                f'it came from a save, without the callback for "{signal}" that the node of this '
                "name had. Connect it again, or use world.connect with a group.",
            )
