"""The bodies that agents drive."""

import numpy as np

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import Node, Store, Vec2
from ecs_keep.core.inner import entity_of, row_of
from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.systems.agents.kernels import driving
from ecs_keep.systems.agents.kernels.driving import ENTITY, WIDTH, Velocities, X, Y

_NONE: Floats2 = np.empty((0, WIDTH))


class DrivenBodies:
    """In a step: `let_go` of the last step's, `drive`, move the bodies, and `look_back`."""

    _scene: tuple[Ints, Ints, Velocities]
    """The transforms' entities, the row of each one's body or -1, and the bodies."""

    def __init__(self, store: Store) -> None:
        self._store, self._drives = store, _NONE
        self._bodies = store.table(CharacterBody)
        self._rows: Ints | None = None
        self._size = 0

    def let_go(self) -> None:
        if len(self._drives):
            driving.let_go(self._drives, *self._current_scene())
            self._drives = _NONE

    def drive(self, drives: Floats2) -> None:
        if len(drives):
            self._drives = drives[: driving.drive(drives, *self._current_scene())]

    def look_back(self) -> None:
        if len(self._drives):
            driving.look_back(self._drives, *self._scene[1:])

    def snapshot(self) -> list[tuple[Node, Vec2]]:
        """Each with the velocity that it was left with."""
        nodes, drives = self._store.nodes, self._drives[:, [ENTITY, X, Y]].tolist()
        return [(nodes[int(entity)], Vec2(x, y)) for entity, x, y in drives if entity in nodes]

    def restore(self, driven: list[tuple[Node, Vec2]]) -> None:
        drives = [(row_of(node), entity_of(node), *left, 0) for node, left in driven if node.alive]
        self._drives = np.array(drives, np.float64).reshape(-1, WIDTH)

    def _current_scene(self) -> tuple[Ints, Ints, Velocities]:
        bodies, transforms = self._bodies, self._store.transforms
        if self._rows is not bodies.rows() or self._size != len(transforms.nodes):
            self._rows, self._size = bodies.rows(), len(transforms.nodes)
            body_of = np.full(self._size, -1)
            body_of[bodies["transform"][self._rows]] = self._rows
            self._scene = transforms["entity"], body_of, bodies.named[Velocities]
        return self._scene
