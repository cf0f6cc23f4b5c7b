"""What the kernels of the senses are given."""

from typing import NamedTuple


class Eye(NamedTuple):
    x: float
    y: float
    facing: float
    range: float
    half_angle: float
    mask: int
    row: int
    """Its own shapes hide nothing from it."""
