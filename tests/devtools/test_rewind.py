"""Going back in a game, frame by frame."""

import dataclasses
import random
import time

import pytest

from ecs_keep import Vec2, user_folder
from ecs_keep.components import Button, CharacterBody, Label, Slider
from ecs_keep.devtools import history as keeping
from ecs_keep.scenes import find_scene, scene_of
from ecs_keep.systems.scripts import minds_of
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.demos import second_chance
from tests.effort import ROUNDS
from tests.window.player import Seat, until


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """However busy the machine is, no snapshot is too slow."""
    monkeypatch.setattr(keeping, "_LONGEST_SNAPSHOT", 1e9)
    monkeypatch.setattr(keeping, "_SHARE", 1e9)


def open_game(build):
    return GameScreen(Session(find_scene(build) if isinstance(build, str) else scene_of(build)))


def play(game, steps, keys=(), seed=0):
    """With keys that go down and up by chance. Gives the hash at the start and after each step."""
    chance, session = random.Random(seed), game.session
    hashes = [session.world.state_hash()]
    for _ in range(steps):
        if keys and chance.random() < 0.3:
            game.key(chance.choice(keys), chance.random() < 0.5)
        session.step()
        hashes.append(session.world.state_hash())
    return hashes


def hash_at(game, turn):
    game.session.go_to(turn)
    assert (game.session.history.now, game.session.error) == (turn, "")
    return game.session.world.state_hash()


@pytest.mark.parametrize(("demo", "steps"), [("heist", 45), ("pen", 35)])
def test_each_step_has_the_hash_that_it_had_the_first_time(demo, steps):
    game = open_game(demo)
    hashes = play(game, steps, ("w", "a", "s", "d", "e"))
    for turn in [*range(steps, -1, -1), steps]:
        assert hash_at(game, turn) == hashes[turn], turn
    assert game.session.history.differs_from is None


def test_in_the_keep_a_changed_guard_lets_the_thief_be(tmp_path):
    with second_chance.keep_in(tmp_path) as game:
        session = game.session
        second_chance.step_into_the_corridor(game)
        while not second_chance.times_caught(game):
            session.step()
        caught = session.world.steps, session.world.state_hash()
        for is_edited in (False, True):
            for _ in range(5):
                game.key("f8", True)
            assert (session.world.steps, second_chance.times_caught(game)) == (caught[0] - 300, 0)
            if is_edited:
                second_chance.dim_the_guards_eyes(game)
            for _ in range(300):
                game.key("f7", True)
            assert second_chance.times_caught(game) == (not is_edited)
            assert (session.world.state_hash() != caught[1]) == is_edited


@dataclasses.dataclass
class Score:
    points: int = 0


def hall(world):
    """It holds on to components, and changes its systems, callbacks, bindings and scene."""
    hero = world.spawn("hero", CharacterBody(), score := Score(), label := Label())
    world.input.bind("menu", "escape")

    def add_point(signal):
        score.points += 1
        label.text = str(score.points + world.random.randrange(9))

    def menu(world):
        def close(signal):
            panel.despawn()
            world.paused = False

        world.paused = True
        panel = world.spawn_menu(
            "menu",
            (Button(text="Back", shortcut="menu"), close),
            (Slider(), add_point),
            Button(rebinds="use"),
            ("Again", lambda _: world.change_scene(hall)),
        )

    def rules(world):
        hero.emit("tick")
        if world.input.pressed("menu"):
            menu(world)
        elif world.input.pressed("use"):
            hero.connect("tick", add_point)
            world.connect("tick", add_point)
            world.add_system(add_point)
        elif world.input.released("use") and "add_point" in world.systems:
            world.enable_system("add_point", False)

    world.add_system(rules)


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_code_goes_back_too_through_menus_pauses_and_scenes(seed):
    game, turns = open_game(hall), random.Random(seed).sample(range(201), 20)
    hashes = play(game, 200, ("escape", "enter", "up", "right", "e"), seed)
    assert [hash_at(game, turn) for turn in turns] == [hashes[turn] for turn in turns]


def test_the_past_plays_with_its_own_input_and_halts_at_the_present():
    game = open_game(hall)
    hashes = play(game, 90, ("w", "a", "e"))
    game.key("f8", True)
    game.key("d", True)  # While it is halted, this takes nothing over.
    game.key("f6", True)
    assert play(game, 60) == hashes[30:]
    assert game.session.halt and not game.session.history.is_in_past
    game.key("f7", True)
    assert game.session.world.input.held("right")


