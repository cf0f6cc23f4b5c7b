"""Planning for a queue of walkers within a budget, sharing one search among those with one goal.

A request costs tens of microseconds in Python, so plain ones go to the kernels in runs. What a
request is charged depends on nothing but the map and the queue.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.navigation.answers import Answers
from ecs_keep.systems.navigation.kernels import batch
from ecs_keep.systems.navigation.kernels.astar import BUCKET_WIDTH
from ecs_keep.systems.navigation.planner import WORK_PER_CALL, Ends, Planner, Way
from ecs_keep.systems.navigation.route import Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher

FEWEST_TO_SHARE = 8
"""Also the shortest run that is charged as one."""
CELLS_PER_CLEARING = 4
"""A new flood is charged a unit for every so many cells, for wiping out the last."""
WORK_PER_RUN = 2 * WORK_PER_CALL
WORK_ALONE = 5 * WORK_PER_CALL
"""What `_ends` and `_answer` charge a plain request, besides its search and its turns."""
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


class Batch:
    """One step's planning for the requests that have one map and equal options."""

    def __init__(
        self, planner: Planner, flood: SharedFlood, starts: Floats, goals: Floats, budget: int
    ) -> None:
        self._planner, self._flood, self._budget = planner, flood, budget
        self._starts, self._goals, terrain = starts, goals, planner.terrain
        known = planner.grid, planner.links, terrain.pieces, terrain.areas, planner.options.smooth
        self._desk = batch.Desk(*known, starts, goals)
        self._answers = Answers(len(starts), 2 * len(starts) + POINTS_PER_RUN)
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
        return Plans(self._answers.routes(), self._planner.work, self._resume)

    def _triage(self) -> Ints:
        planner, answers, total = self._planner, self._answers, len(self._starts)
        may_refuse = not (planner.options.partial or len(planner.links))
        waiting = batch.triage(self._desk, answers.room, planner.may_go_straight, may_refuse)
        answers.count = total - len(waiting)
        planner.work += WORK_PER_CALL + WORK_PER_LINE * total
        return waiting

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
            if may_run:
                is_long = len(requests) >= FEWEST_TO_SHARE
                fee, charge = (batch.WORK_PER_ROUTE, WORK_PER_RUN) if is_long else (WORK_ALONE, 0)
                requests = self._run(batch.jump_all, requests, fee, *planner.searcher.lend())
                planner.work += charge
            if len(requests) and self._left() > 0:
                self._answer(requests.item(0), self._ends(requests.item(0)), planner.search)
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
                self._answer(requests.item(0), ends, planner.search)
                requests = requests[1:]
                continue
            is_covered = all(self._spread_over(way[-1]) for way in ends.ways_out)
            paid = flood.paid
            if not is_covered:
                break
            self._answer(requests.item(0), ends, self._descend)
            requests = requests[1:]
            if len(ends.ways_out[0]) == 1:  # Then all in the same area have the same ends.
                area, searcher = planner.terrain.area(ends.ways_out[0][0]), flood.searcher
                known = searcher.flooded_costs, flood.frontier, area, ends.partial, searcher.trail
                requests = self._run(batch.descend_all, requests, *known)
                planner.work += WORK_PER_RUN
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
        self, request: int, ends: Ends | None, search: Callable[[int, tuple[int, ...]], Way]
    ) -> None:
        found = ends and self._planner.route(ends, self._places(request), search)
        self._answers.add(request, found)

    def _run(self, run: Callable[..., tuple[int, int]], requests: Ints, *more: object) -> Ints:
        """Have a kernel answer as many as it can. Gives the rest."""
        answers = self._answers
        room = answers.reserve(POINTS_PER_RUN)
        count, work = run(self._desk, room, answers.count, requests, self._left(), *more)
        answers.count += count
        self._planner.work += work
        return requests[count:]

    def _left(self) -> int:
        return self._budget - self._planner.work
