"""What the `avoidance` system does when somebody avoids."""

import numpy as np

from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.kernels import arrival, steering
from ecs_keep.systems.agents.kernels.discs import (
    DISC,
    LAYER,
    LAYERS,
    Discs,
    avoiders,
    sort_into_cells,
)
from ecs_keep.systems.agents.kernels.walls import Floor
from ecs_keep.systems.agents.planning import pick_maps
from ecs_keep.systems.agents.walkable import floors


class Workroom(Resource):
    """Arrays that outlive the step only because fresh memory is slow to touch."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.discs: Discs = np.empty(0, DISC)
        self.room = steering.new_room(0)

    def fit(self, count: int) -> None:
        if not count <= len(self.discs) <= 4 * count:
            self.discs = np.empty(count + count // 2, DISC)
            self.room = steering.new_room(len(self.discs))


def avoid(walks: Walks) -> None:
    rows, any_mapless, any_settled = avoiders(walks.active, walks.records)
    if any_mapless:
        pick_maps(walks, rows[walks.records["map"][rows] == 0])
    crowd = _gather(walks, rows)
    if any_settled:
        arrival.settle(crowd.discs)
    for members, floor in floors(walks, crowd.discs["row"], any_mapless):
        _steer(walks, crowd, members, floor)


def _gather(walks: Walks, rows: Ints) -> steering.Crowd:
    table, workroom = walks.table, walks.state.resource(Workroom)
    workroom.fit(len(rows))
    discs, layers = workroom.discs[: len(rows)], np.zeros(LAYERS, LAYER)
    starts = sort_into_cells(
        rows, walks.records, walks.routes.points, table["entity"], discs, layers, walks.state.dt
    )
    return steering.Crowd(discs, layers, starts, table["velocity_x"], table["velocity_y"])


def _steer(walks: Walks, crowd: steering.Crowd, members: Ints, floor: Floor) -> None:
    room = walks.state.resource(Workroom).room
    records, points = walks.records, walks.routes.points
    steering.steer(members, crowd, records, points, floor, walks.now, walks.state.dt, room)
