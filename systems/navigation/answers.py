"""Collects a batch's routes in the arrays that they are handed out from."""

import numpy as np

from ecs_keep.systems.navigation.kernels.batch import keep
from ecs_keep.systems.navigation.route import Found, Routes

_NO_POINTS, _NO_LEGS = np.empty((0, 2)), np.empty(0, np.int64)


class Answers:
    """The first `count` routes of `room` are written. A kernel may write more, and raise it."""

    def __init__(self, requests: int, points: int) -> None:
        self.count = 0
        self.room = Routes(
            served=np.empty(requests, np.int64),
            first=np.zeros(requests + 1, np.int64),
            points=np.empty((points, 2)),
            legs=np.empty(points, np.int64),
            partial=np.empty(requests, np.bool_),
        )

    def add(self, request: int, found: Found | None) -> None:
        if found is None:
            keep(self.room, self.count, request, _NO_POINTS, _NO_LEGS, False)
        else:
            room = self.reserve(len(found.legs))
            keep(room, self.count, request, found.points, found.legs, found.partial)
        self.count += 1

    def reserve(self, more: int) -> Routes:
        """The room, with its points ending just so many after those that are written."""
        served, first, points, legs, partial = self.room
        end = first.item(self.count) + more
        if end > len(legs):
            points, legs = np.resize(points, (2 * end, 2)), np.resize(legs, 2 * end)
            self.room = Routes(served, first, points, legs, partial)
        return Routes(served, first, points[:end], legs[:end], partial)

    def routes(self) -> Routes:
        (served, first, points, legs, partial), count = self.room, self.count
        end = first.item(count)
        return Routes(served[:count], first[: count + 1], points[:end], legs[:end], partial[:count])
