"""Moves character bodies, sliding them along whatever they meet."""

import numpy as np

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import Node, Pair
from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.state import Resource, State
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.records import TRAIL, Bodies
from ecs_keep.systems.physics.space import Space
from ecs_keep.systems.spatial.records import new_tree, transforms_of


class Motion(Resource):
    def __init__(self, state: State) -> None:
        from ecs_keep.systems.physics.kernels import sliding

        super().__init__(state)
        self._sliding, self._space = sliding, state.resource(Space)
        self._table = state.store.table(CharacterBody)
        self._order: Ints = np.empty(0, np.int64)
        self._tree = new_tree(self._order)
        self._trails: Floats2 = np.zeros((0, TRAIL))
        self._movers: list[Node | None] = []
        self._moved_in = -1

    def move(self) -> None:
        state, keys = self.state, self.state.input
        if self._table.rows() is not self._order:
            self._order, self._movers = self._table.rows(), list(self._table.nodes)
            self._tree, self._trails = new_tree(self._order), np.zeros((len(self._movers), TRAIL))
        any_moved, watched = self._sliding.move_bodies(
            self._space.walls(),
            self._table.named[Bodies],
            self._order,
            self._tree,
            transforms_of(state),
            self._trails,
            keys.direction(),
            keys.pressed("jump"),
            state.dt,
            state.steps_per_second,
        )
        self._moved_in = state.step_number
        state.store.moves += any_moved
        if len(watched):
            state.store.note_moves(watched)

    def trails(self) -> Floats2:
        """The way that each row of the bodies has come in this step."""
        nodes, is_fresh = self._table.nodes, self._moved_in == self.state.step_number
        if is_fresh and self._table.rows() is self._order:
            return self._trails
        trails = np.zeros((len(nodes), TRAIL))
        if is_fresh:
            same = [row for row in self._order.tolist() if nodes[row] is self._movers[row]]
            trails[same] = self._trails[same]
        return trails


def move_bodies(state: State) -> None:
    if state.store.count(CharacterBody):
        state.resource(Motion).move()


@verb
def set_velocity(node: Node, velocity: Pair) -> None:
    """Set how this node's body moves, if it is driven by script."""
    node[CharacterBody].velocity = velocity
