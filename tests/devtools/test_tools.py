"""The inspector, the live profile and the menu, frame by frame."""

import dataclasses
import enum
import random
from typing import Annotated

import msgspec
import pytest

from ecs_keep import Node, Vec2
from ecs_keep.components import Camera, NavAgent, Sprite
from ecs_keep.demos import DEMOS
from ecs_keep.devtools import theme
from ecs_keep.scenes import find_scene, scene_of
from ecs_keep.window.gallery_screen import GalleryScreen
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.render.pixels import RED, box_of, where
from tests.window.player import Seat

pytestmark = pytest.mark.usefixtures("opengl")

MOTH = """component Moth {
    /// How hard it flaps.
    #[suffix("Hz")]
    beat: f32 = 9.0,
    #[readonly]
    age: i32 = 4,
    #[hidden]
    secret: i32,
}"""


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


@dataclasses.dataclass
class Pet:
    name: str = "Tom"
    lives: Annotated[int, msgspec.Meta(ge=0, le=9)] = 9
    bed: Vec2 = Vec2()  # noqa: RUF009
    fed: bool = False
    mood: Mood = Mood.CALM
    friend: Node | None = None


def house(world):
    world.spawn("camera", Camera(extent=180))
    rug = world.spawn("rug", Sprite(size=(40, 40), sort_layer=-1))
    world.spawn("cat", Sprite(size=(8, 8)), Pet(), parent=rug, groups=["pets"])
    moth = world.compile_script(MOTH).Moth()
    world.spawn("moth", moth, Sprite(size=(2, 2), color=RED), position=(900, 0))


@pytest.fixture
def seat():
    seat = Seat(GameScreen(Session(scene_of(house))))
    seat.key("f1")
    return seat


def chosen(seat):
    texts = seat.texts()
    return texts[texts.index("Follow") + 1] if "Follow" in texts else None


def edit(seat, field, typed):
    seat.click_text(field)
    seat.type(typed)
    seat.key("enter")


def test_clicks_in_the_scene_go_down_through_what_is_there(seat):
    picks = []
    for place in [(420, 360)] * 4 + [(10, 10)]:
        seat.click(*place)
        picks.append(chosen(seat))
    assert picks == ["rug/cat", "rug", "camera", "rug/cat", None]


@pytest.mark.parametrize(
    ("typed", "listed"),
    [("MOT", {"moth"}), ("#pets", {"rug", "cat"}), ("sprite pet", {"rug", "cat"})],
)
def test_the_filter_takes_names_groups_and_components(seat, typed, listed):
    seat.click_text("Filter by name, group or component")
    seat.type(typed)
    assert {"camera", "rug", "cat", "moth"} & set(seat.texts()) == listed


def test_fields_show_units_and_descriptions_and_keep_their_rules(seat):
    seat.click_text("moth")
    assert seat.sees("Moth beat 9 Hz How hard it flaps. age 4")
    assert not seat.sees("secret")
    edit(seat, "age", "5")
    edit(seat, "beat", "2.5")
    moth = seat.screen.session.world.find("moth")["Moth"]
    assert (moth.age, moth.beat) == (4, 2.5)


def test_each_kind_of_value_is_edited(seat):
    world = seat.screen.session.world
    seat.click_text("cat")
    for field, typed in {"name": "12", "lives": "3", "bed": "4, -5", "friend": "moth"}.items():
        edit(seat, field, typed)
    seat.click_text("fed")
    seat.click_text("mood")
    assert world.single(Pet) == Pet("12", 3, Vec2(4, -5), True, Mood.CROSS, world.find("moth"))


@pytest.mark.parametrize("typed", ["10", "2.5", "many", "1 + 1", "exit()", "(" * 300])
def test_a_wrong_value_is_refused_with_its_reason(seat, typed):
    seat.click_text("cat")
    edit(seat, "lives", typed)
    assert seat.sees("lives must be")
    seat.key("escape")
    assert seat.value_of("lives", "Pet") == "9"


def test_the_game_hears_neither_typing_nor_the_inspectors_mouse(seat):
    session = seat.screen.session
    seat.click_text("Filter by name, group or component")
    for name in ("a", "mouse_right"):
        seat.screen.key(name, True)
    seat.screen.wheel(1)
    session.controls.feed(session.world._state)
    assert session.world.input.frame() == type(session.world.input.frame())()
    seat.key("enter")
    seat.screen.key("a", True)
    session.step()
    assert session.world.input.held("left")


