"""The `areas` system."""

from typing import TypeAlias

import msgspec

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.core import BuiltIn, Node
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import components_of, parent_of
from ecs_keep.runtime.arrays import Ints2
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.bodies import Motion
from ecs_keep.systems.physics.picking import Pictures
from ecs_keep.systems.physics.records import AGENT
from ecs_keep.systems.physics.space import Space
from ecs_keep.systems.spatial.records import transforms_of

Inside: TypeAlias = dict[Node, set[Node]]


class Occupants(msgspec.Struct, BuiltIn):
    inside: list[tuple[Node, list[Node]]] = []


class Areas(SavedResource[Occupants], saved_as="areas", data=Occupants):
    """Looks at every walker each step, but at a collider only when it has changed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.inside: Inside = {}
        """For each area that has somebody in it."""
        self._space, self._motion = state.resource(Space), state.resource(Motion)
        self._colliders = self.watch(Collider, placement=True)
        self._walkers = self.watch(CharacterBody, NavAgent)
        self._resting: set[tuple[Node, Node]] = set()
        """Each area with each collider in it."""
        self._last_found: bytes | None = None
        self._nodes: list[Node] = state.store.transforms.nodes  # type: ignore[assignment]

    def update(self) -> None:
        space = self._space
        space.walls()
        if is_changed := bool(self._walkers or self._colliders):
            if self._colliders and (space.areas.slots or self.inside):
                self._follow_colliders(space)
            self._colliders.clear()
            self._walkers.clear()
        if space.areas.slots or self.inside:
            found = space.gather(
                space.overlaps.walkers_in_areas,
                space.areas.arrays,
                space.walkers(),
                space.scratch,
                transforms_of(self.state),
                self._motion.trails(),
                self.state.dt,
            )
            if is_changed or found.tobytes() != self._last_found:
                self._last_found = found.tobytes()
                self._announce(self._gather(found))

    def _follow_colliders(self, space: Space) -> None:
        changed, solids, areas = self._colliders, space.solids, space.areas
        shapes = solids.arrays, solids.slots_of(changed), areas.arrays, areas.slots_of(changed)
        found, nodes = space.gather(space.overlaps.colliders_in_areas, *shapes), self._nodes
        self._resting = set(filter(changed.isdisjoint, self._resting))
        self._resting.update((nodes[area], nodes[row]) for area, row in found[:, :2].tolist())

    def _gather(self, found: Ints2) -> Inside:
        inside: Inside = {}
        for area, node in self._resting:
            inside.setdefault(area, set()).add(node)
        for area_row, row, kind, passed in found.tolist():
            area, node = self._nodes[area_row], self._nodes[row]
            if passed:  # It counts as inside for this one step, unless it was on its way out.
                self._last_found = None
                if node in self.inside.get(area, ()):
                    continue
            if kind != AGENT or _bodiless(node):
                inside.setdefault(area, set()).add(node)
        return inside

    def _announce(self, now: Inside) -> None:
        before, self.inside = self.inside, now
        changed = [area for area in before.keys() | now.keys() if before.get(area) != now.get(area)]
        for area in sorted(changed, key=spawn_order):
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
    if Pictures in state.resources:
        state.resource(Pictures).end_if_unused()
    if Areas in state.resources or state.store.count(Collider):
        state.resource(Areas).update()
    elif Space in state.resources:
        state.resource(Space).walls()  # Catching up lets go of despawned nodes.


@verb
def overlapping(node: Node) -> list[Node]:
    """Who was in this node's area when the `areas` system last ran, in spawn order."""
    node[Collider]  # Fails clearly for a node that has none.
    inside = state_of(node).resource(Areas).inside.get(node, ())
    return sorted((other for other in inside if other.alive), key=spawn_order)
