"""The `sight` system."""

import numpy as np

from ecs_keep.components.senses import Sight
from ecs_keep.core import Node, write
from ecs_keep.core.inner import components_of
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.state import Resource, State
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.records import layer_bits
from ecs_keep.systems.physics.space import Space
from ecs_keep.systems.spatial.groups import Groups, rows_of
from ecs_keep.systems.spatial.records import transforms_of


class _Watch:
    """The `Sight`s that look for one group."""

    def __init__(self, sights: list[tuple[Node, Sight]]) -> None:
        from ecs_keep.systems.senses.kernels import watching

        self.sights, self._kernel, count = sights, watching.watch, len(sights)
        self.places = {node: place for place, (node, _) in enumerate(sights)}
        rows, masks = rows_of(list(self.places)), np.empty(count, np.int64)
        self._cones = watching.Cones(rows, np.empty(count), np.empty(count), masks)
        self._ends: Ints = np.empty(count, np.int64)
        self._seen: Ints = np.empty(count, np.int64)
        self._distances: Floats = np.empty(count)
        for node, own in sights:
            self.read(node, own)

    def read(self, node: Node, own: Sight) -> None:
        cones, place = self._cones, self.places[node]
        cones.range[place], cones.half_angle[place] = own.range, own.half_angle
        cones.mask[place] = layer_bits(own.mask)

    def look(self, state: State, group: str) -> list[tuple[Node, Sight, tuple[Node, ...]]]:
        """Those who see something else than they did, and what."""
        members, walls = state.resource(Groups).of(group), state.resource(Space).walls()
        scene = walls, self._cones, members.crowd().tree(), transforms_of(state), self._ends
        while (count := self._kernel(*scene, self._seen, self._distances)) > len(self._seen):
            self._seen, self._distances = np.empty(2 * count, np.int64), np.empty(2 * count)
        found = tuple(map(members.nodes.__getitem__, self._seen[:count].tolist()))
        ends = self._ends.tolist()
        views = map(found.__getitem__, map(slice, [0, *ends], ends))
        return [
            (node, own, view)
            for (node, own), view in zip(self.sights, views, strict=True)
            if view != own.seen
        ]


class Cones(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._edited = self.watch(Sight)
        self._sights: list[tuple[Node, Sight]] = []
        self._watches: dict[str, _Watch] = {}

    def update(self) -> None:
        if self._edited:
            self._catch_up()
        state, send = self.state, self.state.signals.send
        for group, watch in self._watches.items():
            for node, own, view in watch.look(state, group):
                before, now = set(own.seen), set(view)
                if before != now:
                    for other in own.seen:
                        if other not in now:
                            send(node, "sight:left", sender=other)
                    for other in view:
                        if other not in before:
                            send(node, "sight:entered", sender=other)
                write(own, "seen", view)

    def _catch_up(self) -> None:
        sights = self.state.store.all(Sight)
        if sights is not self._sights or not all(map(self._read, self._edited)):
            by_group: dict[str, list[tuple[Node, Sight]]] = {}
            for pair in sights:
                by_group.setdefault(pair[1].group, []).append(pair)
            self._sights = sights
            self._watches = {group: _Watch(pairs) for group, pairs in by_group.items()}
        self._edited.clear()

    def _read(self, node: Node) -> bool:
        """Take up a `Sight`'s fields, unless it looks for another group now."""
        own = components_of(node)[Sight]
        watch = self._watches.get(own.group)
        if watch is None or node not in watch.places:
            return False
        watch.read(node, own)
        return True


def sight(state: State) -> None:
    if Cones in state.resources or state.store.count(Sight):
        state.resource(Cones).update()


@verb
def seen(node: Node) -> list[Node]:
    """Whom this node's `Sight` saw when the `sight` system last ran, nearest first."""
    return [other for other in node[Sight].seen if other.alive]


@verb
def in_sight(node: Node, other: Node | None) -> bool:
    """Is that node among those that this node's `Sight` saw?"""
    return other in node[Sight].seen and other is not None and other.alive
