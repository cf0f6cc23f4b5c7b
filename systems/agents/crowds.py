"""What the `avoidance` system does when somebody avoids."""

import numpy as np

from ecs_keep.systems.agents.floors import floors
from ecs_keep.systems.agents.kernels import manners, neighbours, steering
from ecs_keep.systems.agents.planning import pick_maps
from ecs_keep.systems.agents.walks import Walks


def avoid(walks: Walks) -> None:
    records, points, table = walks.records, walks.routes.points, walks.table
    rows, any_mapless, any_settled = neighbours.avoiders(walks.active, records)
    if any_mapless:
        pick_maps(walks, rows[records["map"][rows] == 0])
    discs = np.empty(len(rows), neighbours.DISC)
    layers = np.zeros(neighbours.LAYERS, neighbours.LAYER)
    starts = neighbours.sort_into_cells(rows, records, points, table["entity"], discs, layers)
    if any_settled:
        manners.measure_crowds(discs)
    room, velocities = steering.new_room(len(rows)), (table["velocity_x"], table["velocity_y"])
    for members, grid in floors(walks, discs["row"], any_mapless):
        steering.steer(
            members, discs, layers, starts, records, points, grid, walks.state.dt, room, *velocities
        )
