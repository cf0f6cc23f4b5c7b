"""Plays the demos under random input: python -m tests.soak [DEMO ...] [--minutes 60] [--seed 0].

Memory is flat if it barely grows over the second half of a run. The first half fills the caches.
"""

import argparse
import gc
import mmap
import random
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ecs_keep import Vec2
from ecs_keep.components import Camera
from ecs_keep.demos import DEMOS
from tests.demos.playing import ARROWS, hold, start

BUTTONS = ("use", "use", "use", "jump", "click", "right_click", "again")
MOST_BLOCKS, MOST_BYTES = 2000, 4 << 20


class Outcome(NamedTuple):
    errors: Counter
    blocks: int
    """How many more of Python's small allocations are live at the end than half-way."""
    resident_bytes: int
    """How far the process grew meanwhile. This one sees arrays and long lists."""
    seconds: float

    @property
    def is_flat(self):
        return self.blocks <= MOST_BLOCKS and self.resident_bytes <= MOST_BYTES


def fidget(world, luck):
    """One step's input: long walks, jabs at buttons, and a pointer that strays off the view."""
    if luck.random() < 1 / 40:
        hold(world, *luck.sample(ARROWS, luck.choice((0, 1, 1, 1, 2, 2, 3))))
    for button in BUTTONS:
        if luck.random() < 1 / 150:
            world.input.press(button)
        if luck.random() < 1 / 4:
            world.input.release(button)
    if luck.random() < 1 / 10:
        camera = world.single(Camera)
        size = Vec2(camera.width, camera.extent)
        on_screen = Vec2(*(side * luck.uniform(-0.1, 1.1) for side in size))
        world.input.screen_pointer = on_screen
        world.input.pointer = camera.center - size / 2 + on_screen
        world.input.wheel = luck.choice((-1, 0, 1))


def live_blocks():
    gc.collect()
    return sys.getallocatedblocks()


def resident_bytes():
    """On Linux, and 0 elsewhere. The peak would not do: compiling sets one that hides growth."""
    sizes = Path("/proc/self/statm")
    return int(sizes.read_text().split()[1]) * mmap.PAGESIZE if sizes.exists() else 0


def soak(world, steps, seed=0):
    luck, errors, marks, began = random.Random(seed), Counter(), [], time.process_time()
    for _half in range(2):
        for _ in range(steps // 2):
            fidget(world, luck)
            try:
                world.step()
            except Exception:
                errors[traceback.format_exc()] += 1
        marks.append((live_blocks(), resident_bytes()))
    errors.update(problem.message for problem in world.problems())
    growth = (end - middle for middle, end in zip(*marks, strict=True))
    return Outcome(errors, *growth, time.process_time() - began)


def soak_demo(name, minutes, seed):
    world = start(name, seed)
    return soak(world, round(minutes * 60 / world.dt), seed)


def main():
    parser = argparse.ArgumentParser(description="Play the demos under random input.")
    parser.add_argument("names", nargs="*", metavar="DEMO", help="by default, all of them")
    parser.add_argument("--minutes", type=float, default=60, help="of game time, for each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.names) - set(DEMOS):
        parser.error(f"no demo {', '.join(sorted(unknown))}; choose from {', '.join(DEMOS)}")
    print("| Demo | Takes | Errors | Live blocks | Size | Memory |\n|---|---|---|---|---|---|")
    passed = True
    # A process each, or what one demo freed would hide the next one's growth.
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        for name in options.names or DEMOS:
            outcome = pool.submit(soak_demo, name, options.minutes, options.seed).result()
            print(
                f"| {name} | {outcome.seconds:.0f} s | {outcome.errors.total()} "
                f"| {outcome.blocks:+} | {outcome.resident_bytes // 1024:+} KB "
                f"| {'flat' if outcome.is_flat else 'GROWS'} |",
                flush=True,
            )
            for error, count in outcome.errors.most_common(3):
                print(f"{name}, {count} times: {error}", file=sys.stderr)
            passed &= outcome.is_flat and not outcome.errors
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
