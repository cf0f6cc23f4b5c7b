"""From starting a process to its first frame, and from saving a script to its taking effect.

These are times by the clock, which is what a person waits: the least of five rounds, until the
first frame is drawn. Each start has an empty cache folder and user folder, as a first run has, and
the bytecode that an install leaves. With no display, Xvfb gives one.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ecs_keep.bundling.freezing import check_kernels
from ecs_keep.demos import DEMOS
from ecs_keep.scenes import find_scene
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.benchmarks.harness import Result

# It waits for the event loop, so that the program imports arcade when it would.
UNTIL_A_FRAME = """
import os, pyglet.clock
def end_at_the_next_frame(elapsed):
    from arcade import Window
    flip = Window.flip
    Window.flip = lambda window: (flip(window), window.ctx.finish(), os._exit(0))
pyglet.clock.schedule_once(end_at_the_next_frame, 0)
"""
BARE = "import arcade; arcade.Window(1280, 720, antialiasing=False).run()"
SCRIPT = "component Dial {{ reading: i32, fn loop() {{ reading = {}; }} }}"
SCENE = "def build(world): world.spawn('dial', world.load_script('dial.rgs').Dial())"


@contextlib.contextmanager
def display():
    """The environment for a process that opens a window."""
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield os.environ
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().decode().strip()}"}
        finally:
            server.terminate()


def first_frame(code, environment):
    with tempfile.TemporaryDirectory() as empty:
        new = dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "ECS_KEEP_USER_FOLDER"], empty)
        command, start = [sys.executable, "-P", "-c", UNTIL_A_FRAME + code], time.perf_counter()
        subprocess.run(command, env=environment | new | {"ECS_KEEP_KERNELS": ""}, check=True)
        return time.perf_counter() - start


def starts(environment):
    check_kernels()
    commands = [[], *(["run", name] for name in DEMOS)]
    codes = [BARE, *(f"from ecs_keep.cli import main; main({words})" for words in commands)]
    rounds = [[first_frame(code, environment) for code in codes] for _ in range(5)]
    bare, *ours = map(min, zip(*rounds, strict=True))
    for words, seconds in zip(commands, ours, strict=True):
        work = f"A first run of `{' '.join(['ecs-keep', *words])}`, to its first frame"
        goal = 3 if "crowd" in words else 2  # It spawns thousands first.
        yield Result(work, "a bare arcade window", seconds, bare, at_most=goal)


def reloading(folder):
    script = folder / "dial.rgs"
    script.write_text(SCRIPT.format(0))
    (folder / "game.py").write_text(SCENE)
    game, delays = GameScreen(Session(find_scene(str(folder / "game.py"))), watch=True), []
    for reading in range(1, 11):
        start = time.perf_counter()
        script.write_text(SCRIPT.format(reading))
        while game.session.world.find("dial")["Dial"].reading != reading:
            time.sleep(1 / 60)
            game.update(1 / 60)
        delays.append(time.perf_counter() - start)
    game.close()
    return Result("A saved script taking effect, worst of 10", "1 s", max(delays), 1, at_most=1)


def measure(options):
    with display() as environment, tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, whatever this checkout has.
        keeping_bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        yield from starts(environment | keeping_bytecode)
        yield reloading(Path(folder))
