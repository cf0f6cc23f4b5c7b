"""Prints a hash for each demo and for some searches, to compare ways of running the kernels."""

import hashlib
import importlib
import random

import numpy as np

from ecs_keep import NavMap, World
from ecs_keep.demos import DEMOS

_LARGE = "crowd", "battle"


def demo_hash(name, steps, **params):
    world = World(seed=1)
    importlib.import_module(f"ecs_keep.demos.{DEMOS[name].module or name}").build(world, **params)
    world.input.pointer = 200, 100
    for action in ("up", "right", "click", "jump"):
        world.input.press(action)
        world.step(steps // 4)
        world.input.release(action)
    return world.state_hash()


def routes_hash(priced, count):
    chance = random.Random(1)
    walls, costs = np.zeros((100, 100), bool), np.ones((100, 100))
    for _ in range(150):
        row, column = chance.randrange(100), chance.randrange(100)
        walls[row : row + 2, column : column + 4] = True
        costs[column : column + 8, row : row + 8] = chance.uniform(1, 5)
    nav_map = NavMap.from_array(walls, cost=costs if priced else None, cell_size=8)

    def point():
        return chance.uniform(0, 800), chance.uniform(0, 800)

    routes = [
        nav_map.find_path(point(), point(), radius=chance.choice([0, 5])) for _ in range(count)
    ]
    found = [(route.points, float(route.cost)) for route in routes if route]
    assert len(found) >= count / 2
    return hashlib.md5(repr(found).encode()).hexdigest()


def print_hashes(briefly=False):
    """Briefly, they are within reach of kernels that run as Python."""
    for name in DEMOS:
        steps = 20 if briefly else 240 if name in _LARGE else 900
        print(name, demo_hash(name, steps, **{"count": 30} if briefly and name in _LARGE else {}))
    print("routes", routes_hash(False, 4 if briefly else 200))
    print("priced routes", routes_hash(True, 4 if briefly else 200))


if __name__ == "__main__":
    print_hashes()
