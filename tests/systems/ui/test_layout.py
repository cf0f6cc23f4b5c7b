import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import Button, Label, Panel, Slider, Sprite
from tests.systems.ui.working import click, hearing, tap
from tests.typefaces import LATIN


def places(world):
    return {node.name: tuple(point) for node, point in world.widget_points().items()}


def box(name, width, height):
    return Button(text=name, size=(width, height))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [(23, 8), (23, 25)]),
        ({"align": "start"}, [(13, 8), (23, 25)]),
        ({"layout": "row"}, [(13, 13), (45, 13)]),
        ({"layout": "row", "align": "end", "size": (100, 50)}, [(45, 42), (77, 37)]),
    ],
)
def test_children_are_lined_up(world, fields, expected):
    panel = Panel(pin=(0, 0), padding=3, gap=2, **fields)
    world.spawn_menu("menu", panel, box("a", 20, 10), box("b", 40, 20))
    assert list(places(world).values()) == expected
    world.step()
    assert [world.find(name).global_position for name in "ab"] == expected


def test_in_a_free_panel_a_child_is_where_it_says(world):
    panel = world.spawn("p", Panel(layout="free", size=(100, 60)), position=(10, 0))
    world.spawn("a", box("", 20, 10), parent=panel, position=(30, 20))
    assert places(world) == {"a": (320 + 10 - 50 + 30, 180 - 30 + 20)}


@pytest.mark.parametrize("view", [(320, 180), (641, 361), (1000, 200)])
def test_a_hud_holds_its_corner(world, view):
    hud = world.spawn_menu("hud", Panel(pin=(1, 1), padding=0), box("a", 20, 10))
    hud.position, world.input.view_size = (-4, -4), view
    assert places(world) == {"a": (view[0] - 14, view[1] - 9)}


def test_the_layout_follows_every_change(world):
    world.spawn_menu("m", Panel(pin=(0, 0), padding=0, gap=0), "one", Sprite(size=(8, 6)))
    world.spawn("a", box("", 40, 10), parent=world.find("m"))
    heights = [places(world)["a"][1]]
    for change in (
        lambda: setattr(world.single(Label), "text", "one\ntwo"),
        lambda: setattr(world.single(Sprite), "size", (8, 16)),
        lambda: setattr(world.find("one"), "visible", False),
        world.find("sprite").despawn,
    ):
        change()
        heights.append(places(world)["a"][1])
    assert heights == [19, 27, 37, 21, 5]


def test_a_menu_taller_than_the_view_moves_to_show_the_focus(world):
    world.spawn_menu("levels", *(Button(text=f"level {number}") for number in range(60)))
    for key in ["up"] * 3 + ["down"] * 6:
        tap(world, key)
        assert 0 < world.widget_points()[world.focus].y < 360
    assert world.problems() == []
    for notches, name in ((-20, "level 23"), (0.3, "level 22"), (99, "level 0")):
        world.input.wheel = notches
        world.step()
        assert world.focus.name == name and world.focus in world.widget_points()
    before = world.widget_points()
    click(world, before[world.find("level 9")])
    assert (world.focus.name, world.widget_points()) == ("level 9", before)


leaves = st.builds(
    Button, text=st.text("aW 1", max_size=8), toggle=st.booleans(), enabled=st.booleans()
) | st.text("aW \n", min_size=1, max_size=8)
panels = st.builds(
    Panel,
    layout=st.sampled_from(["row", "column"]),
    gap=st.integers(0, 5),
    padding=st.integers(0, 5),
    align=st.sampled_from(["start", "center", "end"]),
)
menus = st.recursive(
    leaves,
    lambda inner: st.builds(lambda a, b: [a, *b], panels, st.lists(inner, max_size=4)),
    max_leaves=8,
)


@given(st.lists(menus, min_size=1, max_size=3))
def test_in_any_nest_of_rows_and_columns_each_button_can_be_pressed(items):
    world = World()
    world.input.view_size = (2000, 2000)
    heard = hearing(world)
    world.spawn_menu("menu", *items)
    enabled = [node for node, button in world.query(Button) if button.enabled]
    assert (list(world.widget_points()), world.problems()) == (enabled, [])
    for point in world.widget_points().values():
        click(world, point)
    assert [name for name, _ in heard] == [node.name for node in enabled]
    reached = enabled[:1]
    for start, key in itertools.chain.from_iterable(
        ((node, key) for key in ("up", "down", "left", "right")) for node in reached
    ):
        world.focus = start
        tap(world, key)
        reached += {world.focus} - {*reached}
    assert set(reached) == set(enabled)


def beside_a_slider(world):
    world.spawn_menu("m", [Slider(text="Music"), Button(text="Test")])


def covered(world):
    panel = world.spawn("p", Panel(layout="free", focus=False))
    for name in ("under", "over"):
        world.spawn(name, box("", 20, 10), parent=panel)


def deaf(world):
    world.spawn_menu("m", Button(text="Play"))
    world.input.bind("accept")


def menu_of(*items):
    return lambda world: world.spawn_menu("m", *items)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (menu_of(Panel(pin=(2, 0)), Button()), "outside the view of 640 by 360. Change its"),
        (menu_of(box("", 0, 10)), "no area. Give it a size"),
        (covered, 'node "over" covers it. Move one'),
        (beside_a_slider, "by the keys or a gamepad. Left and right only move a slider, so put"),
        (deaf, 'Bind "accept"'),
        (menu_of(Slider(min=1)), "Set its max above its min"),
        (menu_of(Button(rebinds="jmup")), 'Did you mean "jump"'),
        (menu_of(Button(shortcut="back")), "world.input.bind"),
        (menu_of(Label(font="lost.ttf")), "lost.ttf: there is no such file"),
        (menu_of(Panel(font=__file__)), "Use a TTF or OTF file"),
        (menu_of(Panel(texture="lost.png")), "lost.png: there is no such file"),
        (menu_of("塔 Ж é"), "pixel font has no glyph for '塔' (U+5854). Set its Label's font"),
        (menu_of(Panel(font=LATIN), Button(text="塔")), "Regular.ttf has no glyph for '塔'"),
    ],
)
def test_a_problem_names_the_way_out(world, build, words):
    build(world)
    world.step()
    [problem] = world.problems()
    assert words in problem.message
