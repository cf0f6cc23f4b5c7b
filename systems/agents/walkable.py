"""The ground that agents may be pushed onto: their map's open cells, less any forbidden them."""

from collections.abc import Iterator

import numpy as np

from ecs_keep.runtime.arrays import Ints
from ecs_keep.systems.agents.agent_state import Walks, groups
from ecs_keep.systems.agents.kernels import walls
from ecs_keep.systems.agents.kernels.walls import Floor
from ecs_keep.systems.navigation import Options
from ecs_keep.systems.navigation.grid import NO_EDGES, Grid, Walls
from ecs_keep.systems.navigation.scene_grid import is_map

_EMPTY, _NOTHING = np.zeros(4, np.uint8), np.zeros(2, np.int64)
_NO_FRAME = 0.0, 0.0, 1.0, 1.0, 2
NO_MAP = Floor(
    Grid(*_NO_FRAME, True, 1.0, True, _EMPTY, np.ones(4), _EMPTY, np.zeros((4, 4), np.int16)),
    Walls(*_NO_FRAME, _EMPTY, NO_EDGES, 0.0, 1.0, 1, _NOTHING, _NOTHING, NO_EDGES, _NOTHING),
)
"""All padding, so that every point is off it."""


def floors(walks: Walks, rows: Ints, any_mapless: bool = False) -> Iterator[tuple[Ints, Floor]]:
    """Each floor that some of these agents are on, after their indexes in `rows`."""
    records, styles = walks.records, walks.styles
    if len(walks.maps) == 1 and not (styles.have_costs or any_mapless):
        yield np.arange(len(rows)), _floor(walks, next(iter(walks.maps)), Options())
        return
    keys = records["map"][rows]
    if styles.have_costs:
        firsts = {style.costs: number for number, style in enumerate(styles.all)}
        alike = np.array([firsts[style.costs] for style in styles.all])
        keys = keys * len(alike) + alike[records["style"][rows]]
    for group in groups(keys):
        walk = records[rows[group[0]]]
        yield group, _floor(walks, walk["map"], Options(costs=styles[walk["style"]].costs))


def _floor(walks: Walks, entity: int, options: Options) -> Floor:
    if not entity or not is_map(walks.maps[entity]):  # It may have gone since `navigation` ran.
        return NO_MAP
    nav_map = walks.nav_map(entity)
    exact = nav_map.walls(options)
    return Floor(nav_map.grid(options)._replace(cells=exact.squares), exact)


def rejoin(walks: Walks, strays: Ints) -> None:
    """Attend to those who have been pushed off their routes."""
    records, now = walks.records, walks.now
    for group, floor in floors(walks, strays):
        walls.rejoin(strays[group], records, walks.routes.points, walks.table["entity"], floor, now)
