"""Planning for a queue of walkers within a budget, sharing one search among those with one goal."""

from collections.abc import Iterator

import numpy as np

from ecs_keep.systems.navigation.grid import WALK, Floats, Ints
from ecs_keep.systems.navigation.kernels.lines import NO_WAY, STRAIGHT, UNDECIDED, triage
from ecs_keep.systems.navigation.planner import WORK_PER_CALL, Ends, Planner, Way
from ecs_keep.systems.navigation.route import Found, Plans, Resume
from ecs_keep.systems.navigation.searcher import Searcher

WINDOW = 2048
"""How many of the oldest requests are looked at, so that a long queue slows nothing."""
FEWEST_TO_SHARE = 8
CELLS_PER_JUMP_SEARCH = 1500
"""Flooding this many cells takes about as long as one jump point search."""
WORK_PER_LINE = 12

Goal = tuple[float, float]


class SharedFlood:
    """A flood from a goal, kept between steps.

    A flood of so many cells is always the same flood. So what has been paid for is just a number,
    and a flood that was lost, or that the map outdated, is brought back to that number for free.
    """

    def __init__(self, cell_count: int) -> None:
        self.searcher = Searcher(cell_count)
        self._key: object = None

    def take_up(self, planner: Planner, goals: tuple[int, ...], paid: int) -> None:
        if self._key != (planner, goals) or self.searcher.expanded > paid:
            self._key = planner, goals
            self.searcher.begin(planner.grid, goals, planner.links)


class Batch:
    """One step's planning for the requests that have one map and equal options."""

    def __init__(self, planner: Planner, flood: SharedFlood, budget: int) -> None:
        self._planner, self._flood, self._budget = planner, flood, budget
        self._answers: dict[int, Found | None] = {}
        self._resume: Resume | None = None

    def plan(self, starts: Floats, goals: Floats, resume: Resume | None) -> Plans:
        starts, goals = np.ascontiguousarray(starts[:WINDOW]), np.ascontiguousarray(goals[:WINDOW])
        verdicts = self._triage(starts, goals)
        straight = np.flatnonzero(verdicts == STRAIGHT)
        self._planner.begin()
        self._planner.work += WORK_PER_CALL + len(starts) + WORK_PER_LINE * len(straight)
        self._budget = max(self._budget, self._planner.work + 1)
        self._answers = dict.fromkeys(np.flatnonzero(verdicts == NO_WAY).tolist())
        self._serve(starts, _by_goal(np.flatnonzero(verdicts == UNDECIDED), goals), resume)
        return self._gather(straight, np.hstack((starts[straight], goals[straight])))

    def _triage(self, starts: Floats, goals: Floats) -> Ints:
        planner, terrain = self._planner, self._planner.terrain
        verdicts = np.empty(len(starts), np.int64)
        may_refuse = not (planner.options.partial or len(planner.links))
        known = planner.grid, planner.links, terrain.pieces, terrain.areas
        triage(*known, starts, goals, planner.may_go_straight, may_refuse, verdicts)
        return verdicts

    def _serve(self, starts: Floats, groups: dict[Goal, list[int]], resume: Resume | None) -> None:
        if resume is not None and (waiting := groups.pop(resume[:2], None)):
            self._serve_together(starts, waiting, resume[:2], resume[2])
            resume = None
        for goal, requests in groups.items():
            if self._left() <= 0 or self._resume is not None:
                break
            # A goal that moved before its flood was done may do so again, and starve the queue.
            if resume is None and self._sharing_pays(len(requests)):
                self._serve_together(starts, requests, goal, 0)
            else:
                for request, start, ends in self._with_a_way(starts, requests, goal):
                    self._answer(request, start, goal, ends)

    def _sharing_pays(self, count: int) -> bool:
        planner = self._planner
        beats_jumping = count * CELLS_PER_JUMP_SEARCH >= planner.terrain.open_count
        return count >= FEWEST_TO_SHARE and (beats_jumping or not planner.may_jump)

    def _with_a_way(
        self, starts: Floats, requests: list[int], goal: Goal
    ) -> Iterator[tuple[int, Goal, Ends]]:
        """The requests that the budget lasts for. Those with no way are answered in passing."""
        for request in requests:
            if self._left() <= 0:
                return
            start = starts.item(request, 0), starts.item(request, 1)
            self._planner.work += WORK_PER_CALL
            if ends := self._planner.ends(*start, *goal):
                yield request, start, ends
            else:
                self._answers[request] = None

    def _answer(self, request: int, start: Goal, goal: Goal, ends: Ends) -> None:
        self._answers[request] = self._planner.route(ends, start + goal, self._planner.search)

    def _serve_together(self, starts: Floats, requests: list[int], goal: Goal, paid: int) -> None:
        planner, searcher, shared = self._planner, self._flood.searcher, None
        for request, start, ends in self._with_a_way(starts, requests, goal):
            if shared is None:
                shared = ends.goals
                self._flood.take_up(planner, shared, paid)
            if ends.goals != shared:
                self._answer(request, start, goal, ends)
                continue
            limit = paid + max(self._left(), 1)
            is_settled = all(searcher.spread(way[-1], limit) for way in ends.ways_out)
            planner.work += WORK_PER_CALL + max(searcher.expanded - paid, 0)
            paid = max(paid, searcher.expanded)
            if not is_settled:
                break
            self._answers[request] = planner.route(ends, start + goal, self._descend)
        # With the budget spent, more may be waiting for this goal beyond the window.
        if self._left() <= 0:
            self._resume = (*goal, paid)

    def _descend(self, start: int, goals: tuple[int, ...]) -> Way:
        trail, cost = self._flood.searcher.descend(start)
        self._planner.work += WORK_PER_CALL + 10 * len(trail)
        return trail, cost

    def _left(self) -> int:
        return self._budget - self._planner.work

    def _gather(self, straight: Ints, lines: Floats) -> Plans:
        routes = [found for found in self._answers.values() if found]
        sizes = [len(found.legs) if found else 0 for found in self._answers.values()]
        partial = [bool(found and found.partial) for found in self._answers.values()]
        count = len(straight)
        return Plans(
            served=np.concatenate((straight, np.array(list(self._answers), np.int64))),
            first=np.cumsum([0] + [2] * count + sizes, dtype=np.int64),
            points=np.concatenate([lines.reshape(-1, 2), *(found.points for found in routes)]),
            legs=np.concatenate([np.full(2 * count, WALK), *(found.legs for found in routes)]),
            partial=np.array([False] * count + partial, np.bool_),
            work=self._planner.work,
            resume=self._resume,
        )


def _by_goal(requests: Ints, goals: Floats) -> dict[Goal, list[int]]:
    """The goal that has been waited for longest comes first."""
    groups: dict[Goal, list[int]] = {}
    for request, x, y in zip(requests.tolist(), *goals[requests].T.tolist(), strict=True):
        groups.setdefault((x, y), []).append(request)
    return groups
