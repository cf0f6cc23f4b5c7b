"""Moves bodies one after another, sliding each along whatever it meets."""

import math
from typing import NamedTuple

import numpy as np

from ecs_keep.runtime.arrays import Floats, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.kernels.placing import body_box, place_shape
from ecs_keep.systems.physics.kernels.sweep import (
    NO_TOUCH,
    Sweep,
    Touch,
    against_box,
    against_shape,
    precedence,
    sooner,
    swept_box,
)
from ecs_keep.systems.physics.kernels.tiles import cells_in, is_solid, tile_box
from ecs_keep.systems.physics.records import BY_KEYS, FLOATING, MOST_SLIDES, SKIN, Bodies, Walls
from ecs_keep.systems.spatial.kernels.arithmetic import hypot
from ecs_keep.systems.spatial.kernels.transforms import is_under, set_world_position, world_position
from ecs_keep.systems.spatial.kernels.tree import (
    ROOT,
    box_of,
    first_leaf,
    move_leaf,
    next_in_box,
    refit,
    set_leaf,
    skip,
    sort_if_worn,
)
from ecs_keep.systems.spatial.records import ITEM, ORDER, Transforms, Tree

_FLAT_ENOUGH = 0.7  # A normal this upright, about 45 degrees, is floor or ceiling.
_PROBE = 1e-4  # How far a body feels its way into a wall, for an opening.
_AFTER_SHAPES = 1 << 62


class Keys(NamedTuple):
    x: float
    y: float
    across: float
    jump: bool


class _Mover(NamedTuple):
    """One body, and all that may stop it."""

    walls: Walls
    tree: Tree
    layers: Ints
    rows: Ints
    parents: Ints
    row: int
    mask: int
    meets_bodies: bool


@kernel
def move_bodies(
    walls: Walls,
    bodies: Bodies,
    order: Ints,
    tree: Tree,
    transforms: Transforms,
    trails: Floats2,
    direction: tuple[float, float],
    jump: bool,
    dt: float,
    rate: float,
) -> tuple[bool, Ints]:
    """Gives whether any moved, and the watched transforms that did.

    `tree` has a leaf for each body in `order`.
    """
    keys, any_moved = Keys(direction[0], direction[1], np.sign(direction[0]), jump), False
    layers, masks, has_loads = 0, 0, False
    for body in order:
        row = bodies.transform[body]
        layers, masks = layers | bodies.layer_bits[body], masks | bodies.mask_bits[body]
        has_loads |= transforms.watched[row] or transforms.parent[row] >= 0
    collide = bool(layers & masks)
    leaves, moved, count = np.empty(len(order), np.int64), np.empty(len(order), np.int64), 0
    if collide:
        _fit(tree, bodies, transforms, leaves)
    heads = np.full(len(transforms.parent) if has_loads else 0, -2, np.int64)
    links = np.empty(len(order) + len(walls.solids.records) if has_loads else 0, np.int64)
    if has_loads:
        _link_loads(walls, bodies, order, transforms, heads, links)
    for index, body in enumerate(order):
        row, mask = bodies.transform[body], bodies.mask_bits[body]
        parents, meets = transforms.parent, bool(mask & layers)
        mover = _Mover(walls, tree, bodies.layer_bits, bodies.transform, parents, row, mask, meets)
        x, y = world_position(transforms, row)
        trails[body, 0] = 0
        end_x, end_y = _step(mover, bodies, body, x, y, keys, dt, trails[body])
        if not math.isfinite(end_x + end_y):
            end_x, end_y = x, y
        bodies.moved_x[body], bodies.moved_y[body] = (end_x - x) * rate, (end_y - y) * rate
        if end_x == x and end_y == y:
            continue
        set_world_position(transforms, row, end_x, end_y)
        moved[count], count, any_moved = row, count + transforms.watched[row], True
        load = heads[_carrier(transforms, heads, row)] if has_loads else index
        while load >= 0:
            if load >= len(order):
                place_shape(walls.solids, transforms, load - len(order))
            elif collide:
                move_leaf(tree, leaves[load], body_box(bodies, transforms, order[load]))
            load = links[load] if has_loads else -1
    return any_moved, moved[:count]


