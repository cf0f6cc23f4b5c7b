"""Checks one file of any kind."""

import functools
from collections.abc import Iterator
from pathlib import Path

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.json_locations import locate
from ecs_keep.assets.sprite_sheets import read_atlas, region_of
from ecs_keep.checking.discovery import scenes_that_offer_functions
from ecs_keep.checking.scenes import build_scene, explained
from ecs_keep.core import KeepError
from ecs_keep.systems.animation.clips import pictures_in, read_animations
from ecs_keep.systems.animation.graphs import read_graph
from ecs_keep.world import World


class Checker:
    """Builds each scene once, though its scripts may need it too."""

    def __init__(self) -> None:
        self._built = functools.cache(build_scene)

    def mistakes(self, file: Path, scene: str | None = None) -> list[str]:
        """Each starts with `file:line:column`. `scene` is a name for it other than its path."""
        try:
            match file.suffix:
                case ".rgs":
                    return self._in_script(file)
                case ".anim":
                    return list(_in_animations(file))
                case ".meta":
                    read_atlas(file.with_suffix(""))
                case ".asm":
                    read_graph(file)
                case _:
                    return self._built(scene or str(file), file).mistakes
        except KeepError as error:
            return explained(error, file)
        return []

    def _in_script(self, file: Path) -> list[str]:
        """The fewest that it has, by itself or with the functions of a scene nearby."""
        fewest = _compiled_in(World(), file)
        for scene in scenes_that_offer_functions(file) if fewest else ():
            fewest = min(_compiled_in(self._built(str(scene), scene).world, file), fewest, key=len)
        return fewest


def _compiled_in(world: World, script: Path) -> list[str]:
    try:
        world.load_script(script)
    except KeepError as error:
        return explained(error, script)
    return []


def _in_animations(file: Path) -> Iterator[str]:
    assets, told = Assets(file.parent), set()
    for clip, picture in pictures_in(read_animations(file)):
        try:
            region_of(assets, picture.texture or "", picture.region, picture.crop)
        except KeepError as error:
            if str(error) not in told:
                told.add(str(error))
                yield f"{locate(file, f'.clips[{clip!r}]')}: {error}"
