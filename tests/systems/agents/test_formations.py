import itertools
import math

import pytest

from ecs_keep import KeepError, Vec2, World
from ecs_keep.components import NavAgent
from ecs_keep.verbs import arrived, can_reach, is_walking, walk_group
from tests.systems.agents.scenes import at, column_wall, room, walker

FORMATIONS = ["keep", "box", "line", "circle"]


def squad(world, count=12, radius=5):
    starts = [(24 + i // 4 * 16, 136 + i % 4 * 16) for i in range(count)]
    return [walker(world, start, radius=radius, avoidance=True) for start in starts]


def least_apart(places):
    return min(itertools.starmap(math.dist, itertools.combinations(places, 2)))


def test_each_formation_has_its_shape(world):
    room(world, 30, 20)
    nodes, goal = squad(world), Vec2(340, 160)
    kept, box, line, circle = (walk_group(nodes, goal, formation) for formation in FORMATIONS)
    assert kept == [node.position + (300, 0) for node in nodes]
    assert box == [goal + (12.5 * (i // 4 - 1), 12.5 * (i % 4 - 1.5)) for i in range(12)]
    assert sorted(line) == [goal + (0, 12.5 * (i - 5.5)) for i in range(12)]
    assert least_apart(circle) == pytest.approx(12.5)
    assert [place.distance_to(goal) for place in circle] == pytest.approx([24.148] * 12, abs=1e-3)
    assert [node[NavAgent].target for node in nodes] == circle


@pytest.mark.parametrize("formation", FORMATIONS)
def test_sent_against_a_wall_all_get_places_on_its_near_side(world, formation):
    room(world, 30, 20, column_wall(20, 20, gaps=[0]))
    nodes = squad(world)
    places = walk_group(nodes, (314, 250), formation)
    assert max(place.x for place in places) <= 320
    assert least_apart(places) >= 9.8
    world.step(600)
    assert all(map(arrived, nodes))


def test_a_heap_is_given_places_apart(world):
    room(world, 30, 20)
    nodes = [walker(world, at(2, 2), radius=radius) for radius in (0, 3, 9) * 5]
    places = walk_group(nodes, at(20, 10))
    assert len(set(places)) == 15
    assert least_apart(places[2::3]) >= 17.6


def test_those_who_are_walled_off_form_up_as_near_as_they_can(world):
    room(world, 30, 20, column_wall(10, 20))
    nodes = [*squad(world), walker(world, at(28, 1), radius=5)]
    places = walk_group(nodes, at(20, 10), "box")
    assert all(map(can_reach, nodes, places))
    assert all(110 < place.x < 160 for place in places[:-1])
    assert places[-1].distance_to(at(20, 10)) < 30


def test_with_too_little_room_the_rest_crowd_round_the_point(world):
    room(world, 2, 1)
    places = walk_group([walker(world, at(0, 0), radius=7) for _ in range(4)], at(1, 0), "box")
    assert places.count(at(1, 0)) >= 2


def test_nobody_and_those_on_no_map(world):
    assert walk_group([], (0, 0)) == []
    lost = walker(world, (0, 0))
    assert walk_group(iter([lost, lost]), (5, 5), "circle") == [(5, 5), (5, 5)]
    world.step()
    assert lost[NavAgent].outcome == "unreachable"


def test_a_bad_order_sends_nobody(world):
    room(world, 9, 9)
    node = walker(world, at(1, 1))
    for arguments, complaint in [
        ((node, (0, 0)), "list of nodes"),
        (([node, 3], (0, 0)), "3 is not a Node"),
        (([node, world.spawn("rock")], (0, 0)), '"rock" has no NavAgent'),
        (([node, walker(World(), (0, 0))], (0, 0)), "different worlds"),
        (([node], (math.nan, 0)), "point"),
        (([node], (0, 0), "wedge"), "formation.*circle"),
    ]:
        with pytest.raises(KeepError, match=complaint):
            walk_group(*arguments)
    assert not is_walking(node)
