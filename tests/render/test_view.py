import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ecs_keep import KeepError, World, screenshot
from ecs_keep.components import Camera, Confiner, Label, Sprite, TileMap
from ecs_keep.render.capture import Gif
from tests.render.pixels import BLUE, RED, WHITE, box_of, centers, picture, sketch, where

pytestmark = pytest.mark.usefixtures("opengl")


def red_box(world, size):
    return box_of(where(screenshot(world, size), RED))


@pytest.mark.parametrize(
    ("size", "box"),
    [((80, 40), (0, 0, 80, 40)), ((100, 40), (10, 0, 90, 40)), ((50, 45), (0, 10, 50, 35))],
)
def test_letterbox_leaves_the_spare_window_to_the_background(world, size, box):
    world.spawn("all", Sprite(size=(999, 999), color=RED))
    world.spawn("camera", Camera(scaling="letterbox", width=20, extent=10, background=BLUE))
    pixels = screenshot(world, size)
    assert box_of(where(pixels, RED)) == box
    assert (where(pixels, RED) | where(pixels, BLUE)).all()


@pytest.mark.parametrize(
    ("height", "zoom", "side"), [(10, 1, 4), (56, 1, 12), (68, 1, 12), (40, 2, 16)]
)
def test_pixels_scale_by_a_whole_number(world, height, zoom, side):
    world.spawn("s", Sprite(size=(4, 4), color=RED), position=(7, 9))
    world.spawn("off", Camera(active=False))
    world.spawn("camera", Camera(extent=20, zoom=zoom), position=(7, 9))
    left, top = 40 - side / 2, (height - side) / 2
    assert red_box(world, (80, height)) == (left, top, left + side, top + side)


def test_whoever_the_camera_follows_stands_still(world):
    hero = world.spawn("hero", Sprite(size=(4, 4), color=RED))
    world.spawn("camera", Camera(extent=10), parent=hero)
    for x in np.arange(0, 1, 1 / 48):
        hero.position = x, -x
        assert red_box(world, (30, 30)) == (9, 9, 21, 21)


def test_a_confiner_holds_what_the_window_really_shows(world):
    world.spawn("room", Confiner(bounds=(100, 100)), Sprite(size=(100, 100), color=RED))
    world.spawn("camera", Camera(width=20, extent=20), position=(49, 49))
    assert where(screenshot(world, (90, 20)), RED).all()


def test_with_no_camera_the_scene_is_framed(world):
    world.spawn("floor", TileMap.from_text("#" * 40), position=(1000, 1000))
    world.spawn("s", Sprite(color=RED), position=(1008, 1352))
    assert red_box(world, (1280, 720)) == (0, 688, 32, 720)


def test_the_hud_ignores_the_camera_and_covers_all(world):
    world.spawn("hud", Label(text="H", screen=True, anchor=(0, 0), sort_layer=-9), position=(2, 1))
    world.add_drawer(lambda _, canvas: canvas.rect((0, 0), canvas.view_size, RED, screen=True))
    camera = Camera(scaling="letterbox", width=20, extent=10, zoom=3)
    world.spawn("camera", camera, position=(500, 500))
    pixels = screenshot(world, (60, 20))
    assert box_of(where(pixels, WHITE)) == (14, 4, 22, 16)
    assert box_of(where(pixels, RED)) == (10, 0, 50, 20)


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda c: c.line((0, 1.5), (3, 1.5), RED), ".... RRR. .... ...."),
        (lambda c: c.line((2, 0), (2, 3), width=2), ".WW. .WW. .WW. ...."),
        (lambda c: c.rect((3, 3), (-2, -1)), ".... .... .WW. ...."),
        (lambda c: c.rect((0, 0), (4, 4), filled=False), "WWWW W..W W..W WWWW"),
        (lambda c: (c.rect((0, 0), (4, 1)), c.circle((0.5, 0.5), 0.6, RED)), "RWWW .... .... ...."),
        (
            lambda c: c.polygon([(0, 0), (1, 0), (1, 2), (3, 2), (3, 0), (4, 0), (4, 3), (0, 3)]),
            "W..W W..W WWWW ....",
        ),
        (
            lambda c: c.polygon([(0.5, 0.5), (3.5, 0.5), (3.5, 2.5), (0.5, 2.5)], filled=False),
            "WWWW W..W WWWW ....",
        ),
        (lambda c: c.text("T", (0, 0), anchor=(0, 0)), ".... WWWW ..W. ..W."),
        (
            lambda c: (c.polygon([]), c.text("", (0, 0)), c.line((1, 1), (1, 1))),
            ".... " * 3 + "....",
        ),
    ],
)
def test_the_canvas(world, draw, expected):
    world.add_drawer(lambda _, canvas: draw(canvas))
    assert sketch(world, 4, 4) == expected


