"""Where a disc can go on a generated level, by shapely's geometry, which knows of no cells.

`python -m tests.systems.navigation.free_space` judges 1,000 trips, here and in release 1.0.0.
"""

import collections
import math
import random

import shapely

from tests.benchmarks.release import in_release
from tests.systems.navigation import levels
from tests.systems.navigation.levels import HEIGHT, TILE, WIDTH

DOUBT = 0.25
"""A trip is left out if a radius larger or smaller by this much would change its answer."""
RADII = 3, 5, 7.5, 10, 14


def solid(level):
    parts = [
        shapely.box(c * TILE, r * TILE, (c + 1) * TILE, (r + 1) * TILE) for c, r in level["walls"]
    ]
    for thing in level["things"]:
        x, y = thing["at"]
        if "radius" in thing:
            parts.append(shapely.Point(x, y).buffer(thing["radius"], 64))
        else:
            parts.append(shapely.Polygon([(x + a, y + b) for a, b in thing["corners"]]))
    return shapely.union_all(parts)


def rooms(walls, radius):
    """The connected parts of where the disc's centre can be."""
    return shapely.get_parts(shapely.box(0, 0, WIDTH, HEIGHT) - walls.buffer(radius, 32))


def trips_on(level, seed, count):
    """Trips between places where the disc fits, and whether each can be made."""
    rng, walls, trips, answers = random.Random(seed), solid(level), [], []
    for radius in rng.sample(RADII, 2):
        tight, loose = rooms(walls, radius + DOUBT), rooms(walls, radius - DOUBT)
        wanted = len(trips) + count // 2
        while len(trips) < wanted:
            ends = [(rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT)) for _ in range(2)]
            holders = [shapely.contains_xy(tight, *end) for end in ends]
            if not all(holder.any() for holder in holders):
                continue
            surely = bool((holders[0] & holders[1]).any())
            maybe = (
                shapely.contains_xy(loose, *ends[0]) & shapely.contains_xy(loose, *ends[1])
            ).any()
            if surely == maybe:
                trips.append((*ends, radius, rng.random() < 0.3))
                answers.append(surely)
    return trips, answers


def verdicts(level, trips, answers, walked):
    walls = solid(level)
    for (_, goal, radius, _), is_possible, (outcome, trail) in zip(
        trips, answers, walked, strict=True
    ):
        if outcome == "unreachable":
            yield "wrongly unreachable" if is_possible else "right"
        elif outcome != "arrived":
            yield "stuck"
        elif not is_possible or math.dist(trail[-1], goal) > 0.5 + 1e-6:
            yield "arrived elsewhere, or by no real way"
        else:
            room = shapely.distance(walls, shapely.multipoints(trail))
            yield "right" if room >= radius - DOUBT else "arrived, brushing a wall"


def tally(seeds, walk_all=levels.walk_all, count=20):
    cases = [(level := levels.generate(seed), *trips_on(level, seed, count)) for seed in seeds]
    walked = walk_all([case[:2] for case in cases])
    judged = (verdicts(*case, walks) for case, walks in zip(cases, walked, strict=True))
    return collections.Counter(verdict for some in judged for verdict in some)


if __name__ == "__main__":
    print("Now:", dict(tally(range(50))))
    then = collections.Counter()
    for seed in range(0, 50, 10):
        then += tally(range(seed, seed + 10), lambda cases: in_release(levels.walk_all, cases))
    print("1.0:", dict(then))
