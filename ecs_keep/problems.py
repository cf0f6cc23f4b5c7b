"""Gathers every subject's problems."""

from ecs_keep.runtime import losses
from ecs_keep.runtime.problem import Problem
from ecs_keep.runtime.state import State
from ecs_keep.saves import inexact, lost_callbacks
from ecs_keep.systems import (
    agents,
    animation,
    navigation,
    particles,
    paths,
    scripts,
    senses,
    sound,
    ui,
)
from ecs_keep.systems.verbs import tiles

_SUBJECTS = (
    agents,
    navigation,
    paths,
    senses,
    tiles,
    animation,
    particles,
    sound,
    scripts,
    ui,
    inexact,
    lost_callbacks,
    losses,
)


def find_problems(state: State) -> list[Problem]:
    found = [problem for subject in _SUBJECTS for problem in subject.problems(state)]
    return sorted(found, key=lambda problem: problem.node.entity)
