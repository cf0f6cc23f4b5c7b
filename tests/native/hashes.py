"""Prints a hash for each demo and for some searches, to compare ways of running the kernels."""

import hashlib
import random

import numpy as np

from ecs_keep import NavMap, World
from ecs_keep.demos import DEMOS

_STEPS = {"crowd": 240, "battle": 240}


def demo_hash(name):
    world = World(seed=1)
    DEMOS[name].build(world)
    world.input.pointer = 200, 100
    for action in ("up", "right", "click", "jump"):
        world.input.press(action)
        world.step(_STEPS.get(name, 900) // 4)
        world.input.release(action)
    return world.state_hash()


def routes_hash(priced):
    chance = random.Random(1)
    walls, costs = np.zeros((100, 100), bool), np.ones((100, 100))
    for _ in range(150):
        row, column = chance.randrange(100), chance.randrange(100)
        walls[row : row + 2, column : column + 4] = True
        costs[column : column + 8, row : row + 8] = chance.uniform(1, 5)
    nav_map = NavMap.from_array(walls, cost=costs if priced else None, cell_size=8)

    def point():
        return chance.uniform(0, 800), chance.uniform(0, 800)

    routes = [nav_map.find_path(point(), point(), radius=chance.choice([0, 5])) for _ in range(200)]
    found = [(route.points, route.cost) for route in routes if route]
    assert len(found) > 100
    return hashlib.md5(repr(found).encode()).hexdigest()


if __name__ == "__main__":
    for name in DEMOS:
        print(name, demo_hash(name))
    print("routes", routes_hash(priced=False))
    print("priced routes", routes_hash(priced=True))