def test_follow_brings_a_node_into_view_and_a_restart_keeps_it_chosen(seat):
    seat.click_text("moth")
    assert not where(seat.picture(), RED).any()
    seat.click_text("Follow")
    seat.key("f5")
    assert chosen(seat) == "moth"
    assert box_of(where(seat.picture(), theme.ACCENT)[:, :840]) == (415, 355, 425, 365)
    seat.screen.session.world.find("moth").despawn()
    seat.frame()
    assert chosen(seat) is None


def test_problems_are_listed_marked_and_lead_to_their_node(world, tmp_path):
    world.assets = tmp_path.joinpath(*["a long way down"] * 20)
    world.spawn("fine")
    world.spawn("portrait", Sprite(texture="lost.png"))
    seat = Seat(GameScreen(Session(world)))
    seat.key("f1")
    texts = seat.texts()
    assert (texts.count("!"), texts[texts.index("!") + 1]) == (1, "portrait")
    assert seat.sees("1 problem") and seat.sees("lost.png")
    seat.click_text(texts[texts.index("1 problem") + 1])
    assert chosen(seat) == "portrait"


def test_looking_changes_nothing():
    def played(*panels):
        seat = Seat(GameScreen(Session(find_scene("heist"))), (640, 360))
        seat.screen.point(Vec2(500, 100))
        seat.key(*panels)
        if panels:
            seat.click_text("Filter by name, group or component")
            seat.type("guard")
            seat.key("enter")
            seat.click_text("guard_corridor")
            seat.click_text("Follow")
        seat.screen.key("left", True)
        session, hashes = seat.screen.session, []
        for _ in range(12):
            for _ in range(25):
                session.step()
            seat.frame()
            hashes.append(session.world.state_hash())
        return hashes

    assert played("f1", "f2", "f3") == played()


@pytest.mark.parametrize("size", [(1, 1), (90, 40), (900, 700)])
def test_no_run_of_clicks_and_keys_breaks_the_tools(size):
    seat, luck = Seat(GameScreen(Session(scene_of(house))), size), random.Random(5)
    seat.key("f1", "f2", "f3")
    for _ in range(60):
        places = [area[:2] for _, area in seat.written] or [(0, 0)]
        seat.screen.point(Vec2(*luck.choice(places)) + (4, 4))
        seat.screen.wheel(luck.choice([0, 0, -2, 1]))
        seat.screen.key("mouse_left", True)
        seat.screen.text(luck.choice(["", "0", "-1", "1e99", "None", "(0, 0)", "é", "[]", "inf"]))
        seat.key("enter", "f7")
    assert seat.screen.session.history.end > 0 and seat.screen.session.error == ""


def test_the_live_profile_shows_each_system_and_drawing_until_it_is_closed(world, monkeypatch):
    monkeypatch.setattr("ecs_keep.devtools.profiler_panel._REFRESH_SECONDS", 0)
    for _ in range(3):
        world.spawn("n", NavAgent(), Sprite())
    world.add_system(lambda world: world.nodes, "census")
    seat = Seat(GameScreen(Session(world)))
    seat.key("f3", "f7")
    texts = seat.texts()
    assert [text for text in texts if text in world.systems] == world.systems
    assert [texts[texts.index(name) - 4] for name in ("navigation", "drawing")] == ["3", "3"]
    seat.key("f3")
    assert world._schedule.stopwatch is None


def test_a_profile_of_a_game_in_a_window_has_its_drawing(world):
    world.spawn("s", Sprite())
    with world.profile() as report:
        seat = Seat(GameScreen(Session(world)), (64, 64))
        seat.frame(1 / 60)
        assert report["drawing"].calls == 2
        seat.frame()
    seat.frame()
    assert (report["drawing"].calls, report["drawing"].entities) == (3, 1)
    assert report["drawing"].mean > 0


def test_the_menu_previews_every_demo_and_starts_one_by_its_number():
    seat, previews = Seat(GalleryScreen(), (320, 180)), set()
    for _ in DEMOS:
        previews.add(seat.picture().crop((80, 10, 300, 140)).tobytes())
        seat.key("pad_down")
    assert len(previews) == len(DEMOS)
    seat.key("4")
    seat.frame()
    assert seat.screen.title == "ghost - ecs-keep"


def test_a_game_that_binds_a_tools_key_takes_it_over(world):
    world.input.bind("quicksave", "f3")
    seat = Seat(GameScreen(Session(world)), (64, 64))
    saves = []
    world.add_system(lambda world: saves.append(world.input.pressed("quicksave")))
    seat.key("f6", "f3", "f7")
    assert saves.count(True) == 1 and "signals" not in seat.texts()
