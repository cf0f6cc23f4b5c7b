"""The arrays that the kernels work on.

A map is padded with one `EDGE` cell all round, so no kernel checks bounds. A cell is known by its
index in the flat, padded array, and a column or row here counts the padding too.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Bytes, Floats, Floats2, Ints, Layout

Cells: TypeAlias = NDArray[np.int32]
Jumps: TypeAlias = Annotated[NDArray[np.int16], Layout(rank=2)]

# What a cell is. Whoever steps out of one may go on through cells of that level or lower.
OPEN = 0
BLOCKED = 1
FORBIDDEN = 2
WALL = 3
EDGE = 4

# What a leg of a route is. A leg along a link is the entity of the link's node.
WALK = 0
HOP = -1
TIGHT = -2
"""A walk that keeps off the walls as they really lie, and may cross cells that are not open."""

# The directions: four straight, clockwise from east; then diagonal 4 + d, between d and d + 1.
EAST, SOUTH, WEST, NORTH = range(4)
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])

TOLERANCE = 1e-7
"""In cells: places nearer than this differ only by rounding."""


class Grid(NamedTuple):
    """A map as one kind of walker finds it."""

    left: float
    top: float
    cell_width: float
    cell_height: float
    stride: int
    diagonal: bool
    least_cost: float
    uniform: bool
    """Every open cell costs `least_cost`."""
    cells: Bytes
    costs: Floats
    moves: Bytes
    """A bit for each direction in which the cell can be left."""
    jumps: Jumps
    """By cell and straight direction: the steps to the next jump point. With none before a wall,
    minus the number of open cells, this one included."""


THICKNESS, WINDING = 4, 5
NO_EDGES = np.empty((0, 6))


class Walls(NamedTuple):
    """A map's walls as they really lie: whole cells, and the edges of what is off the grid."""

    left: float
    top: float
    cell_width: float
    cell_height: float
    stride: int
    squares: Bytes
    """The cells, but for what those edges stand for."""
    edges: Floats2
    """x and y of each end, thickness, and which side is inside: 1, -1, or 0 for neither."""
    clearance: float
    """The part of each thickness that is not the wall's own."""
    bucket: float
    bucket_columns: int
    starts: Ints
    listed: Ints
    """The edges in bucket `n` are `listed[starts[n] : starts[n + 1]]`."""
    near: Floats2
    """Room to gather edges in, with two spare numbers for each."""
    seen: Ints
    """The last gathering that met each edge, and then the number of gatherings."""


LINK = np.dtype(
    [
        ("entry", np.int64),
        ("exit", np.int64),
        ("start_x", np.float64),
        ("start_y", np.float64),
        ("end_x", np.float64),
        ("end_y", np.float64),
        ("cost", np.float64),
        ("full_cost", np.float64),  # From the entry cell's centre to the exit cell's.
        ("entity", np.int64),
    ]
)
"""One direction of a link."""

NODE = np.dtype(
    [
        ("cost", np.float64),
        ("visit", np.int32),  # The search that wrote this node, so that none needs to clear them.
        ("place", np.int32),  # Its index in the heap, or `EXPANDED`.
        ("before", np.int32),
        ("cell", np.int32),  # For a search that numbers its nodes itself.
    ]
)
"""What a search knows about a cell."""
EXPANDED = -1

HEAP_ENTRY = np.dtype([("key", np.float64), ("cell", np.int64)])

Links: TypeAlias = Annotated[NDArray[np.void], Layout(record=LINK)]
Nodes: TypeAlias = Annotated[NDArray[np.void], Layout(record=NODE)]
Heap: TypeAlias = Annotated[NDArray[np.void], Layout(record=HEAP_ENTRY)]
