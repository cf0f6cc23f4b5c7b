import math

import pytest

from ecs_keep import Vec2, World
from ecs_keep.components import CharacterBody, NavAgent, NavCost
from ecs_keep.verbs import arrived, is_walking, walk_to
from tests.systems.agents.scenes import (
    at,
    cells_of,
    column_wall,
    finish,
    least_gap,
    link,
    listen,
    room,
    walker,
)


def avoider(world, start, goal=None, *others, **fields):
    fields = {"avoidance": True, "radius": 6, "speed": 60} | fields
    return walker(world, start, goal, *others, **fields)


def run(world, nodes, seconds, nav_map=None):
    """Step until all stand, with everyone on open ground throughout. Gives the least gap seen."""
    gap = math.inf
    while any(map(is_walking, nodes)):
        assert world.time < seconds, f"{sum(map(is_walking, nodes))} still walk"
        world.step()
        gap = min(gap, least_gap(nodes))
        assert nav_map is None or all(nav_map.is_walkable(node.position) for node in nodes)
    return gap


def bridge(world):
    return room(world, 24, 10, [(c, r) for c in range(8, 16) for r in range(10) if r not in (4, 5)])


def test_case_head_on():
    ends = []
    for world in (World(), World()):
        room(world, 15, 10)
        nodes = [avoider(world, (40, 80), (200, 80)), avoider(world, (200, 80), (40, 80))]
        world.step(80)
        assert nodes[0].position.y > 80 > nodes[1].position.y, "each keeps to its right"
        assert run(world, nodes, seconds=4) >= -0.5
        assert all(map(arrived, nodes))
        ends.append([node.position for node in nodes])
    assert ends[0] == ends[1]


