"""Pacing and input, frame by frame."""

import pytest
from pyglet.event import EventDispatcher
from pyglet.math import Vec2 as Tilt

from ecs_keep import KeepError, World, play
from ecs_keep.components import Camera, Path, PathFollow, Sprite
from ecs_keep.runtime.keys import KEY_NAMES
from ecs_keep.scenes import scene_of
from ecs_keep.window import session as pacing
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.plain_screen import PlainScreen
from ecs_keep.window.session import Session
from tests.render.pixels import RED, box_of, where
from tests.window.player import Seat

pytestmark = pytest.mark.usefixtures("opengl")


@pytest.fixture
def clock(monkeypatch):
    """The real time as a session sees it, in a list. It stands unless it is moved."""
    now = [0.0]
    monkeypatch.setattr(pacing, "perf_counter", lambda: now[0])
    return now


@pytest.mark.parametrize("frame_rate", [7, 30, 60, 144])
def test_the_frame_rate_changes_neither_the_pace_nor_a_press(world, clock, frame_rate):
    presses = []
    world.add_system(lambda world: presses.append(world.input.pressed("jump")))
    game = GameScreen(Session(world))
    game.key("space", True)
    game.key("space", False)
    for _ in range(2 * frame_rate):
        game.update(1 / frame_rate)
    assert presses == [True] + [False] * 120


def test_a_slow_game_runs_slow_and_does_not_rush_to_catch_up(world, clock):
    world.add_system(lambda world: clock.append(clock.pop() + 0.1), "slow")
    game = GameScreen(Session(world))
    for _ in range(20):
        game.update(0.1)
    assert world.steps == 20
    world.remove_system("slow")
    game.update(1 / 60)
    assert world.steps <= 22


@pytest.mark.parametrize(("stride", "lefts"), [(8, [10, 12, 14, 16]), (40, [50] * 4)])
def test_frames_fall_between_steps_but_a_leap_is_not_smeared(world, stride, lefts):
    world.spawn("camera", Camera(extent=10), position=(30, 0))
    node = world.spawn("s", Sprite(size=(2, 2), color=RED), position=(11, 0))
    world.add_system(lambda world: setattr(node, "position", node.position + (stride, 0)))
    seat, seen = Seat(GameScreen(Session(world)), (60, 10)), []
    for seconds in (0, 1 / 240, 1 / 240, 1 / 240):
        seat.frame(seconds)
        seen.append(box_of(where(seat.picture(), RED))[0])
    assert seen == lefts


def test_the_first_frame_shows_a_follower_on_its_path(world):
    world.spawn("camera", Camera(extent=10), position=(50, 0))
    rail = world.spawn("rail", Path(points=[(50, 0), (60, 0)]))
    world.spawn("cart", Sprite(size=(2, 2), color=RED), PathFollow(speed=0), parent=rail)
    assert box_of(where(Seat(GameScreen(Session(world)), (10, 10)).picture(), RED)) == (4, 4, 6, 6)


def test_an_action_is_held_until_the_last_of_its_keys_goes_up(world):
    session, held = Session(world), []
    for name, down in [("a", True), ("left", True), ("a", False), ("left", False)]:
        session.controls.key(name, down)
        session.step()
        held.append(world.input.held("left"))
    assert held == [True, True, True, False]


def test_the_real_keys_win_over_a_saved_games(world):
    session = Session(world)
    session.controls.key("a", True)
    session.step()
    world.save("game.json")
    session.controls.key("a", False)
    session.controls.key("d", True)
    session.step()
    world.restore("game.json")
    session.step()
    assert world.input.direction() == (1, 0)


def test_a_scene_changed_in_play_is_drawn_at_once(world):
    def cellar(world):
        world.spawn("camera", Camera(extent=10))
        world.spawn("s", Sprite(size=(2, 2), color=RED), position=(3, 0))

    for _ in range(300):
        world.spawn("old", Sprite(color=RED))
    world.add_system(lambda world: world.change_scene(cellar))
    seat = Seat(GameScreen(Session(world)), (10, 10))
    seat.frame(1.5 / 60)
    assert box_of(where(seat.picture(), RED)) == (7, 4, 9, 6)


