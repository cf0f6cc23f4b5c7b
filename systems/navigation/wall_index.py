"""A map's walls, laid out for the kernels."""

import math

import numpy as np

from ecs_keep.runtime.arrays import Bytes, Floats2
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.systems.navigation.grid import Walls
from ecs_keep.systems.navigation.kernels.walls import sort_into_buckets

MOST_BUCKETS = 256
"""Along a side."""
MOST_NEAR = 2**16
"""Edges of cells that are gathered at once. No disc fits among so many."""


def index_walls(baked: BakedGrid, squares: Bytes, edges: Floats2) -> Walls:
    left, top, width, height, columns, rows = baked.frame
    longest = max(columns * width, rows * height)
    side = max(2 * width, 2 * height, longest / min(4 * math.isqrt(len(edges)) + 1, MOST_BUCKETS))
    across, down = math.ceil(columns * width / side), math.ceil(rows * height / side)
    starts, listed = sort_into_buckets(edges, left, top, side, across, down)
    near = np.empty((len(edges) + min(2 * len(squares), MOST_NEAR), 7))
    cells = left, top, width, height, columns + 2, squares
    seen = np.zeros(len(edges) + 1, np.int64)
    return Walls(*cells, edges, baked.clearance, side, across, starts, listed, near, seen)
