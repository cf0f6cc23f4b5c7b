"""Agents that stand where a wall is put up step out of it."""

import contextlib

import numpy as np

from ecs_keep.components.navigation import NavRegion
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import KeepError, Node
from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.kernels.path_queue import standers
from ecs_keep.systems.agents.records import STEPPING_OUT
from ecs_keep.systems.agents.verbs import question_of
from ecs_keep.systems.navigation import Maps, SceneMap, maps_of
from ecs_keep.systems.navigation.footprints import Obstacle
from ecs_keep.systems.navigation.scene_grid import is_map
from ecs_keep.systems.physics.shapes import is_walker

LOOK_EVERY = 60
"""In steps: how often to see whether anybody stands on a map that is not watched."""


def step_out_of_new_walls(walks: Walks) -> None:
    store = walks.state.store
    if not (store.count(NavRegion) or store.count(TileMap)):
        return
    maps = maps_of(walks.state)
    maps.catch_up()
    if not maps.new_walls or walks.now % LOOK_EVERY == 0:
        _watch_where_they_stand(walks)
    if maps.news_for_standers:
        maps.news_for_standers = False
        _look_for_walls(walks, maps)


def _look_for_walls(walks: Walks, maps: Maps) -> None:
    for node in walks.maps.values():
        if node not in maps.new_walls and is_map(node):
            _watch(walks, node)
    for node, new_walls in list(maps.new_walls.items()):
        try:
            cells = new_walls.take()
        except KeepError:  # It has grown too large, which whoever walks on it will hear.
            del maps.new_walls[node]
            continue
        if len(cells):
            for row in _beside(walks, maps.of(node), cells).tolist():
                _step_out(walks, row, maps.of(node))


def _standers(walks: Walks) -> tuple[Ints, Floats2]:
    return standers(walks.table.rows(), walks.records, *walks.columns())


def _watch_where_they_stand(walks: Walks) -> None:
    maps = maps_of(walks.state)
    if any(found.node not in maps.new_walls for found in maps.all()):
        for index in np.unique(maps.locate(_standers(walks)[1])).tolist():
            if index >= 0:
                _watch(walks, maps.all()[index].node)


def _watch(walks: Walks, node: Node) -> None:
    with contextlib.suppress(KeepError):
        maps_of(walks.state).watch_for_walls(node)


def _beside(walks: Walks, nav_map: SceneMap, cells: Ints) -> Ints:
    """The rows of those who stand in or beside these cells."""
    rows, places = _standers(walks)
    left, top, width, height, columns, lines = nav_map.frame
    column, line = (places[:, 0] - left) / width + 1, (places[:, 1] - top) / height + 1
    reach = walks.table["radius"][rows] / min(width, height) + 1
    is_near = np.zeros(len(rows), np.bool_)
    for across, down in np.ndindex(3, 3):
        x = np.clip(column + (across - 1) * reach, 0, columns + 1).astype(np.int64)
        y = np.clip(line + (down - 1) * reach, 0, lines + 1).astype(np.int64)
        cell = y * (columns + 2) + x
        is_near |= cells[np.minimum(cells.searchsorted(cell), len(cells) - 1)] == cell
    return rows[is_near]


def _step_out(walks: Walks, row: int, nav_map: SceneMap) -> None:
    own_map, (x, y), options = question_of(walks.node(row))
    if own_map is not nav_map or nav_map.have_room(np.array([[x, y]]), options)[0]:
        return
    reach = options.radius + 2 * nav_map.frame.cell_width
    near = maps_of(walks.state).footprints.touching((x, y, x, y), reach)
    if any(isinstance(each, Obstacle) and is_walker(each.node) for each in near):
        return  # Its own obstacle, or that of somebody going by, is no building.
    if goal := nav_map.room_near(x, y, options):
        walk = walks.records[row]
        walk["x"], walk["y"], walk["goal_x"], walk["goal_y"] = x, y, *goal
        walk["errand"], walk["new_goal"], walks.awake = STEPPING_OUT, True, True
