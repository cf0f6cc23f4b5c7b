"""The walks that agents take unasked: out of new walls, and back to their places."""

import pytest

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, NavAgent, NavObstacle, NavRegion
from ecs_keep.verbs import arrived, is_walking, move_to, set_tile, stop_walking, walk_to
from tests.systems.agents.scenes import at, finish, listen, room, walker

BUILDINGS = {
    "collider": lambda world: world.spawn("hut", Collider(size=(64, 64)), position=(128, 96)),
    "off the grid": lambda world: world.spawn("hut", Collider(size=(70, 67)), position=(129, 97)),
    "obstacle": lambda world: world.spawn("hut", NavObstacle(radius=46), position=(128, 96)),
    "by hand": lambda world: world.nav_map(world.find("nav")).set_blocked(96, 64, 64, 64),
    "tiles": lambda world: [
        set_tile(world.find("floor"), "walls", 6 + i % 4, 4 + i // 4, 1) for i in range(16)
    ],
}


@pytest.fixture
def yard(world):
    room(world, 16, 12)
    world.spawn("nav", NavRegion(size=(256, 192)), position=(128, 96))
    return world


def is_outside(node, room=0):
    return max(abs(node.position.x - 128), abs(node.position.y - 96)) >= 32 + room


@pytest.mark.parametrize("building", BUILDINGS)
@pytest.mark.parametrize("fields", [{}, {"radius": 5, "avoidance": True}])
def test_idle_agents_step_out_of_a_new_building_and_hear_nothing(yard, building, fields):
    nodes = [walker(yard, (104 + i % 4 * 15, 72 + i // 4 * 15), **fields) for i in range(16)]
    heard, aside = [listen(node) for node in nodes], walker(yard, at(1, 1), **fields)
    yard.step(2)
    BUILDINGS[building](yard)
    for _ in range(180):
        yard.step()
        assert not any(map(is_walking, nodes))
    assert all(map(is_outside, nodes))
    yard.step(240)
    assert {(*node[NavAgent].velocity, node[NavAgent].outcome) for node in nodes} == {
        (0, 0, "none")
    }
    assert (heard, aside.position) == ([[]] * 16, at(1, 1))


def test_a_body_steps_out_too(yard):
    node = walker(yard, (120, 90), None, CharacterBody(size=(8, 8), driven_by="script"), radius=6)
    yard.step()
    BUILDINGS["collider"](yard)
    yard.step(90)
    assert is_outside(node, room=4)


def test_whoever_was_put_in_a_wall_or_cannot_walk_or_is_the_obstacle_stays(yard):
    yard.spawn("tower", Collider(size=(16, 16)), position=at(1, 1))
    archer, statue = walker(yard, at(1, 1)), walker(yard, (128, 96), speed=0)
    sheep = walker(yard, at(13, 9))
    yard.step()
    BUILDINGS["collider"](yard)
    sheep.add(NavObstacle())
    yard.step(60)
    assert [node.position for node in (archer, statue, sheep)] == [at(1, 1), (128, 96), at(13, 9)]


@pytest.mark.parametrize("steps", [0, 1, 10])
def test_a_save_while_stepping_out_goes_on_alike(yard, steps, tmp_path):
    node = walker(yard, (120, 90))
    yard.step()
    BUILDINGS["collider"](yard)
    yard.step(steps)
    yard.save(tmp_path / "save.json")
    (copy := World()).restore(tmp_path / "save.json")
    for each in (yard, copy):
        each.step(60)
    assert is_outside(node)
    assert copy.state_hash() == yard.state_hash()


@pytest.mark.parametrize("order", ["walk", "walk and stop", "stop", "move"])
def test_orders_given_while_it_steps_out_do_what_they_always_do(yard, order):
    node = walker(yard, (120, 90))
    heard = listen(node)
    yard.step()
    BUILDINGS["collider"](yard)
    yard.step(5)
    if "walk" in order:
        walk_to(node, at(1, 1))
    if "stop" in order:
        stop_walking(node)
    if order == "move":
        move_to(node, at(1, 1))
    yard.step(200)
    expected = {"walk": ["arrived", "ended"], "walk and stop": ["stopped", "ended"]}
    assert heard == expected.get(order, [])
    assert (node.position.distance_to(at(1, 1)) <= 4) == (order in ("walk", "move"))


def test_one_pushed_off_its_place_goes_back(world):
    room(world, 20, 7)
    node = walker(world, at(9, 3), at(10, 3), radius=6, avoidance=True)
    finish(world, node)
    world.step()
    heard, giant = listen(node), walker(world, at(2, 3), at(18, 3), radius=20, avoidance=True)
    farthest = 0
    for _ in range(360):
        world.step()
        farthest = max(farthest, node.position.distance_to(at(10, 3)))
    assert farthest > 10
    assert node.position.distance_to(at(10, 3)) <= 5.5
    assert (arrived(node), arrived(giant), heard) == (True, True, [])


def test_two_whose_places_overlap_come_to_rest(world):
    room(world, 12, 7)
    fields = {"radius": 8, "avoidance": True, "arrive_distance": 0}
    nodes = [
        walker(world, at(1, 3), (90, 56), **fields),
        walker(world, at(8, 3), (99, 56), **fields),
    ]
    world.step(2400)
    assert [node[NavAgent].velocity for node in nodes] == [(0, 0), (0, 0)]


def test_a_hundred_who_walk_round_a_rock_end_on_their_own_places(world):
    room(world, 41, 20, [(column, row) for column in range(18, 23) for row in range(7, 13)])
    goals = [at(28 + i // 10, 5 + i % 10) for i in range(100)]
    nodes = [walker(world, goal - (400, 0), goal, radius=6, avoidance=True) for goal in goals]
    world.step(1500)
    assert all(map(arrived, nodes))
    assert max(map(lambda node, goal: node.position.distance_to(goal), nodes, goals)) <= 5.5
