"""The maps of one world."""

import math
from collections.abc import Iterable
from typing import Annotated

import msgspec
import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.navigation import NavCost, NavLink, NavObstacle, NavRegion
from ecs_keep.components.sprites import SpriteShape
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import BuiltIn, KeepError, Node, about, hierarchy
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import children_of, components_of, live_row, parent_of
from ecs_keep.core.tile_grid import MAX_CELLS
from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State, state_of
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.changes import Changes, Lookout, SeenData
from ecs_keep.systems.navigation.footprint_index import FootprintIndex
from ecs_keep.systems.navigation.grid import OPEN, Grid, Walls
from ecs_keep.systems.navigation.grid_bounds import GridBounds
from ecs_keep.systems.navigation.kernels.endpoints import claim_points
from ecs_keep.systems.navigation.kernels.walls import find_room, nearest_room
from ecs_keep.systems.navigation.nav_map import NavMap
from ecs_keep.systems.navigation.new_walls import NewWalls, NewWallsData
from ecs_keep.systems.navigation.overrides import Overrides, SavedOverrides
from ecs_keep.systems.navigation.route import Found, Options, Plans, Resume
from ecs_keep.systems.navigation.scene_grid import SceneGrid, is_map

MAX_WORLD_CELLS = 40_000_000
"""A map that is walked on takes about 40 bytes for each cell."""


class MapData(msgspec.Struct, BuiltIn):
    node: Node
    blocked: SavedOverrides | None = None
    seen: SeenData | None = None


class MapsData(msgspec.Struct, BuiltIn):
    maps: list[MapData] = []
    watched: Annotated[list[NewWallsData], about("For those who stand.", hashed=False)] = []


class SceneMap(NavMap):
    """The map of a node, with what those who walk on it need to know."""

    __slots__ = ()
    _baked: SceneGrid

    def refresh(self) -> BakedGrid:
        return self._refresh()

    @property
    def baked(self) -> SceneGrid:
        return self._baked

    @property
    def frame(self) -> GridBounds:
        return self._baked.frame

    def grid(self, options: Options) -> Grid:
        return self._planner(options).grid

    def walls(self, options: Options) -> Walls:
        return self._queries().walls(options)

    def find(self, x0: float, y0: float, x1: float, y1: float, options: Options) -> Found | None:
        return self._queries().finder(options).find(x0, y0, x1, y1)

    def reaches(self, x0: float, y0: float, x1: float, y1: float, options: Options) -> bool:
        return self._queries().finder(options).reaches(x0, y0, x1, y1)

    def area_at(self, x: float, y: float, options: Options) -> int:
        """A number that two points share only if a walker can go from one to the other."""
        planner, cell = self._planner(options), self.frame.cell(x, y)
        if cell and planner.grid.cells.item(cell) != OPEN and planner.terrain.open_count:
            cell = next((way[-1] for way in planner.ways_out(cell, x, y)), cell)
        return planner.terrain.area(cell) if planner.grid.cells.item(cell) == OPEN else -cell

    def have_room(self, points: Floats, options: Options) -> Flags:
        """Whether a walker's disc fits at each point."""
        fits = np.empty(len(points), np.bool_)
        find_room(self.walls(options), np.ascontiguousarray(points), options.radius, fits)
        return fits

    def room_near(self, x: float, y: float, options: Options) -> tuple[float, float] | None:
        """The nearest place where a walker's disc fits, and is clear of the walls' very edges."""
        _, _, width, height, columns, rows = self.frame
        radius, limit = max(options.radius, width / 4), min(width * columns, height * rows)
        x, y, _ = nearest_room(self.walls(options), x, y, min(radius, limit), limit)
        return None if math.isnan(x) else (x, y)

    def detour(
        self, plans: Plans, which: Flags, discs: Floats2, options: Options, budget: int
    ) -> Plans:
        return self._queries().detour(plans, which, discs, options, budget)

    def plan(
        self, starts: Floats, goals: Floats, options: Options, budget: int, resume: Resume | None
    ) -> Plans:
        """Answer as many of these requests, which come oldest first, as the budget pays for."""
        return self._queries().plan(starts, goals, options, budget, resume)

    @property
    def node(self) -> Node:
        return self._baked.node

    def take_changes(self) -> Changes | None:
        """What has changed since the last call. The first call only begins to watch."""
        self._refresh()
        return maps_of(state_of(self.node)).lookout(self._baked).take()

    def has_link(self, entity: int, x0: float, y0: float, x1: float, y1: float) -> bool:
        """Whether that node's link still leads from the one point to the other."""
        links = self._refresh().links
        ends = links[links["entity"] == entity][["start_x", "start_y", "end_x", "end_y"]]
        return (x0, y0, x1, y1) in ends.tolist()


