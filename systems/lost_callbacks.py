"""Notices when restoring a save replaces a node that had callbacks with one that has none."""

from collections.abc import Iterator, Mapping

from ecs_keep.components.node import Callbacks, Node
from ecs_keep.systems.part import Part
from ecs_keep.systems.problem import Problem, problem
from ecs_keep.systems.state import State


class LostCallbacks(Part):
    signals: Mapping[Node, str] = {}
    """For each restored node, a signal that its namesake was listening for."""

    def note(self, replaced: Mapping[Node, Callbacks | None]) -> None:
        by_name = {node.name: callbacks[0][0] for node, callbacks in replaced.items() if callbacks}
        nodes = self.state.store.nodes.values()
        self.signals = {node: by_name[node.name] for node in nodes if node.name in by_name}


def problems(state: State) -> Iterator[Problem]:
    for node, signal in state.part(LostCallbacks).signals.items():
        if node.alive and not node._callbacks:
            yield problem(
                node,
                f'it came from a save, without the callback for "{signal}" that the node of this '
                "name had. Connect it again, or use world.connect with a group.",
            )
