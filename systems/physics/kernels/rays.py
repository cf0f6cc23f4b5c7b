"""Lines of sight, and what a ray hits first."""

import math

from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.kernels.geometry import (
    NO_CONTACT,
    Contact,
    Line,
    enter_circle,
    first_contact,
    holds,
    point_along,
)
from ecs_keep.systems.physics.kernels.placing import body_box, shape_as_box
from ecs_keep.systems.physics.kernels.tiles import first_tile, tile_box
from ecs_keep.systems.physics.records import AGENT_LAYER, SKIN, Shape, Shapes, Walkers, Walls
from ecs_keep.systems.spatial.kernels.arithmetic import hypot
from ecs_keep.systems.spatial.kernels.points import beats, distance_to
from ecs_keep.systems.spatial.kernels.transforms import is_under, world_position
from ecs_keep.systems.spatial.kernels.tree import (
    ROOT,
    Box,
    box_of,
    boxes_meet,
    next_near,
    next_on_line,
    skip,
    union,
)
from ecs_keep.systems.spatial.records import ITEM, LEFT, TOP, Transforms, Tree

_LONG = 1e5
"""A longer line is first cut down to where the walls are, or its fractions would be too coarse."""

Hit = tuple[Contact, int]
"""With the row of what was hit."""


@inlined
def hides(shape: Shape, mask: int, asker: int) -> bool:
    return bool(shape["hides"] and shape["layer"] & mask and shape["row"] != asker)


@subkernel
def is_clear(
    walls: Walls, ax: float, ay: float, bx: float, by: float, mask: int, asker: int
) -> bool:
    """Is a line free of walls, but for those of the row `asker` and those that hold an end?"""
    # Always traced the same way round, so that rounding cannot make sight one-sided.
    line = (ax, ay, bx, by) if (ax, ay) < (bx, by) else (bx, by, ax, ay)
    if abs(bx - ax) + abs(by - ay) > _LONG:
        line = _cut(line, _bounds(walls))
    for index in range(len(walls.tiles.sheets)):
        layer = walls.tiles.sheets[index]["layer"]
        if layer & mask and first_tile(walls.tiles, index, mask, line)[1] >= 0:
            return False
    (ax, ay, bx, by), (tree, records, corners) = line, walls.solids
    leaf = next_on_line(tree, ROOT, ax, ay, bx, by)
    while leaf:
        shape = records[int(tree[leaf, ITEM])]
        if (
            hides(shape, mask, asker)
            and first_contact(shape, corners, line)[0] < math.inf
            and not (holds(shape, corners, ax, ay) or holds(shape, corners, bx, by))
        ):
            return False
        leaf = next_on_line(tree, skip(leaf), ax, ay, bx, by)
    return True


@kernel
def can_see(
    walls: Walls, ax: float, ay: float, bx: float, by: float, mask: int, asker: int
) -> bool:
    return is_clear(walls, ax, ay, bx, by, mask, asker)


@kernel
def nearest_seen(
    walls: Walls, tree: Tree, x: float, y: float, asker: int, mask: int, reach: float
) -> int:
    """The closest other row of a group's tree that is within reach and in the clear, or -1."""
    best, at, trail = 0, ROOT, 0
    while at:
        leaf, at, trail = next_near(tree, at, trail, x, y, reach)
        if leaf and tree[leaf, ITEM] != asker:
            distance = distance_to(tree, leaf, x, y)
            if beats(tree, leaf, distance, best, reach) and is_clear(
                walls, x, y, tree[leaf, LEFT], tree[leaf, TOP], mask, asker
            ):
                best, reach = leaf, distance
    return int(tree[best, ITEM]) if best else -1


@kernel
def first_hit(
    walls: Walls,
    walkers: Walkers,
    scratch: Shapes,
    transforms: Transforms,
    line: Line,
    mask: int,
    hits_walkers: bool,
    ignored: Ints,
) -> tuple[int, float, float, float, float]:
    """The row of what a ray hits first, or -1; the point; and the normal.

    It passes through the `ignored` rows, all under them, and any shape that holds its start.
    """
    if abs(line[2] - line[0]) + abs(line[3] - line[1]) > _LONG:
        bounds = _bounds(walls)
        line = _cut(line, _with_walkers(bounds, walkers, transforms) if hits_walkers else bounds)
    best, row = NO_CONTACT, -1
    for index, sheet in enumerate(walls.tiles.sheets):
        if sheet["layer"] & mask and not _is_ignored(transforms, sheet["row"], ignored):
            contact, wall = first_tile(walls.tiles, index, mask, line)
            owner = walls.tiles.sheets[wall]["row"]
            if contact[0] < best[0] and not _is_ignored(transforms, owner, ignored):
                best, row = contact, owner
    (ax, ay, bx, by), (tree, records, corners), rank = line, walls.solids, -1
    leaf = next_on_line(tree, ROOT, ax, ay, bx, by)
    while leaf:
        shape = records[int(tree[leaf, ITEM])]
        if shape["layer"] & mask and (hits_walkers or shape["hides"]):
            contact = first_contact(shape, corners, line)
            if (
                (contact[0], shape["rank"]) < (best[0], rank)
                and not holds(shape, corners, ax, ay)
                and not _is_ignored(transforms, shape["row"], ignored)
            ):
                best, row, rank = contact, shape["row"], shape["rank"]
        leaf = next_on_line(tree, skip(leaf), ax, ay, bx, by)
    if hits_walkers:
        best, row = _hit_body(walkers, scratch, transforms, line, mask, ignored, (best, row))
    if hits_walkers and mask & AGENT_LAYER:
        best, row = _hit_agent(walkers, transforms, line, ignored, (best, row))
    x, y = point_along(line, min(best[0], 1.0))
    return row, x, y, best[1], best[2]


