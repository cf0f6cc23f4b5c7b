"""Keeps a view inside a confiner."""

from ecs_keep.runtime.jit import inlined, kernel
from ecs_keep.systems.spatial.kernels.transforms import world_position
from ecs_keep.systems.spatial.records import Transforms


@kernel
def confined(
    transforms: Transforms,
    row: int,
    bounds: tuple[float, float],
    point: tuple[float, float],
    view_size: tuple[float, float],
) -> tuple[bool, float, float]:
    """Whether a point is in the bounds round that row, and then the middle of the view."""
    middle_x, middle_y = world_position(transforms, row)
    x, y = point[0] - middle_x, point[1] - middle_y
    return (
        abs(x) <= bounds[0] / 2 and abs(y) <= bounds[1] / 2,
        float(middle_x + within(x, bounds[0] - view_size[0])),
        float(middle_y + within(y, bounds[1] - view_size[1])),
    )


@inlined
def within(offset: float, span: float) -> float:
    """The nearest offset from the middle of a span that is inside it. `clamp` would lose -0."""
    half = span / 2 if span > 0 else 0.0
    return -half if offset < -half else half if offset > half else offset
