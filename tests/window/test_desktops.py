"""A real window under Xvfb: layouts, modifiers, the focus, the desktop's scale and `play`."""

import contextlib
import subprocess
import sys

import pytest
from PIL import Image

from tests.window.player import Player

GAME = """
from ecs_keep.components import Button, Camera, Panel, Slider

def build(world):
    world.spawn("camera", Camera(extent=150))
    world.input.bind("quote", "apostrophe")
    world.keys = []
    world.add_system(lambda world: world.input.last_key and world.keys.append(world.input.last_key))

def options(world):
    build(world)
    world.spawn_menu(
        "options",
        Slider(text="Music", step=0.5),
        (Button(text="Full", toggle=True), lambda heard: setattr(world, "fullscreen", heard.value)),
        Button(text="Use", rebinds="use"),
    )
"""
W, A, APOSTROPHE, SHIFT = 25, 38, 48, 50  # X11's codes for those places.
HELD = "[name for name in ('up', 'left', 'quote') if world.input.held(name)]"


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    return tmp_path


def test_keys_go_by_their_place_and_none_sticks(xvfb, game):
    def after(*words):
        player.xdotool(*words)
        player.wait_steps(2)
        return player.ask(HELD)

    with Player(xvfb, game, "run", "game.py") as player:
        player.resize(160, 90)
        for layout in ("ru", "fr", "us"):
            subprocess.run(["setxkbmap", layout], env=xvfb, check=True)
            assert after("keydown", W, "keydown", APOSTROPHE) == ["up", "quote"]
            assert after("keydown", SHIFT, "keyup", W, "keyup", APOSTROPHE) == []
            assert after("keydown", A) == ["left"]
            assert after("keyup", SHIFT, "keyup", A) == []

        assert after("keydown", W) == ["up"]
        assert after("windowfocus", player.ask("window._get_root()")) == []
        after("keyup", W, "windowfocus", player.window)
        assert after("keydown", W) == ["up"]
        player.ask("world.keys.clear()")
        player.wait_steps(60)  # For long enough to repeat.
        assert (after("keyup", W), player.ask("world.keys")) == ([], [])

        # macOS gives this for a key that it has no symbol for.
        player.ask("[window.on_key_press(None, 0), window.on_key_release(None, 0)]")
        wheel = "window.on_mouse_scroll(0, 0, 0, -1) or game.session.controls.wheel"
        on_macos = "setattr(sys, 'platform', 'darwin')"
        assert player.ask(f"{on_macos} or {wheel}") == 1


@contextlib.contextmanager
def desktop_at(xvfb, dpi):
    """Xvfb forgets its settings when its last client leaves, so one stays."""
    watcher = ["xprop", "-root", "-spy"]
    with subprocess.Popen(watcher, env=xvfb, stdout=subprocess.PIPE) as staying:
        staying.stdout.readline()
        setting = ["xprop", "-root", "-f", "RESOURCE_MANAGER", "8s"]
        subprocess.run([*setting, "-set", "RESOURCE_MANAGER", f"Xft.dpi: {dpi}"], env=xvfb)
        try:
            yield
        finally:
            subprocess.run([*setting, "-remove", "RESOURCE_MANAGER"], env=xvfb)
            staying.terminate()


@pytest.mark.parametrize(("dpi", "density"), [(120, 1), (192, 2)])
def test_the_desktops_scale_changes_the_tools_and_not_the_view(xvfb, game, dpi, density):
    with desktop_at(xvfb, dpi), Player(xvfb, game, "run", "game.py:options") as player:
        assert player.wait_for("world.input.view_size") == [256, 144]
        assert player.ask("window.get_size()") == [1280 * density, 720 * density]
        player.resize(512 * density, 300 * density)
        player.wait_for("world.input.view_size == (256, 150)")
        x, y = player.ask(f"world.widget_points()[world.find('Music')] * {2 * density}")
        player.point(x, y)
        player.xdotool("mousedown", 1)
        player.wait_for("world.find('Music')['Slider'].value == 0.5")
        player.point(x + 80 * density, y)
        player.wait_for("world.find('Music')['Slider'].value == 1")
        player.xdotool("mouseup", 1)
        assert player.ask("world.input.screen_pointer") == pytest.approx(
            [x / 2 / density + 40, y / 2 / density], abs=0.5
        )
        player.key("F1")
        player.click(*(length * dpi / 96 for length in player.place_of("camera")))
        assert player.sees("entity 1")


def test_a_menu_fills_the_screen_and_takes_a_tools_key(xvfb, game):
    with Player(xvfb, game, "run", "game.py:options") as player:
        player.resize(320, 180)
        for key in ("Up", "Return", "F6"):
            player.key(key)
            player.wait_steps(2)
        assert player.ask("world.input.bindings['use']") == ["f6", "pad_x"]
        for fullscreen, size in ((True, [1280, 720]), (False, [320, 180])):
            player.wait_steps(2)
            player.window = player.ask("window._window")
            player.click(
                *player.ask("game._view.hud.to_pixels(world.widget_points()[world.find('Full')])")
            )
            player.wait_for(f"window.fullscreen == {fullscreen}")
            assert player.ask("window.get_size()") == size
        assert player.output == ""


SHIPPED = """
import subprocess, sys, arcade
from ecs_keep import play

def report(world):
    if world.steps == 0:
        window = arcade.get_window()
        window.on_key_press(arcade.key.F6, 0)
        icon = subprocess.check_output(["xprop", "-id", str(window._window), "32c", "_NET_WM_ICON"])
        print(window.caption, window.fullscreen, world.fullscreen, icon.decode().split("= ")[1])
    elif world.input.last_key or world.steps == 2:
        print("ecs_keep.devtools" in sys.modules)
        world.spawn("bad", world.compile_script("component B { n: i32, fn loop() { n /= n; } }").B())

play(lambda world: world.add_system(report), title="Tour", icon="i.png", fullscreen=True, tools=False)
"""  # noqa: E501


def test_a_game_for_players_has_its_title_and_icon_and_no_tools(xvfb, tmp_path):
    (tmp_path / "shipped.py").write_text(SHIPPED)
    icon = Image.new("RGBA", (1, 2), (0, 0, 1, 0))
    icon.putpixel((0, 1), (0, 1, 0, 0))
    icon.save(tmp_path / "i.png")
    run = subprocess.run(
        [sys.executable, tmp_path / "shipped.py"], env=xvfb, capture_output=True, text=True
    )
    assert run.stdout.split("\n")[:3] == ["Tour True True 1, 2, 1, 256", "", "False"], run.stderr
    assert "ScriptError" in run.stderr