@pytest.mark.parametrize("both_ways", [False, True])
def test_case_pushed_into_walls(world, both_ways):
    nav_map = bridge(world)
    nodes = []
    for i in range(20):
        ends = at(1 + i // 5, 2 + i % 5), at(19 + i // 5, 2 + i % 5)
        nodes.append(avoider(world, *(ends[::-1] if both_ways and i % 2 else ends), radius=5))
    assert run(world, nodes, seconds=30, nav_map=nav_map) >= -0.5
    assert all(map(arrived, nodes))


@pytest.mark.parametrize("from_all_round", [False, True])
def test_case_shared_goal(world, from_all_round):
    room(world, 30, 30)
    goal = Vec2(240, 240)
    turn = math.tau / 12 if from_all_round else 0.1
    nodes = [avoider(world, goal + Vec2(150, 0).rotated(i * turn), goal) for i in range(12)]
    assert run(world, nodes, seconds=7.5) >= -0.5
    world.step(480 - world.steps)
    assert all(map(arrived, nodes))
    assert max(node[NavAgent].velocity.length() for node in nodes) < 1
    assert max(node.position.distance_to(goal) for node in nodes) < 36


def test_a_large_crowd_settles_round_its_goal(world):
    room(world, 50, 30)
    goal = Vec2(560, 240)
    nodes = [avoider(world, at(i // 20, 5 + i % 20), goal) for i in range(200)]
    world.step(1200)
    assert all(map(arrived, nodes))
    assert max(node[NavAgent].velocity.length() for node in nodes) < 1
    middle = sum((node.position for node in nodes), Vec2()) / len(nodes)
    assert middle.distance_to(goal) < 45
    assert least_gap(nodes) >= -0.5


def test_a_crowd_sent_to_one_point_on_every_step_comes_to_rest(world):
    room(world, 20, 20)
    nodes = [avoider(world, at(2, 4 + i)) for i in range(12)]
    for step in range(600):
        if step == 540:
            places = [node.position for node in nodes]
        for node in nodes:
            walk_to(node, at(12, 10))
        world.step()
    assert max(map(math.dist, places, (node.position for node in nodes))) < 1


def test_a_ring_swaps_sides(world):
    room(world, 30, 30)
    spokes = [Vec2(160, 0).rotated(i * math.tau / 32) for i in range(32)]
    nodes = [avoider(world, (240, 240) + spoke, (240, 240) - spoke) for spoke in spokes]
    assert run(world, nodes, seconds=15) >= -0.5
    assert all(map(arrived, nodes))


@pytest.mark.parametrize(("rate", "both_ways"), [(60, False), (20, False), (60, True)])
def test_a_queue_at_a_narrow_door_is_not_stuck(rate, both_ways):
    world = World(steps_per_second=rate)
    nav_map = room(world, 24, 12, column_wall(10, 12, gaps=[6]))
    ends = [(at(i // 10, 1 + i % 10), at(23 - i // 10, 1 + i % 10)) for i in range(40)]
    nodes = [
        avoider(world, *(pair[::-1] if both_ways and i % 2 else pair))
        for i, pair in enumerate(ends)
    ]
    assert run(world, nodes, seconds=45, nav_map=nav_map) >= -0.5
    assert all(map(arrived, nodes))


def test_one_backs_out_of_a_passage_too_narrow_for_two(world):
    nav_map = room(world, 16, 5, [(c, r) for c in range(5, 11) for r in (0, 1, 3, 4)])
    nodes = [avoider(world, at(1, 2), at(14, 2)), avoider(world, at(14, 2), at(1, 2))]
    assert run(world, nodes, seconds=20, nav_map=nav_map) >= -0.5
    assert all(map(arrived, nodes))


def test_one_walled_in_by_those_who_cannot_move_is_stuck(world):
    room(world, 12, 1)
    avoider(world, at(5, 0), speed=0, radius=8)
    node = avoider(world, at(1, 0), at(10, 0))
    finish(world, node, limit=400)
    assert node[NavAgent].outcome == "stuck"


def test_those_standing_make_room_and_hear_nothing(world):
    room(world, 16, 7)
    row = [avoider(world, (128, 8 + 12 * i)) for i in range(9)]
    heard = listen(row[4])
    node = avoider(world, (20, 56), (236, 56))
    assert run(world, [node, *row], seconds=6) >= -0.5
    assert arrived(node)
    assert row[4].position != (128, 56)
    assert heard == []


def test_one_alone_walks_exactly_as_without_avoidance(world):
    room(world, 9, 6, column_wall(4, 6, gaps=[5]))
    plain = avoider(world, at(1, 1), at(7, 1), avoidance=False)
    node = avoider(world, at(1, 1), at(7, 1))
    while is_walking(node):
        world.step()
        assert node.position == plain.position


@pytest.mark.parametrize(("count", "seconds"), [(2, 1), (30, 3), (300, 10)])
def test_a_heap_spreads_out_and_rests(world, count, seconds):
    nav_map = room(world, 30, 30)
    nodes = [avoider(world, (30, 240), radius=4) for _ in range(count)]
    avoider(world, (1e15, -1e300))
    world.step(seconds * 60)
    assert least_gap(nodes) >= -0.5
    assert all(nav_map.is_walkable(node.position) for node in nodes)
    assert max(node[NavAgent].velocity.length() for node in nodes) < 1


def test_a_giant_and_mites_see_each_other(world):
    room(world, 40, 20)
    mites = [avoider(world, (300 + i // 8 * 6, 140 + i % 8 * 6), radius=2) for i in range(40)]
    giant = avoider(world, (80, 160), (560, 160), radius=40, speed=40)
    assert run(world, [giant, *mites], seconds=30) >= -1.5
    assert arrived(giant)


def test_nobody_is_pushed_onto_ground_forbidden_to_it(world):
    room(world, 12, 4)
    world.spawn("pond", NavCost(size=(192, 32), kind="water"), position=(96, 48))
    cats = [avoider(world, (96, 24), costs={"water": math.inf}) for _ in range(15)]
    ducks = [avoider(world, (96, 24)) for _ in range(15)]
    world.step(120)
    assert max(cat.position.y for cat in cats) < 32 < max(duck.position.y for duck in ducks)


def test_bodies_avoid_and_the_player_is_walked_round(world):
    room(world, 15, 10)
    player = avoider(world, (120, 80), None, CharacterBody(size=(8, 8)))
    node = avoider(world, (40, 80), (200, 80), CharacterBody(size=(8, 8), driven_by="script"))
    assert run(world, [player, node], seconds=4) >= -0.5
    assert arrived(node)
    assert player.position == (120, 80)


@pytest.mark.parametrize("instant", [False, True])
def test_a_crowd_takes_a_link(world, instant):
    room(world, 20, 8, column_wall(9, 8) + column_wall(10, 8))
    link(world, (8, 4), (11, 4), instant=instant)
    nodes = [avoider(world, at(i // 6, 1 + i % 6), at(19 - i // 6, 1 + i % 6)) for i in range(18)]
    heard = [listen(node) for node in nodes]
    world.step(900)
    assert heard == [["link_entered", "link_left", "arrived", "ended"]] * 18
    assert min(cells_of(node.position for node in nodes))[0] > 10


def test_a_line_of_higher_priority_holds_its_ground(world):
    room(world, 16, 7)
    line = [avoider(world, (128, 6 + 12.5 * i), priority=1) for i in range(9)]
    places = [node.position for node in line]
    mob = [avoider(world, at(2 + i // 7, i % 7), at(14, i % 7)) for i in range(21)]
    world.step(400)
    assert [node.position for node in line] == places
    assert max(node.position.x for node in mob) < 128


def test_one_of_higher_priority_walks_straight_through_a_crowd(world):
    room(world, 20, 12)
    mob = [avoider(world, at(8 + i // 8, 2 + i % 8)) for i in range(32)]
    king = avoider(world, (24, 90), (296, 90), priority=1)
    assert max(abs(place.y - 90) for place in finish(world, king, limit=400)) < 3
    assert arrived(king)
    assert least_gap([king, *mob]) >= -0.5


@pytest.mark.parametrize("fields", [{"speed": 0}, {"priority": 1}])
@pytest.mark.parametrize("shape", ["row", "cup"])
def test_it_goes_round_those_who_will_not_give_way(world, fields, shape):
    room(world, 25, 16)
    places = [(200, 112), (200, 128), (200, 144)]
    if shape == "cup":
        places += [(x, y) for x in (200, 184, 168, 152) for y in (96, 160)]
    posts = [avoider(world, place, **fields) for place in places]
    node = avoider(world, (60, 128), (340, 128))
    assert run(world, [node, *posts], seconds=9) >= -0.5
    assert arrived(node)
    assert [post.position for post in posts] == places


@pytest.mark.parametrize(("radius", "speed"), [(6, 80), (4, 60)])
def test_two_crowds_of_a_hundred_cross_in_a_door_two_tiles_wide(world, radius, speed):
    room(world, 41, 20, column_wall(20, 20, gaps=[9, 10]))
    pairs = [(at(3 + i // 10, 5 + i % 10), at(28 + i // 10, 5 + i % 10)) for i in range(100)]
    trips = pairs + [pair[::-1] for pair in pairs]
    nodes = [avoider(world, *trip, radius=radius, speed=speed) for trip in trips]
    while any(map(is_walking, nodes)):
        world.step(30)
        assert world.time < 90
        assert least_gap(nodes) >= -0.5
    world.step(300)
    assert all(map(arrived, nodes))
    assert max(node.position.distance_to(node[NavAgent].target) for node in nodes) <= 5.5
