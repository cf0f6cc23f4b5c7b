"""Makes the nodes of one LDtk level."""

import itertools
import math
from pathlib import Path

from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.grids import Lattice, level_draft
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.ldtk.entities import entity_layer, entity_names, field_values
from ecs_keep.levels.ldtk.project import Project
from ecs_keep.levels.ldtk.tiles import lattice_of, tile_map_layer
from ecs_keep.levels.outlines import Outline
from ecs_keep.levels.rules import Rules
from ecs_keep.levels.sources import beside, color_of, inside

DEFAULT_GRID = 16.0


def read_level(path: Path, name: str | None, rules: Rules, in_world: bool = False) -> Draft:
    with inside(path):
        project = Project(path)
        level = project.level(name, in_world)
        rules.check(_names(project, level))
        with inside(f'level "{level.identifier}"'):
            root = _level(project, level, rules)
    root.position = project.origin
    return root


def _names(project: Project, level: model.Level) -> list[str]:
    values = [value for layer in project.layers.values() for value in layer.int_grid_values]
    layers = level.layer_instances
    tilesets = dict.fromkeys(layer.tileset_uid for layer in layers)
    return [
        *(value.identifier or "" for value in values),
        *(layer.identifier for layer in level.layer_instances),
        *(layer.identifier for layer in project.layers.values()),
        *map(str, sorted(value.value for value in values)),
        *(name for layer in layers for one in layer.entity_instances for name in entity_names(one)),
        *(tag for uid in tilesets for tags in project.tags(uid).values() for tag in tags),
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
        if size := project.sources.picture_size(picture):
            return _repeated(level, picture, size) or [draft]
    elif place := level.bg_place:
        x, y, width, height = place.crop_rect
        sprite.crop = round(x), round(y), max(round(width), 1), max(round(height), 1)
        sprite.size = width * place.scale[0], height * place.scale[1]
        draft.position = Vec2(*place.top_left_px)
    return [draft]


def _repeated(level: model.Level, picture: Path, size: tuple[int, int]) -> list[Draft]:
    """A sprite repeats from its corner, so the cut pictures along two edges are sprites too."""
    across = _runs(level.px_wid, size[0], level.bg_pivot_x)
    down = _runs(level.px_hei, size[1], level.bg_pivot_y)
    drafts = []
    for (x, width, left), (y, height, top) in itertools.product(across, down):
        crop = (left, top, size[0] - left, size[1] - top) if left or top else None
        sprite = Sprite(
            texture=picture, crop=crop, anchor=(0, 0), size=(width, height), draw_mode="tiled"
        )
        drafts.append(Draft("background picture", [sprite], Vec2(float(x), float(y))))
    return drafts


def _runs(length: int, side: int, pivot: float) -> list[tuple[int, int, int]]:
    """Each run's start, length and start in the picture. One copy's pivot lies on the level's."""
    first = math.floor((length - side) * pivot) % side
    runs = (0, min(first, length), side - first), (first, length - first, 0)
    return [run for run in runs if run[1] > 0]
