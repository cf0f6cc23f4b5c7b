import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, World
from ecs_keep.components import Button, Label, Panel, Slider
from ecs_keep.replay import Recorder, Replayer, read_recording
from ecs_keep.scenes import scene_of
from tests.systems.ui.working import click, hearing, ignore, tap


def buttons(*names):
    return [Button(text=name) for name in names]


def seen_by_game(world, *actions):
    seen = []

    def look(world):
        for ask in (world.input.pressed, world.input.held, world.input.released):
            seen.extend((ask.__name__, action) for action in actions if ask(action))

    world.add_system(look, always=True)
    return seen


def test_one_call_makes_a_menu_whose_functions_hear_their_widgets(world):
    heard = []
    menu = world.spawn_menu(
        "options",
        Panel(gap=9),
        "Options",
        (Slider(text="Music", step=0.25), heard.append),
        None,
        [("Keep", heard.append), ("Drop", ignore)],
    )
    assert [node.name for node in menu.children] == ["Options", "Music", "row"]
    assert (menu[Panel].gap, menu.find("Options")[Label].text) == (9, "Options")
    tap(world, "right", "down", "enter")
    assert [(each.name, each.node.name, each.value) for each in heard] == [
        ("ui:changed", "Music", 0.25),
        ("ui:pressed", "Keep", 0),
    ]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (["fine", ("Play", "start")], "cannot hold .'Play', 'start'"),
        (["fine", [3]], "cannot hold 3"),
        ([Panel(), Panel()], "two Panels"),
        (["fine", Label(text=0)], "Label.text must be a string"),
    ],
)
def test_a_wrong_item_spawns_nothing(world, items, message):
    with pytest.raises(KeepError, match=message):
        world.spawn_menu("menu", *items)
    assert world.nodes == []


def test_a_callback_that_takes_no_signal_is_named_with_its_button(world):
    world.spawn_menu("menu", ("Play", lambda: None))
    world.find("menu/Play").emit("ui:pressed")
    with pytest.raises(TypeError) as caught:
        world.step()
    assert "test_menus.py" in caught.value.__notes__[0] and "'Play'" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("down", "up", "accept"),
    [("down", "up", "enter"), ("s", "w", "space"), ("pad_down", "pad_up", "pad_a")],
)
def test_the_focus_skips_what_is_disabled_or_hidden_and_wraps_round(world, down, up, accept):
    heard = hearing(world)
    world.spawn_menu("menu", Button(text="off", enabled=False), *buttons("a", "hidden", "b", "c"))
    world.find("hidden").visible = False
    order = [world.focus.name]
    for key in (down, down, down, up):
        tap(world, key)
        order.append(world.focus.name)
    tap(world, accept)
    assert (order, heard) == (["a", "b", "c", "a", "c"], [("c", 0)])


def test_a_grid_is_crossed_in_straight_lines(world):
    world.spawn_menu("grid", *(buttons(*row) for row in ("123", "456", "789")))
    visited = ""
    for key in ("right", "down", "down", "left", "left", "up"):
        tap(world, key)
        visited += world.focus.name
    assert visited == "258796"


def test_a_held_direction_repeats_after_a_while(world):
    world.spawn_menu("menu", Slider(text="s", max=100, step=1))
    world.input.press_key("right")
    world.step(20)
    assert world.single(Slider).value == 1
    world.step(65)  # The first repeat is at 0.4 s, and then there are ten a second.
    assert world.single(Slider).value == 12


def test_a_slider_stops_at_its_ends_and_emits_only_changes(world):
    heard = hearing(world)
    world.spawn_menu("menu", Slider(text="s", max=0.35, step=0.1))
    tap(world, "left", *["right"] * 5)
    assert [value for _, value in heard] == [0.1, 0.2, 0.3, 0.35]


