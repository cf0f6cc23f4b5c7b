"""Puts a level into a world: all of it, or nothing."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from ecs_keep.core import FileName, KeepError, LoadError, Node, as_text, checked, checker
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.levels.drafts import Draft, check, spawn
from ecs_keep.levels.rules import Rules
from ecs_keep.world import World


def load_ldtk(
    world: World,
    path: str | os.PathLike[str],
    level: str | None = None,
    solid: Iterable[str | int] = (),
    costs: Mapping[str, float] | Mapping[int, float] | Mapping[str | int, float] | None = None,
    in_world: bool = False,
) -> Node:
    """Spawn one level of an LDtk project, the first by default, and return its root node.

    `solid` names the IntGrid values (by identifier or number) and layers that block, or is like
    "class:Rock" for entities and "tag:wall" for tiles too. `costs` maps such names to the cost of
    walking there. With `in_world` the level stands at its place among the others.
    """
    from ecs_keep.levels.ldtk import read_level

    name = None if level is None else as_text(level, "load_ldtk: level")
    rules = Rules(solid, costs)
    return _load(world, path, lambda file: read_level(file, name, rules, bool(in_world)))


def load_tiled(
    world: World,
    path: str | os.PathLike[str],
    solid: Iterable[str] = (),
    costs: Mapping[str, float] | None = None,
    tile_shapes: bool = False,
) -> Node:
    """Spawn an orthogonal Tiled map, in XML or JSON, and return its root node.

    `solid` names the layers that block, or properties that are true of the tiles, objects and
    layers that do, or is like "class:Wall" or "name:blocker". `costs` maps such names to the cost
    of walking there. With `tile_shapes`, the tiles so named block by their own collision shapes.
    """
    from ecs_keep.levels.tiled import read_map

    rules = Rules(solid, costs)
    return _load(world, path, lambda file: read_map(file, rules, bool(tile_shapes)))


@collection_paused()
def _load(world: World, path: str | os.PathLike[str], read: Callable[[Path], Draft]) -> Node:
    file = (world.assets / checked(checker(FileName), path, "A level's path")).absolute()
    try:
        root = read(file)
        check(root)
    except LoadError:
        raise
    except KeepError as error:
        raise LoadError(f"{file}: {error}") from None
    except MemoryError:
        raise LoadError(f"{file}: there is not enough memory to read it.") from None
    return spawn(world, root)
