"""What a game with a loop of its own asks of a map."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_keep import KeepError, NavMap, Vec2
from ecs_keep.components import Collider, NavObstacle
from tests.effort import ROUNDS
from tests.systems.navigation.oracles import (
    CELL,
    at,
    block,
    dijkstra,
    drawn,
    open_cells,
    picture,
    random_ground,
    region,
    rngs,
)

few = settings(max_examples=25 * ROUNDS)


@few
@given(rngs)
def test_after_set_cells_a_map_answers_as_one_made_anew(rng):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost)
    for _ in range(4):
        top, left = rng.integers(blocked.shape)
        window = slice(top, top + rng.integers(1, 5)), slice(left, left + rng.integers(1, 5))
        walls, prices = (rng.random(blocked[window].shape) for _ in range(2))
        given = [
            {"blocked": walls < 0.3},
            {"cost": prices + 0.1},
            {"blocked": 0, "cost": prices + 1},
        ]
        change = given[rng.integers(3)]
        nav_map.set_cells(left, top, **change)
        blocked[window], cost = change.get("blocked", blocked[window]), cost.astype(float)
        cost[window] = change.get("cost", cost[window])
        starts, goals = rng.random((2, 6, 2)) * blocked.shape[::-1] * CELL
        anew = NavMap.from_array(blocked, CELL, cost=cost)
        assert nav_map.find_paths(starts, goals) == list(map(anew.find_path, starts, goals))


def test_one_cell_takes_one_value_and_opens_what_was_blocked_by_hand():
    nav_map = drawn("..#. ....")
    block(nav_map, 0, 1, columns=2)
    for column, row, blocked in [(2, 0, False), (3, 1, True), (1, 1, False)]:
        nav_map.set_cells(column, row, blocked)
    nav_map.set_cells(1, 0, cost=5)
    assert (picture(nav_map, 4, 2), nav_map.priced_count) == (".... #..#", 1)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((-1, 0, True), "outside the map"),
        ((2, 0, [[1, 1]]), "2 by 1 cells from .2, 0. reach outside"),
        ((0.5, 0, True), "column"),
        ((0, 0, "#"), "blocked must be a number or rows"),
        ((0, 0, [1, 1]), "blocked must be a number or rows"),
        ((0, 0, [[1, 0]], [[1, 0]]), r"cost\[0, 1\] is 0"),
        ((0, 0, [[1, 1]], [[1]]), "shape"),
    ],
)
def test_a_bad_change_changes_nothing(arguments, complaint):
    nav_map = drawn("...")
    with pytest.raises(KeepError, match=f"set_cells.*{complaint}"):
        nav_map.set_cells(*arguments)
    assert (nav_map.blocked_count, nav_map.priced_count) == (0, 0)


def test_a_worlds_map_is_changed_through_its_scene(world):
    with pytest.raises(KeepError, match="use set_blocked"):
        world.nav_map(region(world, 2, 2)).set_cells(0, 0, True)


def test_find_paths_takes_one_point_for_all_or_none():
    nav_map, points = drawn("..#. ..#."), [at(1, 1), at(3, 0)]
    assert nav_map.find_paths(points, at(0, 1)) == [nav_map.find_path(at(1, 1), at(0, 1)), None]
    assert nav_map.find_paths(at(0, 1), points, partial=True)[1].partial
    assert nav_map.find_paths([], at(0, 0)) == nav_map.find_paths([], []) == []
    for starts, complaint in [
        ([at(0, 0)], "1 starts and 2"),
        ((0, math.nan), "starts"),
        (3, "starts"),
    ]:
        with pytest.raises(KeepError, match=f"find_paths.*{complaint}"):
            nav_map.find_paths(starts, points)


@few
@given(rngs, st.booleans())
def test_a_flow_field_has_the_least_costs_and_leads_to_its_goal(rng, diagonal):
    blocked, cost = random_ground(rng, 12)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    for goal in open_cells(rng, blocked, 1):
        field, best = nav_map.flow_field(at(*goal)), dijkstra(blocked, cost, goal, diagonal)
        for row, column in np.ndindex(blocked.shape):
            assert field.costs[row, column] == pytest.approx(best.get((column, row), math.inf))
            x, y = field.directions[row, column]
            if best.get((column, row)):
                onward = column + round(x), row + round(y)
                move = CELL * math.dist(onward, (column, row))
                move *= (cost[row, column] + cost[onward[::-1]]) / 2
                assert best[onward] + move == pytest.approx(best[column, row])
            else:
                assert x == y == 0


def test_a_point_that_follows_a_flow_field_arrives_and_enters_no_wall():
    nav_map = drawn("..#... ..#.#. ....#.")
    field, point = nav_map.flow_field((90, 41)), Vec2(3, 5)
    for _ in range(200):
        point += field.direction_at(point) * min(2, point.distance_to(field.goal))
        assert nav_map.is_walkable(point)
    assert point == pytest.approx((90, 41))
    assert field.direction_at((-5, 0)) == field.direction_at(at(2, 0)) == (0, 0)
    assert nav_map.flow_field((33, 8)).goal == at(1, 0)
    assert np.isinf(nav_map.flow_field((-5, 0)).costs).all()


@few
@given(rngs)
def test_can_see_agrees_with_geometry(rng):
    blocked, _ = random_ground(rng, 12)
    nav_map, (rows, columns) = NavMap.from_array(blocked), np.nonzero(blocked)
    walls = shapely.union_all(shapely.box(columns, rows, columns + 1, rows + 1))
    for a, b in rng.random((30, 2, 2)) * blocked.shape[::-1]:
        assert nav_map.can_see(a, b) == (not walls.intersects(shapely.LineString((a, b))))


def test_sight_passes_a_corner_and_an_obstacle_but_no_pinch_or_thin_wall(world):
    assert drawn(".# ..").can_see(at(0, 0), at(1, 1))
    assert not drawn(".# #.").can_see(at(0, 0), at(1, 1))
    assert not drawn("..").can_see(at(0, 0), (1e300, 0))
    nav_map = world.nav_map(region(world, 6, 1))
    world.spawn("cow", NavObstacle(), position=at(2, 0))
    assert nav_map.can_see(at(0, 0), at(5, 0))
    world.spawn("fence", Collider(size=(1, 40)), position=(64, 8))
    assert not nav_map.can_see(at(0, 0), at(5, 0))
