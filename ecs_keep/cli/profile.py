"""`ecs-keep profile`: steps a scene with no window, and tells where the time went."""

import argparse
import contextlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from ecs_keep.assets.cache import write_whole
from ecs_keep.assets.json_reader import json_file
from ecs_keep.cli.reporting import count, output_file, with_progress
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say, say_json
from ecs_keep.profiler import Recorder, Timing
from ecs_keep.profiler.plot import plot
from ecs_keep.profiler.report import summarise, whole_step
from ecs_keep.profiler.samples import Samples
from ecs_keep.profiler.tables import inside_tables, timing_table
from ecs_keep.profiler.trace_file import trace_file
from ecs_keep.profiler.tracer import Inside, Tracer
from ecs_keep.saves.user_folders import as_new_player
from ecs_keep.scenes import Scene, find_scene
from ecs_keep.systems.scripts.machine.report import where_hooks_run
from ecs_keep.world import World, schedule_in, state_in

WHOLE_STEP = "whole step"


class Profile(msgspec.Struct, kw_only=True):
    """What `--json` prints and `--compare` reads. Times are in seconds."""

    version: Literal[1] = 1
    scene: str
    steps: int
    budget: float
    step: Timing
    systems: Mapping[str, Timing]
    hooks: Mapping[str, str] = {}
    """Where each `loop` and `when` of the scripts runs: natively, or in Python and why."""
    inside: Inside | None = None
    earlier: Mapping[str, Timing] | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scene", metavar="SCENE", help="a demo, game.py, game.py:function, or a world file")
    add("--steps", metavar="N", type=_from_one, default=600, help="steps to time (600)")
    add("--warm-up", metavar="N", type=count, default=10, help="steps to take before those (10)")
    add("--seed", metavar="N", type=int, default=0, help="the world's seed (0)")
    add("--system", metavar="NAME", help="look inside one system: functions, kernels and lines")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--trace", metavar="F", type=output_file, help="write every call, for Perfetto")
    add("--plot", metavar="F.png", type=output_file, help="draw the time of each step")
    add("--compare", metavar="F", type=Path, help="set the figures beside an earlier --json")


@as_new_player()
def run(arguments: argparse.Namespace) -> int:
    earlier = _read(arguments.compare) if arguments.compare else None
    # What the game prints must not spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        scene = find_scene(arguments.scene)
        samples, profile, first_step = _time(scene, arguments)
        if arguments.system is not None:
            profile.inside = _look_inside(scene, arguments)
    if earlier is not None:
        profile.earlier = _rows(earlier, arguments.system)
    if arguments.json:
        say_json(msgspec.json.format(msgspec.json.encode(profile)))
    else:
        say(_text(profile, samples, arguments.system))
    for file, make in ((arguments.trace, trace_file), (arguments.plot, plot)):
        if file is not None:
            write_whole(file, make(samples, scene.name, first_step))
    return 0


def _time(scene: Scene, arguments: argparse.Namespace) -> tuple[Samples, Profile, int]:
    world = _warmed_up(scene, arguments)
    if arguments.system is not None:
        schedule_in(world).find(arguments.system)
    first_step, recorder = world.steps + 1, Recorder(state_in(world), schedule_in(world))
    recorder.start()
    _step(world, arguments.steps, "Timing")
    samples = recorder.samples
    if not samples.steps:
        raise KeepError(f"{scene.name} quit before any step was timed. Try --warm-up 0.")
    profile = Profile(
        scene=scene.name,
        steps=samples.steps,
        budget=world.dt,
        step=whole_step(samples, len(world.nodes)),
        systems=_only(arguments.system, summarise(samples)),
        hooks=where_hooks_run(state_in(world)) if arguments.system in (None, "scripts") else {},
    )
    return samples, profile, first_step


def _look_inside(scene: Scene, arguments: argparse.Namespace) -> Inside:
    """Play the same game again, since tracing it would have spoilt the times."""
    world = _warmed_up(scene, arguments)
    tracer = schedule_in(world).stopwatch = Tracer(arguments.system)
    _step(world, arguments.steps, f"Tracing {arguments.system}")
    return tracer.inside()


def _warmed_up(scene: Scene, arguments: argparse.Namespace) -> World:
    world = scene.new_world(arguments.seed)
    _step(world, arguments.warm_up, "Warming up")
    return world


def _step(world: World, steps: int, description: str) -> None:
    for _ in with_progress(steps, description):
        if world.has_quit:
            return
        world.step()


def _read(file: Path) -> Profile:
    with json_file(file, Profile) as profile:
        return profile


def _only(system: str | None, timings: Mapping[str, Timing]) -> dict[str, Timing]:
    return {name: timing for name, timing in timings.items() if system in (None, name)}


def _rows(profile: Profile, system: str | None) -> dict[str, Timing]:
    return {**_only(system, profile.systems), WHOLE_STEP: profile.step}


def _text(profile: Profile, samples: Samples, system: str | None) -> str:
    heading = f"{profile.scene}: {profile.steps:,} steps, each with a budget of "
    parts = [
        f"{heading}{profile.budget * 1000:.2f} ms",
        timing_table(_rows(profile, system), profile.earlier),
    ]
    if cold := [s for calls in samples.systems().values() for s in calls.seconds[calls.cold]]:
        parts.append(f"Left out: {sum(cold):.2f} s in calls that imported or compiled code.")
    if profile.hooks:
        lines = (f"  {hook}: {where}" for hook, where in profile.hooks.items())
        parts.append("\n".join(["Where the scripts run:", *lines]))
    if profile.inside is not None:
        parts += [f"Inside {system}, as shares of its time:", inside_tables(profile.inside)]
    return "\n\n".join(parts)


def _from_one(text: str) -> int:
    if not count(text):
        raise argparse.ArgumentTypeError("there has to be at least one step to time")
    return count(text)
