"""Checks one file of any kind."""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

from ecs_keep.assets.cache import Assets, read_text
from ecs_keep.assets.json_locations import locate
from ecs_keep.assets.sprite_sheets import read_atlas, region_of
from ecs_keep.checking.attributes import near_misses
from ecs_keep.checking.discovery import scenes_that_may_serve
from ecs_keep.checking.listeners import unsent
from ecs_keep.checking.references import broken_references, surroundings_of
from ecs_keep.checking.scenes import Built, build_scene, explained
from ecs_keep.core import KeepError
from ecs_keep.rgs_compiler import Program, compile_program
from ecs_keep.rgs_compiler.typed_tree import Function, reached_from
from ecs_keep.rgs_compiler.types import Shape
from ecs_keep.systems import scripts
from ecs_keep.systems.animation.clips import pictures_in, read_animations
from ecs_keep.systems.animation.graphs import read_graph
from ecs_keep.world import World, state_in


class Checker:
    """Builds each scene once, though its scripts may need it too."""

    def __init__(self, as_played: bool = False) -> None:
        self._built = functools.cache(functools.partial(build_scene, as_played=as_played))
        self._beside = functools.cache(_components_in)
        self.warnings: dict[str, None] = {}
        """What may be meant, in the files so far."""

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
                    return self._in_scene(self._built(scene or str(file), file))
        except KeepError as error:
            return explained(error, file)
        return []

    def _in_scene(self, built: Built) -> list[str]:
        world, mistakes, code = built
        if code is None:
            return mistakes
        functions = _functions_of(scripts.programs(state_in(world)))
        self.warnings |= dict.fromkeys(unsent(world, functions, code))
        broken = broken_references(functions, surroundings_of(world, code))
        return [*mistakes, *map(str, broken), *near_misses(code)]

    def _in_script(self, file: Path) -> list[str]:
        """The fewest that it has, by itself or in the world of a scene nearby."""
        fewest = self._compiled_in(World(), file)
        for scene in scenes_that_may_serve(file) if fewest else ():
            world = self._built(str(scene), scene).world
            fewest = min(self._compiled_in(world, file), fewest, key=len)
        return fewest

    def _compiled_in(self, world: World, script: Path) -> list[str]:
        known = surroundings_of(world)
        try:
            program = compile_program(read_text(script), str(script), known.host)
        except KeepError as error:
            return explained(error, script)
        shapes = [*self._beside(script.parent), *_shapes_of(program)]
        return list(map(str, broken_references(_functions_of([program]), known, shapes)))


def _functions_of(programs: Iterable[Program]) -> list[Function]:
    own = (function for program in programs for function in program.script.functions)
    return reached_from(own)


def _shapes_of(program: Program) -> list[Shape]:
    return [component.shape for component in program.script.components]


def _components_in(folder: Path) -> list[Shape]:
    """Those of the scripts there that compile alone."""
    world = World()
    for script in sorted(folder.glob("*.rgs")):
        with contextlib.suppress(KeepError):
            world.load_script(script)
    return surroundings_of(world).shapes


def _in_animations(file: Path) -> Iterator[str]:
    assets, told = Assets(file.parent), set()
    for clip, picture in pictures_in(read_animations(file)):
        try:
            region_of(assets, picture.texture or "", picture.region, picture.crop)
        except KeepError as error:
            if str(error) not in told:
                told.add(str(error))
                yield f"{locate(file, f'.clips[{clip!r}]')}: {error}"
