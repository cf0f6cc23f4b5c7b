"""Loads the kernels that a scene's agents will need, by calling each with nobody to work on."""

import numpy as np

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.components.navigation import NavLink
from ecs_keep.systems.agents.agent_state import NOBODY, Walks
from ecs_keep.systems.agents.kernels import invalidation, path_following, path_queue, walls
from ecs_keep.systems.agents.planning import lead_on
from ecs_keep.systems.agents.query_filters import style_fields
from ecs_keep.systems.agents.records import MOVES_NONE
from ecs_keep.systems.agents.verbs import question_of
from ecs_keep.systems.agents.walkable import NO_MAP

_NO_PLACES, _NO_FLAGS = np.empty((0, 2)), np.empty(0, np.bool_)


def warm_up(walks: Walks) -> None:
    table, rows = walks.table, walks.table.rows()
    _warm_maps(walks)
    _warm_walking(walks)
    avoids = table["avoidance"][rows].any()
    has_reader = (table["moves"][rows] == MOVES_NONE).any()
    if avoids or has_reader or walks.state.store.count(CharacterBody):
        walls.rejoin(NOBODY, walks.records, walks.routes.points, table["entity"], NO_MAP, 1)
    if avoids:
        from ecs_keep.systems.agents import local_avoidance

        local_avoidance.warm_up(walks)


def _warm_maps(walks: Walks) -> None:
    """One agent of each style stands for the rest."""
    rows = walks.table.rows().tolist()
    for row in dict(zip(style_fields(walks.table.cells, rows), rows, strict=True)).values():
        nav_map, _, options = question_of(walks.node(row))
        if nav_map is not None:
            nav_map.warm_up(options, len(rows))
            lead_on(walks, NOBODY, nav_map, options, _NO_PLACES)


def _warm_walking(walks: Walks) -> None:
    records, points, (agents, transforms) = walks.records, walks.routes.points, walks.columns()
    path_queue.survey(NOBODY, records, agents, transforms, 1)
    path_queue.waiting(NOBODY, records, points, agents.speed, 1, 1.0)
    path_queue.starts_and_goals(NOBODY, records)
    path_queue.hand_out(NOBODY, records, points, 0, NOBODY, _NO_PLACES, NOBODY, _NO_FLAGS, 0, 1)
    path_queue.pack_routes(NOBODY, records, points)
    invalidation.suspects(NOBODY, records, points, 0, _NO_PLACES, 1.0, False, 1)
    invalidation.cut_blocked(NOBODY, records, points, NO_MAP, _NO_PLACES, 1.0, 1)
    if walks.state.store.count(NavLink):
        invalidation.cut_at(NOBODY, records, NOBODY, 1)
    path_following.stride(NOBODY, records, points, agents.velocity_x, agents.velocity_y, 1.0)
    path_following.take_strides(NOBODY, records, points, agents, transforms, 1.0)
    path_following.conclude(NOBODY, records, points, agents, transforms, 1, 1.0)
