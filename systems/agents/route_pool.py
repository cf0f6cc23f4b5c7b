"""Every agent's route, in one array."""

import math

import numpy as np

from ecs_keep.core import Vec2
from ecs_keep.systems.agents.kernels.path_queue import pack_routes
from ecs_keep.systems.agents.records import WAYPOINT, WalkRecords, Waypoints


class RoutePool:
    """New routes go at the end. When it is full, the waypoints still needed are packed anew."""

    def __init__(self) -> None:
        self.points: Waypoints = np.zeros(256, WAYPOINT)
        self._used = 0

    def reserve(self, count: int, walks: WalkRecords) -> int:
        """Make room for some waypoints, and give the index of the first."""
        if self._used + count > len(self.points):
            self._pack(count, walks)
        self._used += count
        return self._used - count

    def ahead(self, walk: np.void) -> list[Vec2]:
        """The points that one agent has still to go to."""
        points = self.points[walk["next"] : walk["end"]]
        return list(map(Vec2, points["x"].tolist(), points["y"].tolist()))

    def length_ahead(self, walk: np.void, position: Vec2) -> float:
        first, last = self.points[walk["next"]], self.points[walk["end"] - 1]
        to_first = math.hypot(first["x"] - position.x, first["y"] - position.y)
        return float(to_first + first["to_end"] - last["to_end"])

    def _pack(self, spare: int, walks: WalkRecords) -> None:
        routed = np.flatnonzero(walks["end"])
        if len(routed):
            self._used = pack_routes(routed[walks["next"][routed].argsort()], walks, self.points)
        else:
            self._used = 0
        # Enough is left free to pay for looking at every agent again.
        wanted = 9 * (self._used + spare) // 8 + len(walks) // 8 + 128
        if not wanted <= len(self.points) <= 4 * wanted:
            kept, self.points = self.points, np.zeros(6 * wanted // 5, self.points.dtype)
            self.points[: self._used].view(np.uint8)[:] = kept[: self._used].view(np.uint8)
