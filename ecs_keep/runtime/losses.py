"""What a restore or a reload had to let go, for `world.problems()`."""

from collections.abc import Iterator

from ecs_keep.core import Node
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import Resource, State, state_of


class Losses(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.noted: dict[Problem, None] = {}


def note_loss(node: Node, message: str) -> None:
    """It is a problem of that node until the next restore. Say what went, why, and the way out."""
    state_of(node).resource(Losses).noted[problem(node, message)] = None


def problems(state: State) -> Iterator[Problem]:
    return (each for each in state.resource(Losses).noted if each.node.alive)
