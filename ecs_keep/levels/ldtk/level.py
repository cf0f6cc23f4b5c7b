"""Makes the nodes of one LDtk level."""

from pathlib import Path

from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.grids import Lattice, level_draft
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.ldtk.entities import entity_layer, field_values
from ecs_keep.levels.ldtk.project import Project
from ecs_keep.levels.ldtk.tiles import lattice_of, tile_map_layer
from ecs_keep.levels.outlines import Outline
from ecs_keep.levels.rules import Rules
from ecs_keep.levels.sources import beside, color_of, inside

DEFAULT_GRID = 16.0


def read_level(path: Path, name: str | None, rules: Rules) -> Draft:
    with inside(path):
        project = Project(path)
        level = project.level(name)
        rules.check(_names(project, level))
        with inside(f'level "{level.identifier}"'):
            return _level(project, level, rules)


def _names(project: Project, level: model.Level) -> list[str]:
    values = [value for layer in project.layers.values() for value in layer.int_grid_values]
    return [
        *(value.identifier or "" for value in values),
        *(layer.identifier for layer in level.layer_instances),
        *(layer.identifier for layer in project.layers.values()),
        *map(str, sorted(value.value for value in values)),
    ]


def _level(project: Project, level: model.Level, rules: Rules) -> Draft:
    for layer in level.layer_instances:
        if layer.type != "Entities":
            with inside(f'layer "{layer.identifier}"'):
                project.sources.spend_on_grid(layer.columns, layer.rows)
    layers = _background(project, level)
    outlines: list[Outline] = []
    for layer in reversed(level.layer_instances):
        with inside(f'layer "{layer.identifier}"'):
            if layer.type == "Entities":
                layers.append(entity_layer(project, layer, rules, outlines))
            else:
                layers.append(tile_map_layer(project, layer, rules))
    cells = [lattice_of(layer).cell for layer in level.layer_instances]
    area = Lattice(Vec2(), min(cells, default=Vec2(DEFAULT_GRID, DEFAULT_GRID)), 0, 0)
    values = field_values(project, level.field_instances, area)
    properties = Properties(size=(level.px_wid, level.px_hei), values=values, id=level.iid)
    color = color_of(level.bg_color)
    return level_draft(level.identifier, properties, area, color, layers, outlines, project.sources)


def _background(project: Project, level: model.Level) -> list[Draft]:
    if not level.bg_rel_path:
        return []
    picture = beside(project.path, level.bg_rel_path)
    color = project.sources.tint(picture, level.bg_rel_path)
    sprite = Sprite(texture=picture, anchor=(0, 0), size=(level.px_wid, level.px_hei), color=color)
    draft = Draft("background picture", [sprite])
    if level.bg_pos == "Repeat":
        sprite.draw_mode = "tiled"
    elif place := level.bg_place:
        x, y, width, height = place.crop_rect
        sprite.crop = round(x), round(y), max(round(width), 1), max(round(height), 1)
        sprite.size = width * place.scale[0], height * place.scale[1]
        draft.position = Vec2(*place.top_left_px)
    return [draft]
