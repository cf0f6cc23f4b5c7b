"""The cells that were blocked by hand."""

import msgspec
import numpy as np

from ecs_keep.core import BuiltIn, KeepError
from ecs_keep.systems.navigation.grid_bounds import CellBox, GridBounds
from ecs_keep.systems.navigation.rasterize import Mask, places


class SavedOverrides(msgspec.Struct, BuiltIn):
    corner: tuple[float, float]
    """Of the grid on which the cells were blocked, relative to the map's node."""
    cell_size: tuple[float, float]
    columns: int
    rows: int
    runs: list[tuple[int, int]]
    """Each run of blocked cells in reading order: its first cell, and its length."""


class Overrides:
    """It keeps the grid on which it was last used, so a map may be resized and lose nothing.

    Its frames are relative to the map's node, so the cells move with the map.
    """

    def __init__(self) -> None:
        self._frame = GridBounds()
        self._blocked = np.zeros(self._frame.padded_shape, np.bool_)

    def set(self, frame: GridBounds, box: CellBox, blocked: bool) -> None:
        if frame != self._frame:
            self._frame, self._blocked = frame, np.pad(self.sample(frame, frame.whole), 1)
        self._blocked[box.window] = blocked

    def sample(self, frame: GridBounds, box: CellBox) -> Mask:
        if frame == self._frame:
            return self._blocked[box.window]
        columns, rows = places(self._frame, *frame.centres(box))
        return self._blocked[rows][:, columns]

    def __bool__(self) -> bool:
        return self._frame.columns > 0

    def snapshot(self) -> SavedOverrides | None:
        flips = np.flatnonzero(
            np.diff(self._blocked[1:-1, 1:-1].ravel(), prepend=False, append=False)
        )
        runs = [(first, end - first) for first, end in flips.reshape(-1, 2).tolist()]
        left, top, width, height, columns, rows = self._frame
        return SavedOverrides((left, top), (width, height), columns, rows, runs) if runs else None

    def restore(self, data: SavedOverrides, owner: object) -> None:
        frame = GridBounds(*data.corner, *data.cell_size, data.columns, data.rows)
        frame.check_size(owner, "Its blocked cells cannot be restored.")
        count = data.columns * data.rows
        is_sound = np.isfinite(frame[:4]).all() and min(frame[2:]) > 0
        if not is_sound or any(not 0 <= first < first + size <= count for first, size in data.runs):
            raise KeepError(f"{owner}: its blocked cells do not lie on their grid.")
        blocked = np.zeros(count, np.bool_)
        for first, size in data.runs:
            blocked[first : first + size] = True
        self._frame, self._blocked = frame, np.pad(blocked.reshape(data.rows, data.columns), 1)
