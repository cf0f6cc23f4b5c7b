"""The outline of what can be seen from a place."""

import math

import numpy as np

from ecs_keep.components.senses import Sight
from ecs_keep.core import KeepError, Node, Pair, Vec2, as_number, as_point
from ecs_keep.core.inner import row_of
from ecs_keep.core.placement import Placement
from ecs_keep.runtime.arrays import Floats2
from ecs_keep.runtime.state import Resource, State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.records import layer_bits
from ecs_keep.systems.physics.space import Space, as_mask
from ecs_keep.systems.senses.records import Eye

MAX_RANGE = 1e9


def eye_of(node: Node, sight: Sight, placed: Placement, farthest: float = MAX_RANGE) -> Eye:
    reach, mask = min(sight.range, farthest), layer_bits(sight.mask)
    return Eye(placed.x, placed.y, placed.rotation, reach, sight.half_angle, mask, row_of(node))


class Views(Resource):
    def __init__(self, state: State) -> None:
        from ecs_keep.systems.senses.kernels.outline import trace

        super().__init__(state)
        self._trace, self._space = trace, state.resource(Space)
        self._pieces, self._points = np.empty((256, 3)), np.empty((512, 2))

    def outline(self, eye: Eye) -> Floats2:
        """Its corners, clockwise. They are good until the next call."""
        while (count := self._trace(self._space.walls(), eye, self._pieces, self._points)) < 0:
            room = 4 * len(self._pieces)
            self._pieces, self._points = np.empty((room, 3)), np.empty((2 * room, 2))
        return self._points[:count]


def polygon_from(
    state: State,
    point: Pair,
    reach: float,
    facing: float,
    half_angle: float,
    mask: int,
    row: int = -1,
) -> list[Vec2]:
    eye = Eye(
        *as_point(point, "visible_polygon: the point"),
        as_number(facing, "visible_polygon: facing"),
        as_number(reach, "visible_polygon: the range"),
        as_number(half_angle, "visible_polygon: half_angle"),
        as_mask(mask, "visible_polygon: the mask"),
        row,
    )
    if eye.range > MAX_RANGE:
        raise KeepError(f"visible_polygon: the range may be {MAX_RANGE:,.0f} at most, not {reach}.")
    return list(map(Vec2._make, state.resource(Views).outline(eye).tolist()))


@verb
def visible_polygon(
    node: Node, range: float, facing: float = 0.0, half_angle: float = math.pi, mask: int = 1
) -> list[Vec2]:
    """The outline of what can be seen from this node, in the world."""
    place = node.global_position
    return polygon_from(state_of(node), place, range, facing, half_angle, mask, row_of(node))
