"""LDtk's entities and custom fields."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ecs_keep.components.properties import Properties, Shape
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Vec2
from ecs_keep.levels.drafts import Draft, Reference
from ecs_keep.levels.grids import Lattice
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.ldtk.project import Project
from ecs_keep.levels.ldtk.tiles import lattice_of
from ecs_keep.levels.outlines import Outline, give_ground, hide
from ecs_keep.levels.rules import Rules
from ecs_keep.levels.sources import check_value, color_of, inside, multiply

_UNDEFINED = model.EntityDef(uid=-1)


def entity_layer(
    project: Project, layer: model.Layer, rules: Rules, outlines: list[Outline]
) -> Draft:
    """A node with the entities under it. Those that shape the ground are added to `outlines`."""
    draft, lattice = Draft(layer.identifier, []), lattice_of(layer)
    for entity in layer.entity_instances:
        definition = project.entities.get(entity.def_uid, _UNDEFINED)
        shape: Shape = "ellipse" if definition.render_mode == "Ellipse" else "rectangle"
        with inside(f'entity "{entity.identifier}" at {entity.px[0]:g}, {entity.px[1]:g}'):
            values = field_values(project, entity.field_instances, lattice)
            sprites = _sprites(project, entity, definition, layer.opacity)
        size = Vec2(entity.width, entity.height)
        properties = Properties(size=size, shape=shape, values=values, id=entity.iid)
        to_center = Vec2((0.5 - entity.pivot[0]) * size.x, (0.5 - entity.pivot[1]) * size.y)
        center = lattice.corner + entity.px + to_center
        groups = tuple(dict.fromkeys((entity.identifier, *entity.tags)))
        thing = Draft(entity.identifier, [properties, *sprites], center, groups=groups)
        ground = rules.of([layer.identifier, *entity_names(entity)])
        outlines += give_ground(thing, properties, (), layer.identifier, ground)
        draft.children.append(thing)
    if not layer.visible:
        hide(draft)
    return draft


def entity_names(entity: model.Entity) -> list[str]:
    """What `solid` and `costs` may call it."""
    tags = (f"tag:{tag}" for tag in entity.tags)
    return [f"class:{entity.identifier}", f"name:{entity.identifier}", *tags]


def field_values(
    project: Project, fields: Iterable[model.CustomField], lattice: Lattice
) -> dict[str, Any]:
    values = {}
    for field in fields:
        with inside(f'field "{field.identifier}"'):
            kind = field.type.removeprefix("Array<").removesuffix(">")
            values[field.identifier] = _value(project, kind, check_value(field.value), lattice)
    return values


def _value(project: Project, kind: str, value: Any, lattice: Lattice) -> Any:
    if value is None:
        return None
    if isinstance(value, list):
        return [_value(project, kind, item, lattice) for item in value]
    match kind:
        case "Float":
            return msgspec.convert(value, float)
        case "Color":
            return color_of(value)
        case "Point":
            point = msgspec.convert(value, model.GridPoint, strict=False)
            middle = Vec2(point.cx + 0.5, point.cy + 0.5) * lattice.cell.x
            return project.origin + lattice.corner + middle
        case "EntityRef":
            target = msgspec.convert(value, model.EntityRef)
            level = project.level_names.get(target.level_iid)
            return Reference(target.entity_iid, {"level": level, "id": target.entity_iid})
    return value


def _sprites(
    project: Project, entity: model.Entity, definition: model.EntityDef, opacity: float
) -> list[Sprite]:
    """The entity's picture, if it has one. The editor's boxes and icons are only markers."""
    tile = entity.tile
    if tile is None or (picture := project.tileset(tile.tileset_uid)[0]) is None:
        return []
    box, mode = Vec2(entity.width, entity.height), definition.tile_render_mode
    if not (box.x and box.y):
        return []
    pivot, whole = Vec2(*entity.pivot), Vec2(float(tile.w), float(tile.h))
    part, size = _fit(mode, whole, box)
    x, y = (min(max(pivot[axis], 0), 1) * (whole[axis] - part[axis]) for axis in (0, 1))
    tint = project.sources.tint(picture, entity.identifier)
    sprite = Sprite(
        texture=picture,
        crop=(tile.x + round(x), tile.y + round(y), max(round(part.x), 1), max(round(part.y), 1)),
        size=size,
        anchor=[pivot[axis] + (0.5 - pivot[axis]) * box[axis] / size[axis] for axis in (0, 1)],
        color=multiply(tint, opacity=opacity * definition.tile_opacity),
        draw_mode="tiled" if mode == "Repeat" else "stretch",
    )
    return [sprite]


def _fit(mode: str, whole: Vec2, box: Vec2) -> tuple[Vec2, Vec2]:
    """How much of a picture shows in an entity's box, and the size at which that is drawn."""
    scales = box.x / whole.x, box.y / whole.y
    match mode:
        case "FitInside":
            return whole, whole * min(scales)
        case "Cover":
            return box / max(scales), box
        case "FullSizeCropped":
            part = Vec2(*map(min, whole, box))
            return part, part
        case "FullSizeUncropped":
            return whole, whole
    return whole, box
