"""Playtests, by the clock on the wall: they need two idle cores."""

import time
import tracemalloc

from ecs_keep import World, playtest
from ecs_keep.demos import pen
from ecs_keep.playtests.dispatch import outcomes
from ecs_keep.playtests.plan import make_plan, runs_of
from tests.benchmarks.harness import Result

MATCHES = 24


def wall(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def plain_loop(seeds, steps):
    for seed in seeds:
        world = World(seed)
        pen.build(world)
        world.step(steps)
        world.state_hash()


def tiny(world):
    world.spawn("dot")


def resident(world):
    with open("/proc/self/statm") as file:  # noqa: PTH123
        return {"MB": int(file.read().split()[1]) * 4096 / 1e6}


def measure(options):
    plain_loop([0], 600)
    steps = round(6000 / wall(lambda: plain_loop([0], 6000)))
    seeds = range(MATCHES)

    def on(workers):
        return wall(lambda: playtest(pen.build, seeds, steps, bot=None, workers=workers))

    alone, one, two = wall(lambda: plain_loop(seeds, steps)), on(1), on(2)
    work = f"{MATCHES} matches of a second"
    yield Result(f"{work} on two workers", "one worker", two, one, at_least=1.7)
    yield Result(f"{work} on one worker", "a plain loop", one, alone, at_most=1.05)

    plan, worker, sender = make_plan(tiny, 5, resident, None, "random", 30), {}, {}
    tracemalloc.start()
    for outcome in outcomes(plan, runs_of(plan, range(10_000), None), workers=1):
        if (seed := outcome.row.seed) in (999, 9999):
            worker[seed] = outcome.row.measures["MB"]
            sender[seed] = tracemalloc.get_traced_memory()[1] / 1e6
    for whose, size in {"A worker's memory": worker, "The sender's peak heap": sender}.items():
        work = f"{whose} after 10,000 runs"
        yield Result(work, "after 1,000", size[9999], size[999], at_most=1.2, unit="MB")
