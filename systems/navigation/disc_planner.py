"""A second opinion on the grid's routes, from the walls as they really lie.

The grid is quick, and is right whenever the walls lie on it and the walker is no wider than a cell.
Otherwise it may miss a door, or pass too near a wall. Only then is the slower roadmap searched.
"""

import itertools
import math
import sys

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats2, Ints
from ecs_keep.systems.navigation.grid import HOP, OPEN, TIGHT, WALK, Walls
from ecs_keep.systems.navigation.kernels.doubts import is_roundabout
from ecs_keep.systems.navigation.kernels.roadmap import FOUND, GAVE_UP, SHUT_IN
from ecs_keep.systems.navigation.kernels.tight_smoothing import retrace
from ecs_keep.systems.navigation.kernels.walls import find_faults, nearest_room
from ecs_keep.systems.navigation.planner import WORK_PER_CALL, Planner
from ecs_keep.systems.navigation.roadmaps import Roadmaps
from ecs_keep.systems.navigation.route import Found, Places

POINT_RADIUS = 1 / 8
"""In cells. A walker of radius 0 is not led through a crack that this would not pass."""
GLANCE, LONG_LOOK = 2048, 6144
"""In nodes: how far a search goes for a short cut or a closet, and for a detour."""
SLACK_CELLS = 4
"""A short cut is looked for if a route is roundabout by more than this."""
WORTH_IT = 0.8
"""It is taken if it costs less than this share of the route."""
WORK_PER_NODE = 40

Point = tuple[float, float]


