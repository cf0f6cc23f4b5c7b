"""`NavMap.find_path` against w9-pathfinding's A*, with the same rule for corners.

Each side answers the same questions, none of them twice, on a map that it has already built. The
priced maps are timed twice: new, and again after 200 other questions have paid for landmarks.
"""

import math
from statistics import geometric_mean

import numpy as np
from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

from ecs_keep import NavMap
from tests.benchmarks.grid_maps import generated_maps, read_maps
from tests.benchmarks.harness import Result, seconds

PEER = "w9-pathfinding's A*"
ROUNDS = 10


def ours(blocked, cost=None, smooth=False):
    nav_map = NavMap.from_array(blocked, origin=(-0.5, -0.5), cost=cost)
    return lambda start, goal: nav_map.find_path(start, goal, smooth=smooth)


def peer(blocked, cost=1):
    grid = Grid(
        np.where(blocked, -1.0, cost).tolist(),
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    return AStar(grid).find_path


def time_each(finders, pairs):
    """The mean time of a question for each finder. They take turns, a share of the pairs each."""
    for find in finders:
        find(*pairs[0])
    shares = [pairs[1 + turn :: ROUNDS] for turn in range(ROUNDS)]
    times = [[seconds(asking(find, share)) for find in finders] for share in shares]
    return np.sum(times, axis=0) / (len(pairs) - 1)


def asking(find, pairs):
    def ask():
        for start, goal in pairs:
            assert find(start, goal)

    return ask


def means(times):
    return [geometric_mean(column) for column in zip(*times, strict=True)]


def measure(options):
    rng = np.random.default_rng(0)
    uniform, priced, priced_new, straightened = [], [], [], []
    for name, blocked, scenarios in read_maps(options.maps) if options.maps else generated_maps():
        pairs = [scenarios[index][:2] for index in rng.permutation(len(scenarios))]
        uniform.append(time_each([ours(blocked), peer(blocked)], pairs[:200]))
        yield Result(f"A route on {name}", PEER, *uniform[-1])
        if max(blocked.shape) < 300:
            straightened.append(time_each([ours(blocked, smooth=True), ours(blocked)], pairs))
        cost = np.where(rng.random(blocked.shape) < 0.25, rng.integers(2, 6, blocked.shape), 1)
        finders = [ours(blocked, cost), peer(blocked, cost)]
        priced_new.append(time_each(finders, pairs[:40]))
        asking(finders[0], pairs[40:200])()
        priced.append(time_each(finders, pairs[200:280]))
    if not uniform:
        raise SystemExit(f"{options.maps} holds no .map file with a .map.scen beside it.")
    yield Result("A route at uniform cost, geometric mean", PEER, *means(uniform), at_least=25)
    dear = "A route with a quarter of the cells costing 2 to 5"
    yield Result(f"{dear}, first 40 questions", PEER, *means(priced_new), at_least=4)
    yield Result(f"{dear}, after 200", PEER, *means(priced), at_least=4)
    if straightened:
        work = "A straightened route, 256 by 256"
        yield Result(work, "our unstraightened one", *means(straightened), at_most=2)
