"""The program in a bundle. It runs the game as `python game.py` would, with no tools."""

import argparse
import contextlib
import os
import site
import sys
import traceback
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ecs_keep import window
from ecs_keep.bundling import crashes
from ecs_keep.bundling.manifest import GAME_FOLDER, Manifest
from ecs_keep.cli.headless import DEFAULT_STEPS, Journey, step_flat_out
from ecs_keep.cli.reporting import count
from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS
from ecs_keep.replay import Recorder
from ecs_keep.saves.user_folders import UserFiles, as_new_player, noting_user_files
from ecs_keep.scenes import Scene, file_and_function, find_scene, function_in, scene_of
from ecs_keep.world import World


def main(folder: Path, words: Sequence[str]) -> int:
    """`folder` holds the manifest. Other options than ours are the game's."""
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # On Windows there is no console.
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    manifest = Manifest.read(folder)
    parser = argparse.ArgumentParser(prog=manifest.name, allow_abbrev=False)
    add = parser.add_argument
    add("--steps", type=count, metavar="N", help=f"stop after N (no window: {DEFAULT_STEPS})")
    add("--headless", action="store_true", help="step flat out, and print what moved")
    add("--screenshot", type=os.path.abspath, metavar="F.png", help="picture the end, unseen")
    options, sys.argv[1:] = parser.parse_known_args(words)
    host = _Host(folder, manifest, options)
    try:
        host.run()
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        say(traceback.format_exc(), sys.stderr)
        message = crashes.report(manifest.name, error, host.recorder, host.scene_name)
        say(message, sys.stderr)
        if options.steps is None and not host.is_windowless:  # Else nobody is there to close it.
            crashes.show(manifest.name, message)
        return 1
    return 0


class _Host:
    def __init__(self, folder: Path, manifest: Manifest, options: argparse.Namespace) -> None:
        self._folder, self._manifest, self._options = folder, manifest, options
        self._has_played = False
        self._user_files = UserFiles()
        self.is_windowless = bool(options.headless or options.screenshot)
        self.recorder: Recorder | None = None
        self.scene_name = Path(manifest.scene).name

    def run(self) -> None:
        with (
            as_new_player() if self.is_windowless else contextlib.nullcontext(),
            noting_user_files(is_needed=False) as self._user_files,
        ):
            self._start()

    def _start(self) -> None:
        name = self._manifest.scene
        if name in DEMOS:
            return self._play(find_scene(name))
        name = str(self._folder / GAME_FOLDER / name)
        file, _ = file_and_function(name)
        os.chdir(file.parent)
        if not name.endswith(".py"):
            return self._play(find_scene(name))
        sys.path.insert(0, str(file.parent))
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        module.__file__ = name
        site.setquit()  # PyInstaller leaves out `exit` and `quit`.
        with window.hosted_by(self._play):
            exec(compile(file.read_bytes(), name, "exec", dont_inherit=True), vars(module))
        if not self._has_played:
            self._play(scene_of(function_in(module, "build")))
        return None

    def _play(self, scene: Scene | World, size: tuple[int, int] = window.SIZE, **look: Any) -> None:
        self._has_played, self.recorder = True, None
        if isinstance(scene, Scene) and self._manifest.scene.endswith(".py"):
            names = vars(sys.modules["__main__"])
            function = next((name for name in names if names[name] is scene.build), crashes.UNNAMED)
            self.scene_name = f"{Path(self._manifest.scene).name}:{function}"

        def begin(world: World) -> None:
            if isinstance(scene, Scene):  # Else there is no way to make the world again.
                self.recorder = Recorder(
                    world, scene, (), None, 0, self._user_files, checkpoints=False
                )

        if self.is_windowless:
            world = scene.new_world() if isinstance(scene, Scene) else scene
            begin(world)
            return self._run_windowless(world, size)
        icon = self._manifest.icon and str(self._folder / self._manifest.icon)
        look |= {
            "title": look.get("title") or self._manifest.name,
            "icon": look.get("icon") or icon,
            "tools": False,
        }
        window.play_scene(scene, size=size, steps=self._options.steps, on_world=begin, **look)
        return None

    def _run_windowless(self, world: World, size: tuple[int, int]) -> None:
        journey, steps = Journey(world), self._options.steps
        step_flat_out(world, DEFAULT_STEPS if steps is None else steps, self._manifest.name)
        if self._options.screenshot:
            from ecs_keep.render.capture import save_png

            save_png(window.screenshot(world, size), Path(self._options.screenshot))
        if self._options.headless:
            say(journey.summary())
