"""Senses that cannot work as they are set."""

from collections.abc import Iterator

from ecs_keep.components.senses import Fog
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.senses.explored import MAX_SQUARES, farthest_of, lifters


def problems(state: State) -> Iterator[Problem]:
    for node, fog in state.store.all(Fog):
        ranges = [sight.range for _, sight in lifters(state, fog)]
        if not ranges and not fog.blocks:
            where = f'in the group "{fog.group}", or under one' if fog.group else "of the scene"
            yield problem(node, f"its Fog hides everything. Give a Sight to a node {where}.")
        elif max(ranges, default=0) > farthest_of(fog):
            yield problem(
                node,
                f"its Fog lifts {MAX_SQUARES} squares from a Sight at most, short of a range of "
                f"{max(ranges):g}. Make its cell_size larger.",
            )
