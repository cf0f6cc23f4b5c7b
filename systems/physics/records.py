"""The arrays that the physics kernels read."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Bytes, Flags, Floats, Floats2, Ints, Layout
from ecs_keep.systems.spatial.records import Tree

SKIN = 1e-7
"""Shapes this close are touching, so that rounding never puts one inside another."""

AGENT_LAYER = 1


def layer_bits(layers: int) -> int:
    """Collision layers as a kernel takes them: those from the 64th up are one."""
    return layers if -(2**63) <= layers < 2**63 else layers % 2**63 - 2**63


COLLIDER, BODY, AGENT = range(3)
"""What was found in an area."""

CIRCLE, POLYGON, OUTLINE = range(3)
"""A polygon is filled and may be concave. An outline is only the line through its corners."""

SHAPE = np.dtype(
    [
        ("row", np.int64),  # Of the transforms.
        ("rank", np.int64),  # The lower wins a tie.
        ("layer", np.int64),
        ("mask", np.int64),
        ("first", np.int64),  # Its corners run from here up to `end`. A closed one repeats one.
        ("end", np.int64),
        ("own_radius", np.float64),  # 0 but for a circle.
        ("kind", np.int64),
        ("hides", np.bool_),
        # The rest follow its node.
        ("is_box", np.bool_),
        ("leaf", np.int64),
        ("x", np.float64),
        ("y", np.float64),
        ("radius", np.float64),
    ],
    align=True,
)
Shape: TypeAlias = Any
"""One record of `SHAPE`."""

X, Y, OWN_X, OWN_Y = range(4)
"""A corner in the world, and as its node sees it."""

SHEET = np.dtype(
    [
        ("row", np.int64),
        ("layer", np.int64),
        ("first", np.int64),  # Its cells start here, row after row.
        ("columns", np.int64),
        ("rows", np.int64),
        ("left", np.float64),
        ("top", np.float64),
        ("width", np.float64),  # Of a tile.
        ("height", np.float64),
    ]
)
Sheet: TypeAlias = Any
"""One record of `SHEET`: the solid layers of a tile map, taken as one."""


class Shapes(NamedTuple):
    """Colliders and outlines. A leaf's item is its shape's slot in `records`."""

    tree: Tree
    records: Annotated[NDArray[np.void], Layout(record=SHAPE)]
    corners: Floats2


class Tiles(NamedTuple):
    sheets: Annotated[NDArray[np.void], Layout(record=SHEET)]
    cells: Bytes


class Walls(NamedTuple):
    """All that stops a line or a body, but for other bodies."""

    tiles: Tiles
    solids: Shapes


FLOATING, BY_KEYS = 0, 0


class Bodies(NamedTuple):
    """The columns of `CharacterBody`."""

    transform: Ints
    size_x: Floats
    size_y: Floats
    motion_mode: NDArray[np.int8]
    driven_by: NDArray[np.int8]
    speed: Floats
    layer_bits: Ints
    mask_bits: Ints
    gravity: Floats
    jump_speed: Floats
    velocity_x: Floats
    velocity_y: Floats
    grounded: Flags
    moved_x: Floats
    moved_y: Floats


MOVES_NONE = 2


class Discs(NamedTuple):
    """The columns of `NavAgent` that say what room it takes."""

    transform: Ints
    radius: Floats
    moves: NDArray[np.int8]
    velocity_x: Floats
    velocity_y: Floats


class Walkers(NamedTuple):
    """The bodies and the agents, each with its rows in spawn order."""

    bodies: Bodies
    body_rows: Ints
    agents: Discs
    agent_rows: Ints


MOST_SLIDES = 4
TRAIL = 1 + 2 * (1 + 2 * MOST_SLIDES)
"""A body's way through a step: how many points, then each x and y. A grounded one slides twice."""