def test_a_slider_follows_a_drag_even_off_its_track(world):
    node = world.spawn("s", Slider(size=(100, 8), min=10, max=20, step=1), position=(100, 50))
    values = []
    world.input.screen_pointer = (81, 50)
    world.input.press("click")
    for pointer in ((81, 50), (126, 200), (999, 0)):
        world.input.screen_pointer = pointer
        world.step()
        values.append(node[Slider].value)
    world.input.release("click")
    world.input.screen_pointer = (50, 50)
    world.step()
    assert [*values, node[Slider].value] == [13, 18, 20, 20]


def test_a_toggle_flips_and_tells_its_setting(world):
    heard = hearing(world)
    world.spawn_menu("menu", Button(text="t", toggle=True))
    click(world, world.widget_points()[world.find("t")])
    tap(world, "enter")
    assert heard == [("t", 1), ("t", 0)]


def test_only_a_pointer_that_moves_takes_the_focus(world):
    world.spawn_menu("menu", *buttons("a", "b", "c"))
    world.step()
    world.input.screen_pointer = world.widget_points()[world.find("b")]
    world.step()
    assert world.focus.name == "b"
    tap(world, "down")
    assert world.focus.name == "c"


def test_what_a_menu_uses_never_reaches_the_game(world):
    seen = seen_by_game(world, "accept", "jump", "down", "click", "use")
    menu = world.spawn_menu("menu", *buttons("a", "b"))
    tap(world, "down", "space")
    click(world, world.widget_points()[world.find("a")])
    world.input.press_key("space")
    world.step()
    menu.despawn()
    world.step(3)
    world.input.release_key("space")
    world.step()
    assert seen == []
    tap(world, "e")
    assert seen == [("pressed", "use"), ("held", "use"), ("released", "use")]


def test_a_hud_takes_only_the_pointer(world):
    heard, seen = hearing(world), seen_by_game(world, "jump", "click")
    world.spawn_menu("hud", Panel(pin=(1, 1), focus=False), *buttons("build"))
    tap(world, "space")
    click(world, world.widget_points()[world.find("build")])
    assert (world.focus, heard) == (None, [("build", 0)])
    assert {action for _, action in seen} == {"jump"}
    click(world, (5, 5))
    assert ("pressed", "click") in seen


def test_a_menu_over_another_has_the_keys_until_it_goes(world):
    heard = hearing(world)
    world.spawn_menu("title", Panel(pin=(0, 0)), *buttons("play", "options"))
    tap(world, "down")
    under = world.widget_points()[world.find("play")]
    options = world.spawn_menu("over", Panel(backdrop=(0, 0, 0, 99)), *buttons("back"))
    assert [*world.widget_points()] == [world.focus] == [world.find("back")]
    click(world, under)
    options.despawn()
    assert (world.focus.name, heard) == ("options", [])


def test_a_shortcut_presses_the_topmost_button_and_is_kept_from_the_game(world):
    heard, seen = hearing(world), seen_by_game(world, "back")
    world.input.bind("back", "escape")
    for name in ("lower", "upper"):
        world.spawn_menu("menu", Button(text="first"), Button(text=name, shortcut="back"))
    tap(world, "escape")
    assert (heard, seen) == ([("upper", 0)], [])


def test_the_focus_is_set_cleared_and_refused(world):
    seen = seen_by_game(world, "down")
    world.spawn_menu("menu", "title", *buttons("a", "b"))
    world.focus = world.find("b")
    assert world.focus.name == "b"
    with pytest.raises(KeepError, match="must be an enabled Button or Slider"):
        world.focus = world.find("title")
    world.focus = None
    tap(world, "down")
    assert world.focus is None and ("pressed", "down") in seen


SCRIPT = """
component Count {
    ticks: i32,
    presses: i32,
    fn loop() { ticks += 1; }
    fn on_signal() { if heard("ui:pressed") { presses += 1; } }
}
"""


def test_in_a_pause_only_what_is_under_a_panel_goes_on(world):
    count, heard = world.compile_script(SCRIPT).Count, []
    guard = world.spawn("guard", count())
    guard.connect("alarm", heard.append)
    world.spawn_menu("pause", ("Resume", lambda _: setattr(world, "paused", False)))
    button = world.find("Resume").add(count())
    world.step()
    world.paused = True
    guard.emit("alarm")
    world.step(3)
    tap(world, "enter")
    assert (button.ticks, button.presses, guard[count].ticks) == (6, 1, 1)
    assert (world.paused, world.steps, heard) == (False, 1, [])
    world.step()
    assert len(heard) == 1


