"""What navigation maps are made from."""

from typing import Annotated

from ecs_keep.core import Component, Vec2
from ecs_keep.core.fields import EVERY_LAYER, BuiltIn, Point, about, default


class NavRegion(Component, BuiltIn):
    """A grid that agents find their way on, centred on its node."""

    size: Annotated[Point, about("The area that it covers.", "u", gt=0)] = default(
        Vec2(640.0, 360.0)
    )
    cell_size: Annotated[float, about("Best a whole share of the tiles' size.", "u", gt=0)] = 16.0
    allow_diagonals: Annotated[bool, about("When off, routes keep to rows and columns.")] = True
    mask: Annotated[int, about("The layers that block it; -1 for all.")] = EVERY_LAYER
    clearance: Annotated[float, about("Also block cell centres this near a wall.", "u", ge=0)] = 0.0
    use_colliders: Annotated[bool, about("Solid colliders block it.")] = True
    use_tile_maps: Annotated[bool, about("Tile maps block it.")] = True


class NavObstacle(Component, BuiltIn):
    """A disc that routes go round. It may move."""

    radius: Annotated[float, about("The size of the disc.", "u", ge=0)] = 16.0
    enabled: Annotated[bool, about("When off, it blocks nothing.")] = True


class NavCost(Component, BuiltIn):
    """A rectangle of ground that is dearer, or cheaper, to cross."""

    size: Annotated[Point, about("The rectangle, centred on the node.", "u", ge=0)] = default(
        Vec2(64.0, 64.0)
    )
    cost: Annotated[float, about("Per unit walked. Plain ground is 1.", gt=0)] = 2.0
    kind: Annotated[str, about("A name, by which a walker can set its own cost.")] = ""
    enabled: Annotated[bool, about("When off, it prices nothing.")] = True


class NavLink(Component, BuiltIn):
    """A way between two points whatever lies between, such as a ladder."""

    start: Annotated[Point, about("Relative to the node.", "u")] = default(Vec2())
    end: Annotated[Point, about("Relative to the node.", "u")] = default(Vec2())
    two_way: Annotated[bool, about("It also leads from `end` to `start`.")] = True
    instant: Annotated[bool, about("Crossing takes no time.")] = False
    cost: Annotated[float | None, about("Of crossing it; None for its length.", "u", ge=0)] = None
    enabled: Annotated[bool, about("When off, no route takes it.")] = True