def test_a_key_takes_over_and_the_new_past_is_exact_too():
    game = open_game(hall)
    hashes = play(game, 100)[:41]
    for key in ("f8", "f6", "d"):
        game.key(key, True)
    hashes += play(game, 70)[1:]
    history = game.session.history
    assert (history.end, game.session.world.find("hero").position.x > 50) == (110, True)
    assert [hash_at(game, turn) for turn in (95, 41, 39, 110)] == [
        hashes[turn] for turn in (95, 41, 39, 110)
    ]


def test_the_past_leaves_the_players_files_and_settings_alone(tmp_path):
    def build(world):
        def write(world):
            if world.steps == 40:
                world.save(tmp_path / "slot.json")
                (user_folder("rewound") / "options").write_text("old")
                world.volumes["music"], world.fullscreen = 0.1, True

        world.add_system(write)

    game = open_game(build)
    world = game.session.world
    play(game, 50)
    files = [tmp_path / "slot.json", user_folder("rewound") / "options"]
    for file in files:
        file.write_text("new")
    world.volumes["music"], world.fullscreen = 0.9, False
    for turn in (45, 35):
        game.session.go_to(turn)
    play(game, 15)
    assert [file.read_text() for file in files] == ["new", "new"]
    assert (world.volumes["music"], world.fullscreen) == (0.9, False)


def test_a_step_that_read_a_file_is_reached_as_it_was_and_played_again_with_the_file():
    def read(world):
        if world.steps == 10:
            world.spawn((user_folder("rewound") / "name").read_text())

    (file := user_folder("rewound") / "name").write_text("first")
    game = open_game(lambda world: world.add_system(read))
    hashes = play(game, 20)
    file.write_text("second")
    assert [hash_at(game, turn) for turn in (15, 5, 11, 10)] == [hashes[n] for n in (15, 5, 11, 10)]
    game.session.step()
    assert [node.name for node in game.session.world.nodes] == ["second"]


