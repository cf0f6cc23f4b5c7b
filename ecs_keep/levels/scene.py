"""A level as a scene, with a walker who goes where you click."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ecs_keep.assets.cache import read_bytes
from ecs_keep.components import Camera, Confiner, NavAgent, Properties, Sprite, Vec2
from ecs_keep.core import KeepError, Node, hierarchy
from ecs_keep.levels.loading import load_ldtk, load_tiled
from ecs_keep.levels.rules import Rules
from ecs_keep.systems.navigation import map_of
from ecs_keep.verbs import walk_to
from ecs_keep.world import World

_EDITORS = {
    **dict.fromkeys((".ldtk", ".ldtkl"), "LDtk"),
    # A tileset or a template is refused best by the loader, which can say what it is.
    **dict.fromkeys((".tmx", ".tmj", ".xml", ".tsx", ".tsj", ".tx", ".tj"), "Tiled"),
}
_START_NAMES = re.compile("player|hero|start|spawn", re.IGNORECASE)
_VIEW_CELLS = Vec2(48.0, 27.0)
_CELLS_A_SECOND = 8
_WALKER_COLOR, _RIM_COLOR = (255, 214, 64), (40, 28, 20)


def is_level(path: Path) -> bool:
    """Is this a file of LDtk's or Tiled's, and not a world file?"""
    return _editor(path) is not None


def level_scene(
    path: str | os.PathLike[str], solid: Iterable[str] = (), level: str | None = None
) -> Callable[[World], None]:
    """A scene function that loads the level, and adds the walker and a camera."""
    file, names = Path(path).absolute(), [solid] if isinstance(solid, str) else list(solid)

    def build(world: World) -> None:
        if _editor(file) == "LDtk":
            root = load_ldtk(world, file, level, names)
        elif level is None:
            root = load_tiled(world, file, names)
        else:
            raise KeepError(f"{file}: a Tiled map is a single level, so there is none to choose.")
        _add_walker(world, root)

    return build


def solid_names(path: Path, level: str | None = None) -> list[str]:
    """All that `solid` may name in a level."""
    from ecs_keep.levels.ldtk import read_level
    from ecs_keep.levels.tiled import read_map

    rules = Rules((), None)
    if _editor(path) == "LDtk":
        read_level(path, level, rules)
    else:
        read_map(path, rules)
    return rules.choices


def _editor(path: Path) -> str | None:
    if path.suffix.lower() != ".json":
        return _EDITORS.get(path.suffix.lower())
    data = read_bytes(path)
    if b'"jsonVersion"' in data:
        return "LDtk"
    return "Tiled" if b'"tilewidth"' in data and b'"orientation"' in data else None


def _add_walker(world: World, root: Node) -> None:
    nav_map = map_of(root)
    baked = nav_map.refresh()
    frame = nav_map.frame
    cell = min(frame.cell_width, frame.cell_height)
    size = Vec2(frame.cell_width * frame.columns, frame.cell_height * frame.rows)
    middle = Vec2(frame.left, frame.top) + size / 2
    marks = (node for node in hierarchy.descendants(root) if _marks_start(node))
    column, row = nav_map.cell_at(next((node.global_position for node in marks), middle))
    rows, columns = np.nonzero(baked.cells[1:-1, 1:-1] == 0)
    if rows.size:
        nearest = np.argmin(np.hypot(columns - column, rows - row))
        column, row = int(columns[nearest]), int(rows[nearest])

    walker = world.spawn(
        "walker",
        Sprite(size=(cell * 0.75, cell * 0.75), color=_RIM_COLOR),
        NavAgent(speed=_CELLS_A_SECOND * cell, arrive_distance=0, allow_partial=True, nav_map=root),
        position=nav_map.cell_center(column, row),
    )
    face = Sprite(size=(cell * 0.5, cell * 0.5), color=_WALKER_COLOR, sort_layer=1)
    world.spawn("face", face, parent=walker)
    _add_camera(world, walker, middle, size, _VIEW_CELLS * max(cell, 16))

    def click_to_walk(world: World) -> None:
        if world.input.held("click") or world.input.pressed("click"):
            walk_to(world.find("walker"), world.input.pointer)

    world.add_system(click_to_walk)


def _marks_start(node: Node) -> bool:
    is_thing = Properties in node and node.parent is not None and node.parent.parent is not None
    return is_thing and any(map(_START_NAMES.search, (node.name, *node.groups)))


def _add_camera(world: World, walker: Node, middle: Vec2, size: Vec2, view: Vec2) -> None:
    """Show a small level whole, and follow the walker round a large one."""
    if size.x <= view.x and size.y <= view.y:
        camera = Camera(scaling="letterbox", width=size.x, extent=size.y)
        world.spawn("camera", camera, position=middle)
    else:
        world.spawn(
            "camera", Camera(scaling="letterbox", width=view.x, extent=view.y), parent=walker
        )
        world.spawn("bounds", Confiner(bounds=size), position=middle)
