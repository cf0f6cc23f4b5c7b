"""Brings shapes to where their nodes stand."""

import math

from ecs_keep.runtime.arrays import Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.records import (
    CIRCLE,
    OWN_X,
    OWN_Y,
    POLYGON,
    Bodies,
    Shape,
    Shapes,
    X,
    Y,
)
from ecs_keep.systems.spatial.kernels.transforms import placement, world_position
from ecs_keep.systems.spatial.kernels.tree import NOWHERE, Box, first_leaf, move_leaf, sort_if_worn
from ecs_keep.systems.spatial.records import ITEM, Transforms


@kernel
def place_shapes(shapes: Shapes, transforms: Transforms, slots: Ints) -> int:
    """Put first in `slots` the stretched circles that lack corners, and say how many."""
    lacking = 0
    for slot in slots:
        if not place_shape(shapes, transforms, slot):
            slots[lacking] = slot
            lacking += 1
    if sort_if_worn(shapes.tree):
        for leaf in range(first_leaf(shapes.tree), len(shapes.tree)):
            shapes.records[int(shapes.tree[leaf, ITEM])]["leaf"] = leaf
    return lacking


@subkernel
def place_shape(shapes: Shapes, transforms: Transforms, slot: int) -> bool:
    """A circle that is stretched unevenly becomes a polygon. False if it has no corners for it."""
    shape, corners = shapes.records[slot], shapes.corners
    if shape["row"] < 0 or not transforms.shown[shape["row"]]:
        move_leaf(shapes.tree, shape["leaf"], NOWHERE)
        return True
    x, y, rotation, scale_x, scale_y = placement(transforms, shape["row"])
    if shape["own_radius"]:
        shape["kind"] = CIRCLE if abs(scale_x) == abs(scale_y) else POLYGON
    if shape["kind"] == CIRCLE:
        radius = shape["own_radius"] * abs(scale_x)
        shape["x"], shape["y"], shape["radius"], shape["is_box"] = x, y, radius, False
        move_leaf(shapes.tree, shape["leaf"], (x - radius, y - radius, x + radius, y + radius))
        return True
    cos, sin = (math.cos(rotation), math.sin(rotation)) if rotation else (1.0, 0.0)
    left, top, right, bottom = NOWHERE
    for at in range(shape["first"], shape["end"]):
        dx, dy = corners[at, OWN_X] * scale_x, corners[at, OWN_Y] * scale_y
        if rotation:
            dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        corners[at, X], corners[at, Y] = x + dx, y + dy
        left, right = min(left, x + dx), max(right, x + dx)
        top, bottom = min(top, y + dy), max(bottom, y + dy)
    shape["is_box"] = _is_box(shape, corners, (left, top, right, bottom))
    move_leaf(shapes.tree, shape["leaf"], (left, top, right, bottom))
    return bool(shape["first"] < shape["end"])


@inlined
def box_corner(box: Box, number: int) -> tuple[float, float]:
    """Clockwise from the top left."""
    return box[2] if 1 <= number <= 2 else box[0], box[3] if 2 <= number <= 3 else box[1]


@subkernel
def _is_box(shape: Shape, corners: Floats2, box: Box) -> bool:
    if shape["kind"] != POLYGON or shape["end"] - shape["first"] != 5:
        return False
    matching = 0
    for number in range(4):
        at = shape["first"] + number
        matching += (corners[at, X], corners[at, Y]) == box_corner(box, number)
    return matching == 4


@subkernel
def shape_as_box(scratch: Shapes, box: Box) -> None:
    """Make the one shape of `scratch` a box."""
    for number in range(5):
        scratch.corners[number, X], scratch.corners[number, Y] = box_corner(box, number)


@inlined
def body_box(bodies: Bodies, transforms: Transforms, body: int) -> Box:
    x, y = world_position(transforms, bodies.transform[body])
    across, down = bodies.size_x[body] / 2, bodies.size_y[body] / 2
    return x - across, y - down, x + across, y + down
