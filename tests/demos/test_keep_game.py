"""The finished game, played as a player would."""

import json
import random
from pathlib import Path

import pytest

from ecs_keep import World, user_folder
from ecs_keep.cli import main
from ecs_keep.components import Button, Label, Slider, Sound
from ecs_keep.demos import keep_game
from ecs_keep.replay import Recorder
from ecs_keep.saves.user_folders import noting_user_files
from ecs_keep.scenes import find_scene
from ecs_keep.systems.screen_effects import ScreenEffects
from ecs_keep.systems.sound import Music
from tests.demos.playing import hold, until, walk, win_keep
from tests.effort import ROUNDS
from tests.window.player import Player

FIXTURES = Path(__file__).parent / "fixtures"
HOME = (600, 312)


def key(world, *names):
    for name in names:
        world.input.press_key(name)
        world.step()
        world.input.release_key(name)
        world.step(2)


def click(world, *texts):
    """Each widget that starts so, waiting out any fade."""
    for text in texts:
        (place,) = [at for node, at in world.widget_points().items() if node.name.startswith(text)]
        world.input.screen_pointer = place
        key(world, "mouse_left")
        until(world, lambda: all(node.name != "curtain" for node in world.nodes), 60)


def menu(world):
    return [node.name for each in world.group("menus") for node in each.children]


def tune(world):
    return Path(world._state.resource(Music).track.file or "").stem


def started(build=keep_game.build):
    world = World()
    build(world)
    world.step()
    return world


def get_caught(world):
    thief, guard = world.find("thief"), world.find("guard_corridor")
    before = thief["Heist"].times_caught
    for _ in range(900):  # On his way back from a catch he does not look.
        thief.position = guard.position + guard["Guard"].facing * 8
        world.step()
        if thief["Heist"].times_caught > before:
            return
    raise AssertionError("He never caught her.")


def test_it_is_played_from_the_title_to_the_win_and_the_recording_replays(tmp_path, capsys):
    scene = find_scene("keep")
    with noting_user_files() as files:
        world = scene.new_world()
        recorder = Recorder(world, scene, (), None, 0, files)
        key(world, "down", "down", "enter", "down", "left", "escape")
        assert (tune(world), world.volumes["music"]) == ("moonrise", 0.9)
        click(world, "New game")
        key(world, "escape")
        click(world, "Save", "Slot 3")
        key(world, "escape")
        click(world, "Load", "Slot 3")
        win_keep(world)
        until(world, lambda: menu(world), 90)
    assert menu(world)[0] == "Away with it!"
    assert "no hand was laid" in world.find("menu/row").children[0].name
    assert world.problems() == []
    recorder.write(tmp_path / "win.json")
    assert main(["replay", str(tmp_path / "win.json"), "--headless"]) == 0
    assert world.state_hash() in capsys.readouterr().out
    click(world, "Leave", "Quit")
    assert world.has_quit


def test_two_catches_cost_a_smoke_bomb_each_and_the_third_ends_the_night():
    world = started(keep_game.night)
    for bombs in (1, 0):
        until(world, lambda: tune(world) == "tiptoe", 60)
        get_caught(world)
        hold(world, "up")
        world.step(20)
        assert world._state.resource(ScreenEffects).shake and tune(world) == "pursuit"
        assert world.find("camera").position.distance_to(HOME) > 60
        assert sum(node.visible for node in world.find("kit").children[2:]) == bombs
        assert world.find("thief").position == HOME
        world.step(160)
        hold(world)
        assert world.find("camera").position == world.find("thief").position != HOME
    get_caught(world)
    until(world, lambda: menu(world), 60)
    assert (menu(world)[0], world.paused, tune(world)) == ("Caught!", True, "")
    click(world, "Another night")
    walk(world, (580, 312), limit=30)
    assert world.find("camera")["Night"].bombs == 2


def test_a_pause_stops_the_night_and_escape_backs_out_of_each_menu():
    world = started(keep_game.night)
    key(world, "escape")
    steps = world.steps
    click(world, "Options", "Keys")
    for heading in ("Keys", "Options", "Paused"):
        assert (menu(world)[0], world.steps, world.problems()) == (heading, steps, [])
        key(world, "escape")
    assert not menu(world) and world.steps > steps


def test_options_are_remembered():
    world = started()
    click(world, "Options", "Fullscreen")
    key(world, "up", "left", "left")
    click(world, "Keys", "Left")
    key(world, "j")
    world = started(keep_game.night)
    assert (world.fullscreen, world.volumes["effects"]) == (True, 0.8)
    key(world, "j")
    assert world.find("thief").position.x < HOME[0]
    key(world, "escape")
    click(world, "Options")
    assert world.find("menu/Effects")[Slider].value == 0.8
    assert world.find("menu/Fullscreen")[Button].on


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"volumes": {"music": 7}, "fullscreen": 1}'])
def test_spoilt_options_give_way_to_the_usual_ones(text):
    (user_folder("The Keep") / "options.json").write_text(text)
    assert started().volumes["music"] == 1


