"""The scene as the physics kernels see it. It catches up when it is asked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.sprites import SpriteShape
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import Node, Vec2, as_whole
from ecs_keep.core.curves import curve_through
from ecs_keep.core.inner import components_of, parent_of, row_of
from ecs_keep.runtime.arrays import Ints2
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.physics.records import (
    OUTLINE,
    POLYGON,
    Bodies,
    Discs,
    Walkers,
    Walls,
    layer_bits,
)
from ecs_keep.systems.physics.shape_table import ShapeTable, scratch_box
from ecs_keep.systems.physics.shapes import OUTLINE_LAYER, box_polygon, centered_box, is_walker
from ecs_keep.systems.physics.tile_walls import TileWalls
from ecs_keep.systems.spatial.records import transforms_of


class Space(Resource):
    def __init__(self, state: State) -> None:
        from ecs_keep.systems.physics.kernels import overlaps, rays

        super().__init__(state)
        self.rays, self.overlaps, self.scratch = rays, overlaps, scratch_box()
        self.solids, self.areas, self._tiles = ShapeTable(), ShapeTable(), TileWalls()
        self.revision = 0
        """Goes up whenever a wall may have changed."""
        self._edited = self.watch(Collider, SpriteShape)
        self._moved = self.watch(Collider, SpriteShape, placement=True)
        self._maps = self.watch(TileMap, placement=True)
        self._walkers = self.watch(CharacterBody, NavAgent)
        self._carried: dict[Node, Node] = {}
        """For an agent that moves its parent, that parent."""
        self._bodies, self._agents = state.store.table(CharacterBody), state.store.table(NavAgent)
        for name in ("layer_bits", "mask_bits"):
            self._bodies.add_column(name, np.int64, 0)
        self._walls = Walls(self._tiles.arrays, self.solids.arrays)
        self._walkers_known: Walkers | None = None
        self._found: Ints2 = np.empty((64, 4), np.int64)

    def walls(self) -> Walls:
        """As they are now. It brings `solids` and `areas` up to date too."""
        if self._moved or self._walkers or self._maps:
            self._catch_up()
        return self._walls

    def walkers(self) -> Walkers:
        """Ask for `walls` first."""
        known, bodies, agents = self._walkers_known, self._bodies.rows(), self._agents.rows()
        # A table grows only when a row is claimed.
        if known is None or known.body_rows is not bodies or known.agent_rows is not agents:
            known = Walkers(self._bodies.named[Bodies], bodies, self._agents.named[Discs], agents)
            self._walkers_known = known
        return known

    def gather(self, kernel: Callable[..., int], *arguments: Any) -> Ints2:
        """What a kernel of `overlaps` finds. It is good until the next call."""
        while (count := kernel(*arguments, self._found)) > len(self._found):
            self._found = np.empty((2 * count, 4), np.int64)
        return self._found[:count]

    def _catch_up(self) -> None:
        changed = bool(self._maps)
        if changed:
            self._maps.clear()
            self._tiles.refresh(self.state.store)
        for node in self._edited:
            self._file(node)
        for node in (*self._edited, *self._new_walkers()):
            for slot in self.solids.slots.get(node, ()):
                hides, walks = self.solids.arrays.records["hides"], is_walker(node)
                changed |= hides[slot] == walks
                hides[slot] = not walks
        if self._moved:
            transforms = transforms_of(self.state)
            changed |= self.solids.place(transforms, self._moved)
            self.areas.place(transforms, self._moved)
            self._edited.clear()
            self._moved.clear()
        if changed:
            self._walls = Walls(self._tiles.arrays, self.solids.arrays)
            self.revision += 1

    def _new_walkers(self) -> list[Node]:
        """Take up the bodies' layers. Gives those who may have begun or ceased to be walkers."""
        nodes, cells = list(self._walkers), self._bodies.cells
        for node in self._walkers:
            if (body := components_of(node).get(CharacterBody)) is not None:
                row = row_of(body)
                cells["layer_bits"][row] = layer_bits(cells["layer"][row])
                cells["mask_bits"][row] = layer_bits(cells["mask"][row])
            if node in self._carried:
                nodes.append(self._carried.pop(node))
            if (parent := parent_of(node)) and NavAgent in components_of(node):
                self._carried[node] = parent
                nodes.append(parent)
        self._walkers.clear()
        return nodes

    def _file(self, node: Node) -> None:
        self.solids.remove(node)
        self.areas.remove(node)
        if (collider := components_of(node).get(Collider)) is not None:
            radius, points = 0.0, collider.points
            if points:
                corners = (*points, points[0])
            elif collider.radius is None:
                corners = box_polygon(centered_box(Vec2(), collider.size)).corners
            else:
                radius, corners = collider.radius, ()
            table = self.solids if collider.solid else self.areas
            table.add(
                node, POLYGON, corners, radius, *map(layer_bits, (collider.layer, collider.mask))
            )
        outline = components_of(node).get(SpriteShape)
        if outline is not None and outline.collide and len(outline.points) > 1:
            curve = curve_through(outline.points, outline.closed, outline.smooth)
            self.solids.add(node, OUTLINE, curve.corners, 0.0, OUTLINE_LAYER, 0)


def walls_of(state: State) -> Walls:
    return state.resource(Space).walls()


def as_mask(mask: int, what: str, owner: object = None) -> int:
    """An argument that is collision layers, as the 64 bits that a kernel takes."""
    is_plain = type(mask) is int and 0 <= mask < 2**63
    return mask if is_plain else layer_bits(as_whole(mask, what, owner))