@subkernel
def _fit(tree: Tree, bodies: Bodies, transforms: Transforms, leaves: Ints) -> None:
    for leaf in range(first_leaf(tree), len(tree)):
        if tree[leaf, ITEM] >= 0:
            set_leaf(tree, leaf, body_box(bodies, transforms, int(tree[leaf, ITEM])))
    refit(tree)
    sort_if_worn(tree)
    for leaf in range(first_leaf(tree), len(tree)):
        if tree[leaf, ITEM] >= 0:
            leaves[int(tree[leaf, ORDER])] = leaf


@subkernel
def _link_loads(
    walls: Walls, bodies: Bodies, order: Ints, transforms: Transforms, heads: Ints, links: Ints
) -> None:
    """List under each topmost body the bodies and solid shapes that go where it goes.

    `heads` starts a list at a body's row, with -1 for its end, and is -2 at any other row.
    """
    for body in order:
        heads[bodies.transform[body]] = -1
    for load in range(len(links)):
        is_body = load < len(order)
        records = walls.solids.records
        row = bodies.transform[order[load]] if is_body else records[load - len(order)]["row"]
        top = _carrier(transforms, heads, row)
        if top >= 0:
            links[load], heads[top] = heads[top], load


@inlined
def _carrier(transforms: Transforms, heads: Ints, row: int) -> int:
    top = -1
    while row >= 0:
        top, row = row if heads[row] != -2 else top, transforms.parent[row]
    return top


@subkernel
def _step(
    mover: _Mover,
    bodies: Bodies,
    body: int,
    x: float,
    y: float,
    keys: Keys,
    dt: float,
    trail: Floats,
) -> tuple[float, float]:
    """Where a body ends up. Its velocity and `grounded` are brought up to date."""
    speed, half_x, half_y = bodies.speed[body], bodies.size_x[body] / 2, bodies.size_y[body] / 2
    across, down, by_keys = bodies.velocity_x[body], bodies.velocity_y[body], bodies.driven_by[body]
    _mark(trail, x, y)
    if bodies.motion_mode[body] == FLOATING:
        if by_keys == BY_KEYS:
            across, down = keys.x * speed, keys.y * speed
        if across or down:
            x, y, _ = _slide(mover, (x, y, half_x, half_y, across * dt, down * dt), False, trail)
    else:
        if by_keys == BY_KEYS:
            across = keys.across * speed
            down = -bodies.jump_speed[body] if bodies.grounded[body] and keys.jump else down
        # The mean speed over the step, so that a jump is as high at any step rate.
        fall = (down + bodies.gravity[body] * dt / 2) * dt
        x, y, _ = _slide(mover, (x, y, half_x, half_y, across * dt, 0.0), False, trail)
        x, y, stopped = _slide(mover, (x, y, half_x, half_y, 0.0, fall), True, trail)
        down = 0.0 if stopped else down + bodies.gravity[body] * dt
        bodies.grounded[body] = stopped and fall > 0
    bodies.velocity_x[body], bodies.velocity_y[body] = across, down
    return x, y


@inlined
def _mark(trail: Floats, x: float, y: float) -> None:
    at = 1 + 2 * int(trail[0])
    trail[0], trail[at], trail[at + 1] = trail[0] + 1, x, y


@subkernel
def _slide(mover: _Mover, sweep: Sweep, lands: bool, trail: Floats) -> tuple[float, float, bool]:
    """Where the body ends up; and with `lands`, whether a floor or a ceiling stopped it."""
    x, y, half_x, half_y, rest_x, rest_y = sweep
    push_x, push_y = 0.0, 0.0  # What an upright wall has taken from the motion.
    for _ in range(MOST_SLIDES):
        sliding = x, y, half_x, half_y, rest_x, rest_y
        t, _, normal_x, normal_y, _ = _first_touch(mover, sliding)
        push = abs(push_x + push_y)
        opening = _opening(mover, sliding, push_x, push_y, min(t, 1.0)) if push else math.inf
        if push * (1 - opening) > _PROBE:
            inward = _PROBE / push
            x, y = x + rest_x * opening + push_x * inward, y + rest_y * opening + push_y * inward
            rest_x = (rest_x + push_x) * (1 - opening) - push_x * inward
            rest_y = (rest_y + push_y) * (1 - opening) - push_y * inward
            push_x, push_y = 0.0, 0.0
            _mark(trail, x, y)
            continue
        if t == math.inf:
            _mark(trail, x + rest_x, y + rest_y)
            return x + rest_x, y + rest_y, False
        x, y, rest_x, rest_y = x + rest_x * t, y + rest_y * t, rest_x * (1 - t), rest_y * (1 - t)
        _mark(trail, x, y)
        if lands and abs(normal_y) > _FLAT_ENOUGH:
            return x, y, True
        into = rest_x * normal_x + rest_y * normal_y
        rest_x, rest_y = rest_x - normal_x * into, rest_y - normal_y * into
        if rest_x * sweep[4] + rest_y * sweep[5] <= 0 or hypot(rest_x, rest_y) <= SKIN:
            break
        is_upright = not (normal_x and normal_y)
        push_x, push_y = (normal_x * into, normal_y * into) if is_upright else (0.0, 0.0)
    return x, y, False


