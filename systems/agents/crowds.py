"""What the `avoidance` system does when somebody avoids."""

import numpy as np

from ecs_keep.systems.agents.floors import floors
from ecs_keep.systems.agents.kernels import manners, neighbours, steering
from ecs_keep.systems.agents.planning import pick_maps
from ecs_keep.systems.agents.walks import Walks


def avoid(walks: Walks) -> None:
    records, points, table = walks.records, walks.routes.points, walks.table
    rows = walks.active[(records["avoids"] & records["striding"])[walks.active]]
    pick_maps(walks, rows[records["map"][rows] == 0])
    discs = np.empty(len(rows), neighbours.DISC)
    layers = np.zeros(neighbours.LAYERS, neighbours.LAYER)
    starts = neighbours.sort_into_cells(rows, records, points, table["entity"], discs, layers)
    crowd_radii = manners.crowd_radii(discs)
    for members, grid in floors(walks, discs["row"]):
        steering.steer(
            members, discs, layers, starts, crowd_radii, records, points, grid, walks.state.dt
        )
    table["velocity_x"][rows] = records["velocity_x"][rows]
    table["velocity_y"][rows] = records["velocity_y"][rows]