class Maps(SavedResource[MapsData], saved_as="nav_maps", data=MapsData):
    """Makes each map on first need, and tells it where the scene has changed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.footprints = FootprintIndex()
        self._changed = self.watch(Collider, SpriteShape, NavObstacle, NavCost, placement=True)
        self._linked = self.watch(NavLink, placement=True)
        self._mapped = self.watch(NavRegion, TileMap, placement=True)
        self._walkers = self.watch(CharacterBody, NavAgent)
        self._moved_by: dict[Node, Node] = {}
        """Each agent's parent, if that has a shape: it is a wall again when the agent goes."""
        self._maps: dict[Node, dict[bool | None, SceneMap]] = {}
        """By node, and then by `walkable_painted`."""
        self._overrides: dict[Node, Overrides] = {}
        self._lookouts: dict[Node, Lookout] = {}
        self.new_walls: dict[Node, NewWalls] = {}
        self._preferred: list[SceneMap] | None = None
        self._former: set[Node] = set()
        """Maps no more. What was blocked by hand is kept until they die, which no watch tells."""
        self.note_news()

    def note_news(self) -> None:
        """Some map may have changed. Each who looks at them all puts its own flag off."""
        self._needs_baking = self.news_for_standers = self.news_for_walkers = True

    def of(self, node: Node, walkable_painted: bool | None = None) -> SceneMap:
        if not is_map(node):
            live_row(node)
            raise KeepError(f"{node} is no map. A map's node has a NavRegion or a TileMap.")
        return self._map(node, walkable_painted)

    def all(self) -> list[SceneMap]:
        """The regions from the smallest up, then the tile maps that are under no other."""
        self.catch_up()
        if self._preferred is None:
            store = self.state.store
            regions = sorted(store.all(NavRegion), key=lambda pair: pair[1].size.x * pair[1].size.y)
            nodes = [node for node, _ in regions]
            nodes += [node for node, _ in store.all(TileMap) if _is_outermost(node)]
            self._preferred = [self.of(node) for node in dict.fromkeys(nodes)]
        return self._preferred

    def at(self, x: float, y: float) -> SceneMap | None:
        """The map that an agent standing here walks on."""
        for found in self.all():
            if found.baked.frame.cell(x, y):
                return found
        return None

    def locate(self, points: Floats) -> Ints:
        """`at` for many points: an index into `all()` for each, or -1."""
        indexes, points = np.full(len(points), -1, np.int64), np.ascontiguousarray(points, float)
        for index, found in enumerate(self.all()):
            claim_points(found.frame, index, points, indexes)
        return indexes

    def grids_of(self, *nodes: Node) -> list[SceneGrid]:
        return [found.baked for node in nodes for found in self._maps[node].values()]

    def lookout(self, baked: SceneGrid) -> Lookout:
        if baked.node not in self._lookouts:
            self._lookouts[baked.node] = Lookout(baked)
        return self._lookouts[baked.node]

    def watch_for_walls(self, node: Node) -> NewWalls:
        if node not in self.new_walls:
            self.new_walls[node] = NewWalls(self._map(node, None).baked)
        return self.new_walls[node]

    def catch_up(self) -> None:
        """Read what has changed in the scene, and note it on each map for the next baking."""
        if self._walkers:
            self._read_walkers()
        if self._former:
            self._mapped.update(node for node in self._former if not node.alive)
        if self._changed or self._mapped or self._linked:
            self.note_news()
            mapped = self._mapped.drain()
            self._read_footprints([*self._changed.drain(), *mapped])
            if sum(map(self.footprints.read_link, self._linked.drain())):
                for baked in self.grids_of(*self._maps):
                    baked.read_links()
            if mapped:
                self._read_settings(mapped)

    def has_news_for_walkers(self) -> bool:
        self.catch_up()
        return self.news_for_walkers

    def bake(self) -> None:
        """Bring up to date every map that has been asked about."""
        self.catch_up()
        if self._needs_baking:
            for baked in self.grids_of(*self._maps):
                if baked.is_baked:
                    baked.bake()
            self._needs_baking = False

    def drop_caches(self) -> None:
        """Forget all that can be worked out again. It changes nothing in the game."""
        self.catch_up()
        self.footprints = FootprintIndex()
        nodes = list(self.state.store.nodes.values())
        self._read_footprints(nodes)
        for node in nodes:
            self.footprints.read_link(node)
        for baked in self.grids_of(*self._maps):
            baked.forget()

    def successor(self, node: Node, walkable_painted: bool | None) -> SceneGrid:
        """A node's grid here, or in the resource that a restore has put in this one's place."""
        return self.state.resource(Maps).of(node, walkable_painted).baked

    def close(self) -> None:
        super().close()
        for changes in self._watched:
            changes.clear()
        for baked in self.grids_of(*self._maps):
            baked.is_map = False

    def snapshot(self) -> MapsData:
        self.catch_up()
        kept = []
        for node in sorted(self._maps, key=spawn_order):
            data = MapData(node, self._overrides[node].snapshot())
            if node in self._lookouts:
                self._map(node, None).baked.bake()
                data.seen = self._lookouts[node].snapshot()
            if data.blocked or data.seen:
                kept.append(data)
        watched = sorted(self.new_walls, key=spawn_order)
        return MapsData(kept, [self.new_walls[node].snapshot() for node in watched])

    def check_room(self, wanted: dict[SceneGrid, int]) -> None:
        """Refuse grids of these many cells if the world's maps would be too large together."""
        used = (each for each in self.grids_of(*self._maps) if each.is_baked or each.overrides)
        cells = {each: each.frame.columns * each.frame.rows for each in used} | wanted
        if sum(cells.values()) > MAX_WORLD_CELLS:
            raise KeepError(
                f"{list(wanted)[-1].node}: the maps that one world uses may have "
                f"{MAX_WORLD_CELLS:,} cells together. Despawn some, or make their cells larger."
            )

    def restore(self, data: MapsData) -> None:
        # Release 1.0 could save the map of a dead node.
        data = MapsData(
            [kept for kept in data.maps if kept.node.alive],
            [watched for watched in data.watched if watched.node.alive],
        )
        wanted = {}
        for kept in data.maps:
            grid = self._map(kept.node, None).baked
            cells = [math.prod(grid.frame[4:])]
            if kept.seen and kept.seen.shape:
                cells.append(math.prod(kept.seen.shape))
            if kept.blocked:
                cells.append(kept.blocked.columns * kept.blocked.rows)
            wanted[grid] = min(max(cells), MAX_CELLS)  # One that is larger has an error of its own.
        for watched in data.watched:
            grid = self._map(watched.node, None).baked
            wanted.setdefault(grid, min(math.prod(grid.frame[4:]), MAX_CELLS))
        if wanted:
            self.check_room(wanted)
        for kept in data.maps:
            baked = self._map(kept.node, None).baked
            if kept.blocked:
                baked.overrides.restore(kept.blocked, kept.node)
                baked.forget()
            if kept.seen:
                baked.bake()
                self.lookout(baked).restore(kept.seen, kept.node)
        for watched in data.watched:
            self.watch_for_walls(watched.node).restore(watched)

    def _map(self, node: Node, walkable_painted: bool | None) -> SceneMap:
        self.catch_up()
        variants = self._maps.setdefault(node, {})
        if walkable_painted not in variants:
            baked = SceneGrid(
                self, node, walkable_painted, self._overrides.setdefault(node, Overrides())
            )
            baked.read_settings()
            variants[walkable_painted] = SceneMap(baked)
            if not baked.is_map:
                self._former.add(node)
        return variants[walkable_painted]

    def _read_walkers(self) -> None:
        """A shape stops being a wall when its node becomes a walker, and the other way round."""
        store = self.state.store
        any_shapes = self._moved_by or store.count(Collider) or store.count(SpriteShape)
        for node in self._walkers if any_shapes else ():
            if _has_shape(node):
                self._changed.add(node)
            if node in self._moved_by:
                self._changed.add(self._moved_by.pop(node))
            if (parent := parent_of(node)) is not None and _has_shape(parent):
                self._changed.add(parent)
        self._walkers.clear()

    def _read_footprints(self, nodes: Iterable[Node]) -> None:
        grids = self.grids_of(*self._maps)
        for node in nodes:
            if children_of(node) and _has_shape(node):
                self._moved_by |= {child: node for child in node.children if NavAgent in child}
            for footprint, bounds in self.footprints.read_footprints(node):
                for baked in grids:
                    baked.note(footprint, bounds)

    def _read_settings(self, changed: list[Node]) -> None:
        for baked in self.grids_of(*self._maps):
            baked.read_settings()
        for node in changed:
            if not node.alive:
                for kept in (self._maps, self._overrides, self._lookouts, self.new_walls):
                    kept.pop(node, None)
        self._former = {node for node in self._maps if not is_map(node)}
        self._preferred = None


def maps_of(state: State) -> Maps:
    return state.resource(Maps)


def _has_shape(node: Node) -> bool:
    return Collider in components_of(node) or SpriteShape in components_of(node)


def _is_outermost(node: Node) -> bool:
    return not any(TileMap in components_of(above) for above in hierarchy.ancestors(node))
