"""The demos with no window: their speed against the clock, and a long game's memory."""

import functools
import gc
import random
import statistics
import tempfile
import tracemalloc
from pathlib import Path

from ecs_keep.demos import GALLERY
from tests.benchmarks.harness import Result, seconds
from tests.demos import tower_defence
from tests.demos.playing import start
from tests.soak import fidget

MINUTE = 3600


def play(world, luck, steps):
    for _ in range(steps):
        fidget(world, luck)
        world.step()


def speed_of(name):
    """Under random input, since a thief who stands still costs nothing."""
    ten_seconds = functools.partial(play, start(name), random.Random(0), MINUTE // 6)
    ten_seconds()
    took = statistics.median(seconds(ten_seconds) for _ in range(7))
    goal = 50 if name in GALLERY else None
    return Result(f"Ten seconds of `{name}`", "real time", took, 10, at_least=goal)


def tower_defence_memory():
    """The most that is held in a late stretch of play, against the most in an early one."""

    def most_held(minutes):
        held = []
        for _ in range(minutes * 6):
            tower_defence.play(world, MINUTE // 6)
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0] / 1024)
        return max(held)

    with tempfile.TemporaryDirectory() as folder:
        scene = tower_defence.write_out(Path(folder))
        tower_defence.play(scene.new_world(), MINUTE)  # What is imported on the way is no growth.
        tracemalloc.start()
        world = scene.new_world()
        world.find("game")["Game"].lives = 1000  # Losing would pause it, and a restart hide a leak.
        early, _, late = most_held(3), most_held(4), most_held(3)
        tracemalloc.stop()
    assert world.steps == 10 * MINUTE
    work = "Memory held in minutes 8 to 10 of the tower defence"
    return Result(work, "minutes 1 to 3", late, early, at_most=1.1, unit="KB")


def measure(options):
    yield from map(speed_of, (*GALLERY, "keep", "chase"))
    yield tower_defence_memory()
