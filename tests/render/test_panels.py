import random

import numpy as np
import pytest
from PIL import Image

from ecs_keep import screenshot
from ecs_keep.components import Button, Camera, Label, Panel, Slider, Sprite
from ecs_keep.devtools import theme
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.plain_screen import PlainScreen
from ecs_keep.window.session import Session
from tests.render.pixels import BLACK, BLUE, GREEN, RED, box_of, picture, sketch, where
from tests.typefaces import LATIN, SPEECH, japanese
from tests.window.player import Seat

pytestmark = pytest.mark.usefixtures("opengl")


def ink(pixels):
    return (np.asarray(pixels) != BLACK).any(axis=2)


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (333, 217)])
def test_a_button_is_drawn_where_a_click_finds_it(world, size):
    world.spawn("camera", Camera(extent=180))
    button = Button(size=(40, 12), color=RED)
    world.spawn_menu("hud", Panel(pin=(1, 0.5), focus=False), "Gold", button)
    scale = round(size[1] / 180)
    world.input.view_size = size[0] / scale, size[1] / scale
    [(x, y)] = world.widget_points().values()
    edges = tuple(scale * edge for edge in (x - 20, y - 6, x + 20, y + 6))
    assert box_of(where(screenshot(world, size), RED)) == edges


def test_the_inspector_picks_a_widget_and_then_its_panel(world):
    world.spawn("camera", Camera(), position=(900, 900))
    world.spawn_menu("hud", Panel(pin=(0, 0)), Button(text="Map"))
    seat = Seat(GameScreen(Session(world)))
    seat.key("f1")
    for path in ("hud/Map entity 3", "hud entity 2"):
        seat.click(30, 26)
        assert seat.sees(path) and where(seat.picture(), theme.VALUE)[:60, :120].any()


def test_a_bar_is_filled_to_its_value(world):
    bar = Slider(value=3, max=4, size=(8, 1), color=RED, enabled=False)
    world.spawn("life", bar, position=(4, 0.5))
    assert sketch(world, 8, 1) == "RRRRRR??"


def test_a_picture_in_nine_slices_keeps_its_rim(world):
    rows = [[RED, GREEN, RED], [GREEN, BLUE, GREEN], [RED, GREEN, RED]]
    Image.fromarray(np.array(rows, np.uint8)).save(world.assets / "rim.png")
    world.spawn("p", Panel(texture="rim.png", border=1, size=(5, 4)))
    assert sketch(world, 5, 4) == "RGGGR GBBBG GBBBG RGGGR"


def test_a_sprite_is_drawn_once_as_it_joins_and_leaves_a_panel(world):
    world.spawn("camera", Camera(extent=20), position=(10, 10))
    panel = world.spawn("bag", Panel(pin=(0, 0), padding=1))
    key = world.spawn("key", Sprite(size=(2, 2), color=RED), position=(15, 15))
    seat, boxes = Seat(PlainScreen(Session(world)), (20, 20)), []
    for parent in (None, panel, None):
        key.parent = parent
        boxes.append(box_of(where(seat.picture(), RED)))
    assert boxes == [(14, 14, 16, 16), (1, 1, 3, 3), (14, 14, 16, 16)]


def test_a_drawer_is_under_the_hud_unless_it_asks(world):
    world.spawn("p", Panel(color=RED, size=(4, 2)))
    for x, over in ((1, False), (3, True)):
        world.add_drawer(lambda _, canvas, x=x: canvas.image("quarters.png", (x, 1)), over)
    assert sketch(world, 4, 2) == "RRRG RRBY"


@pytest.mark.parametrize("font", [None, LATIN])
def test_a_typewriter_moves_no_letter(world, font):
    label = Label(text="one two three four", size=16, width=60, font=font)
    world.spawn("speech", label, position=(32, 32))
    before = np.zeros((64, 64), bool)
    for label.shown in (1, 5, 10, None):
        now = ink(picture(world))
        assert now[before].all() and now.sum() > before.sum()
        before = now


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_font_is_a_problem_and_no_crash(world, seed):
    data, chance = bytearray(LATIN.read_bytes()), random.Random(seed)
    for _ in range(len(data) // 20):
        data[chance.randrange(1000, len(data))] = chance.randrange(256)
    (world.assets / "worn.ttf").write_bytes(data)
    world.spawn_menu("menu", Label(text="Five wizards jump", font="worn.ttf"))
    world.step()
    picture(world)
    assert "worn.ttf" in world.problems()[0].message


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_lines_are_aligned_in_the_width(world, align, share):
    world.spawn("l", Label(text="HH", width=60, align=align), position=(32, 32))
    left, _, right, _ = box_of(ink(picture(world)))
    assert left + (right - left) * share == pytest.approx(2 + 60 * share, abs=0.5)


@pytest.mark.parametrize(("size", "scale"), [(10, 1), (10, 3), (17, 2)])
def test_japanese_wraps_alike_in_a_label_a_panel_and_a_drawer(world, size, scale):
    style, shots = {"size": size, "width": 120, "font": japanese(), "anchor": (0, 0)}, []
    for panel in (None, world.spawn("p", Panel(pin=(0, 0), padding=0, color=BLACK))):
        label = world.spawn("speech", Label(text=SPEECH, screen=True, **style), parent=panel)
        shots.append(picture(world, (160, 120), scale))
        label.despawn()
    world.add_drawer(lambda _, canvas: canvas.text(SPEECH, (0, 0), screen=True, **style))
    shots.append(picture(world, (160, 120), scale))
    assert (shots[0] == shots[1]).all() and (shots[0] == shots[2]).all()
    _, _, right, bottom = box_of(ink(shots[0]))
    assert 120 - 2 * size < right / scale <= 120 and bottom / scale > 2 * size
    assert world.problems() == []