@pytest.mark.parametrize(("filled", "inner"), [(True, -1), (False, 25)])
def test_a_circle_is_round(world, filled, inner):
    world.add_drawer(lambda _, canvas: canvas.circle((32, 32), 30, filled=filled, width=5))
    drawn, (xs, ys) = where(picture(world, scale=4), WHITE), centers((64, 64), 4)
    distance = np.hypot(xs - 32, ys - 32)
    assert drawn[(distance > inner + 0.2) & (distance < 29.8)].all()
    assert not drawn[(distance < inner - 0.2) | (distance > 30.2)].any()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda c: c.line(1, 2), "canvas.line: the start must be a pair"),
        (
            lambda c: c.rect((0, 0), (1, 1), "red"),
            "canvas.rect: the color must be a list of 3 to 4",
        ),
        (lambda c: c.circle((0, 0), float("nan")), "canvas.circle: the radius must be a finite"),
        (lambda c: c.text(5, (0, 0)), "canvas.text: the text must be a string"),
    ],
)
def test_a_wrong_mark_is_named(world, draw, message):
    world.add_drawer(lambda _, canvas: draw(canvas))
    with pytest.raises(KeepError, match=message):
        screenshot(world)
    assert screenshot(World(), (2, 2)).size == (2, 2)


@pytest.mark.parametrize("size", [(0, 5), (5,), "big", (1.5, 2), (99_999, 1)])
def test_a_wrong_size_is_refused(world, size):
    with pytest.raises(KeepError, match="screenshot: the size"):
        screenshot(world, size)


def test_a_gif_plays_at_the_speed_of_the_game(world, tmp_path):
    world.spawn("camera", Camera(extent=20, background=(1, 2, 3)), position=(40, 0))
    node = world.spawn("s", Sprite(size=(2, 2), color=RED), position=(1, 0))
    gif = Gif(world, (80, 20))
    gif.film()
    for _ in range(60):
        node.position += (1, 0)
        world.step()
        gif.film()
    gif.save(tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as film:
        assert (film.n_frames, film.info["duration"]) == (21, 50)
        film.seek(20)
        assert film.convert("RGB").tobytes() == screenshot(world, (80, 20)).tobytes()


def python(code, **environment):
    bare = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-c", f"from ecs_keep import *\n{code}"]
    return subprocess.run(command, env=bare | environment, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_there_are_pictures_but_no_window():
    run = python("import arcade\nprint(screenshot(World(), (3, 2)).size)\nplay(World())")
    assert run.stdout == "(3, 2)\n"
    assert run.stderr.endswith("Cannot open a window: there is no display.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="it hides the libraries as Linux finds them")
def test_with_no_opengl_the_error_says_what_to_install():
    hide = "import ctypes\ndef lost(*a): raise OSError('none')\nctypes.cdll.LoadLibrary = lost\n"
    run = python(f"{hide}try: screenshot(World())\nexcept KeepError as error: print(error)")
    assert "OpenGL 3.3 is not available" in run.stdout
    assert "libegl1" in run.stdout
