"""The bodies that agents drive."""

import numpy as np

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import Node, Store, Vec2
from ecs_keep.core.inner import entity_of, row_of
from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.systems.agents.kernels import driving
from ecs_keep.systems.agents.kernels.driving import ENTITY, WIDTH, Velocities, X, Y
from ecs_keep.systems.physics.bodies import move_bodies

_NONE: Floats2 = np.empty((0, WIDTH))


class DrivenBodies:
    """An agent sets its body's velocity for one step."""

    _scene: tuple[Ints, Ints, Velocities]
    """The transforms' entities, the row of each one's body or -1, and the bodies."""

    def __init__(self, store: Store) -> None:
        self._store, self._drives = store, _NONE
        self._bodies = store.table(CharacterBody)
        self._rows: Ints | None = None
        self._size = 0

    def move_all(self, drives: Floats2 = _NONE) -> None:
        """Move every body: these by their agents' velocities, and the last step's no more so."""
        if len(drives) or len(self._drives):
            count = driving.drive(self._drives, drives, *self._current_scene())
            self._drives = drives if count == len(drives) else drives[:count]
        move_bodies(self._store.state)
        if len(self._drives):
            _, body_of, bodies = self._scene
            driving.look_back(self._drives, body_of, bodies)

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
