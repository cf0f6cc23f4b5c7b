import pytest

from ecs_keep import World
from ecs_keep.components import NavAgent
from ecs_keep.demos import chase
from tests.systems.agents.scenes import tap

GAP, DOOR = {5}, {15, 16, 17, 18}


@pytest.fixture
def world():
    world = World()
    chase.build(world)
    return world


def crossings(world, seconds):
    """The columns in which each monster is seen within the dividing wall."""
    columns = {"goblin": set(), "troll": set()}
    for _ in range(seconds * 60):
        world.step()
        for monster in world.group("monsters"):
            if 96 <= monster.position.y < 112:
                columns[monster.name].add(monster.position.x // 16)
    return columns


def distance(world, name):
    return world.find(name).position.distance_to(world.find("player").position)


def test_only_the_goblin_fits_the_gap(world):
    columns = crossings(world, seconds=20)
    assert columns["goblin"] == GAP
    assert set() < columns["troll"] <= DOOR
    assert distance(world, "goblin") < 16
    assert distance(world, "troll") < 26
    assert world.problems() == []


def test_the_door_shuts_the_troll_out_and_lets_him_in_again(world):
    tap(world, "jump")
    assert crossings(world, seconds=8) == {"goblin": GAP, "troll": set()}
    assert world.find("troll")[NavAgent].outcome == "partial"
    assert world.find("door").visible
    tap(world, "jump")
    assert set() < crossings(world, seconds=12)["troll"] <= DOOR


def test_a_click_sends_the_player_and_the_monsters_follow(world):
    tap(world, "click", (350, 160))
    assert world.find("marker").visible
    world.step(900)
    assert world.find("player").position.distance_to((350, 160)) <= 4
    assert not world.find("marker").visible
    assert max(distance(world, "goblin"), distance(world, "troll")) < 26
