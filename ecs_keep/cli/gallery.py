"""`ecs-keep`, with no command."""

import argparse
import sys
import textwrap

from ecs_keep import window
from ecs_keep.cli.headless import DEFAULT_STEPS, Journey, step_flat_out
from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS, GALLERY
from ecs_keep.scenes import find_scene

_STROLL = {30: "left", 130: "up", 190: "right", 360: "down", 390: None}
"""The direction that the thief takes from each step on, so that the others have her to answer."""


def run(arguments: argparse.Namespace) -> int:
    try:
        window.gallery()
    except window.NoWindowError as error:
        print(f"{error}\nRunning the gallery headless instead.", file=sys.stderr)
        for name in GALLERY:
            _run_headless(name)
    return 0


def _run_headless(name: str) -> None:
    world = find_scene(name).new_world()
    journey = Journey(world)

    def stroll() -> None:
        if world.steps in _STROLL:
            for action in filter(None, _STROLL.values()):
                world.input.release(action)
            if direction := _STROLL[world.steps]:
                world.input.press(direction)

    step_flat_out(world, DEFAULT_STEPS, name, after_step=stroll)
    say(f"{name}: {DEMOS[name].caption}\n{textwrap.indent(journey.summary(), '  ')}")
