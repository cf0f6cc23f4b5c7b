"""What a level editor says about a thing."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

from ecs_keep.core import Component, Vec2
from ecs_keep.core.fields import BuiltIn, Point, about, default
from ecs_keep.core.frozen_map import FrozenMap

Shape: TypeAlias = Literal[
    "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile", "text"
]


class Properties(Component, BuiltIn):
    """The outline and custom fields of an entity, object, layer or level from LDtk or Tiled."""

    size: Annotated[Point, about("Its width and height in the editor.", "u", ge=0)] = default(
        Vec2()
    )
    shape: Annotated[Shape, about("The kind of outline.")] = "rectangle"
    values: Annotated[Mapping[str, Any], about("The custom fields, by name.")] = default(
        FrozenMap()
    )
    id: Annotated[str, about("LDtk's `iid`, or Tiled's id.")] = ""
