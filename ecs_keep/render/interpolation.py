"""Where nodes are drawn when a frame falls between two steps."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ecs_keep.core import Node
from ecs_keep.core.inner import entity_of, live_row, placement_of
from ecs_keep.core.placement import Placement, placement
from ecs_keep.core.table import Table
from ecs_keep.core.transform import placements

Columns = dict[str, NDArray[Any]]

TELEPORT = 32.0
"""A node that goes farther than this in one step is not drawn on the way."""

_COLUMNS = ("entity", "parent", "position_x", "position_y", "rotation", "scale_x", "scale_y")


def remember(transforms: Table) -> Columns:
    """The transforms as they are, to be taken just before a step."""
    return {name: transforms[name].copy() for name in _COLUMNS}


class Poses:
    """A stand-in for the transform table, `progress` of the way from `before` to now."""

    def __init__(
        self, transforms: Table, before: Columns | None = None, progress: float = 1
    ) -> None:
        self._columns = {name: transforms[name] for name in _COLUMNS}
        self.lag = 0.0
        """The part of the last step that is not shown yet."""
        if before is not None and progress < 1:
            self.lag = 1 - progress
            self._columns.update(_wound_back(self._columns, before, self.lag))
        self.cells = {name: column.data for name, column in self._columns.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def of_rows(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """A line each for x, y, rotation and the two scales, in the world."""
        return placements(cast(Table, self), rows)

    def of(self, node: Node) -> Placement:
        row, entities = live_row(node), self.cells["entity"]
        if row >= len(entities) or entities[row] != entity_of(node):  # Spawned during the frame.
            return placement_of(node)
        return placement(self.cells, row)


def _wound_back(now: Columns, before: Columns, share: float) -> Columns:
    old = slice(len(before["entity"]))
    gone = {
        name: now[name][old] - before[name] for name in ("position_x", "position_y", "rotation")
    }
    gone["rotation"] -= np.rint(gone["rotation"] / math.tau) * math.tau  # The short way round.
    same = (now["entity"][old] == before["entity"]) & (now["parent"][old] == before["parent"])
    glides = same & (gone["position_x"] ** 2 + gone["position_y"] ** 2 <= TELEPORT**2)
    wound = {name: now[name].copy() for name in gone}
    for name, column in wound.items():
        column[old] -= np.where(glides, gone[name] * share, 0)
    return wound
