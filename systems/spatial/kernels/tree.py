"""Keeps a bounding volume hierarchy, and walks it with no stack. See `records.Tree`."""

import math
from typing import TypeAlias

from ecs_keep.runtime.arithmetic import greater, lesser, uint
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.spatial.records import BOTTOM, COST, LEFT, RIGHT, SORTED_COST, TOP, Tree

Box: TypeAlias = tuple[float, float, float, float]

ROOT = 1
NOWHERE = (math.inf, math.inf, -math.inf, -math.inf)
_WORN = 1.5  # Sorting the leaves anew pays once the branches have grown this much.


@inlined
def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


@inlined
def boxes_meet(a: Box, b: Box) -> bool:
    """Touching counts. An empty box meets nothing."""
    return (a[0] <= b[2]) & (b[0] <= a[2]) & (a[1] <= b[3]) & (b[1] <= a[3]) & (a[0] <= a[2])


@inlined
def first_leaf(tree: Tree) -> int:
    return len(tree) >> 1


@inlined
def box_of(tree: Tree, at: int) -> Box:
    return tree[at, LEFT], tree[at, TOP], tree[at, RIGHT], tree[at, BOTTOM]


@inlined
def set_box(tree: Tree, at: int, box: Box) -> None:
    tree[at, LEFT], tree[at, TOP], tree[at, RIGHT], tree[at, BOTTOM] = box


@inlined
def set_leaf(tree: Tree, at: int, box: Box) -> None:
    """A box that has overflowed to NaN is left out, or it would spoil every branch above it."""
    set_box(tree, at, box if box[0] <= box[2] and box[1] <= box[3] else NOWHERE)


@subkernel
def refit(tree: Tree) -> None:
    """Fit every branch round its leaves."""
    cost = 0.0
    for at in range(first_leaf(tree) - 1, 0, -1):
        cost += _unite(tree, at)
    tree[0, COST] = cost


@subkernel
def move_leaf(tree: Tree, at: int, box: Box) -> None:
    set_leaf(tree, at, box)
    while at > ROOT:
        at >>= 1
        before = _size(tree, at)
        tree[0, COST] += _unite(tree, at) - before


@subkernel
def sort_if_worn(tree: Tree) -> bool:
    """Order the leaves as a k-d tree does, if they have strayed. Says whether it did."""
    if tree[0, COST] <= _WORN * tree[0, SORTED_COST]:
        return False
    span = first_leaf(tree)
    while span > 2:
        for start in range(first_leaf(tree), len(tree), span):
            _split(tree, start, start + span)
        span >>= 1
    refit(tree)
    tree[0, SORTED_COST] = tree[0, COST]
    return True


@inlined
def _unite(tree: Tree, at: int) -> float:
    set_box(tree, at, union(box_of(tree, 2 * at), box_of(tree, 2 * at + 1)))
    return _size(tree, at)


@inlined
def _size(tree: Tree, at: int) -> float:
    left, top, right, bottom = box_of(tree, at)
    return max((right - left) + (bottom - top), 0.0)


@subkernel
def _split(tree: Tree, start: int, end: int) -> None:
    """Hoare's selection: halve these leaves across their longer side, with the unused last."""
    left, top, right, bottom = NOWHERE
    for at in range(start, end):
        x, y = tree[at, LEFT], tree[at, TOP]
        if x < math.inf:
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    axis = LEFT if right - left > bottom - top else TOP
    middle, low, high = (start + end) >> 1, start, end - 1
    while low < high and left <= right:
        pivot, i, j = tree[middle, axis], low, high
        while i <= j:
            while tree[i, axis] < pivot:
                i += 1
            while tree[j, axis] > pivot:
                j -= 1
            if i <= j:
                for column in range(6):
                    tree[i, column], tree[j, column] = tree[j, column], tree[i, column]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high


@inlined
def skip(at: int) -> int:
    """The row that a walk goes on from, once it is done with all under `at`; 0 at the end."""
    while at & 1:
        at >>= 1
    return at + 1 if at else 0


@inlined
def next_in_box(tree: Tree, at: int, box: Box) -> int:
    """The next leaf from `at` on that meets a box, or 0. Start at `ROOT`, and go on from `skip`."""
    while at:
        if not boxes_meet(box_of(tree, at), box):
            at = skip(at)
        elif at >= first_leaf(tree):
            break
        else:
            at *= 2
    return at


@inlined
def next_on_line(tree: Tree, at: int, ax: float, ay: float, bx: float, by: float) -> int:
    """Like `next_in_box`, for the leaves that a line may meet."""
    dx, dy = bx - ax, by - ay
    slack = 1e-9 * (abs(dx) + abs(dy)) * (1 + abs(ax) + abs(ay) + abs(bx) + abs(by))
    box = min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)
    while at:
        left, top, right, bottom = box_of(tree, at)
        meets = boxes_meet((left, top, right, bottom), box)
        if meets:
            aside = dx * ((top + bottom) / 2 - ay) - dy * ((left + right) / 2 - ax)
            reach = (abs(dx) * (bottom - top) + abs(dy) * (right - left)) / 2
            meets = not abs(aside) > reach + slack
        if not meets:
            at = skip(at)
        elif at >= first_leaf(tree):
            break
        else:
            at *= 2
    return at


@inlined
def next_near(
    tree: Tree, at: int, trail: int, x: float, y: float, reach: float
) -> tuple[int, int, int]:
    """The next leaf that may be within reach of a point, or 0; then the `at` and `trail` to go on
    from. Nearer branches come first, so a search that shortens its reach sees few.

    Start at `ROOT` with a trail of 0. It has a bit for each level whose other branch is to come.
    """
    bound = reach * reach * (1 + 1e-9) + 1e-300  # Squares round, and overflow, unlike `hypot`.
    while at:
        leaf, gap = 0, _gap(tree, at, x, y)
        while gap <= bound and tree[uint(at), LEFT] <= tree[uint(at), RIGHT]:
            if at >= first_leaf(tree):
                leaf = at
                break
            one, other = _gap(tree, 2 * at, x, y), _gap(tree, 2 * at + 1, x, y)
            at, gap = 2 * at + int(other < one), lesser(one, other)
            trail = 2 * trail + int(greater(one, other) <= bound)
        while trail and not trail & 1:
            at, trail = at >> 1, trail >> 1
        at, trail = (at ^ 1, trail ^ 1) if trail else (0, 0)
        if leaf:
            return leaf, at, trail
    return 0, 0, 0


@inlined
def _gap(tree: Tree, at: int, x: float, y: float) -> float:
    """The squared distance to a box."""
    left, top, right, bottom = box_of(tree, uint(at))
    dx, dy = greater(greater(left - x, x - right), 0.0), greater(greater(top - y, y - bottom), 0.0)
    return dx * dx + dy * dy
