"""Giving a batch of routes a second opinion, within what is left of its budget."""

import math
from collections.abc import Callable

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats, Floats2
from ecs_keep.systems.navigation.batch import FEWEST_TO_SHARE, Answers, gather
from ecs_keep.systems.navigation.disc_planner import DiscPlanner
from ecs_keep.systems.navigation.grid import HOP
from ecs_keep.systems.navigation.route import Found, Plans


def corrected(
    planner: DiscPlanner, plans: Plans, starts: Floats2, goals: Floats2, budget: int
) -> Plans:
    """Short cuts are looked for until some have been looked for in vain."""
    places = np.hstack((starts, goals))[plans.served]
    is_doubted = _doubted(planner, plans, places[:, 2:])
    lengths = _lengths(plans)
    straight = np.sqrt(((places[:, 2:] - places[:, :2]) ** 2).sum(axis=1))
    is_long = (lengths > planner.roundabout(straight)) & ~is_doubted
    patience = FEWEST_TO_SHARE

    def answer(index: int) -> Found | None:
        nonlocal patience
        found = _found(plans, index, lengths.item(index))
        if is_long[index] and not patience:
            return found
        better = planner.correct(tuple(places[index].tolist()), found, patience > 0)
        if is_long[index]:
            patience = patience - 1 if better is found else FEWEST_TO_SHARE
        return better

    return _replaced(planner, plans, is_doubted | is_long, answer, budget)


def with_detours(planner: DiscPlanner, plans: Plans, which: Flags, budget: int) -> Plans:
    def answer(index: int) -> Found | None:
        found = _found(plans, index, math.nan)
        return found and planner.detour(found)

    return _replaced(planner, plans, which & _faulty(planner, plans), answer, budget)


def _faulty(planner: DiscPlanner, plans: Plans) -> Flags:
    so_far = np.append(0, planner.faults(plans.first, plans.points, plans.legs).cumsum())
    return np.diff(so_far[plans.first]) > 0


def _doubted(planner: DiscPlanner, plans: Plans, goals: Floats2) -> Flags:
    """Those with no route, a faulty one, one that ends short, or one that steps out."""
    first, end = plans.first[:-1], plans.first[1:]
    doubted: Flags = _faulty(planner, plans) | plans.partial | (first == end)
    rest = np.flatnonzero(~doubted)
    doubted[rest] = (plans.points[end[rest] - 1] != goals[rest]).any(axis=1)
    rest = rest[end[rest] - first[rest] > 3]
    doubted[rest] |= (plans.legs[first[rest] + 1] == HOP) & (plans.legs[first[rest] + 2] == HOP)
    return doubted


def _replaced(
    planner: DiscPlanner,
    plans: Plans,
    which: Flags,
    answer: Callable[[int], Found | None],
    budget: int,
) -> Plans:
    """Some routes are answered again, oldest first. Those past the budget stay in the queue."""
    if not which.any():
        return plans
    planner.work, chosen = 0, np.flatnonzero(which)
    answers = {}
    for index in chosen[plans.served[chosen].argsort()].tolist():
        if planner.work and plans.work + planner.work >= budget:
            break
        answers[index] = Answers.of(plans.served[index : index + 1], answer(index))
    for index in np.flatnonzero(~which).tolist():
        answers[index] = Answers.of(plans.served[index : index + 1], _found(plans, index, math.nan))
    in_order = [answers[index] for index in sorted(answers)]
    return gather(in_order, plans.work + planner.work, plans.resume)


def _lengths(plans: Plans) -> Floats:
    steps = np.diff(plans.points, axis=0, prepend=0.0, append=0.0)
    so_far = np.sqrt((steps * steps).sum(axis=1)).cumsum()
    first = plans.first[:-1]
    lengths: Floats = so_far[np.maximum(plans.first[1:] - 1, first)] - so_far[first]
    return lengths


def _found(plans: Plans, index: int, length: float) -> Found | None:
    """Plans do not keep their costs."""
    span = slice(plans.first.item(index), plans.first.item(index + 1))
    if span.start == span.stop:
        return None
    return Found(plans.points[span], plans.legs[span], length, math.nan, plans.partial.item(index))
