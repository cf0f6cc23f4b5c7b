"""`ecs-keep run`"""

import argparse
import contextlib
import dataclasses
import functools
import sys

from ecs_keep import window
from ecs_keep.cli.headless import DEFAULT_STEPS, Journey, step_flat_out, warn_of_problems
from ecs_keep.cli.reporting import count, output_file
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say
from ecs_keep.levels.rules import listed
from ecs_keep.levels.scene import is_level, solid_names
from ecs_keep.replay import Recorder
from ecs_keep.saves.user_folders import UserFiles, as_new_player, noting_user_files
from ecs_keep.scenes import Scene, find_scene
from ecs_keep.world import World


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scene", help="a demo, game.py, game.py:function, a world file or a level")
    add("--seed", type=int, default=0, metavar="N", help="the world's seed (default: 0)")
    add("--steps", type=count, metavar="N", help=f"stop after N (no window: {DEFAULT_STEPS})")
    add("--headless", action="store_true", help="step flat out, and print what moved")
    add("--screenshot", type=output_file, metavar="F.png", help="picture the end; opens no window")
    add("--gif", type=output_file, metavar="F.gif", help="film the run; opens no window")
    add("--overlay", action="store_true", help="draw maps, routes and colliders")
    add("--watch", action="store_true", help="reload scripts and the scene when they are saved")
    add("--record", type=output_file, metavar="F", help="record the input, for `replay`")
    add("--save", type=output_file, metavar="F", help="write a world file at the end")
    add(
        "--solid",
        action="append",
        default=[],
        metavar="NAME",
        help="what blocks, in a level; leave it out for a list",
    )
    add("--level", metavar="NAME", help="which level of an LDtk project")


def run(arguments: argparse.Namespace) -> int:
    windowless = arguments.headless or arguments.screenshot or arguments.gif
    if arguments.watch and (windowless or arguments.record):
        raise KeepError("--watch needs a window, and cannot be recorded. Drop it, or the other.")
    with contextlib.ExitStack() as stack:
        if windowless:
            stack.enter_context(as_new_player())
        noted = stack.enter_context(noting_user_files()) if arguments.record else UserFiles()
        return _run(arguments, bool(windowless), noted)


def _run(arguments: argparse.Namespace, windowless: bool, noted: UserFiles) -> int:
    scene = found = find_scene(arguments.scene, arguments.solid, arguments.level)
    if arguments.record:
        scene = dataclasses.replace(found, build=functools.partial(_afresh, noted, found))
    recorder: Recorder | None = None

    def begin(world: World) -> None:
        nonlocal recorder
        if scene.file and not arguments.solid and is_level(scene.file):
            choices = listed(solid_names(scene.file, arguments.level))
            say(f"Nothing blocks. Name the walls with --solid, from: {choices}", sys.stderr)
        if arguments.record:
            recorder = Recorder(
                world, scene, arguments.solid, arguments.level, arguments.seed, noted
            )

    try:
        if windowless:
            world = scene.new_world(arguments.seed)
            begin(world)
            _run_windowless(scene, world, arguments)
        else:
            world = window.play_scene(
                scene,
                seed=arguments.seed,
                steps=arguments.steps,
                overlay=arguments.overlay,
                watch=arguments.watch,
                on_world=begin,
            )
    finally:
        if recorder is not None:  # A run that ends in an error is the one most worth keeping.
            recorder.write(arguments.record)
    if arguments.save:
        world.save(arguments.save)
    return 0


def _afresh(noted: UserFiles, scene: Scene, world: World) -> None:
    """A restart begins a new recording, and the game may have written files since the last."""
    noted.renew()
    scene.build(world)


def _run_windowless(scene: Scene, world: World, arguments: argparse.Namespace) -> None:
    warn_of_problems(world)
    journey = Journey(world)
    steps = DEFAULT_STEPS if arguments.steps is None else arguments.steps
    if arguments.gif:
        from ecs_keep.devtools.debug_draw import draw_overlay
        from ecs_keep.render.capture import Gif

        gif = Gif(world, overlay=draw_overlay if arguments.overlay else None)
        gif.film()
        step_flat_out(world, steps, scene.name, gif.film)
        gif.save(arguments.gif)
    else:
        step_flat_out(world, steps, scene.name)
    if arguments.screenshot:
        from ecs_keep.render.capture import save_png

        save_png(window.screenshot(world, overlay=arguments.overlay), arguments.screenshot)
    if arguments.headless:
        say(journey.summary())
