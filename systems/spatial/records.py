"""The arrays that the spatial kernels read."""

from typing import NamedTuple, TypeAlias

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats, Floats2, Ints
from ecs_keep.runtime.state import State

Tree: TypeAlias = Floats2
"""A bounding volume hierarchy, laid out as a binary heap: row 1 is the root, and row `i` holds the
box round rows `2i` and `2i + 1`. The second half of the rows are the leaves. A point is a box with
no size, and an unused leaf a box turned inside out. No answer depends on the leaves' order."""

LEFT, TOP, RIGHT, BOTTOM = range(4)
ITEM = 4
"""What a leaf stands for: a row of the transforms, or of a table of shapes."""
ORDER = 5
"""A leaf's place in the list that the tree was made from. The lower wins a tie."""
COST, SORTED_COST = range(2)
"""In row 0: the branches' summed widths and heights, now and when the leaves were last sorted."""


def new_tree(items: Ints) -> Tree:
    """A tree with an empty leaf for each item."""
    leaves = 1 << max(len(items) - 1, 0).bit_length()
    tree = np.empty((2 * leaves, 6))
    tree[:] = np.inf, np.inf, -np.inf, -np.inf, -1, -1
    tree[0] = 0
    tree[leaves : leaves + len(items), ITEM] = items
    tree[leaves : leaves + len(items), ORDER] = np.arange(len(items))
    return tree


class Transforms(NamedTuple):
    """The columns of the transforms' table."""

    position_x: Floats
    position_y: Floats
    rotation: Floats
    scale_x: Floats
    scale_y: Floats
    parent: Ints
    shown: Flags
    watched: Flags


def transforms_of(state: State) -> Transforms:
    """Ask again after anything that may spawn."""
    return state.store.transforms.named[Transforms]