def test_a_minute_is_kept_unless_the_bytes_run_out(monkeypatch):
    game = open_game(hall)
    history = game.session.history
    for _ in range(4000):
        game.session.step()
    assert 3600 <= history.end - history.first <= 3630
    monkeypatch.setattr(keeping, "MOST_BYTES", most := history.size // 10)
    hashes = play(game, 400)
    assert history.size <= most and 250 < history.end - history.first < 400
    assert hash_at(game, history.first) == hashes[history.first - 4000]


@pytest.mark.parametrize("seconds", [0.001, 0.024, 0.1])
def test_it_turns_itself_down(world, monkeypatch, seconds):
    monkeypatch.undo()
    clock, take = [0.0], world.snapshot

    def slow_snapshot():
        clock[0] += seconds
        return take()

    monkeypatch.setattr(world, "snapshot", slow_snapshot)
    for name in ("perf_counter", "process_time"):
        monkeypatch.setattr(time, name, lambda: clock[0])
    world.add_system(lambda world: world.steps < 900 and user_folder("asked at every step"))
    game = GameScreen(Session(world))
    for _ in range(900):
        game.session.step()
    assert clock[0] <= 0.1 * world.time
    history = game.session.history
    assert ("too large" in history.trouble) == (seconds > 0.025)
    for _ in range(7300):
        game.session.step()
    assert (history.first == history.end) == (seconds > 0.025)
    for _ in range(2):
        game.key("f6", True)
    hashes = play(game, 20)
    assert hash_at(game, history.end - 15) == hashes[5]


@dataclasses.dataclass
class Bag:
    things: object


def test_a_world_that_cannot_be_saved_plays_on_and_says_why(opengl, world):
    world.spawn("odd", Bag(iter(())))
    seat = Seat(GameScreen(Session(world)))
    seat.key("f8")
    assert world.steps == 1 and seat.sees('node "odd": Bag.things')


def test_state_outside_the_world_is_noticed(opengl, world):
    hero, count = world.spawn("hero"), iter(range(999))
    world.add_system(lambda world: setattr(hero, "position", (next(count), 0)))
    seat = Seat(GameScreen(Session(world)))
    play(seat.screen, 40)
    seat.key("f6")
    seat.click_text("-1")
    assert seat.sees("Unlike the first time since step 31")


GUARD = """component Guard {
    state Watch {
        fn on_enter() {
            let naps = 3;
            await doze(naps);
            goto Chase;
        }
    }
    state Chase {
        fn on_enter() {
            move_to(vec2(50.0, 0.0));
            await wait(0.5);
            goto Watch;
        }
    }
    async fn doze(naps: i32) {
        let nap = 0;
        while nap < naps {
            await wait(0.5);
            nap += 1;
        }
    }
}
"""


@pytest.fixture
def seat(opengl, tmp_path):
    """With the guard chosen in the inspector, and the game paused after its first step."""
    (tmp_path / "guard.rgs").write_text(GUARD)
    build = scene_of(lambda world: world.spawn("guard", world.load_script("guard.rgs").Guard()))
    scene = dataclasses.replace(build, file=tmp_path / "game.py")
    seat = Seat(GameScreen(Session(scene), watch=True))
    seat.key("f6", "f1")
    seat.click_text("guard")
    yield seat
    seat.screen.close()


def run_until_halted(seat):
    seat.key("f6")
    for _ in range(1000):
        seat.screen.update(1 / 60)
    seat.frame()
    return seat.screen.session.world.steps


def test_the_inspector_shows_the_state_the_stack_and_the_locals(seat):
    play(seat.screen, 40)
    seat.frame()
    assert seat.sees("Guard now Watch Chase Guard.Watch.on_enter guard.rgs:5 await doze(naps);")
    assert seat.sees("doze guard.rgs:19 await wait(0.5); naps = 3 nap = 1")
    seat.key("f2", "f1")
    assert seat.sees("Watch")


def test_it_pauses_on_a_state_and_a_goto_leads_back_to_its_step(seat):
    seat.click_text("Chase")
    assert run_until_halted(seat) == 91 and seat.sees("after step 91: guard entered Chase")
    assert run_until_halted(seat) == 211
    assert seat.sees("211 Watch → Chase guard.rgs:6 121 Chase → Watch guard.rgs:13 91 Watch")
    seat.click_text("121")
    assert seat.sees("Paused after step 120") and seat.sees("gotos 91 Watch → Chase")
    seat.key("f5")
    assert run_until_halted(seat) == 91


def test_the_timeline_is_dragged(seat):
    play(seat.screen, 199)
    seat.frame()
    left, y = seat.place_of("-5 s") - Vec2(8, 21)
    seat.screen.point(Vec2(left + 1, y))
    seat.screen.key("mouse_left", True)
    steps = []
    for across, held in ((300, True), (-50, True), (999, True), (300, False)):
        if not held:
            seat.screen.key("mouse_left", False)
        seat.screen.point(Vec2(left + across, y))
        seat.frame()
        steps.append(seat.screen.session.world.steps)
    assert steps == [100, 0, 200, 200]


def test_an_edited_script_plays_the_same_moment_otherwise(seat, tmp_path):
    session = seat.screen.session
    play(seat.screen, 119)
    seat.key("f8")
    (tmp_path / "guard.rgs").write_text(GUARD.replace("50.0", "70.0"))
    until(lambda: seat.frame() or seat.sees("Reloaded guard.rgs"), "the reload")
    again = play(seat.screen, 60)
    seat.frame()
    assert session.world.find("guard").position == (70, 0)
    assert seat.sees("Unlike the first time since step 91")
    assert [hash_at(seat.screen, turn) for turn in (100, 61, 120)] == [
        again[40],
        again[1],
        again[60],
    ]


def test_a_field_that_is_edited_stays_edited_from_that_step_on(seat):
    session = seat.screen.session
    play(seat.screen, 9)
    seat.click_text("rotation", after="Transform")
    seat.type("2")
    seat.key("enter")
    play(seat.screen, 10)
    for turn, rotation in ((15, 2), (9, 0)):
        session.go_to(turn)
        assert session.world.find("guard").rotation == rotation


def test_many_guards_go_back_with_their_waits_and_gotos(world):
    script = world.compile_script(GUARD)
    guards = [world.spawn("guard", script.Guard()) for _ in range(20)]
    game = GameScreen(Session(world))
    hashes = play(game, 130)
    for turn, gotos in ((125, [91, 121]), (50, []), (120, [91]), (95, [91])):
        assert hash_at(game, turn) == hashes[turn]
        assert [goto.step for goto in minds_of(guards[-1])[0].gotos] == gotos