class DiscPlanner:
    def __init__(
        self, planner: Planner, loose: Planner | None, walls: Walls, roadmaps: Roadmaps
    ) -> None:
        """`loose`, if there is one, has a way wherever the disc has."""
        self._planner, self._loose, self._walls, self._roadmaps = planner, loose, walls, roadmaps
        self._frame = frame = planner.terrain.baked.frame
        self._cell = min(frame.cell_width, frame.cell_height)
        self._radius = planner.options.radius or POINT_RADIUS * self._cell
        self.slack = SLACK_CELLS * self._cell if planner.may_go_straight else math.inf
        self.work = 0
        """It depends on no cache."""

    def find(self, x0: float, y0: float, x1: float, y1: float) -> Found | None:
        return self.correct((x0, y0, x1, y1), self._planner.find(x0, y0, x1, y1))

    def reaches(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        found = self.correct((x0, y0, x1, y1), self._planner.find(x0, y0, x1, y1), False)
        return found is not None and not found.partial

    def faults(self, first: Ints, points: Floats2, legs: Ints) -> Flags:
        """Which legs of some routes pass too near a wall that is off the grid."""
        faults = np.zeros(len(legs), np.bool_)
        if len(self._walls.edges):
            radius = self._planner.options.radius - self._walls.clearance
            find_faults(self._walls, radius, first, points, legs, faults)
        return faults

    def correct(self, places: Places, found: Found | None, cuts_short: bool = True) -> Found | None:
        """The grid's answer itself if it is right, or else the right one."""
        start, goal = places[:2], places[2:]
        if not self._frame.cell(*start) or 2 * self._radius > self._narrowest_side():
            return found
        if found is not None:
            faults = self._faults_of(found)
            hops = len([*itertools.takewhile(HOP.__eq__, found.legs[1:].tolist())])
            if hops > 1 and self._fits(start) and not self._is_open(start):
                # Its way out to an open cell may lead backwards, or squeeze through anything.
                faults[1 : hops + 2] = found.legs[1 : hops + 2] <= WALK
            found = self._mend(found, faults, GLANCE)
        if found is None or found.partial or _end_of(found) != goal:
            found = self._replace(start, goal, found)
        if found and cuts_short and is_roundabout(found.length, math.dist(start, goal), self.slack):
            return self._short_cut(start, goal, found) or found
        return found

    def detour(self, found: Found) -> Found:
        """The same walk round these walls, which are more than the map's, if there is a way."""
        faults, end = self._faults_of(found), _end_of(found)
        if faults.any() and not (found.legs[faults.argmax() :] > WALK).any():
            faults[faults.argmax() :] = True  # The corners after it may be the wrong way now.
        mended = self._mend(found, faults, LONG_LOOK) or found
        if _end_of(mended) != end:  # Somebody stands there.
            return _joined(mended, self._piece([_end_of(mended), end], [TIGHT], found.partial))
        return mended

    def _faults_of(self, found: Found) -> Flags:
        return self.faults(np.array([0, len(found.legs)]), found.points, found.legs)

    def _mend(self, found: Found, faults: Flags, limit: int) -> Found | None:
        """Search again between the ends of each run of faulty legs. None if one has no near way."""
        if not faults.any():
            return found
        corners: list[Point] = [*map(tuple, found.points.tolist())]
        legs, mended, first = found.legs.tolist(), self._piece(corners[:1], [], False), 0
        for is_faulty, run in itertools.groupby(faults[1:].tolist()):
            last = first + len([*run])
            if not is_faulty:
                piece = self._piece(corners[first : last + 1], legs[first + 1 : last + 1], False)
            else:
                lead, tail = self._lead(corners[first]), self._tail(corners[last])
                is_cut_off = tail[-1:] != [corners[last]] and last + 1 < len(corners)
                if not (lead and tail) or is_cut_off:
                    return None
                if self._search(lead[-1], tail[0], limit) != FOUND:
                    return None
                piece = self._route(lead, tail, False)
            mended, first = _joined(mended, piece), last
        return mended._replace(partial=found.partial)

    def _piece(self, corners: list[Point], legs: list[int], partial: bool) -> Found:
        return self._planner.measured(np.array(corners), np.array([HOP, *legs], np.int64), partial)

    def _replace(self, start: Point, goal: Point, sound: Found | None) -> Found | None:
        """`sound` may be walked, but ends short of the goal."""
        lead, tail = self._lead(start), self._tail(goal)
        if not lead:
            return sound
        if sound is not None and not sound.partial:
            if not self._fits(goal):
                moved = math.dist(_end_of(sound), goal)
                if not tail or moved <= math.dist(tail[-1], goal) + 1.5 * self._cell:
                    return sound
            elif extended := self._extend(sound, goal):
                return extended
            else:
                sound = sound._replace(partial=True) if self._planner.options.partial else None
        if tail and self._connects(lead[-1], tail[0]):
            return self._route(lead, tail, False)
        if self._planner.options.partial and (sound is None or sound.partial):
            return self._nearest(lead, goal, sound)
        return sound

    def _extend(self, sound: Found, goal: Point) -> Found | None:
        """Lead a route that ends at a cell near the goal to the goal itself."""
        longer = _joined(sound, self._piece([_end_of(sound), goal], [TIGHT], False))
        faults = np.zeros(len(longer.legs), np.bool_)
        faults[-2:] = longer.legs[-2:] <= WALK
        return self._mend(longer, faults, GLANCE)

    def _connects(self, start: Point, goal: Point) -> bool:
        """Search to the end, but first in the ways that soon tell if there is no way."""
        ends, work = (*start, *goal), self.work
        has_links = len(self._planner.links) > 0
        if self._loose is not None and not (has_links or self._loose.reaches(*ends)):
            return False
        went = SHUT_IN
        if has_links or not self._roadmaps.are_parted(self, self._walls, ends):
            went = self._search(start, goal, GLANCE)
        if went == GAVE_UP and (has_links or self._search(goal, start, GLANCE) != SHUT_IN):
            went = self._search(start, goal, sys.maxsize)
            if went == SHUT_IN and not has_links:
                self._roadmaps.keep_enclosure(self)
        if went != FOUND:
            self.work = work + WORK_PER_NODE * GLANCE // 4
        return went == FOUND

    def _short_cut(self, start: Point, goal: Point, found: Found) -> Found | None:
        """Looking in vain is not charged, so that it delays no route."""
        bound = self._planner.measured(found.points, found.legs, False).cost * WORTH_IT
        if self._loose is not None:
            best = self._loose.find(*start, *goal)
            if best is None or best.cost >= bound:
                return None
        lead, tail, work = self._lead(start), self._tail(goal), self.work
        if lead and tail[-1:] == [goal] and self._search(lead[-1], tail[0], GLANCE, bound) == FOUND:
            return self._route(lead, tail, False)
        self.work = work
        return None

    def _nearest(self, lead: list[Point], goal: Point, sound: Found | None) -> Found | None:
        left, top, right, bottom = self._frame.bounds(self._frame.whole)
        aim = min(max(goal[0], left), right), min(max(goal[1], top), bottom)
        self._search(lead[-1], aim, GLANCE if sound else LONG_LOOK)
        end = self._roadmaps.nearest_reached(*goal)
        if sound and math.dist(sound.points[-1], goal) <= math.dist(end, goal) + 1.5 * self._cell:
            return sound
        if self._search(lead[-1], end, sys.maxsize) == FOUND:
            return self._route(lead, [end], True)
        return sound

    def _search(self, start: Point, goal: Point, limit: int, bound: float = math.inf) -> int:
        planner = self._planner
        known = planner.grid, self._walls, planner.links, self._radius
        went, nodes = self._roadmaps.search(*known, (*start, *goal), planner.trust, bound, limit)
        self.work += 8 * WORK_PER_CALL + WORK_PER_NODE * nodes
        return went

    def _route(self, lead: list[Point], tail: list[Point], partial: bool) -> Found:
        """The way that the last search found, with the hops at its ends."""
        planner, margin = self._planner, max(self._cell / 2 - self._radius, self._radius / 4)
        known = planner.grid, self._walls, self._roadmaps.last, planner.links
        points, legs = retrace(*known, margin)
        kinds = [HOP] * (len(lead) - 1) + legs[1:].tolist() + [HOP] * (len(tail) - 1)
        return self._piece([*lead[:-1], *points.tolist(), *tail[1:]], kinds, partial)

    def _lead(self, start: Point) -> list[Point]:
        """From the start to where the disc fits."""
        cell, lead = self._frame.cell(*start), [start]
        room = None
        if self._walls.squares.item(cell) == OPEN:
            room, level = self._room(start, 2 * self._radius + self._cell)
            if room is None and level != OPEN:
                room, _ = self._room(start, self._narrowest_side())
        if room is None and self._planner.grid.cells.item(cell) != OPEN:
            for way in self._planner.ways_out(cell, *start)[:1]:
                lead += map(self._frame.centre, way[1:])
                room, _ = self._room(lead[-1], 2 * self._radius + self._cell)
        return [] if room is None else lead + [room] * (room != lead[-1])

    def _tail(self, goal: Point) -> list[Point]:
        """From where the disc fits to the goal if its cell has room, or else that place alone."""
        planner, cell = self._planner, self._frame.cell(*goal)
        is_open, snaps = planner.grid.cells.item(cell) == OPEN, planner.options.snap
        if not cell:
            return []
        limit = planner.snap_distance if snaps else (self._radius + self._cell) * is_open
        room, level = self._room(goal, limit)
        if room is None or (level != OPEN and not (snaps and (is_open or planner.snap(*goal)))):
            return []
        is_beside = is_open and level == OPEN and math.dist(room, goal) <= 1.5 * self._radius
        return [room, goal] if is_beside and room != goal else [room]

    def _room(self, point: Point, limit: float) -> tuple[Point | None, int]:
        x, y, level = nearest_room(self._walls, *point, self._radius, limit)
        return None if math.isnan(x) else (x, y), level

    def _is_open(self, point: Point) -> bool:
        return bool(self._planner.grid.cells.item(self._frame.cell(*point)) == OPEN)

    def _fits(self, point: Point) -> bool:
        return self._room(point, 0.0)[0] is not None

    def _narrowest_side(self) -> float:
        _, _, width, height, columns, rows = self._frame
        return min(width * columns, height * rows)


def _end_of(found: Found) -> Point:
    return found.points.item(-1, 0), found.points.item(-1, 1)


def _joined(one: Found, other: Found) -> Found:
    points, legs = np.vstack((one.points, other.points[1:])), np.append(one.legs, other.legs[1:])
    return Found(points, legs, one.length + other.length, one.cost + other.cost, other.partial)
