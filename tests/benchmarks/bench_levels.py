"""Loading a level grows no faster than the level, and drawing does not grow at all."""

import functools
import tempfile
from pathlib import Path

import numpy as np

from ecs_keep import World, screenshot
from ecs_keep.components import Camera
from tests.benchmarks.harness import Result, race
from tests.levels import makers
from tests.levels.examples import load

SLACK = 1.25
"""Over linear, for the processor's caches and the clock's noise."""


def cells(side, highest):
    return np.random.default_rng(side).integers(0, highest + 1, (side, side)).tolist()


def tiled_cells(folder, side):
    walls = makers.xml_layer("walls", cells(side, 1))
    content = makers.xml_map(makers.xml_layer("Floor", cells(side, 16)), walls, size=(side, side))
    return makers.write(folder / f"cells{side}.tmx", content)


def ldtk_cells(folder, side):
    tiles = [
        makers.ldtk_tile([column * 16, row * 16], [tile * 16, 0])
        for row, line in enumerate(cells(side, 3))
        for column, tile in enumerate(line)
    ]
    layer = makers.int_grid("Ground", cells(side, 1), tileset=7, autoLayerTiles=tiles)
    level = makers.ldtk_level(layer, size=(side * 16, side * 16))
    return makers.write(folder / f"cells{side}.ldtk", makers.ldtk_project(level))


def places(count):
    return np.random.default_rng(count).integers(0, 2000, (count, 2)).tolist()


def tiled_objects(folder, count):
    fields = makers.xml_properties(life=3, says="hello")
    things = [f'<object gid="1" x="{x}" y="{y}">{fields}</object>' for x, y in places(count)]
    content = makers.xml_map(makers.xml_objects(*things), makers.xml_objects(name="walls"))
    return makers.write(folder / f"objects{count}.tmx", content)


def ldtk_objects(folder, count):
    fields = [("life", "Int", 3), ("says", "String", "hello")]
    things = [makers.ldtk_entity("Chest", place, fields=fields) for place in places(count)]
    level = makers.ldtk_level(makers.ldtk_entities(*things))
    return makers.write(folder / f"objects{count}.ldtk", makers.ldtk_project(level))


def loaded(path):
    world = World()
    load(world, path)
    return world


def frames(path):
    world = loaded(path)
    world.spawn("camera", Camera(), position=(1000, 1000))
    screenshot(world)
    return lambda: [screenshot(world) for _ in range(5)]


def measure(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        makers.noise(folder / "sheet.png")
        for work, against, write, sizes, growth in [
            ("a 1,024 by 1,024 Tiled map", "128 by 128", tiled_cells, (1024, 128), 64),
            ("a 1,024 by 1,024 LDtk level", "128 by 128", ldtk_cells, (1024, 128), 64),
            ("10,000 Tiled objects", "1,000", tiled_objects, (10_000, 1_000), 10),
            ("10,000 LDtk entities", "1,000", ldtk_objects, (10_000, 1_000), 10),
        ]:
            loads = [functools.partial(loaded, write(folder, size)) for size in sizes]
            yield Result(
                f"Loading {work}", against, *race(*loads, rounds=3), at_most=growth * SLACK
            )
        large, small = race(*(frames(folder / f"cells{side}.tmx") for side in (1024, 128)))
        yield Result("A frame of the large map", "128 by 128", large / 5, small / 5, at_most=SLACK)
