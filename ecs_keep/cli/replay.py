"""`ecs-keep replay`"""

import argparse
from pathlib import Path

from ecs_keep import window
from ecs_keep.cli.reporting import with_progress
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS
from ecs_keep.replay import Recording, Replayer, read_recording
from ecs_keep.saves.scratch import saving_to_scratch
from ecs_keep.scenes import Scene, find_scene, is_python
from ecs_keep.world import World


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="from `run --record`")
    parser.add_argument("--headless", action="store_true", help="verify it with no window")
    parser.add_argument("--scene", help="the scene that was recorded, if it is Python")


def run(arguments: argparse.Namespace) -> int:
    recording = read_recording(arguments.file)
    with saving_to_scratch(recording.user_files):
        say(_verdict(recording, arguments))
    return 0


def _verdict(recording: Recording, arguments: argparse.Namespace) -> str:
    scene = _scene(recording, arguments.file, arguments.scene).with_params(recording.params)
    replayers: list[Replayer] = []

    def begin(world: World) -> None:
        replayers[:] = [Replayer(world, recording, arguments.file)]

    if arguments.headless:
        world = scene.new_world(recording.seed)
        begin(world)
        for _ in with_progress(recording.steps, scene.name):
            world.step()
    else:
        window.play_scene(scene, seed=recording.seed, steps=recording.steps, on_world=begin)
    return replayers[0].verdict()


def _scene(recording: Recording, path: Path, chosen: str | None) -> Scene:
    name = chosen or recording.scene
    if name == "keep" and recording.version == 1:  # It had no title then.
        name = "heist"
    if chosen is None and name not in DEMOS:
        name = str(path.absolute().parent / name)
        if is_python(name):
            raise KeepError(
                f"{path}: it was recorded from Python, which a file may not run by itself. "
                f'If you trust that scene, add: --scene "{name}"'
            )
    return find_scene(name, recording.solid, recording.level)
