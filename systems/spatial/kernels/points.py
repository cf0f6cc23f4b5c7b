"""Questions about a tree whose leaves are the places of rows of the transforms."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Flags, Floats, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.spatial.kernels.arithmetic import hypot
from ecs_keep.systems.spatial.kernels.transforms import placement, world_position
from ecs_keep.systems.spatial.kernels.tree import (
    NOWHERE,
    ROOT,
    first_leaf,
    next_in_box,
    next_near,
    refit,
    set_leaf,
    skip,
    sort_if_worn,
)
from ecs_keep.systems.spatial.records import ITEM, LEFT, ORDER, TOP, Transforms, Tree

_ROW_BITS = 32


@kernel
def follow(tree: Tree, transforms: Transforms, radii: Floats) -> None:
    """Bring the leaves to where their rows stand, and empty those of the hidden.

    With `radii`, one for each leaf by its order, a leaf covers that much round its row.
    """
    for at in range(first_leaf(tree), len(tree)):
        row = int(tree[at, ITEM])
        if row < 0 or not transforms.shown[row]:
            set_leaf(tree, at, NOWHERE)
        elif len(radii):
            x, y, _, scale_x, scale_y = placement(transforms, row)
            reach = radii[int(tree[at, ORDER])] * max(abs(scale_x), abs(scale_y))
            set_leaf(tree, at, (x - reach, y - reach, x + reach, y + reach))
        else:
            x, y = world_position(transforms, row)
            set_leaf(tree, at, (x, y, x, y))
    refit(tree)
    sort_if_worn(tree)


@kernel
def drop_leaves(tree: Tree, is_kept: Flags) -> None:
    """Empty the leaves that are not kept, by their order, and number the others afresh."""
    orders, count = np.empty(len(is_kept), np.int64), 0
    for order in range(len(is_kept)):
        orders[order] = count if is_kept[order] else -1
        count += is_kept[order]
    for at in range(first_leaf(tree), len(tree)):
        if tree[at, ITEM] >= 0:
            tree[at, ORDER] = orders[int(tree[at, ORDER])]
            if tree[at, ORDER] < 0:
                tree[at, ITEM] = -1


@inlined
def distance_to(tree: Tree, leaf: int, x: float, y: float) -> float:
    return hypot(tree[leaf, LEFT] - x, tree[leaf, TOP] - y)


@inlined
def beats(tree: Tree, leaf: int, distance: float, best: int, least: float) -> bool:
    """Is a leaf nearer than the best so far, or as near and earlier?"""
    if distance != least:
        return distance < least
    return best == 0 or bool(tree[leaf, ORDER] < tree[best, ORDER])


@subkernel
def nearest_leaf(tree: Tree, x: float, y: float, asker: int, reach: float) -> tuple[int, float]:
    """The closest leaf within reach that is not of the row `asker`, or 0; and its distance."""
    best, at, trail = 0, ROOT, 0
    while at:
        leaf, at, trail = next_near(tree, at, trail, x, y, reach)
        if leaf and tree[leaf, ITEM] != asker:
            distance = distance_to(tree, leaf, x, y)
            if beats(tree, leaf, distance, best, reach):
                best, reach = leaf, distance
    return best, reach if best else math.inf


@kernel
def nearest(tree: Tree, x: float, y: float, asker: int, reach: float) -> int:
    """The row of `nearest_leaf`, or -1."""
    leaf, _ = nearest_leaf(tree, x, y, asker, reach)
    return int(tree[leaf, ITEM]) if leaf else -1


@kernel
def nearest_each(
    tree: Tree, transforms: Transforms, rows: Ints, reach: float
) -> tuple[Ints, Floats]:
    """For each row, the order of its nearest leaf or -1, and the distance."""
    orders, distances = np.empty(len(rows), np.int64), np.empty(len(rows))
    for index in range(len(rows)):
        x, y = world_position(transforms, rows[index])
        leaf, distances[index] = nearest_leaf(tree, x, y, rows[index], reach)
        orders[index] = int(tree[leaf, ORDER]) if leaf else -1
    return orders, distances


@kernel
def within(tree: Tree, x: float, y: float, asker: int, radius: float, rows: Ints) -> int:
    """Put the other rows at most `radius` away in `rows`, in order, and say how many.

    `rows` has room for every leaf.
    """
    count, at, trail = 0, ROOT, 0
    while at:
        leaf, at, trail = next_near(tree, at, trail, x, y, radius)
        if leaf and tree[leaf, ITEM] != asker and distance_to(tree, leaf, x, y) <= radius:
            rows[count] = _keyed_row(tree, leaf)
            count += 1
    return _in_order(rows, count)


@kernel
def in_box(tree: Tree, left: float, top: float, right: float, bottom: float, rows: Ints) -> int:
    """Like `within`, for the leaves that meet a box."""
    box = left, top, right, bottom
    count, at = 0, next_in_box(tree, ROOT, box)
    while at:
        rows[count] = _keyed_row(tree, at)
        count, at = count + 1, next_in_box(tree, skip(at), box)
    return _in_order(rows, count)


@inlined
def _keyed_row(tree: Tree, leaf: int) -> int:
    return int(tree[leaf, ORDER]) << _ROW_BITS | int(tree[leaf, ITEM])


@subkernel
def _in_order(keyed_rows: Ints, count: int) -> int:
    sort_by(keyed_rows, keyed_rows, count)
    for index in range(count):
        keyed_rows[index] &= (1 << _ROW_BITS) - 1
    return count


@subkernel
def sort_by(keys: NDArray[Any], items: Ints, count: int) -> None:
    """Shell's sort of the first `count` pairs, by key and then item. It needs no memory."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            key, item, at = keys[start], items[start], start
            while at >= gap and (keys[at - gap], items[at - gap]) > (key, item):
                keys[at], items[at] = keys[at - gap], items[at - gap]
                at -= gap
            keys[at], items[at] = key, item
        gap //= 3
