"""What each node puts on the maps, as immutable values that can be compared with earlier ones."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from ecs_keep.components.navigation import NavCost, NavLink, NavObstacle
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import Node, Vec2, hierarchy
from ecs_keep.core.inner import placement_of
from ecs_keep.core.tile_grid import NO_TILE, TileGrid, changed_box, tile_rows
from ecs_keep.systems.navigation.grid import BLOCKED, WALL
from ecs_keep.systems.navigation.grid_bounds import ROUNDING, CellBox, GridBounds
from ecs_keep.systems.navigation.rasterize import Rasterizer
from ecs_keep.systems.physics.shapes import (
    Box,
    Circle,
    Shape,
    box_polygon,
    centered_box,
    is_walker,
    solid_shapes,
)
from ecs_keep.systems.verbs.tiles import tile_frame

_FEW_CELLS = 200


class Solid(NamedTuple):
    bounds: Box
    shape: Shape
    bits: int
    lineage: tuple[Node, ...]

    def paint(self, canvas: Rasterizer) -> None:
        if isinstance(self.shape, Circle):
            canvas.paint_circle(self.shape, WALL)
        elif self.shape == box_polygon(self.bounds):
            canvas.paint_box(self.bounds)
        else:
            canvas.paint_polygon(self.shape)


class Obstacle(NamedTuple):
    bounds: Box
    circle: Circle
    node: Node

    def paint(self, canvas: Rasterizer) -> None:
        canvas.paint_circle(self.circle, BLOCKED)


class Price(NamedTuple):
    bounds: Box
    cost: float
    kind: str

    def paint(self, canvas: Rasterizer) -> None:
        canvas.price(canvas.window(self.bounds), self.cost, self.kind)


class Sheet(NamedTuple):
    """One layer of a tile map."""

    bounds: Box
    frame: GridBounds
    blocks: bool
    solid: bool
    cost: float
    name: str
    stands_in: bool
    bits: int
    lineage: tuple[Node, ...]
    """Its node, and all above it."""
    tiles: TileGrid

    def paint(self, canvas: Rasterizer) -> None:
        if self.blocks:
            canvas.block(canvas.sample(self.tiles, self.frame), WALL)
            if canvas.clearance:
                canvas.paint_near_tiles(self.tiles, self.frame)
        if self.cost != 1:
            canvas.price(canvas.sample(self.tiles, self.frame), self.cost, self.name)

    def has_walls(self) -> bool:
        rows = tile_rows(self.tiles) if self.blocks or self.solid else ()
        return any(row.max() != NO_TILE for row in rows)


Footprint: TypeAlias = Solid | Obstacle | Price | Sheet


class Nudge(NamedTuple):
    """An obstacle's short move. Most change no cell, and telling so is quicker than painting."""

    bounds: Box
    before: Vec2
    after: Vec2
    radius: float

    def may_show(self, frame: GridBounds, clearance: float) -> bool:
        box, reach = (
            frame.cells_in(self.bounds, clearance + frame.cell_width),
            self.radius + clearance,
        )
        if box.area > _FEW_CELLS:
            return True
        doubt = ROUNDING * frame.cell_width
        for centre in itertools.product(*(axis.tolist() for axis in frame.centres(box))):
            was, now = math.dist(centre, self.before) - reach, math.dist(centre, self.after) - reach
            if not ((was > doubt and now > doubt) or (was < -doubt and now < -doubt)):
                return True
        return False


class Link(NamedTuple):
    start: Vec2
    end: Vec2
    cost: float
    two_way: bool


def footprints_of(node: Node) -> list[Footprint]:
    footprints: list[Footprint] = []
    if not is_walker(node) and (shapes := solid_shapes(node)):
        lineage = node, *hierarchy.ancestors(node)
        footprints += [Solid(shape.bounds(), shape, bits, lineage) for shape, bits in shapes]
    if (obstacle := node.get(NavObstacle)) and obstacle.enabled:
        circle = Circle(node.global_position, obstacle.radius)
        footprints.append(Obstacle(circle.bounds(), circle, node))
    if (price := node.get(NavCost)) and price.enabled:
        footprints.append(
            Price(centered_box(node.global_position, price.size), price.cost, price.kind)
        )
    if tile_map := node.get(TileMap):
        footprints += _sheets(node, tile_map)
    return footprints


def link_of(node: Node) -> Link | None:
    link = node.get(NavLink)
    if link is None or not link.enabled:
        return None
    start, end = map(placement_of(node).to_world, (link.start, link.end))
    return Link(
        start, end, start.distance_to(end) if link.cost is None else link.cost, link.two_way
    )


def differences(
    old: list[Footprint], new: list[Footprint]
) -> Iterator[tuple[Footprint | Nudge, Box]]:
    """Each footprint that came, went or changed, and where it did."""
    if list(map(type, old)) != list(map(type, new)):
        yield from ((footprint, footprint.bounds) for footprint in old + new)
        return
    for before, after in zip(old, new, strict=True):
        if isinstance(before, Sheet) and isinstance(after, Sheet) and before[:-1] == after[:-1]:
            if before.tiles is not after.tiles and (box := changed_box(after.tiles, before.tiles)):
                yield after, after.frame.bounds(CellBox(*(side + 1 for side in box)))
        elif before == after:
            continue
        elif nudge := _nudge(before, after):
            yield nudge, nudge.bounds
        else:
            yield before, before.bounds
            yield after, after.bounds


def _nudge(before: Footprint, after: Footprint) -> Nudge | None:
    if not (isinstance(before, Obstacle) and isinstance(after, Obstacle)):
        return None
    (start, radius), (end, new_radius) = before.circle, after.circle
    moved = math.dist(start, end)
    if radius != new_radius or moved > radius:
        return None
    return Nudge(Circle(end, radius + moved).bounds(), start, end, radius)


def _sheets(node: Node, tile_map: TileMap) -> Iterator[Sheet]:
    if (placed := tile_frame(node, tile_map)) is None:
        return
    lineage = node, *hierarchy.ancestors(node)
    for layer in tile_map.layers:
        frame = GridBounds(*placed[0], *placed[1], layer.tiles.width, layer.tiles.height)
        traits = (
            layer.blocks_nav,
            layer.solid,
            layer.cost,
            layer.name,
            layer.stands_in,
            tile_map.layer,
        )
        yield Sheet(frame.bounds(frame.whole), frame, *traits, lineage, layer.tiles)
