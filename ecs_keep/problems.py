"""Gathers every subject's problems."""

from ecs_keep.systems import agents, animation, lost_callbacks, navigation, paths, scripts, tiles
from ecs_keep.systems.problem import Problem
from ecs_keep.systems.state import State

_SUBJECTS = (agents, navigation, paths, tiles, animation, scripts, lost_callbacks)


def find_problems(state: State) -> list[Problem]:
    found = [problem for subject in _SUBJECTS for problem in subject.problems(state)]
    return sorted(found, key=lambda problem: problem.node.entity)
