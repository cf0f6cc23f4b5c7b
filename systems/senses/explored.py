"""The `fog` system."""

from collections.abc import Iterator

from ecs_keep.components.senses import Blocks, Fog, Sight
from ecs_keep.core import KeepError, Node, Pair, as_point, write
from ecs_keep.core.inner import groups_of, parent_of, placement_of, store_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.space import Space, walls_of
from ecs_keep.systems.senses.records import Eye
from ecs_keep.systems.senses.views import MAX_RANGE, Views, eye_of

MAX_SQUARES = 512
"""How far one `Sight` lifts fog."""
_FAR_OFF = 1e11  # In squares. Farther out, floats are too coarse to say which is touched.


class Fogs(Resource):
    """Skips the eyes that have not moved among walls that have not changed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._edited = self.watch(Fog)
        self._eyes: dict[Node, set[Eye]] = {}
        self._revision = -1

    def update(self) -> None:
        state, space, done = self.state, self.state.resource(Space), self._eyes
        space.walls()
        if self._edited or self._revision != space.revision:
            done, self._revision = {}, space.revision
            self._edited.clear()
        self._eyes = {}
        for node, own in state.store.all(Fog):
            if own.blocks_size != own.cell_size:
                write(own, "blocks", {})
                write(own, "blocks_size", own.cell_size)
            farthest, eyes = farthest_of(own), self._eyes.setdefault(node, set())
            for bearer, sight in lifters(state, own):
                eyes.add(eye := eye_of(bearer, sight, placement_of(bearer), farthest))
                if eye not in done.get(node, ()):
                    mark(state, own.blocks, eye, own.cell_size)


def fog(state: State) -> None:
    if Fogs in state.resources or state.store.count(Fog):
        state.resource(Fogs).update()


def farthest_of(own: Fog) -> float:
    return min(MAX_SQUARES * own.cell_size, MAX_RANGE)


def lifters(state: State, own: Fog) -> Iterator[tuple[Node, Sight]]:
    return (pair for pair in state.store.all(Sight) if _serves(pair[0], own.group))


def _serves(node: Node | None, group: str) -> bool:
    while group and node is not None and group not in groups_of(node):
        node = parent_of(node)
    return node is not None


def mark(state: State, blocks: Blocks, eye: Eye, size: float) -> None:
    """Set the bits of the squares that an eye sees any part of."""
    from ecs_keep.systems.senses.kernels.raster import touched_blocks

    corners = state.resource(Views).outline(eye)
    if not (len(corners) and abs(eye.x) + abs(eye.y) < min(_FAR_OFF * size, 1e300)):
        return
    left, top, touched = touched_blocks(walls_of(state).tiles, eye, corners, size)
    for row, line in enumerate(touched.tolist(), top):
        for column, bits in enumerate(line, left):
            if bits:
                blocks[column, row] = blocks.get((column, row), 0) | bits


@verb
def explored(node: Node, point: Pair) -> bool:
    """Has a point been seen? It asks this node's `Fog`, or its group's, or else the first."""
    point, fogs = as_point(point, "explored: the point", node), store_of(node).all(Fog)
    if not fogs:
        raise KeepError(f"{node}: explored needs a Fog on some node, and this world has none.")
    own = node.get(Fog) or next((f for _, f in fogs if _serves(node, f.group)), fogs[0][1])
    return own.explored(point)
