"""Saves and snapshots, of nodes with a sprite, an agent, and a timer or a script.

A file is restored into a new world, by each release from the file that it wrote. A snapshot is
taken, the world steps on untimed, and it is restored; the peer is spawning the scene node by node.
Neither side includes the next step, which bakes the map. The last rows show growth with size.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from ecs_keep import World
from ecs_keep.components import NavAgent, NavRegion, Sprite, TileLayer, TileMap, Timer
from ecs_keep.verbs import walk_to
from tests.benchmarks.harness import Result, race, seconds
from tests.benchmarks.release import in_release

UNIT = "component Unit { health: f32 = 30.0, foe: Node, fn loop() { health -= 0.01; } }"


def with_nodes(count):
    world = World()
    for index in range(count):
        parts = Sprite(size=(8, 8)), NavAgent(speed=index % 50), Timer()
        world.spawn("walker", *parts, position=(index, 0), groups=["walkers"])
    return world


def with_army(count):
    """Scripted units, each with a walk to go on."""
    world = World()
    script = world.compile_script(UNIT)
    world.spawn("field", NavRegion(size=(2000, 2000)), position=(1000, 1000))
    for index in range(count):
        place = 20 + index % 50 * 20, 20 + index // 50 * 20
        parts = Sprite(size=(8, 8)), NavAgent(), script.Unit()
        unit = world.spawn("unit", *parts, position=place, groups=["army"])
        walk_to(unit, (place[0] + 900, place[1] + 900))
    return world


def with_tiles(side):
    world = World()
    tiles = np.random.default_rng(0).integers(-1, 9, (side, side))
    world.spawn("floor", TileMap(layers=[TileLayer(tiles=tiles)]))
    return world


def stepped(world, steps=1):
    world.step(steps)
    return world


def time_restoring(count):
    """Each release restores the file that it wrote itself."""
    with tempfile.TemporaryDirectory() as folder:
        stepped(with_nodes(count)).save(file := Path(folder, "save.json"))
        return seconds(lambda: World().restore(file))


def growth(large, small, names, factor):
    with tempfile.TemporaryDirectory() as folder:
        big, little = Path(folder, "large.json"), Path(folder, "small.json")
        saving = race(lambda: large.save(big), lambda: small.save(little), rounds=3)
        restoring = race(lambda: World().restore(big), lambda: World().restore(little), rounds=3)
    for verb, times in (("Saving", saving), ("Restoring", restoring)):
        yield Result(f"{verb} {names[0]}", names[1], *times, at_most=factor * 1.25)


def rolling_back(build, count, work):
    """The world moves on between the snapshot and its restore, and that is not timed."""
    world, rounds = stepped(build(count), 30), []
    for _ in range(7):
        taken = []
        taking = seconds(lambda taken=taken: taken.append(world.snapshot()))
        world.step(5)
        restoring = seconds(lambda taken=taken: world.restore(taken[0]))
        world.step()
        rounds.append((taking + restoring, seconds(lambda: build(count))))
    times = map(statistics.median, zip(*rounds, strict=True))
    return Result(f"A snapshot and its restore, {work}", "building it", *times, at_least=3)


def measure(options):
    rounds = [(time_restoring(10_000), in_release(time_restoring, 10_000)) for _ in range(2)]
    times = map(min, zip(*rounds, strict=True))
    yield Result("Restoring a file of 10,000 nodes", "release 1.0", *times, at_least=5)
    yield rolling_back(with_nodes, 2000, "2,000 nodes")
    yield rolling_back(with_army, 2000, "2,000 scripted walkers")
    worlds = stepped(with_nodes(10_000)), stepped(with_nodes(1000))
    yield from growth(*worlds, ("10,000 nodes", "1,000"), 10)
    yield from growth(with_tiles(1024), with_tiles(128), ("1,024² tiles", "128²"), 64)
