"""The cells that have been blocked since the last step, which somebody may be standing in."""

from typing import Annotated

import msgspec
import numpy as np

from ecs_keep.core import BuiltIn, KeepError, Node
from ecs_keep.runtime.arrays import Ints
from ecs_keep.systems.navigation.grid import OPEN
from ecs_keep.systems.navigation.grid_bounds import GridBounds
from ecs_keep.systems.navigation.scene_grid import SceneGrid

_NONE = np.empty(0, np.int64)


class NewWallsData(msgspec.Struct, BuiltIn):
    node: Node
    cells: list[int] = []
    """Those that have been blocked, and that nobody has heard of yet."""
    were: list[tuple[int, Annotated[int, msgspec.Meta(ge=1, le=255)]]] = []
    """Each other cell that has changed, and how it was blocked."""
    moved: bool = False


class NewWalls:
    """A map that moves or changes its size has none: it is a new map."""

    _frame: GridBounds | None

    def __init__(self, baked: SceneGrid) -> None:
        self._baked = baked
        self._see_all()

    def take(self) -> Ints:
        cells = self._changed(np.greater)
        if (self._revision, self._frame) != (self._baked.revision, self._baked.frame):
            self._see_all()
        return cells

    def snapshot(self) -> NewWallsData:
        cells = self._changed(np.not_equal)
        changes = list(zip(cells.tolist(), self._seen.ravel()[cells].tolist(), strict=True))
        return NewWallsData(
            self._baked.node,
            [cell for cell, was in changes if was == OPEN],
            [(cell, was) for cell, was in changes if was != OPEN],
            moved=self._baked.frame != self._frame,
        )

    def restore(self, data: NewWallsData) -> None:
        were = dict.fromkeys(data.cells, OPEN) | dict(data.were)
        if not all(0 <= cell < self._seen.size for cell in were):
            raise KeepError(f"{data.node}: its newly blocked cells are not on its map.")
        self._seen.ravel()[list(were)], self._revision = list(were.values()), -1
        if data.moved:
            self._frame = None

    def _changed(self, compare: np.ufunc) -> Ints:
        baked = self._baked
        if baked.frame != self._frame:
            return _NONE
        baked.bake()
        if self._revision == baked.revision:
            return _NONE
        return np.flatnonzero(compare(baked.cells, self._seen))

    def _see_all(self) -> None:
        baked = self._baked
        baked.bake()
        self._seen, self._frame, self._revision = baked.cells.copy(), baked.frame, baked.revision
