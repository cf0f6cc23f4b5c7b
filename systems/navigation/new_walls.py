"""The cells that have been blocked since the last step, which somebody may be standing in."""

import msgspec
import numpy as np

from ecs_keep.core import BuiltIn, KeepError, Node
from ecs_keep.runtime.arrays import Ints
from ecs_keep.systems.navigation.scene_grid import SceneGrid

_NONE = np.empty(0, np.int64)


class NewWallsData(msgspec.Struct, BuiltIn):
    node: Node
    cells: list[int] = []
    """Those that have been blocked, and that nobody has heard of yet."""


class NewWalls:
    """A map that moves or changes its size has none: it is a new map."""

    def __init__(self, baked: SceneGrid) -> None:
        self._baked = baked
        self._see_all()

    def take(self) -> Ints:
        cells = self._peek()
        if (self._revision, self._frame) != (self._baked.revision, self._baked.frame):
            self._see_all()
        return cells

    def snapshot(self) -> NewWallsData:
        return NewWallsData(self._baked.node, self._peek().tolist())

    def restore(self, data: NewWallsData) -> None:
        if not all(0 <= cell < self._seen.size for cell in data.cells):
            raise KeepError(f"{data.node}: its newly blocked cells are not on its map.")
        self._seen.ravel()[data.cells], self._revision = 0, -1

    def _peek(self) -> Ints:
        baked = self._baked
        if baked.frame != self._frame:
            return _NONE
        baked.bake()
        if self._revision == baked.revision:
            return _NONE
        return np.flatnonzero(baked.cells > self._seen)

    def _see_all(self) -> None:
        baked = self._baked
        baked.bake()
        self._seen, self._frame, self._revision = baked.cells.copy(), baked.frame, baked.revision