def test_a_restart_counts_its_steps_afresh_and_needs_a_build_function(clock):
    game = GameScreen(Session(scene_of(lambda world: None), steps=5))
    game.update(3 / 60)
    game.key("f5", True)
    game.update(0.2)
    assert (game.over, game.session.world.steps) == (True, 5)
    seat = Seat(GameScreen(Session(World())))
    seat.key("f5")
    assert seat.sees("To restart, give play() the build function")


def test_every_key_that_can_be_bound_can_be_pressed():
    from ecs_keep.window.keyboard import BUTTONS, PLACES, SYMBOLS

    named = {*PLACES.values(), *SYMBOLS.values(), *BUTTONS.values()}
    assert named == {name for name in KEY_NAMES if not name.startswith("pad_")}


class Device(EventDispatcher):
    """A gamepad, or pyglet's list of them."""

    event_types = (
        *("on_connect", "on_disconnect"),
        *("on_button_press", "on_button_release", "on_dpad_motion", "on_stick_motion"),
        "on_trigger_motion",
    )

    def open(self):
        self.is_open = True

    def close(self):
        self.is_open = False


class Faulty(Device):
    def open(self):
        super().open()
        raise OSError("cannot rumble")

    def close(self):
        super().close()
        raise OSError("no such device")


def test_gamepads_steer_press_and_let_go_when_unplugged(world, monkeypatch):
    import pyglet

    from ecs_keep.window import gamepads

    manager, first, second, session = Device(), Faulty(), Faulty(), Session(world)
    manager.get_controllers = lambda: [first]
    monkeypatch.setattr(pyglet.input, "ControllerManager", lambda: manager)
    gamepads._manager.cache_clear()
    pads = gamepads.Gamepads(session.controls.key, PlainScreen(session).tilt)

    def held_after(device, event, *details):
        device.dispatch_event(event, *details)
        session.step()
        return {name for name in ("left", "up", "down", "jump", "use") if world.input.held(name)}

    world.input.bind("use", "pad_left_shoulder")
    assert held_after(first, "on_stick_motion", first, "leftstick", Tilt(-0.2, 0.1)) == set()
    assert held_after(first, "on_stick_motion", first, "leftstick", Tilt(-0.2, 0.9)) == {"up"}
    assert held_after(first, "on_button_press", first, "a") == {"up", "jump"}
    assert held_after(first, "on_button_release", first, "a") == {"up"}
    assert held_after(manager, "on_connect", second) == {"up"}
    assert held_after(second, "on_dpad_motion", second, Tilt(-1, 0)) == {"up", "left"}
    assert held_after(manager, "on_disconnect", first) == {"left"}
    assert held_after(second, "on_button_press", second, "leftshoulder") == {"left", "use"}
    world.input.bind("jump", "pad_right_trigger")
    assert "jump" in held_after(second, "on_trigger_motion", second, "righttrigger", 0.9)
    assert world.input.tilt == (0, 0)
    held_after(second, "on_stick_motion", second, "leftstick", Tilt(0, 0.575))
    assert world.input.direction(analog=True) == pytest.approx((0, -0.5))
    pads.close()
    gamepads._manager.cache_clear()
    assert not (first.is_open or second.is_open)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["keep"], "A scene is a World or a function"), ([World(), (0, 0)], "play: the size")],
)
def test_a_wrong_call_is_refused_before_a_window_opens(arguments, message):
    with pytest.raises(KeepError, match=message):
        play(*arguments)


@pytest.mark.parametrize(("scale", "steps"), [(0.25, 16), (3, 181)])
def test_the_time_scale_changes_how_many_steps_are_taken_and_nothing_else(clock, scale, steps):
    played, stepped = World(), World()
    played.time_scale = scale
    session = Session(played)
    for _ in range(50):
        session.advance(1 / 50)
    stepped.step(steps)
    assert played.state_hash() == stepped.state_hash()
