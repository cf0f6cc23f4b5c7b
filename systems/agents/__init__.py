"""The `navigation`, `avoidance` and `movement` systems.

`navigation` works out a stride for each agent, `avoidance` may bend it, and `movement` takes it.
"""

from ecs_keep.components.agents import NavAgent
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents import local_avoidance, stepping
from ecs_keep.systems.agents import saving as saving  # Importing it puts walks in saves.
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.problems import problems
from ecs_keep.systems.agents.stepping_out import step_out_of_new_walls
from ecs_keep.systems.agents.verbs import walk_number, walk_result
from ecs_keep.systems.physics.bodies import move_bodies

__all__ = [
    "avoidance",
    "movement",
    "navigation",
    "problems",
    "walk_number",
    "walk_result",
]


def navigation(state: State) -> None:
    if Walks in state.resources or state.store.count(NavAgent):
        walks = state.resource(Walks)
        walks.notice_changes()
        step_out_of_new_walls(walks)
        stepping.navigate(walks)


def avoidance(state: State) -> None:
    walks: Walks | None = state.resources.get(Walks)
    if walks is not None and walks.avoiders:
        local_avoidance.avoid(walks)


def movement(state: State) -> None:
    walks: Walks | None = state.resources.get(Walks)
    if walks is None:
        move_bodies(state)
    elif len(walks.active):
        stepping.take_strides(walks)
    else:
        walks.driven.move_all()
