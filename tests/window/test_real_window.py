"""A real window under Xvfb, with real keys and clicks."""

import importlib.resources
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ecs_keep.cli import main
from tests.render.pixels import RED, box_of, where
from tests.window.player import Player

GAME = """
from ecs_keep.components import Camera, CharacterBody, Sprite
from ecs_keep.verbs import play_sound

def build(world):
    world.spawn("camera", Camera(extent=120), position=(200, 100))
    ticker = world.load_script("ticker.rgs").Ticker()
    hero = world.spawn("hero", Sprite(size=(4, 4), color=(255, 0, 0)), ticker, position=(210, 100))
    hero.add(CharacterBody(size=(4, 4)))
    world.input.bind("jump", "j")
    world.input.bind("quit", "q")
    world.log = []

    def listen(world):
        player = world.input
        if player.pressed("click"):
            world.log.append([*player.pointer, *player.screen_pointer])
            world.spawn("mark", position=player.pointer)
        if player.wheel:
            world.log.append(player.wheel)
        if player.pressed("jump"):
            world.log.append("jump")
            play_sound(hero, "bell.wav")
        if player.pressed("quit"):
            world.quit()

    world.add_system(listen)
"""
TICKER = """component Ticker {
    ticks: i32,
    edition: i32,
    fn loop() {
        ticks += 1;
        edition = 1;
        if held("use") { edition = ticks / (ticks - ticks); }
    }
}
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "ticker.rgs").write_text(TICKER)
    shutil.copy(importlib.resources.files("ecs_keep.demos") / "art/bell.wav", tmp_path)
    return tmp_path


def test_a_demo_is_picked_from_the_menu_and_the_thief_slides_along_a_wall(xvfb, tmp_path):
    with Player(xvfb, tmp_path) as player:
        player.resize(640, 360)
        player.key("Down", "Down", "Up", "Return")
        player.wait_for("window.caption == 'companion - ecs-keep'")
        player.key("Escape")
        player.click(60, 78)
        player.wait_for("window.caption == 'rat - ecs-keep'")
        assert player.ask("world.find('thief').position") == [56, 160]

        player.xdotool("keydown", "Left")
        player.wait_for("world.find('thief').position.x < 20.01")
        player.xdotool("keydown", "w")
        player.wait_for("world.find('thief').position.y < 140")
        player.xdotool("keyup", "Left", "keyup", "w")
        player.wait_for("world.input.direction() == (0, 0)")
        assert player.ask("world.find('thief').position.x") == pytest.approx(20, abs=0.01)

        player.key("Escape")
        assert player.leave_by("Escape") == 0


def test_a_guard_is_clicked_watched_edited_and_single_stepped(xvfb, tmp_path):
    guard = "world.find('guard_corridor')"
    with Player(xvfb, tmp_path, "run", "heist") as player:
        player.key("F6", "F5", "F1")
        player.ask("world.step(540)")  # He has come into view.
        player.point(0, 0)
        player.click(*player.ask(f"game._view.world.to_pixels({guard}.position - (0, 6))"))
        assert player.value_of("mode", "Guard") == "Patrol"

        player.ask("world.emit_to('guards', 'alarm')")
        player.key("F7")
        assert player.value_of("mode", "Guard") == "Search"
        assert player.sees("Paused after step 541")

        player.point(*player.place_of("Guard"))
        for _ in range(10):
            if "face_walk" not in player.texts():
                player.xdotool("click", "--repeat", 3, "--delay", 0, 5)
        player.click_text("speed", after="NavAgent")
        player.type("309")
        player.key("BackSpace", "Return")
        assert player.value_of("speed", "NavAgent") == "30"

        player.ask(f"sys.modules['ecs_keep.verbs'].walk_to({guard}, (600, 232))")
        x, y = player.ask(f"{guard}.position")
        player.key("F7", "F7")
        assert player.ask(f"{guard}.position") == pytest.approx([x + 2 * 30 / 60, y])


def test_the_pointer_the_wheel_a_rebound_key_and_a_sound(xvfb, game):
    with Player(xvfb, game, "run", "game.py") as player:
        for width, height in ((640, 480), (900, 500)):
            player.resize(width, height)
            player.click(width / 2 + 80, height / 2)
            assert player.wait_for("world.log and world.log.pop()") == [
                *(220, 100),
                *(width / 8 + 20, height / 8),
            ]
        for button, notches in ((4, 1), (5, -1)):
            player.xdotool("click", button)
            assert player.wait_for("world.log and world.log.pop()") == notches
        player.key("space", "j")
        player.wait_steps(3)
        assert player.ask("world.log") == ["jump"]
        assert player.ask("len(window.sounds._effects)") == 1
        assert player.leave_by("q") == 0
        assert player.output == ""


def test_pause_step_restart_screenshot_and_a_script_fault(xvfb, game):
    with Player(xvfb, game, "run", "game.py") as player:
        player.resize(640, 480)
        player.wait_steps(3)
        player.key("F6")
        steps = player.ask("world.steps")
        player.key("F7", "F7")
        assert player.ask("world.steps") == steps + 2
        player.key("F8")
        assert player.ask("world.steps") == max(steps + 2 - 60, 0)
        player.key("F5", "F12")
        assert player.ask("world.steps") == 0
        with Image.open(game / "screenshot-1.png") as picture:
            assert picture.size == (640, 480)
            assert box_of(where(np.array(picture), RED)) == (352, 232, 368, 248)

        player.key("F6")
        player.xdotool("keydown", "e")
        player.wait_to_see("The game has stopped")
        assert player.sees("ticker.rgs:7") and "ticker.rgs:7" in player.output
        steps = player.ask("world.steps")
        player.xdotool("keyup", "e")
        assert player.ask("world.steps") == steps
        player.key("F6")
        player.wait_steps(2)
        assert not player.sees("ticker.rgs")


def test_saved_files_take_effect_and_broken_ones_do_not(xvfb, game):
    script, scene, ticker = game / "ticker.rgs", game / "game.py", "world.find('hero')['Ticker']"
    with Player(xvfb, game, "run", "game.py", "--watch") as player:
        player.resize(640, 360)
        script.write_text(TICKER.replace("edition = 1", "edition = 2"))
        player.wait_for(f"{ticker}.edition == 2")

        script.write_text(TICKER.replace("edition = 1", "editon = 3"))
        player.wait_to_see("The game plays on as it was")
        player.key("F6", "F7", "F6")
        assert player.sees("ticker.rgs:6:9")
        player.wait_steps(2)
        assert player.ask(f"{ticker}.edition") == 2

        (game / "draft").write_text(TICKER.replace("edition = 1", "edition = 4"))
        (game / "draft").replace(script)
        player.wait_for(f"{ticker}.edition == 4")
        assert not player.sees("plays on")

        scene.write_text(GAME + "    world.spawn(")
        player.wait_to_see("SyntaxError")
        player.wait_steps(2)
        assert player.ask(f"{ticker}.ticks == world.steps")  # Nothing was lost on the way.

        (game / "new.rgs").write_text("component {")
        scene.write_text(
            GAME.replace("(210, 100)", "(190, 90)") + "    world.load_script('new.rgs')"
        )
        player.wait_to_see("new.rgs:1:11")
        (game / "new.rgs").write_text("component New {}")
        player.wait_for("world.find('hero').position == (190, 90)")
        player.wait_for(f"{ticker}.edition == 4")
        assert not player.sees("plays on")


def test_a_game_recorded_in_a_window_replays(xvfb, game, capsys):
    with Player(xvfb, game, "run", "game.py", "--record", "play.json") as player:
        player.resize(320, 240)
        player.xdotool("keydown", "d")
        player.wait_for("world.find('hero').position.x > 215")
        player.click(100, 50)
        player.xdotool("keyup", "d")
        player.wait_for("world.log")
        assert player.leave_by("q") == 0
    words = ["replay", str(game / "play.json"), "--scene", str(game / "game.py")]
    assert main([*words, "--headless"]) == 0
    verdict = capsys.readouterr().out
    assert verdict.startswith("The replay matches for all")
    shown = subprocess.run(
        [sys.executable, "-m", "ecs_keep", *words], env=xvfb, capture_output=True, text=True
    )
    assert shown.stdout == verdict


TWICE = """
from ecs_keep import World, play, screenshot
from ecs_keep.components import Camera

def photograph_and_quit(world):
    if world.steps % 5 == 4:
        print(world.steps, screenshot(world, (2, 2)).getpixel((0, 0)))
        world.quit()

world = World()
world.spawn("camera", Camera(background=(1, 2, 3)))
world.add_system(photograph_and_quit)
play(world, (64, 64))
play(world, (64, 64))
play(lambda world: world.add_system(lambda world: 1 / 0), (64, 64))
"""


def test_play_returns_plays_again_and_lets_an_exception_out(xvfb):
    run = subprocess.run([sys.executable, "-c", TWICE], env=xvfb, capture_output=True, text=True)
    assert run.stdout == "4 (1, 2, 3)\n9 (1, 2, 3)\n"
    assert run.stderr.endswith("ZeroDivisionError: division by zero\n")
