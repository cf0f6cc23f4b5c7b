"""Who is in which area, and what covers a point.

Each fills `found` as far as it has room, and says how much room it needed.
"""

import math

from ecs_keep.runtime.arrays import Floats, Floats2, Ints, Ints2
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.kernels.geometry import depth, meets_disc_on, overlap
from ecs_keep.systems.physics.kernels.placing import body_box, shape_as_box
from ecs_keep.systems.physics.kernels.sweep import against_shape
from ecs_keep.systems.physics.records import (
    AGENT,
    AGENT_LAYER,
    BODY,
    COLLIDER,
    MOVES_NONE,
    OUTLINE,
    SKIN,
    Shape,
    Shapes,
    Walkers,
)
from ecs_keep.systems.spatial.kernels.transforms import world_position
from ecs_keep.systems.spatial.kernels.tree import (
    ROOT,
    Box,
    box_of,
    boxes_meet,
    next_in_box,
    skip,
    union,
)
from ecs_keep.systems.spatial.records import ITEM, Transforms


@inlined
def _note(found: Ints2, count: int, area: int, row: int, kind: int, passed: bool) -> int:
    if count < len(found):
        found[count, 0], found[count, 1], found[count, 2], found[count, 3] = area, row, kind, passed
    return count + 1


@kernel
def colliders_in_areas(
    solids: Shapes, solid_slots: Ints, areas: Shapes, area_slots: Ints, found: Ints2
) -> int:
    """The rows of each area and collider in it, where either is in one of these slots."""
    count = _pairs(areas, area_slots, solids, True, found, 0)
    count = _pairs(areas, area_slots, areas, True, found, count)
    count = _pairs(areas, area_slots, areas, False, found, count)
    return _pairs(solids, solid_slots, areas, False, found, count)


@subkernel
def _pairs(
    ones: Shapes, slots: Ints, others: Shapes, are_areas: bool, found: Ints2, count: int
) -> int:
    for slot in slots:
        one = ones.records[slot]
        box = box_of(ones.tree, one["leaf"])
        leaf = next_in_box(others.tree, ROOT, box) if box[0] <= box[2] else 0
        while leaf:
            other = others.records[int(others.tree[leaf, ITEM])]
            if are_areas and _is_in(one, ones.corners, other, others.corners):
                count = _note(found, count, one["row"], other["row"], COLLIDER, False)
            elif not are_areas and _is_in(other, others.corners, one, ones.corners):
                count = _note(found, count, other["row"], one["row"], COLLIDER, False)
            leaf = next_in_box(others.tree, skip(leaf), box)
    return count


@subkernel
def _is_in(area: Shape, area_corners: Floats2, shape: Shape, corners: Floats2) -> bool:
    if shape["kind"] == OUTLINE or shape["row"] == area["row"] or not shape["layer"] & area["mask"]:
        return False
    return overlap(area, area_corners, shape, corners)


@kernel
def walkers_in_areas(
    areas: Shapes,
    walkers: Walkers,
    scratch: Shapes,
    transforms: Transforms,
    trails: Floats2,
    dt: float,
    found: Ints2,
) -> int:
    """The rows of each area and walker in it, its kind, and whether it only passed through."""
    (tree, records, corners), (bodies, body_rows, agents, agent_rows), count = areas, walkers, 0
    for body in body_rows:
        row, box = bodies.transform[body], body_box(bodies, transforms, body)
        half_x, half_y = bodies.size_x[body] / 2, bodies.size_y[body] / 2
        reach = union(box, _trail_box(trails[body], half_x, half_y))
        leaf = next_in_box(tree, ROOT, reach)
        while leaf:
            area = records[int(tree[leaf, ITEM])]
            if area["mask"] & bodies.layer_bits[body] and area["row"] != row:
                shape_as_box(scratch, box)
                bounds = box_of(tree, leaf)
                is_in = boxes_meet(bounds, box) and overlap(
                    area, corners, scratch.records[0], scratch.corners
                )
                if is_in or _crossed(area, corners, bounds, trails[body], half_x, half_y):
                    count = _note(found, count, area["row"], row, BODY, not is_in)
            leaf = next_in_box(tree, skip(leaf), reach)
    for agent in agent_rows:
        row, radius = agents.transform[agent], agents.radius[agent]
        x, y = world_position(transforms, row)
        back = 0.0 if agents.moves[agent] == MOVES_NONE else dt
        from_x, from_y = x - agents.velocity_x[agent] * back, y - agents.velocity_y[agent] * back
        left, top, right, bottom = min(x, from_x), min(y, from_y), max(x, from_x), max(y, from_y)
        reach = left - radius, top - radius, right + radius, bottom + radius
        leaf = next_in_box(tree, ROOT, reach)
        while leaf:
            area = records[int(tree[leaf, ITEM])]
            if area["mask"] & AGENT_LAYER and area["row"] != row:
                is_in = depth(area, corners, x, y) + radius > SKIN
                if is_in or meets_disc_on(area, corners, (from_x, from_y, x, y), radius):
                    count = _note(found, count, area["row"], row, AGENT, not is_in)
            leaf = next_in_box(tree, skip(leaf), reach)
    return count


@inlined
def _trail_box(trail: Floats, half_x: float, half_y: float) -> Box:
    box = math.inf, math.inf, -math.inf, -math.inf
    for at in range(1, 1 + 2 * int(trail[0]), 2):
        x, y = trail[at], trail[at + 1]
        box = union(box, (x - half_x, y - half_y, x + half_x, y + half_y))
    return box


@subkernel
def _crossed(
    area: Shape, corners: Floats2, bounds: Box, trail: Floats, half_x: float, half_y: float
) -> bool:
    for at in range(1, 2 * int(trail[0]) - 1, 2):
        x, y = trail[at], trail[at + 1]
        sweep = x, y, half_x, half_y, trail[at + 2] - x, trail[at + 3] - y
        if against_shape(sweep, area, corners, bounds, -1.0)[0] < math.inf:
            return True
    return False


@kernel
def covering(
    solids: Shapes,
    areas: Shapes,
    walkers: Walkers,
    transforms: Transforms,
    x: float,
    y: float,
    found: Ints2,
) -> int:
    """The rows, in the second column, whose collider, outline or body covers a point."""
    count, point = 0, (x, y, x, y)
    for tree, records, corners in (solids, areas):
        leaf = next_in_box(tree, ROOT, point)
        while leaf:
            shape = records[int(tree[leaf, ITEM])]
            if depth(shape, corners, x, y) >= -SKIN:
                count = _note(found, count, -1, shape["row"], COLLIDER, False)
            leaf = next_in_box(tree, skip(leaf), point)
    for body in walkers.body_rows:
        if boxes_meet(body_box(walkers.bodies, transforms, body), point):
            count = _note(found, count, -1, walkers.bodies.transform[body], BODY, False)
    return count
