"""Finding room for each of a group round the middle of its formation."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ecs_keep.core import Vec2
from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation import Options, SceneMap

ROUNDABOUT, ROUNDABOUT_CELLS = 1.5, 4
"""A place is behind a wall if the way there is this many times the line, and so many cells."""
SEARCHED = 24
"""How many spare places are looked at for each member."""


class Taken:
    """The places that have been given out, in squares as wide as the spacing."""

    def __init__(self, spacing: float) -> None:
        self._spacing = spacing
        self._squares: dict[tuple[int, int], list[tuple[Vec2, float]]] = {}

    def claim(self, place: Vec2, radius: float) -> bool:
        """Take a place, unless it overlaps another."""
        column, row = int(place.x // self._spacing), int(place.y // self._spacing)
        radius = radius or self._spacing / 16
        for square in itertools.product(range(column - 1, column + 2), range(row - 1, row + 2)):
            for other, its_radius in self._squares.get(square, ()):
                if math.dist(place, other) < 0.98 * (radius + its_radius):  # As a crowd rests.
                    return False
        self._squares.setdefault((column, row), []).append((place, radius))
        return True


class Ground:
    """What lies round a formation's middle, for walkers with one set of options."""

    def __init__(
        self, nav_map: SceneMap, options: Options, middle: Vec2, spacing: float, count: int
    ) -> None:
        self._map, self._options = nav_map, options._replace(use_links=False, snap=False)
        self._middle, self._spacing, self._count = middle, spacing, count
        self._spares = self._spare_places()

    def check(self, offsets: Floats) -> list[Vec2 | None]:
        """The place at each offset from the middle, or None if it will not do."""
        places = self._with_room(offsets)
        return [place if place and self._detour(place) <= 0 else None for place in places]

    def spare_place(self, taken: Taken) -> Vec2:
        """The nearest that is free. With none left, they crowd round the middle."""
        free = (place for place in self._spares if taken.claim(place, self._options.radius))
        return next(free, self._middle)

    def _spare_places(self) -> Iterator[Vec2]:
        """Those behind a wall come last, in the order of their detours."""
        reach = math.isqrt(SEARCHED * self._count) // 2 + 4
        lattice = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
        lattice = lattice[(lattice * lattice).sum(axis=1).argsort(kind="stable")]
        behind = []
        for part in np.array_split(lattice, reach):
            for place in filter(None, self._with_room(part * self._spacing)):
                if (detour := self._detour(place)) <= 0:
                    yield place
                elif detour < math.inf:
                    behind.append((detour, place))
        yield from (place for _, place in sorted(behind))

    def _with_room(self, offsets: Floats) -> list[Vec2 | None]:
        places = offsets + self._middle
        fits = self._map.have_room(places, self._options).tolist()
        return [
            Vec2(x, y) if fit else None for (x, y), fit in zip(places.tolist(), fits, strict=True)
        ]

    def _detour(self, place: Vec2) -> float:
        """By how much the way from the middle is too long."""
        way = self._map.find(*self._middle, *place, self._options)
        allowed = ROUNDABOUT * math.dist(self._middle, place)
        allowed += ROUNDABOUT_CELLS * self._map.frame.cell_width
        return math.inf if way is None else way.length - allowed