@subkernel
def _opening(mover: _Mover, sweep: Sweep, push_x: float, push_y: float, last: float) -> float:
    """The fraction of a slide along an upright wall at which the body fits a gap that it would
    otherwise pass before the fraction `last`; or infinity."""
    x, y, half_x, half_y, dx, dy = sweep
    in_x, in_y = np.sign(push_x) * _PROBE, np.sign(push_y) * _PROBE
    t = 0.0
    while t < last:
        here_x, here_y = x + dx * t, y + dy * t
        met, _, _, _, wall = _touch(mover, (here_x, here_y, half_x, half_y, in_x, in_y), -1.0)
        if met == math.inf:
            on = here_x + in_x, here_y + in_y, half_x, half_y, dx * (last - t), dy * (last - t)
            return t if _touch(mover, on, -1.0)[0] < math.inf else math.inf
        if push_y:
            clear = ((wall[2] if dx > 0 else wall[0]) - x) / dx
        else:
            clear = ((wall[3] if dy > 0 else wall[1]) - y) / dy
        t = clear if clear > t else math.inf
    return math.inf


@subkernel
def _first_touch(mover: _Mover, sweep: Sweep) -> Touch:
    soonest = _touch(mover, sweep, -1.0)[0]
    if soonest == math.inf:
        return NO_TOUCH
    together = soonest + SKIN / hypot(sweep[4], sweep[5])
    _, on_corner, normal_x, normal_y, wall = _touch(mover, sweep, together)
    return soonest, on_corner, normal_x, normal_y, wall


@subkernel
def _touch(mover: _Mover, sweep: Sweep, together: float) -> Touch:
    """The touch that comes first. Of equals: tiles, colliders, then bodies, each in their order."""
    reach, best, rank, tiles = swept_box(sweep), NO_TOUCH, -1, mover.walls.tiles
    for sheet in tiles.sheets:
        if sheet["layer"] & mover.mask:
            left, top, right, bottom = cells_in(sheet, reach)
            for row in range(top, bottom):
                for column in range(left, right):
                    if is_solid(sheet, tiles.cells, column, row):
                        touch = against_box(sweep, tile_box(sheet, column, row))
                        best = sooner(best, touch, together)
    tree, records, corners = mover.walls.solids
    leaf = next_in_box(tree, ROOT, reach)
    while leaf:
        shape = records[int(tree[leaf, ITEM])]
        if shape["layer"] & mover.mask and not is_under(mover.parents, shape["row"], mover.row):
            touch = against_shape(sweep, shape, corners, box_of(tree, leaf), together)
            best, rank = _ranked(best, rank, touch, shape["rank"], together)
        leaf = next_in_box(tree, skip(leaf), reach)
    tree = mover.tree
    leaf = next_in_box(tree, ROOT, reach) if mover.meets_bodies else 0
    while leaf:
        body = int(tree[leaf, ITEM])
        is_own = is_under(mover.parents, mover.rows[body], mover.row)
        if mover.layers[body] & mover.mask and not is_own:
            touch = against_box(sweep, box_of(tree, leaf))
            best, rank = _ranked(
                best, rank, touch, _AFTER_SHAPES + int(tree[leaf, ORDER]), together
            )
        leaf = next_in_box(tree, skip(leaf), reach)
    return best


@inlined
def _ranked(best: Touch, rank: int, touch: Touch, own: int, together: float) -> tuple[Touch, int]:
    ours, theirs = precedence(touch, together), precedence(best, together)
    return (touch, own) if ours < theirs or (ours == theirs and own < rank) else (best, rank)
