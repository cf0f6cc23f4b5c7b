"""Planning for a queue of walkers within a budget, sharing one search among those with one goal.

A request costs tens of microseconds in Python, so a long queue goes to the kernels in runs. Which
way a request goes, and so what it is charged, depends on nothing but the map and the queue.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.navigation.grid import WALK
from ecs_keep.systems.navigation.kernels import batch
from ecs_keep.systems.navigation.kernels.astar import BUCKET_WIDTH
from ecs_keep.systems.navigation.kernels.raycast import NO_WAY, STRAIGHT, UNDECIDED, triage
from ecs_keep.systems.navigation.planner import WORK_PER_CALL, Ends, Planner, Way
from ecs_keep.systems.navigation.route import Found, Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher

FEWEST_TO_SHARE = 8
"""Also the shortest run."""
CELLS_PER_CLEARING = 4
"""A new flood is charged a unit for every so many cells, for wiping out the last."""
WORK_IN_PYTHON = 4 * WORK_PER_CALL
"""About the part of a lone request's charge that a run does not pay."""
WORK_PER_LINE = 4
POINTS_PER_RUN = 4096
LEAST_SPREAD, MOST_SPREAD = 256, 8192
"""A shared flood grows by an eighth at a time, within these limits."""

Goal = tuple[float, float]


class SharedFlood:
    """A flood from a goal, kept between steps.

    A flood of so many cells is always the same flood. So what has been paid for is just a number,
    and a flood that was lost is brought back to that number for free.
    """

    def __init__(self, cell_count: int) -> None:
        self._cell_count = cell_count
        self.paid = 0
        self.frontier = 0.0
        """The costs below this are final."""
        self._key: object = None

    @functools.cached_property
    def searcher(self) -> Searcher:
        return Searcher(self._cell_count)

    def take_up(self, planner: Planner, goals: tuple[int, ...], paid: int) -> None:
        if self._key != (planner, goals) or self.paid > paid:
            self._key = planner, goals
            self.searcher.begin(planner.grid, goals, planner.links)
        self.spread_to(paid)

    def spread_to(self, paid: int) -> None:
        is_whole = self.searcher.spread(limit=paid)
        self.paid = paid
        self.frontier = math.inf if is_whole else self.searcher.cursor * BUCKET_WIDTH

    def covers(self, cell: int) -> bool:
        return bool(self.searcher.flooded_costs.item(cell) < self.frontier)


class Answers(NamedTuple):
    """Some requests, how many points each has, and those points."""

    served: Ints
    sizes: Ints
    points: Floats
    legs: Ints
    partial: bool = False

    @staticmethod
    def of(request: Ints, found: Found | None) -> "Answers":
        if found is None:
            return _NO_ROUTES._replace(served=request, sizes=np.zeros_like(request))
        sizes = np.array([len(found.legs)])
        return Answers(request, sizes, found.points, found.legs, found.partial)


