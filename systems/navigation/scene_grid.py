"""The grid of a region's or a tile map's node, which is painted from the scene."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np

from ecs_keep.components.navigation import NavRegion
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import Node
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import components_of, store_of
from ecs_keep.runtime.arrays import Floats2
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.footprint_index import FootprintIndex
from ecs_keep.systems.navigation.footprints import Footprint, Nudge, Sheet, Solid
from ecs_keep.systems.navigation.grid import LINK, NO_EDGES, TOLERANCE, WALL
from ecs_keep.systems.navigation.grid_bounds import CellBox, GridBounds
from ecs_keep.systems.navigation.outlines import Outlines, is_off_grid
from ecs_keep.systems.navigation.overrides import Overrides
from ecs_keep.systems.navigation.rasterize import Rasterizer
from ecs_keep.systems.physics.shapes import OUTLINE_LAYER, Box


class Maps(Protocol):
    """What a grid needs of the maps of its world."""

    footprints: FootprintIndex

    def catch_up(self) -> None: ...
    def check_room(self, wanted: dict[SceneGrid, int]) -> None: ...
    def grids_of(self, *nodes: Node) -> list[SceneGrid]: ...
    def note_news(self) -> None: ...
    def successor(self, node: Node, walkable_painted: bool | None) -> SceneGrid: ...


class Settings(NamedTuple):
    """A change to any of these bakes the whole map again."""

    frame: GridBounds = GridBounds()
    local_frame: GridBounds = GridBounds()
    is_region: bool = False
    diagonal: bool = True
    clearance: float = 0.0
    collider_mask: int = 0
    tile_mask: int = 0
    painted_only: bool = False
    has_shapes: bool = False
    """It is a tile map with layers that stand in for the solid shapes under its node."""


class SceneGrid(BakedGrid):
    def __init__(
        self, maps: Maps, node: Node, walkable_painted: bool | None, overrides: Overrides
    ) -> None:
        super().__init__(overrides)
        self.maps, self.node, self.walkable_painted = maps, node, walkable_painted
        self.settings = Settings()
        self.is_map = False
        self._outlines = Outlines(self.frame, self.clearance)
        self._edges: Floats2 | None = None

    def placed(self) -> BakedGrid:
        self.maps.catch_up()
        if self.is_map:
            return self
        return self.maps.successor(self.node, self.walkable_painted)

    def check_size(self) -> None:
        self.frame.check_size(self.node, "Make it smaller, or its cells larger.")
        if not self.is_baked:
            self.maps.check_room({self: self.frame.columns * self.frame.rows})

    def bake(self) -> None:
        if not self.is_baked:
            self.check_size()
            self.maps.note_news()
        super().bake()

    def set_blocked(self, bounds: Box, blocked: bool) -> None:
        self.check_size()
        super().set_blocked(bounds, blocked)
        self.maps.note_news()
        for baked in self.maps.grids_of(self.node):
            if baked is not self:
                baked.invalidate(bounds)

    def takes(self, footprint: Footprint | Nudge) -> bool:
        if isinstance(footprint, Nudge):
            return footprint.may_show(self.frame, self.clearance)
        if isinstance(footprint, Solid):
            return bool(footprint.bits & self.settings.collider_mask)
        if isinstance(footprint, Sheet) and self.settings.is_region:
            return bool(footprint.bits & self.settings.tile_mask) and (
                footprint.blocks or footprint.cost != 1
            )
        return not isinstance(footprint, Sheet) or self.node in footprint.lineage

    def note(self, footprint: Footprint | Nudge, bounds: Box) -> None:
        """Hear that something came, went or changed."""
        if self.takes(footprint):
            self.invalidate(bounds)
        if (
            isinstance(footprint, Solid | Sheet)
            and self._outlines.traces(footprint)
            and self._is_outlined(footprint)
        ):
            self._edges = None
            if self.cache is not None:
                self.cache.forget_edges()

    def forget(self) -> None:
        super().forget()
        self.maps.note_news()
        self._edges = None
        self._outlines = Outlines(self.frame, self.clearance, self.settings.has_shapes)

    def edges(self) -> Floats2:
        if self._edges is None:
            near = self.maps.footprints.touching(
                self.frame.bounds(self.frame.whole), self.clearance
            )
            walls = (each for each in near if isinstance(each, Solid | Sheet))
            edges = self._outlines.edges(filter(self._is_outlined, walls))
            self._edges = edges if len(edges) else NO_EDGES
        return self._edges

    def draw(self, canvas: Rasterizer) -> None:
        near = self.maps.footprints.touching(self.frame.bounds(canvas.box), self.clearance)
        footprints, off_grid = list(filter(self.takes, near)), []
        for footprint in footprints:
            if self._stands_in(footprint) or is_off_grid(footprint, self.frame):
                off_grid.append(footprint)
            else:
                footprint.paint(canvas)
        if self.settings.painted_only:
            bare = np.ones(canvas.cells.shape, np.bool_)
            for sheet in (each for each in footprints if isinstance(each, Sheet)):
                bare &= ~canvas.sample(sheet.tiles, sheet.frame)
            canvas.block(bare, WALL)
        if off_grid:
            canvas.squares = canvas.cells.copy()
        for footprint in off_grid:
            footprint.paint(canvas)

    def _is_outlined(self, wall: Solid | Sheet) -> bool:
        """Whether routes keep off its very outline."""
        if isinstance(wall, Solid) and self.settings.has_shapes:
            return self.node in wall.lineage
        return self.takes(wall) and not self._stands_in(wall)

    def _stands_in(self, footprint: Footprint) -> bool:
        """Whether it is a layer that only shows where shapes lie, which this map knows of."""
        knows_shapes = self.settings.has_shapes or self.settings.collider_mask & OUTLINE_LAYER
        return isinstance(footprint, Sheet) and footprint.stands_in and bool(knows_shapes)

    def read_settings(self) -> None:
        """Look at the node again."""
        self.is_map = is_map(self.node)
        settings = Settings()
        if self.is_map:
            region = self.node.get(NavRegion)
            settings = _of_region(self.node, region) if region else self._of_tile_map()
        if settings == self.settings:
            return
        self.settings = settings
        self.frame, self.local_frame = settings.frame, settings.local_frame
        self.diagonal, self.clearance = settings.diagonal, settings.clearance
        self.forget()
        self.read_links()

    def read_links(self) -> None:
        rows = []
        for node in sorted(self.maps.footprints.links, key=spawn_order):
            start, end, cost, two_way = self.maps.footprints.links[node]
            for one, other in ((start, end), (end, start))[: 1 + two_way]:
                if (entry := self.frame.cell(*one)) and (exit_ := self.frame.cell(*other)):
                    rows.append((entry, exit_, *one, *other, cost, cost, node.entity))
        rows.sort(key=lambda row: row[1])
        if rows != self.links.tolist():
            self.links = np.array(rows, LINK)
            self.note_change(CellBox(0, 0, 0, 0))

    def _of_tile_map(self) -> Settings:
        """Its own layers give its grid. With none, the first tile map under it does."""
        sheets = [
            footprint
            for node, _ in store_of(self.node).all(TileMap)
            for footprint in self.maps.footprints.footprints_of(node)
            if isinstance(footprint, Sheet) and self.node in footprint.lineage
        ]
        if not sheets:
            return Settings()
        giver = self.node if self.node[TileMap].layers else sheets[0].lineage[0]
        frames = [sheet.frame for sheet in sheets if sheet.lineage[0] is giver] or [GridBounds()]
        frame = frames[0]._replace(
            columns=max(each.columns for each in frames), rows=max(each.rows for each in frames)
        )
        painted_only = self.walkable_painted
        if painted_only is None:
            painted_only = not any(sheet.has_walls() for sheet in sheets)
        x, y = self.node.global_position
        local_frame = frame._replace(left=frame.left - x, top=frame.top - y)
        has_shapes = any(sheet.stands_in for sheet in sheets)
        return Settings(frame, local_frame, painted_only=painted_only, has_shapes=has_shapes)


def is_map(node: Node) -> bool:
    return node.alive and (NavRegion in components_of(node) or TileMap in components_of(node))


def _of_region(node: Node, region: NavRegion) -> Settings:
    (x, y), (width, height), size = node.global_position, region.size, region.cell_size
    counts = _cells_across(width, size), _cells_across(height, size)
    return Settings(
        GridBounds(x - width / 2, y - height / 2, size, size, *counts),
        GridBounds(-width / 2, -height / 2, size, size, *counts),
        is_region=True,
        diagonal=region.allow_diagonals,
        clearance=region.clearance,
        collider_mask=region.mask * region.use_colliders,
        tile_mask=region.mask * region.use_tile_maps,
    )


def _cells_across(length: float, cell_size: float) -> int:
    return math.ceil(min(max(length / cell_size - TOLERANCE, 1.0), 2.0**62))
