"""Saving and restoring should grow no faster than the world."""

import tempfile
from pathlib import Path

import numpy as np

from ecs_keep import World
from ecs_keep.components import NavAgent, Sprite, TileLayer, TileMap, Timer
from tests.benchmarks.harness import Result, race


def with_nodes(count):
    world = World()
    for index in range(count):
        parts = Sprite(size=(8, 8)), NavAgent(speed=index % 50), Timer()
        world.spawn("walker", *parts, position=(index, 0), groups=["walkers"])
    world.step()
    return world


def with_tiles(side):
    world = World()
    tiles = np.random.default_rng(0).integers(-1, 9, (side, side))
    world.spawn("floor", TileMap(layers=[TileLayer(tiles=tiles)]))
    return world


def compare(large, small, names, growth):
    with tempfile.TemporaryDirectory() as folder:
        big, little = Path(folder, "large.json"), Path(folder, "small.json")
        saving = race(lambda: large.save(big), lambda: small.save(little), rounds=3)
        restoring = race(lambda: World().restore(big), lambda: World().restore(little), rounds=3)
    for verb, times in (("Saving", saving), ("Restoring", restoring)):
        yield Result(f"{verb} {names[0]}", names[1], *times, at_most=growth * 1.25)


def measure(options):
    yield from compare(with_nodes(10_000), with_nodes(1000), ("10,000 nodes", "1,000"), 10)
    yield from compare(with_tiles(1024), with_tiles(128), ("1,024² tiles", "128²"), 64)
