"""The kernels as they are built into a wheel, against numba's JIT, which tunes them for this CPU.

Two processes, one of each kind, take turns at the same work. Each figure is the least processor
time of nine rounds, so compiling is left out. The maps are 256 by 256 cells, with scattered walls.
"""

import contextlib
import functools
import inspect
import multiprocessing
import os
import random
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np

from ecs_keep import NavMap, World
from ecs_keep.components import NavAgent, NavRegion
from ecs_keep.native.registry import DEFINITIONS
from ecs_keep.verbs import walk_to
from tests.benchmarks.harness import Result, seconds

SIDE, ROUNDS = 256, 9


def searches(priced):
    chance = random.Random(1)
    walls, costs = np.zeros((SIDE, SIDE), bool), np.ones((SIDE, SIDE))
    for _ in range(600):
        row, column = chance.randrange(SIDE), chance.randrange(SIDE)
        walls[row : row + chance.choice([2, 9]), column : column + chance.choice([2, 9])] = True
        costs[column : column + 12, row : row + 12] = chance.uniform(1, 5)
    nav_map = NavMap.from_array(walls, cost=costs if priced else None)
    ends = [[(chance.random() * SIDE, chance.random() * SIDE) for _ in "ab"] for _ in range(200)]
    return lambda: [nav_map.find_path(*pair) for pair in ends]


def crowd(avoidance):
    chance, world = random.Random(1), World()
    world.spawn("nav", NavRegion(size=(16 * SIDE, 16 * SIDE)))
    for place in range(5000):
        agent = NavAgent(speed=40, radius=4, avoidance=avoidance)
        node = world.spawn("walker", agent, position=(place % 70 * 16, place // 70 * 16))
        walk_to(node, (chance.uniform(-2000, -1000), chance.uniform(-2000, 2000)))
    world.step(60)
    return lambda: world.step(20 if avoidance else 100)


WORKS = {
    "200 routes": (searches, False),
    "200 routes over priced ground": (searches, True),
    "100 steps of 5,000 walkers": (crowd, False),
    "20 steps of 5,000 avoiding walkers": (crowd, True),
}


@functools.cache
def ready(name):
    make, option = WORKS[name]
    return make(option)


def timed(name):
    return seconds(ready(name))


def kinds_of_kernel():
    return {inspect.isbuiltin(named) for named, each in DEFINITIONS.items() if each.signature}


def measure(options):
    with contextlib.ExitStack() as stack:
        pools = []
        for mode in ("", "jit"):
            pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            with mock.patch.dict(os.environ, ECS_KEEP_KERNELS=mode):
                stack.enter_context(pool).submit(int).result()
            pools.append(pool)
        for name in WORKS:
            rounds = [[pool.submit(timed, name).result() for pool in pools] for _ in range(ROUNDS)]
            kinds = [pool.submit(kinds_of_kernel).result() for pool in pools]
            assert kinds == [{True}, {False}], "first run: python -m ecs_keep.native"
            built, jit = map(min, zip(*rounds, strict=True))
            yield Result(f"{name}, with built kernels", "numba's JIT", built, jit, at_most=1.15)
