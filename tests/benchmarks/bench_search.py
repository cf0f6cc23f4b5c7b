"""`NavMap.find_path` against w9-pathfinding's A*, with the same rule for corners.

Each side answers the same questions, none of them twice, on a map that it has already built. A
priced map measures landmarks as it is used, so its questions are timed in three runs: the first,
which have none; the next, which pay for them; and the last, which have them. Routes are not
straightened, as the peer's are not, and our time includes making each `Route`.
"""

import itertools
import math
from statistics import geometric_mean

import numpy as np
from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

from ecs_keep import NavMap
from tests.benchmarks.grid_maps import generated_maps, read_maps
from tests.benchmarks.harness import Result, race, seconds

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


def time_changes(blocked, pairs):
    """The time to shut or open a cell and find a route; and to build the map and find it."""
    nav_map = NavMap.from_array(blocked, origin=(-0.5, -0.5))
    nav_map.find_path(*pairs[0])

    def change():
        for (door, _), pair in itertools.pairwise(pairs):
            for shut in (True, False):
                nav_map.set_blocked(door[0] - 0.5, door[1] - 0.5, 1, 1, shut)
                nav_map.find_path(*pair)

    changing, building = race(change, lambda: ours(blocked)(*pairs[0]), rounds=3)
    return changing / (2 * len(pairs) - 2), building


def time_priced(rng, blocked, pairs):
    cost = np.where(rng.random(blocked.shape) < 0.25, rng.integers(2, 6, blocked.shape), 1)
    finders = [ours(blocked, cost), peer(blocked, cost)]
    runs = [pairs[:60], pairs[60:400], pairs[400:500]]
    times = [time_each(finders, run) for run in runs]
    return times[0], np.average(times, axis=0, weights=list(map(len, runs))), times[-1]


def measure(options):
    rng = np.random.default_rng(0)
    uniform, priced, straightened, changed = [], [], [], []
    for name, blocked, scenarios in read_maps(options.maps) if options.maps else generated_maps():
        pairs = [scenarios[index][:2] for index in rng.permutation(len(scenarios))]
        if len(pairs) < 500:
            raise SystemExit(f"{name} has {len(pairs)} scenarios, and 500 are needed.")
        uniform.append(time_each([ours(blocked), peer(blocked)], pairs[:200]))
        yield Result(f"A route on {name}", PEER, *uniform[-1])
        priced.append(time_priced(rng, blocked, pairs))
        if max(blocked.shape) < 300:
            straightened.append(time_each([ours(blocked, smooth=True), ours(blocked)], pairs))
        else:
            changed.append(time_changes(blocked, pairs[:40]))
    if not uniform:
        raise SystemExit(f"{options.maps} holds no .map file with a .map.scen beside it.")
    yield Result("A route at uniform cost, geometric mean", PEER, *means(uniform), at_least=50)
    runs = "the first 60 questions", "all 500", "the last 100"
    for run, times in zip(runs, zip(*priced, strict=True), strict=True):
        work = f"A route with a quarter of the cells costing 2 to 5, {run}"
        yield Result(work, PEER, *means(times), at_least=8 if run == "all 500" else None)
    if straightened:
        work = "A straightened route, 256 by 256"
        yield Result(work, "our unstraightened one", *means(straightened), at_most=2)
    if changed:
        work = "Changing a cell and finding a route, 512 by 512"
        yield Result(work, "building our map anew and finding it", *means(changed))