def test_each_slot_keeps_its_own_night_for_another_day():
    world, places = started(keep_game.night), {}
    for slot, place in [("Slot 1", (560, 312)), ("Slot 3", (48, 320))]:
        world.find("thief").position = places[slot] = place
        world.step(70)
        key(world, "escape")
        click(world, "Save", slot)
        assert world.find("notice").visible and not world.paused
    for slot, place in places.items():
        world = started()
        click(world, "Load")
        assert menu(world)[1:4] == [
            *("Slot 1: 0:01, empty-handed", "Slot 2: empty", "Slot 3: 0:02, with the treasure")
        ]
        click(world, slot)
        assert (world.find("thief").position, world.problems()) == (place, [])
        assert tune(world) == "tiptoe"
        key(world, "escape")
        assert menu(world)[0] == "Paused"


def test_a_damaged_slot_says_so():
    folder = user_folder("The Keep")
    (folder / "slot 1.json").write_text('{"nodes": [')
    (folder / "slot 2.json").write_text(json.dumps({"note": {"progress": "0:09"}, "nodes": 1}))
    world = started()
    click(world, "Load")
    assert not world.find("menu/Slot 1: damaged")[Button].enabled
    click(world, "Slot 2")
    assert world.find("motto")[Label].text == "Slot 2 cannot be loaded."
    assert "New game" in menu(world)


@pytest.mark.parametrize(
    "in_the_way", ["The Keep", "The Keep/slot 1.json/x", "The Keep/options.json/x"]
)
def test_a_file_that_cannot_be_written_does_not_end_the_night(user_folders, in_the_way):
    (user_folders / in_the_way).parent.mkdir(parents=True, exist_ok=True)
    (user_folders / in_the_way).touch()
    world = started()
    click(world, "New game")
    key(world, "escape")
    click(world, "Options", "Fullscreen", "Back", "Save", "Slot 1")
    assert world.fullscreen
    if "options" not in in_the_way:
        assert world.paused and "Not saved" in menu(world)
        click(world, "Back", "Resume")
    assert not world.paused and menu(world) == []


def test_she_is_heard_at_each_stride_and_not_while_she_stands():
    world, strides = started(keep_game.night), []
    world.connect("sound:ended", strides.append, group="thief")
    hold(world, "left")
    world.step(55)
    hold(world)
    world.step(60)
    assert len(strides) == 4 and not world.find("thief")[Sound].playing


def test_a_save_of_release_1_0_opens_whole_and_goes_on():
    world = World()
    world.restore(FIXTURES / "keep_1_0_save.json")
    assert (world.state_hash(), world.problems()) == ("e85170cb99c70579d650fc446d0955be", [])
    until(world, lambda: world.find("thief")["Heist"].times_caught, 60)


def test_a_recording_of_release_1_0_replays(capsys):
    assert main(["replay", str(FIXTURES / "keep_1_0_recording.json"), "--headless"]) == 0
    assert "matches for all" in capsys.readouterr().out


def test_the_real_window_takes_the_keys_and_the_mouse(xvfb, tmp_path, user_folders):
    def click(text):
        spot = f"{{n.name: at for n, at in world.widget_points().items()}}.get({text!r})"
        x, y = player.wait_for(spot)
        player.click(x * 2, y * 2)

    environment = xvfb | {"ECS_KEEP_USER_FOLDER": str(user_folders)}
    with Player(environment, tmp_path, "run", "keep", "--record", "run.json") as player:
        player.resize(640, 360)
        click("Options")
        click("Music")
        player.wait_for("world.volumes['music'] < 1")
        click("Keys")
        click("Left")
        player.key("j")
        player.wait_for("'j' in world.input.bindings['left']")
        click("Back")
        player.wait_for("world.focus.name == 'Master'")
        player.key("Escape")
        player.wait_for("world.focus.name == 'New game'")
        player.key("Return")
        player.wait_for("bool(world.group('thief'))")
        player.xdotool("keydown", "j")
        player.wait_for("world.find('thief').position.x < 590")
        player.xdotool("keyup", "j", "key", "Escape")
        click("Save")
        click("Slot 2: empty")
        player.wait_for("not world.paused")
        player.key("Escape")
        click("Leave")
        player.wait_for("world.focus and world.focus.name == 'New game'")
        player.key("Up")
        player.wait_for("world.focus.name == 'Quit'")
        assert (player.leave_by("Return"), player.output) == (0, "")
    assert {file.name for file in user_folders.glob("*/*")} == {"options.json", "slot 2.json"}
    assert main(["replay", str(tmp_path / "run.json"), "--headless"]) == 0


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_mashing_keys_and_buttons_never_breaks_it_or_leaves_it_stuck(seed):
    luck, world = random.Random(seed), started(keep_game.night)
    keys = ("escape", "escape", "enter", "enter", "up", "down", "left", "right", "e", "mouse_left")
    for _ in range(250):
        world.input.screen_pointer = luck.choice([*world.widget_points().values(), (0, 0)])
        for name in luck.sample(keys, 2):
            luck.choice((world.input.press_key, world.input.release_key))(name)
        if luck.random() < 0.04:
            world.emit_to("thief", "caught")
        world.step(luck.choice((1, 1, 2, 8)))
        assert bool(world.group("menus")) == (world.paused or not world.group("thief"))
        assert len(world.group("menus")) <= 1