def test_a_button_rebinds_swaps_and_gives_up_on_escape(world):
    seen = seen_by_game(world, "use", "jump")
    world.spawn_menu("keys", Button(text="Use", rebinds="use"), Button(rebinds="jump"))
    tap(world, "enter", "k")
    assert world.input.bindings["use"] == ("k", "pad_x")
    tap(world, "enter", "pad_y", "enter", "escape")
    assert set(world.input.bindings["use"]) == {"k", "pad_y"}
    tap(world, "down", "enter", "k")
    assert set(world.input.bindings["use"]) == {"space", "pad_y"}
    assert (world.input.bindings["jump"], seen) == (("k", "pad_a"), [])

    later = World()
    later.input.bindings = json.loads(json.dumps(world.input.bindings))
    assert later.input.bindings == world.input.bindings


def test_a_game_keeps_its_own_accept_and_its_own_button(world, tmp_path):
    @dataclasses.dataclass
    class Button:
        presses: int = 0

    def count(world):
        world.single(Button).presses += world.input.pressed("accept")

    world.input.bind("accept", "y")
    world.add_system(count, "ui")
    node = world.spawn("plate", Button())
    world.focus = "the thief"
    tap(world, "enter", "space", "y")
    assert (node["Button"], world.focus, world.widget_points()) == (Button(1), "the thief", {})
    world.save(tmp_path / "game.json")
    world.restore(tmp_path / "game.json")
    assert world.single(Button) == Button(1)


def test_a_game_with_no_widgets_may_ask_for_accept(world):
    seen = seen_by_game(world, "accept")
    tap(world, "enter")
    assert [how for how, _ in seen] == ["pressed", "held", "released"]


def test_enter_is_no_part_of_a_game_that_never_asks(world):
    world.input.press_key("enter")
    world.step()
    other = World()
    other.step()
    assert world.state_hash() == other.state_hash()


def options(world):
    world.input.bind("back", "escape")
    world.spawn_menu("hud", Panel(pin=(0, 0), focus=False), Button(text="map", toggle=True))
    world.spawn_menu(
        "options",
        Slider(text="Music"),
        [Button(text="Full", toggle=True), Button(text="Use", rebinds="use")],
        Button(text="Back", toggle=True, shortcut="back"),
    )


KEYS = ("up", "down", "left", "right", "enter", "escape", "k", "mouse_left")
moves = st.lists(
    st.tuples(st.sampled_from(KEYS), st.booleans(), st.none() | st.integers(0, 4)), max_size=25
)


def make_move(world, key, down, widget):
    if widget is not None:
        world.input.screen_pointer = list(world.widget_points().values())[widget]
    (world.input.press_key if down else world.input.release_key)(key)
    world.step()


@given(moves)
def test_any_use_of_a_menu_replays(tmp_path_factory, moves):
    scene, file = scene_of(options), tmp_path_factory.mktemp("menu") / "play.json"
    world, again = scene.new_world(), scene.new_world()
    recorder = Recorder(world, scene, (), None, 0)
    for move in moves:
        make_move(world, *move)
    recorder.write(file)
    replayer = Replayer(again, read_recording(file), file)
    again.step(len(moves))
    assert replayer.verdict().endswith(world.state_hash())


def test_a_save_keeps_the_focus_and_a_press_that_is_on_its_way(world, tmp_path):
    options(world)
    tap(world, "down", "down")
    world.input.press("accept")
    world.step()
    world.save(tmp_path / "game.json")
    restored = World()
    heard = hearing(restored)
    restored.restore(tmp_path / "game.json")
    for each in (world, restored):
        each.step()
    assert (restored.focus.name, heard) == ("Back", [("Back", 1)])
    assert restored.state_hash() == world.state_hash()
