"""The manual's worked example, played."""

import re

import pytest

from ecs_keep import screenshot
from ecs_keep.components import Label
from ecs_keep.verbs import route_left
from tests.demos.playing import tap, until
from tests.demos.tower_defence import click, files, play, write_out
from tests.listening import listen


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # So that what the scene adds to the path is undone.
    return write_out(tmp_path)


@pytest.fixture
def world(scene):
    return scene.new_world()


@pytest.fixture
def game(world):
    return world.find("game")["Game"]


def towers(world):
    return [tuple(int(each // 16) for each in node.position) for node, _ in world.query("Tower")]


def first_creep(world):
    until(world, lambda: world.group("creeps"))
    world.step(30)
    return world.find("creep")


def test_it_is_short_and_uses_no_private_name():
    code = "".join(files().values())
    assert sum(bool(line) for line in code.splitlines()) <= 120
    assert not re.search(r"\b_\w", code)
    modules = set(re.findall(r"from (\S+) import", code))
    assert modules == {"ecs_keep", "ecs_keep.components", "ecs_keep.verbs"}


def test_towers_hold_off_the_waves(world, game):
    play(world, 2400)
    assert game.wave >= 3 and game.lives == 10 and len(towers(world)) > 6
    assert world.problems() == []


def test_a_tower_reroutes_a_creep_in_mid_walk(world):
    creep = first_creep(world)
    assert {point.y for point in route_left(creep)} == {88}
    creep["Creep"].armour = 1000
    click(world, 8, 5)
    while creep.alive:
        assert (creep.position.x // 16, creep.position.y // 16) != (8, 5)
        last_seen = creep.position
        world.step()
    assert last_seen.distance_to((296, 88)) < 5


def test_a_tower_is_refused_where_it_cannot_stand(world, game):
    creep = first_creep(world)
    for cell in [(0, 0), (-3, 40), (1, 5), (18, 5), (creep.position.x // 16, 5)]:
        click(world, *cell)
    assert (towers(world), game.gold) == ([], 40)
    for cell in [(18, 4), (18, 4), (18, 6), (17, 5), (3, 1), (4, 1), (5, 1)]:
        click(world, *cell)
    assert (towers(world), game.gold) == ([(18, 4), (18, 6), (3, 1), (4, 1)], 0)


def test_two_bolts_at_once_pay_for_one_creep(world, game):
    creep, kills = first_creep(world), listen(world.find("game"), "killed")
    creep["Creep"].health = 0.01
    creep.emit("hit")
    creep.emit("hit")
    world.step(3)
    assert (len(kills), game.gold) == (1, 42)


def test_it_is_lost_with_no_towers_and_can_be_begun_again(world, game):
    game.lives = 2
    click(world, 1, 1)
    until(world, lambda: world.paused)
    assert "Overrun" in world.find("hud")[Label].text
    tap(world, "restart")
    world.step()
    assert world.find("hud")[Label].text == "Wave 0    Gold 40    Lives 10"
    assert not world.paused and towers(world) == world.group("creeps") == []
    assert world.nav_map(world.find("field")).is_walkable((24, 24))
    assert first_creep(world).position.x > 24


def test_a_saved_game_goes_on_alike(scene, world):
    play(world, 420)
    world.save("game.json")
    (twin := scene.new_world()).restore("game.json")
    for each in (world, twin):
        play(each, 180)
    assert twin.state_hash() == world.state_hash()


def test_a_health_bar_shows_what_is_left(world, opengl):
    creep = first_creep(world)
    creep["Creep"].health = 0.4
    picture = screenshot(world, (320, 176))
    row = [picture.getpixel((x, round(creep.position.y) - 7)) for x in range(160)]
    assert (row.count((120, 210, 110)), row.count((40, 20, 20))) == (4, 6)