class Batch:
    """One step's planning for the requests that have one map and equal options."""

    def __init__(
        self, planner: Planner, flood: SharedFlood, starts: Floats, goals: Floats, budget: int
    ) -> None:
        self._planner, self._flood, self._budget = planner, flood, budget
        self._starts, self._goals = np.ascontiguousarray(starts), np.ascontiguousarray(goals)
        self._answers: list[Answers] = []
        self._resume: Resume | None = None

    def plan(self, resume: Resume | None) -> Plans:
        """Those that need no search are answered whatever the budget, and the rest oldest first."""
        self._planner.begin()
        waiting = self._triage()
        self._budget = max(self._budget, self._planner.work + 1)
        if resume is not None:
            is_for_it = (self._goals[waiting] == resume[:2]).all(axis=1)
            if resume[2] and is_for_it.any():
                self._serve_together(waiting[is_for_it], resume[2])
                waiting, resume = waiting[~is_for_it], None
        # A flood that was cut short, by a new goal or a new map, may be so again and again.
        for requests, shares in self._turns(waiting, may_share=resume is None):
            if self._left() <= 0:
                break
            if shares:
                self._serve_group(requests)
            else:
                self._serve_apart(requests)
        return gather(self._answers, self._planner.work, self._resume)

    def _triage(self) -> Ints:
        planner, terrain, starts, goals = (
            self._planner,
            self._planner.terrain,
            self._starts,
            self._goals,
        )
        verdicts = np.empty(len(starts), np.int64)
        may_refuse = not (planner.options.partial or len(planner.links))
        known = planner.grid, planner.links, terrain.pieces, terrain.areas
        triage(*known, starts, goals, planner.may_go_straight, may_refuse, verdicts)
        planner.work += WORK_PER_CALL + WORK_PER_LINE * len(starts)
        if len(straight := np.flatnonzero(verdicts == STRAIGHT)):
            lines = np.hstack((starts[straight], goals[straight])).reshape(-1, 2)
            sizes, legs = np.full(len(straight), 2), np.full(len(lines), WALK)
            self._answers.append(Answers(straight, sizes, lines, legs))
        if len(refused := np.flatnonzero(verdicts == NO_WAY)):
            self._refuse(refused)
        return np.flatnonzero(verdicts == UNDECIDED)

    def _turns(self, waiting: Ints, may_share: bool) -> Iterator[tuple[Ints, bool]]:
        """Runs of those who search alone, and groups that share: each at its oldest's turn."""
        if not may_share or len(waiting) < FEWEST_TO_SHARE:
            yield waiting, False
            return
        _, firsts, groups, counts = np.unique(
            self._goals[waiting].view(np.complex128).ravel(), True, True, True
        )
        is_alone = counts[groups] < FEWEST_TO_SHARE
        turns = [0, *sorted(firsts[counts >= FEWEST_TO_SHARE].tolist()), len(waiting)]
        for first, end in itertools.pairwise(turns):
            yield waiting[first:end][is_alone[first:end]], False
            if end < len(waiting):
                yield waiting[groups == groups[end]], True

    def _serve_group(self, requests: Ints) -> None:
        """Where searches may be quick, the first shows whether a flood would be quicker."""
        planner = self._planner
        if planner.may_jump:
            before = planner.work
            self._serve_apart(requests[:1])
            requests, searched = requests[1:], planner.work - before - WORK_IN_PYTHON
            if searched * len(requests) < planner.terrain.open_count:
                self._serve_apart(requests)
                return
        self._serve_together(requests, 0)

    def _serve_apart(self, requests: Ints) -> None:
        planner = self._planner
        may_run = planner.terrain.uniform and not len(planner.links)
        while len(requests) and self._left() > 0:
            if may_run and len(requests) >= FEWEST_TO_SHARE:
                memory = planner.searcher.lend()
                requests = self._run(batch.jump_all, requests, False, *memory)
            if len(requests) and self._left() > 0:
                self._answer(requests[:1], self._ends(requests.item(0)), planner.search)
                requests = requests[1:]

    def _serve_together(self, requests: Ints, paid: int) -> None:
        planner, flood, shared = self._planner, self._flood, None
        goal_x, goal_y = self._goals[requests[0]].tolist()
        while len(requests) and self._left() > 0:
            ends = self._ends(requests.item(0))
            if ends and shared is None:
                shared = ends.goals
                flood.take_up(planner, shared, paid)
                planner.work += 0 if paid else len(planner.grid.cells) // CELLS_PER_CLEARING
            if not ends or ends.goals != shared:
                self._answer(requests[:1], ends, planner.search)
                requests = requests[1:]
                continue
            is_covered = all(self._spread_over(way[-1]) for way in ends.ways_out)
            paid = flood.paid
            if not is_covered:
                break
            self._answer(requests[:1], ends, self._descend)
            requests = requests[1:]
            if len(ends.ways_out[0]) == 1:  # Then all in the same area have the same ends.
                area, searcher = planner.terrain.area(ends.ways_out[0][0]), flood.searcher
                known = searcher.flooded_costs, flood.frontier, area, searcher.trail
                requests = self._run(batch.descend_all, requests, ends.partial, *known)
        # With the budget spent, more may be waiting for this goal than we were shown.
        if self._left() <= 0:
            self._resume = goal_x, goal_y, paid

    def _spread_over(self, cell: int) -> bool:
        """Pay for more flood until it covers a cell. Some is bought even with nothing left."""
        while not self._flood.covers(cell):
            more = min(max(self._flood.paid // 8, LEAST_SPREAD), MOST_SPREAD)
            self._flood.spread_to(self._flood.paid + more)
            self._planner.work += WORK_PER_CALL + more
            if self._left() <= 0:
                break
        return self._flood.covers(cell)

    def _descend(self, start: int, goals: tuple[int, ...]) -> Way:
        self._planner.work += 2 * WORK_PER_CALL
        return self._flood.searcher.descend(start)

    def _ends(self, request: int) -> Ends | None:
        self._planner.work += WORK_PER_CALL
        return self._planner.ends(*self._places(request))

    def _places(self, request: int) -> tuple[float, float, float, float]:
        start, goal = self._starts.item, self._goals.item
        return start(request, 0), start(request, 1), goal(request, 0), goal(request, 1)

    def _answer(
        self, request: Ints, ends: Ends | None, search: Callable[[int, tuple[int, ...]], Way]
    ) -> None:
        found = ends and self._planner.route(ends, self._places(request.item()), search)
        self._answers.append(Answers.of(request, found))

    def _refuse(self, requests: Ints) -> None:
        self._answers.append(Answers.of(requests, None))

    def _run(
        self, run: Callable[..., tuple[int, int]], requests: Ints, partial: bool, *more: object
    ) -> Ints:
        """Have a kernel answer as many as it can. Gives the rest."""
        desk = self._desk
        count, work = run(desk, requests, self._left(), *more)
        self._planner.work += 2 * WORK_PER_CALL + work
        if count:
            sizes = desk.sizes[:count].copy()
            used = sizes.sum()
            points, legs = desk.points[:used].copy(), desk.legs[:used].copy()
            self._answers.append(Answers(requests[:count], sizes, points, legs, partial))
        return requests[count:]

    @functools.cached_property
    def _desk(self) -> batch.Desk:
        planner, terrain = self._planner, self._planner.terrain
        known = planner.grid, planner.links, terrain.pieces, terrain.areas, planner.options.smooth
        sizes, legs = np.empty(len(self._starts), np.int64), np.empty(POINTS_PER_RUN, np.int64)
        points = np.empty((POINTS_PER_RUN, 2))
        return batch.Desk(*known, self._starts, self._goals, sizes, points, legs)

    def _left(self) -> int:
        return self._budget - self._planner.work


def gather(answers: list[Answers], work: int, resume: Resume | None) -> Plans:
    served, sizes, points, legs, partial = zip(_NO_ROUTES, *answers, strict=True)
    return Plans(
        served=np.concatenate(served),
        first=np.concatenate(([0], *sizes)).cumsum(),
        points=np.concatenate(points),
        legs=np.concatenate(legs),
        partial=np.array(partial).repeat([*map(len, served)]),
        work=work,
        resume=resume,
    )


_NOBODY = np.empty(0, np.int64)
_NO_ROUTES = Answers(_NOBODY, _NOBODY, np.empty((0, 2)), _NOBODY)
