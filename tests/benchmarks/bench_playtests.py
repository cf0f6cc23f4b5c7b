"""Playtests: what a second worker gains, what a worker costs, and whether memory grows."""

import os
import statistics
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from ecs_keep import World, playtest
from ecs_keep.demos import pen
from ecs_keep.playtests.dispatch import outcomes
from ecs_keep.playtests.plan import make_plan, runs_of
from tests.benchmarks.harness import Result, seconds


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


def timed_loop(seeds, steps):
    return seconds(lambda: plain_loop(seeds, steps))


def play_on(workers, seeds, steps):
    playtest(pen.build, seeds, steps, bot=None, workers=workers)


def against_a_plain_loop(seeds, steps):
    """Both run at once on one core, and so take turns many times a second.

    Ours is the processor time of the sender and of its worker, the worker's start included.
    """
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with ProcessPoolExecutor(1, get_context("spawn")) as peer:
        peer.submit(plain_loop, [0], 600).result()
        theirs, before = peer.submit(timed_loop, seeds, steps), sum(os.times()[:4])
        play_on(1, seeds, steps)
        times = sum(os.times()[:4]) - before, theirs.result()
    os.sched_setaffinity(0, cores)
    return times


def two_against_one(seeds, steps):
    """By the clock, so both cores have to be idle."""
    times = [[wall(lambda n=n: play_on(n, seeds, steps)) for n in (2, 1)] for _ in range(3)]
    return map(statistics.median, zip(*times, strict=True))


def tiny(world):
    world.spawn("dot")


def resident(world):
    with open("/proc/self/statm") as file:  # noqa: PTH123
        return {"MB": int(file.read().split()[1]) * 4096 / 1e6}


def measure(options):
    plain_loop([0], 600)
    steps = round(6000 / wall(lambda: plain_loop([0], 6000)))
    work, times = "16 matches of a second on two workers", two_against_one(range(16), steps)
    yield Result(work, "one worker", *times, at_least=1.7)
    work, times = "100 matches of a second on one worker", against_a_plain_loop(range(100), steps)
    yield Result(work, "a plain loop", *times, at_most=1.05)

    plan, worker, sender = make_plan(tiny, 5, resident, None, "random", 30), {}, {}
    tracemalloc.start()
    for outcome in outcomes(plan, runs_of(plan, range(10_000), None), workers=1):
        if (seed := outcome.row.seed) in (999, 9999):
            worker[seed] = outcome.row.measures["MB"]
            sender[seed] = tracemalloc.get_traced_memory()[1] / 1e6
    for whose, size in {"A worker's memory": worker, "The sender's peak heap": sender}.items():
        work = f"{whose} after 10,000 runs"
        yield Result(work, "after 1,000", size[9999], size[999], at_most=1.2, unit="MB")