@subkernel
def _hit_body(
    walkers: Walkers,
    scratch: Shapes,
    transforms: Transforms,
    line: Line,
    mask: int,
    ignored: Ints,
    best: Hit,
) -> Hit:
    bodies, reach, shape = walkers.bodies, _box_round(line), scratch.records[0]
    for body in walkers.body_rows:
        box, row = body_box(bodies, transforms, body), bodies.transform[body]
        if bodies.layer_bits[body] & mask and boxes_meet(box, reach):
            shape_as_box(scratch, box)
            contact = first_contact(shape, scratch.corners, line)
            if (
                contact[0] < best[0][0]
                and not holds(shape, scratch.corners, line[0], line[1])
                and not _is_ignored(transforms, row, ignored)
            ):
                best = contact, row
    return best


@subkernel
def _hit_agent(
    walkers: Walkers, transforms: Transforms, line: Line, ignored: Ints, best: Hit
) -> Hit:
    agents, reach = walkers.agents, _box_round(line)
    for agent in walkers.agent_rows:
        row, radius = agents.transform[agent], agents.radius[agent]
        x, y = world_position(transforms, row)
        if boxes_meet((x - radius, y - radius, x + radius, y + radius), reach):
            contact = enter_circle(x, y, radius, line)
            if (
                contact[0] < best[0][0]
                and radius - hypot(x - line[0], y - line[1]) <= SKIN
                and not _is_ignored(transforms, row, ignored)
            ):
                best = contact, row
    return best


@subkernel
def _is_ignored(transforms: Transforms, row: int, ignored: Ints) -> bool:
    at = 0
    while at < len(ignored) and not is_under(transforms.parent, row, ignored[at]):
        at += 1
    return at < len(ignored)


@inlined
def _box_round(line: Line) -> Box:
    ax, ay, bx, by = line
    return min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)


@subkernel
def _bounds(walls: Walls) -> Box:
    bounds = box_of(walls.solids.tree, ROOT)
    for sheet in walls.tiles.sheets:
        last = tile_box(sheet, sheet["columns"] - 1, sheet["rows"] - 1)
        bounds = union(bounds, union(tile_box(sheet, 0, 0), last))
    return bounds


@subkernel
def _with_walkers(bounds: Box, walkers: Walkers, transforms: Transforms) -> Box:
    for body in walkers.body_rows:
        bounds = union(bounds, body_box(walkers.bodies, transforms, body))
    for agent in walkers.agent_rows:
        x, y = world_position(transforms, walkers.agents.transform[agent])
        radius = walkers.agents.radius[agent]
        bounds = union(bounds, (x - radius, y - radius, x + radius, y + radius))
    return bounds


@subkernel
def _cut(line: Line, box: Box) -> Line:
    """The part of a line that is abreast of a box, along the axis that it mostly follows."""
    ax, ay, bx, by = line
    if box[0] > box[2]:
        return ax, ay, ax, ay
    if abs(bx - ax) >= abs(by - ay):
        return _cut_across(line, box[0] - 1, box[2] + 1)
    ay, ax, by, bx = _cut_across((ay, ax, by, bx), box[1] - 1, box[3] + 1)
    return ax, ay, bx, by


@subkernel
def _cut_across(line: Line, low: float, high: float) -> Line:
    ax, ay, bx, by = line
    slope = (by / 2 - ay / 2) / (bx / 2 - ax / 2)  # Halved, as the whole may overflow.
    start, end = min(max(ax, low), high), min(max(bx, low), high)
    x, y = (ax, ay) if abs(ax - start) <= abs(bx - start) else (bx, by)
    return (
        start,
        ay if start == ax else y + (start - x) * slope,
        end,
        by if end == bx else y + (end - x) * slope,
    )
