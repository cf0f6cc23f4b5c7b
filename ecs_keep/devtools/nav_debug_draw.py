"""The overlay's blocked and priced cells, and their counts."""

import numpy as np
from numpy.typing import NDArray

from ecs_keep.components import NavAgent, NavRegion
from ecs_keep.core.placement import Placement
from ecs_keep.core.transform import placements
from ecs_keep.devtools import theme
from ecs_keep.devtools.widgets import BODY, BOLD, ROW, Color, Ui, rows_of
from ecs_keep.render import quads
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.grid_culling import Cells, cells_in_view, mosaic
from ecs_keep.render.view import Area, View
from ecs_keep.runtime.state import State
from ecs_keep.systems.navigation import SceneMap, maps_of

BLOCKED = (255, 48, 64)
DEAR = (70, 130, 255)
CHEAP = (90, 240, 130)
_OPEN = (10, 8, 14, 90)  # Dims the art, so that all else stands out.
_OPACITY = 120
_RULE = (255, 255, 255, 30)
_LEAST_RULED = 8  # Pixels to a cell.
_MOST_COUNTED = 4

_KINDS = (BLOCKED, DEAR, CHEAP)
_SHADES = np.array([_OPEN, *((*color, _OPACITY) for color in _KINDS)], np.uint8)


def maps_in_use(state: State) -> list[SceneMap]:
    """Regions, and the tile maps that agents stand on. With neither, every tile map."""
    maps, store = maps_of(state), state.store
    agents = store.table(NavAgent)
    places = placements(store.transforms, agents["transform"][agents.rows()])[:2].T
    stood_on = set(maps.locate(places).tolist())
    known = enumerate(maps.all())
    return [m for index, m in known if index in stood_on or NavRegion in m.node] or maps.all()


def draw_cells(nav_map: SceneMap, marks: DrawList, view: View) -> None:
    baked = nav_map.refresh()
    frame, scale = nav_map.frame, view.world.scale
    x, y = view.world.to_pixels((frame.left, frame.top))
    grid = Placement(x, y, 0.0, frame.cell_width * scale, frame.cell_height * scale)
    cells = cells_in_view(grid, frame.columns, frame.rows, view.area)
    blocked, costs = baked.cells[1:-1, 1:-1][cells] != 0, baked.costs[1:-1, 1:-1][cells]
    if not blocked.size:
        return
    kinds = np.select([blocked, costs > 1, costs < 1], [1, 2, 3])
    batch, page = mosaic(_SHADES[kinds], cells, grid, quads.ink((255, 255, 255)))
    marks.add(batch)
    marks.pages.append(page)
    if min(grid.scale_x, grid.scale_y) >= _LEAST_RULED:
        _draw_rules(marks, grid, cells)
        for kind, color in enumerate(_KINDS, 1):
            _draw_borders(marks, grid, cells, kinds == kind, color)
    marks.frame((x, y, *grid.to_world((frame.columns, frame.rows))), (255, 255, 255, 150), 1)


def draw_counts(maps: list[SceneMap], ui: Ui, area: Area) -> None:
    """A line for each map, at the top of the view. Its swatches are the key to the cells."""
    for nav_map, row in zip(
        maps[:_MOST_COUNTED], rows_of(area.inset(0, 8), ROW + 10), strict=False
    ):
        name = f"{nav_map.node.name[:30]}: {nav_map.cell_count:,} cells"
        counts = {
            BLOCKED: f"{nav_map.blocked_count:,} blocked",
            DEAR: f"{nav_map.priced_count:,} priced",
        }
        width = BOLD.width(name) + sum(BODY.width(text) + 30 for text in counts.values())
        chip = row.centered(round(width) + 20, ROW + 8)
        ui.fill(chip, theme.PANEL)
        rest = ui.text(name, chip.inset(10, 0), theme.TEXT, BOLD)
        for color, text in counts.items():
            swatch, rest = rest.cut_left(24)
            ui.fill(swatch.centered(10, 10), color)
            rest = ui.text(text, rest)


def _draw_borders(
    marks: DrawList, grid: Placement, cells: Cells, inside: NDArray[np.bool_], color: Color
) -> None:
    """Round a patch of cells, whose tint alone is lost on art of the same colour."""
    origin = grid.to_world((cells.columns.start, cells.rows.start))
    size = np.array([grid.scale_x, grid.scale_y])
    uprights = np.argwhere(np.diff(inside, axis=1).T) + (1, 0)
    levels = np.argwhere(np.diff(inside, axis=0).T) + (0, 1)
    starts = np.concatenate([uprights, levels]) * size + origin
    ends = np.concatenate([uprights + (0, 1), levels + (1, 0)]) * size + origin
    marks.lines(starts, ends, (*theme.WELL, 170), 4)
    marks.lines(starts, ends, color, 2)


def _draw_rules(marks: DrawList, grid: Placement, cells: Cells) -> None:
    rows, columns = cells
    left, top = grid.to_world((columns.start, rows.start))
    right, bottom = grid.to_world((columns.stop, rows.stop))
    for column in range(columns.start + 1, columns.stop):
        x = grid.x + column * grid.scale_x
        marks.box((x, top, x + 1, bottom), _RULE)
    for row in range(rows.start + 1, rows.stop):
        y = grid.y + row * grid.scale_y
        marks.box((left, y, right, y + 1), _RULE)
