"""The `areas` system."""

from collections.abc import Iterator

import msgspec
import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.core import BuiltIn, Node, Vec2
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import components_of, parent_of
from ecs_keep.core.transform import placements
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.geometry import overlap
from ecs_keep.systems.physics.shape_index import Bodies, Colliders, Placed
from ecs_keep.systems.physics.shapes import Circle, Polygon
from ecs_keep.systems.physics.tile_walls import TileWalls

AGENT_LAYER = 1


class Occupants(msgspec.Struct, BuiltIn):
    inside: list[tuple[Node, list[Node]]] = []


class Areas(SavedResource[Occupants], saved_as="areas", data=Occupants):
    """Looks again only at the areas that something near them may have changed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.inside: dict[Node, set[Node]] = {}
        """For each area that has somebody in it."""
        self._changes = self.watch(Collider, CharacterBody, placement=True)
        self._indexes = state.resource(Colliders), state.resource(Bodies)
        self._areas: dict[Node, Placed] = {}
        self._shapes_in: dict[Node, set[Node]] = {}

    def update(self) -> None:
        for area in self._disturbed():
            self._shapes_in.pop(area, None)
            if area in self._areas and (found := set(self._overlapping(self._areas[area]))):
                self._shapes_in[area] = found
        inside = dict(self._shapes_in)
        for area, agents in self._agents_in_areas():
            inside[area] = inside.get(area, set()) | agents
        if inside != self.inside:
            self._announce(self.inside, inside)
            self.inside = inside

    def _disturbed(self) -> set[Node]:
        changed, colliders = set(self._changes), self._indexes[0]
        self._changes.clear()
        if not changed:
            return changed
        for node in changed:
            self._areas.pop(node, None)
            if node in self._shapes_in or Collider in components_of(node):
                self._areas.update((node, p) for p in colliders.shapes_of(node) if not p.solid)
        if not self._areas:
            return changed
        left = {area for area, nodes in self._shapes_in.items() if not nodes.isdisjoint(changed)}
        shapes = [each for index in self._indexes for n in changed for each in index.shapes_of(n)]
        return changed | left | {near.node for each in shapes for near in colliders.near(each.box)}

    def _overlapping(self, area: Placed) -> Iterator[Node]:
        for index in self._indexes:
            for other in index.near(area.box, area.node[Collider].mask):
                is_line = isinstance(other.outline, Polygon) and not other.outline.filled
                if other.node is not area.node and not is_line and overlap(area.shape, other.shape):
                    yield other.node

    def _agents_in_areas(self) -> Iterator[tuple[Node, set[Node]]]:
        """Agents move in their thousands, unwatched, so they are sorted along x and swept."""
        store = self.state.store
        if not store.count(NavAgent):
            return
        areas = [area for area in self._areas.values() if area.node[Collider].mask & AGENT_LAYER]
        if not areas:
            return
        table = store.table(NavAgent)
        rows = table.rows()
        xs, ys = placements(store.transforms, table["transform"][rows])[:2]
        radii, by_x = table["radius"][rows], np.argsort(xs)
        boxes = np.array([area.box for area in areas]) + radii.max() * np.array([-1, -1, 1, 1])
        firsts, lasts = np.searchsorted(xs[by_x], boxes.T[::2])
        for index in np.flatnonzero(firsts < lasts).tolist():
            area, band = areas[index], by_x[firsts[index] : lasts[index]]
            near = band[(ys[band] > boxes[index, 1]) & (ys[band] < boxes[index, 3])]
            if not near.size:
                continue
            discs = zip(*(each[near].tolist() for each in (rows, xs, ys, radii)), strict=True)
            met = (
                table.nodes[row]
                for row, x, y, r in discs
                if overlap(Circle(Vec2(x, y), r), area.shape)
            )
            if agents := {
                node for node in met if node and node is not area.node and _bodiless(node)
            }:
                yield area.node, agents

    def _announce(self, before: dict[Node, set[Node]], now: dict[Node, set[Node]]) -> None:
        for area in sorted(before.keys() | now.keys(), key=spawn_order):
            old, new = before.get(area, set()), now.get(area, set())
            for name, nodes in (("area:left", old - new), ("area:entered", new - old)):
                for other in sorted(nodes, key=spawn_order):
                    self.state.signals.send(area, name, sender=other)

    def snapshot(self) -> Occupants:
        areas = sorted((area for area in self.inside if area.alive), key=spawn_order)
        return Occupants([(area, sorted(self.inside[area], key=spawn_order)) for area in areas])

    def restore(self, data: Occupants) -> None:
        self.inside = {area: set(nodes) for area, nodes in data.inside}


def _bodiless(node: Node) -> bool:
    walker = parent_of(node) if node[NavAgent].moves == "parent" else None
    return CharacterBody not in components_of(walker or node)


def areas(state: State) -> None:
    # Catching up once a step lets go of despawned nodes, whether or not anyone asks about them.
    state.resource(TileWalls).refresh()
    state.resource(Colliders).note_edits()
    state.resource(Bodies).note_edits()
    state.resource(Areas).update()


@verb
def overlapping(node: Node) -> list[Node]:
    """Who was in this node's area when the `areas` system last ran, in spawn order."""
    node[Collider]  # Fails clearly for a node that has none.
    inside = state_of(node).resource(Areas).inside.get(node, ())
    return sorted((other for other in inside if other.alive), key=spawn_order)
