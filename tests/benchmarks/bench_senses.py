"""Sight cones and the spatial index.

The cones are 112 units long and 1.2 radians wide, among the walls of 64 by 64 tiles, and every
watcher and target has moved and turned before each timed step. The armies stand in two blocks, and
all have moved before each question, so that the index is brought up to date in the time.
"""

import math
import random
import statistics

import numpy as np
from scipy.spatial import KDTree

from ecs_keep import Vec2, World
from ecs_keep.components import Sight, Transform
from ecs_keep.verbs import nearest
from tests.benchmarks import bench_crowds, bench_physics
from tests.benchmarks.harness import Result, race, seconds

COUNT = 1000


def measure(options):
    yield cones()
    yield from armies()


def cones():
    luck, (world, solid, _) = random.Random(0), bench_physics.scene()
    cells = sorted({(x, y) for x in range(64) for y in range(64)} - set(solid))
    for number, cell in enumerate(luck.sample(cells, 2 * COUNT)):
        place, facing = (Vec2(*cell) + (0.5, 0.5)) * 16, luck.uniform(0, 7)
        if number % 2:
            world.spawn("target", position=place, rotation=facing, groups=["targets"])
        else:
            sight = Sight(range=112, half_angle=0.6, group="targets")
            world.spawn("watcher", sight, position=place, rotation=facing, groups=["watchers"])
    count = bench_crowds.COUNT
    crowd, _, walkers = bench_crowds.field(bench_crowds.lattice(count), radius=4, avoidance=True)
    bench_crowds.send(crowd, walkers, bench_crowds.scattered(count))

    def step_of_cones():
        for group in ("targets", "watchers"):
            with world.columns(Transform, group=group) as (_, place):
                place.rotation += 0.02
                place.position += 0.6 * np.stack(
                    [np.cos(place.rotation), np.sin(place.rotation)], 1
                )
        return seconds(world.step)

    times = [(step_of_cones(), seconds(crowd.step)) for _ in range(60)]
    return Result(
        "A step of 1,000 `Sight`s over 1,000 targets",
        "a step of 10,000 avoiding walkers",
        *map(statistics.median, zip(*times, strict=True)),
        at_most=1,
    )


def drawn_up(angle):
    luck, world = random.Random(0), World()
    for side, front in (("red", -20), ("blue", 20)):
        for _ in range(COUNT):
            place = Vec2(front * luck.uniform(1, 9), luck.uniform(-400, 400)).rotated(angle)
            world.spawn("unit", position=place, groups=[side])
    return world


def armies():
    level, turned = drawn_up(0), drawn_up(math.pi / 2)

    def ask(world):
        world.group("blue")[0].position += (0.1, 0)
        return [nearest(node, "blue") for node in world.group("red")]

    def ask_each():
        level.group("blue")[0].position += (0.1, 0)
        return level.nearest_each("red", "blue")

    red, blue = (np.array([n.position for n in level.group(side)]) for side in ("red", "blue"))
    yield Result(
        "1,000 ask `nearest` of 1,000, with the scene turned a quarter",
        "the same, not turned",
        *race(lambda: ask(turned), lambda: ask(level)),
        at_most=1.3,
    )
    yield Result(
        "`nearest_each` of 1,000 among 1,000",
        "scipy's KDTree, built and asked",
        *race(ask_each, lambda: KDTree(blue).query(red), rounds=21),
        at_least=1,
    )
