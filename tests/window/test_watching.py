"""`--watch`, frame by frame. test_real_window.py saves scripts and the scene's own file."""

import sys

import pytest
from PIL import Image

from ecs_keep.scenes import find_scene
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.render.pixels import BLUE, GREEN, RED, where
from tests.window.player import Seat, until

GAME = """
from ecs_keep.components import Camera, Sprite
from castle.rooms import ROOM

def build(world):
    world.spawn("camera", Camera(extent=360))
    world.spawn(ROOM, Sprite(texture="flag.png"))
    world.spawn("later", Sprite(texture="later.png"), position=(20, 0))
"""


@pytest.fixture
def seat(opengl, tmp_path, monkeypatch):
    (tmp_path / "castle").mkdir()
    (tmp_path / "watched.py").write_text(GAME)
    (tmp_path / "castle/rooms.py").write_text("from castle.names import NAME as ROOM")
    (tmp_path / "castle/names.py").write_text("NAME = 'hall'")
    Image.new("RGB", (2, 2), RED).save(tmp_path / "flag.png")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    session = Session(find_scene(str(tmp_path / "watched.py")))
    seat = Seat(GameScreen(session, watch=True), (640, 360))
    yield seat
    seat.screen.close()
    for name in [name for name in sys.modules if name.startswith(("castle", "watched"))]:
        del sys.modules[name]


def test_a_picture_is_swapped_in_at_its_new_size_with_no_restart(seat, tmp_path):
    world = seat.screen.session.world
    assert where(seat.picture(), RED).sum() == 4
    Image.new("RGB", (4, 6), GREEN).save(tmp_path / "flag.png")
    until(lambda: where(seat.picture(), GREEN).sum() == 24, "the new flag")
    Image.new("RGB", (2, 4), BLUE).save(tmp_path / "later.png")
    until(lambda: where(seat.picture(), BLUE).sum() == 8, "the picture that was missing")
    assert seat.screen.session.world is world


def test_a_module_restarts_the_scene_even_by_way_of_another_or_of_a_mistake(seat, tmp_path):
    session = seat.screen.session

    def save(name, text, until_true):
        (tmp_path / "castle" / name).write_text(text)
        until(lambda: seat.frame() or until_true(), text)

    for name in ("yard", "cell"):  # Of one length, and within a second.
        save("names.py", f"NAME = '{name}'", lambda name=name: session.world.nodes[1].name == name)
    for mistake, error in (("NAME = (", "SyntaxError"), ("1 / 0", "ZeroDivisionError")):
        (tmp_path / f"castle/{error}.py").write_text(mistake)
        line = f"from castle.{error} import NAME"
        save("names.py", line, lambda error=error: error in session.error)
        save(f"{error}.py", "NAME = 'mended'", lambda: not session.error)
        assert session.world.nodes[1].name == "mended"
