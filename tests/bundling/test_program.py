"""The program in a bundle, run unfrozen. `.ci/check-bundle` freezes it and plays it."""

import shutil
import subprocess
import sys
import time

import pytest
from PIL import Image

from ecs_keep.bundling.manifest import GAME_FOLDER, Manifest

PROGRAM = """
import pathlib, sys
from ecs_keep.cli.bundled import main
sys.exit(main(pathlib.Path(sys.argv[1]), sys.argv[2:]))
"""
FAILS = """
from ecs_keep import user_folder
def level(world):
    limit = int((user_folder("My Game") / "limit.txt").read_text())
    world.spawn("hero", Sprite(size=(8, 8)))
    world.add_system(lambda world: 1 / (limit - world.steps))
def build(world): pass
if __name__ == "__main__":
    play(level)
"""


@pytest.fixture
def command(tmp_path, user_folders):
    (user_folders / "My Game").mkdir(parents=True)
    (user_folders / "My Game" / "limit.txt").write_text("20")

    def command(game, *words):
        folder = tmp_path / "bundle"
        shutil.copytree(game.parent, folder / GAME_FOLDER)
        Manifest("My Game", game.name, None).write(folder)
        return [sys.executable, "-P", "-c", PROGRAM, folder, *words]

    return command


def run(command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)


def test_it_runs_the_file_as_main_with_the_games_own_options(write, command, tmp_path, opengl):
    game = write(
        """
        import sys
        def build(world): world.spawn("hero", Sprite(texture="hero.png"))
        if __name__ == "__main__":
            print("before", sys.argv[1:], Path("hero.png").exists())
            play(build, size=(64, 48))
            print("after")
        """,
        {"hero.png": None},
    )
    words = ["--headless", "--easy", "--steps", "6", "--screenshot", "end.png"]
    lines = run(command(game, *words), cwd=tmp_path).stdout.splitlines()
    assert lines == ["before ['--easy'] True", "after 6 steps (0.1 s):", "nothing moved", "after"]
    picture = Image.open(tmp_path / "end.png")
    assert picture.size == (64, 48)
    assert (255, 0, 0) in {color for _, color in picture.getcolors()}


def test_a_file_that_never_calls_play_has_its_build_played(write, command):
    game = write("def build(world): world.add_system(lambda world: print(world.steps))")
    assert run(command(game, "--headless", "--steps", "2")).stdout.split()[:3] == [
        "0",
        "1",
        "after",
    ]


def test_a_crash_leaves_a_log_and_a_recording_that_brings_it_back(write, command, user_folders):
    game = write(FAILS)
    crash = run(command(game, "--headless"))
    log, recording = (
        next(user_folders.glob(f"My Game crashes/crash-*.{kind}")) for kind in ("log", "json")
    )
    assert crash.returncode == 1
    assert "My Game has stopped" in crash.stderr
    assert str(log.parent) in crash.stderr
    text = log.read_text("utf-8")
    assert "1 / (limit - world.steps)" in text
    shutil.copy(recording, game.parent)
    shutil.rmtree(user_folders)
    words = text.rpartition("ecs-keep ")[2].split()
    again = run([sys.executable, "-m", "ecs_keep", *words, "--headless"], cwd=game.parent)
    assert "ZeroDivisionError" in again.stderr


def test_a_crash_of_a_scene_with_no_name_does_not_name_another(write, command, user_folders):
    run(command(write(FAILS.replace("play(level)", "play(lambda w: level(w))")), "--headless"))
    text = next(user_folders.glob("My Game crashes/crash-*.log")).read_text("utf-8")
    assert "--scene game.py:FUNCTION\nFor FUNCTION, name one" in text


def test_a_game_may_call_exit(write, command):
    program = command(write("def build(world): exit(7)"), "--headless")
    program[3] = "import builtins; del builtins.exit" + PROGRAM  # As when frozen.
    assert run(program).returncode == 7


def test_a_crash_in_a_window_is_shown_in_one(write, command, xvfb, user_folders):
    search = ["xdotool", "search", "--onlyvisible", "--name", "My Game", "getwindowgeometry"]
    player, deadline = xvfb | {"ECS_KEEP_USER_FOLDER": str(user_folders)}, time.monotonic() + 100
    with subprocess.Popen(command(write(FAILS)), env=player, stderr=subprocess.DEVNULL) as game:
        try:
            while "880x400" not in run(search, env=xvfb).stdout:
                assert game.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            game.kill()
    assert len(list(user_folders.glob("My Game crashes/crash-*"))) == 2
