"""Giving a batch of routes a second opinion, within what is left of its budget."""

import math
from collections.abc import Callable

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats2, Ints
from ecs_keep.systems.navigation.answers import Answers
from ecs_keep.systems.navigation.batch import FEWEST_TO_SHARE
from ecs_keep.systems.navigation.disc_planner import DiscPlanner
from ecs_keep.systems.navigation.kernels.doubts import find_doubts
from ecs_keep.systems.navigation.route import Found, Plans, Routes


def corrected(
    planner: DiscPlanner, plans: Plans, starts: Floats2, goals: Floats2, budget: int
) -> Plans:
    """Short cuts are looked for until some have been looked for in vain."""
    routes = plans.routes
    faults = planner.faults(routes.first, routes.points, routes.legs)
    doubted, is_long, lengths = find_doubts(routes, faults, starts, goals, planner.slack)
    patience = FEWEST_TO_SHARE

    def answer(index: int) -> Found | None:
        nonlocal patience
        found, request = _found(routes, index, lengths.item(index)), routes.served.item(index)
        if is_long[index] and not patience:
            return found
        places = *starts[request].tolist(), *goals[request].tolist()
        better = planner.correct(places, found, patience > 0)
        if is_long[index]:
            patience = patience - 1 if better is found else FEWEST_TO_SHARE
        return better

    return _replaced(planner, plans, doubted, answer, budget)


def with_detours(planner: DiscPlanner, plans: Plans, which: Flags, budget: int) -> Plans:
    routes = plans.routes
    faults_so_far = np.append(0, planner.faults(routes.first, routes.points, routes.legs).cumsum())
    is_faulty = np.diff(faults_so_far[routes.first]) > 0

    def answer(index: int) -> Found | None:
        found = _found(routes, index)
        return found and planner.detour(found)

    return _replaced(planner, plans, np.flatnonzero(which & is_faulty), answer, budget)


def _replaced(
    planner: DiscPlanner,
    plans: Plans,
    chosen: Ints,
    answer: Callable[[int], Found | None],
    budget: int,
) -> Plans:
    """Some routes are answered again, oldest first. Those past the budget stay in the queue."""
    if not len(chosen):
        return plans
    planner.work, routes, served = 0, plans.routes, plans.routes.served.tolist()
    waiting, replacements = set(chosen.tolist()), {}
    for index in sorted(waiting, key=served.__getitem__):
        if planner.work and plans.work + planner.work >= budget:
            break
        replacements[index] = answer(index)
    answers = Answers(len(served), 2 * len(routes.legs))
    for index, request in enumerate(served):
        if index in replacements:
            answers.add(request, replacements[index])
        elif index not in waiting:
            answers.add(request, _found(routes, index))
    return Plans(answers.routes(), plans.work + planner.work, plans.resume)


def _found(routes: Routes, index: int, length: float = math.nan) -> Found | None:
    """Routes do not keep their costs."""
    span = slice(routes.first.item(index), routes.first.item(index + 1))
    if span.start == span.stop:
        return None
    partial = routes.partial.item(index)
    return Found(routes.points[span], routes.legs[span], length, math.nan, partial)
