"""Routes on small maps, where the right answer can be seen."""

import itertools
import math

import numpy as np
import pytest

from ecs_keep import NavMap, Route, Vec2
from ecs_keep.components import Collider, NavCost, NavLink, NavObstacle, TileLayer, TileMap
from tests.systems.navigation.oracles import CELL, along, at, block, drawn, patch, region


def cells_on(nav_map, route):
    return {nav_map.cell_at(tuple(point)) for point in along(route.points).tolist()}


def test_a_route_is_plain_data_in_world_units():
    route = drawn("..... ..... ..... .....").find_path((10, 12), (40, 52))
    assert route == Route((Vec2(10, 12), Vec2(40, 52)), 50, 50, partial=False)
    assert all(type(point) is Vec2 for point in route.points)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("point", [at(1, 0), (17, 1)])
def test_a_route_to_where_one_stands_goes_nowhere(point, smooth):
    route = drawn("...").find_path(point, point, smooth=smooth)
    assert (route.points, route.length, route.cost) == ((point, point), 0, 0)


@pytest.mark.parametrize("smooth", [True, False])
def test_each_size_takes_the_gap_that_it_fits(world, smooth):
    nav_map = world.nav_map(region(world, 13, 13))
    for row in set(range(13)) - {3, 8, 9, 10}:
        block(nav_map, 6, row)
    small, large, huge = (
        nav_map.find_path(at(2, 3), at(10, 3), radius, smooth=smooth) for radius in (6, 14, 30)
    )
    assert small.points == (at(2, 3), at(10, 3))
    assert {row for column, row in cells_on(nav_map, large) if column == 6} == {9}
    assert huge is None


def test_an_answer_is_never_stale(world):
    nav_map = world.nav_map(region(world, 6, 1))
    assert nav_map.find_path(at(0, 0), at(5, 0)).length == 5 * CELL
    block(nav_map, 3, 0)
    assert nav_map.find_path(at(0, 0), at(5, 0)) is None
    assert world.steps == 0


def test_a_click_on_a_wall_ends_on_the_near_side(world):
    nav_map = world.nav_map(region(world, 9, 9))
    world.spawn("wall", Collider(size=(CELL, CELL)), position=at(4, 4))
    for start, end in [((0, 4), (3, 4)), ((8, 4), (5, 4)), ((4, 0), (4, 3)), ((4, 8), (4, 5))]:
        route = nav_map.find_path(at(*start), at(4, 4))
        assert (route.points[-1], route.partial) == (at(*end), False)


def test_a_goal_moves_four_cells_plus_the_radius_and_no_farther():
    nav_map = drawn("...####### " * 3)
    assert nav_map.find_path(at(0, 1), at(6, 1)).points[-1] == at(2, 1)
    assert nav_map.find_path(at(0, 1), at(7, 1)) is None
    assert nav_map.find_path(at(1, 1), at(6, 1), radius=16).points[-1] == at(1, 1)
    assert nav_map.find_path(at(1, 1), at(6, 1), radius=15) is None


@pytest.mark.parametrize("smooth", [True, False])
def test_a_cheap_road_is_worth_the_detour(world, smooth):
    nav_map = world.nav_map(region(world, 9, 3, allow_diagonals=False))
    patch(world, 0, 2, 9, 1, cost=0.25)
    route = nav_map.find_path(at(0, 0), at(8, 0), smooth=smooth)
    assert route.points == (at(0, 0), at(0, 2), at(8, 2), at(8, 0))
    assert (route.cost, route.length) == pytest.approx((84, 12 * CELL))


def test_a_duck_and_a_cat_share_one_map(world):
    nav_map = world.nav_map(region(world, 7, 5, allow_diagonals=False))
    water = patch(world, 3, 0, 1, 4, kind="water", cost=3)

    def cells(**options):
        route = nav_map.find_path(at(0, 0), at(6, 0), **options)
        return route.length / CELL, route.cost / CELL

    assert cells(costs={"water": 1}) == pytest.approx((6, 6))
    assert cells(costs={"water": math.inf}) == pytest.approx((14, 14))
    assert cells() == cells(costs={"lava": math.inf}) == pytest.approx((6, 8))
    water[NavCost].kind = "lava"
    assert cells(costs={"water": math.inf}) == pytest.approx((6, 8))
    assert cells(costs={"lava": math.inf}) == pytest.approx((14, 14))


def test_a_kind_may_cost_one_for_everyone_else_or_be_a_tile_layer(world):
    layers = [
        TileLayer(name="floor", tiles=[[0, 0, 0, 0, 0]]),
        TileLayer(name="mud", tiles=[[None, 0, None, None, None]], cost=4),
    ]
    nav_map = world.nav_map(world.spawn("floor", TileMap(layers=layers)))
    patch(world, 3, 0, 1, 1, kind="holy", cost=1)
    ends = at(0, 0), at(4, 0)
    assert nav_map.find_path(*ends).cost == pytest.approx(7 * CELL)
    assert nav_map.find_path(*ends, costs={"mud": 1}).cost == pytest.approx(4 * CELL)
    assert nav_map.find_path(*ends, costs={"holy": math.inf}) is None


def test_a_diagonal_needs_both_cells_beside_it():
    assert drawn(".# #.").find_path(at(0, 0), at(1, 1)) is None
    assert drawn(".# ..").find_path(at(0, 0), at(1, 1)).points == (at(0, 0), at(0, 1), at(1, 1))


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("far_patch", [1, 3])
def test_a_square_route_turns_once_on_open_floor(smooth, far_patch):
    cost = np.ones((40, 41))
    cost[0, 40] = far_patch
    nav_map = NavMap.from_array(np.zeros(cost.shape), CELL, cost=cost, allow_diagonals=False)
    for start, goal in itertools.permutations([(0, 0), (39, 5), (7, 39), (20, 21)], 2):
        first, turn, last = nav_map.find_path(at(*start), at(*goal), smooth=smooth).points
        assert turn in ((first.x, last.y), (last.x, first.y))


def test_a_question_may_overrule_the_maps_diagonals():
    for allowed in (True, False):
        nav_map = drawn("... ... ...", allow_diagonals=allowed)
        assert len(nav_map.find_path(at(0, 0), at(2, 2), diagonal=True).points) == 2
        assert len(nav_map.find_path(at(0, 0), at(2, 2), diagonal=False).points) == 3
        assert len(nav_map.find_path(at(0, 0), at(2, 2)).points) == 3 - allowed


def test_a_point_on_a_border_belongs_to_the_cell_right_of_it_or_below():
    nav_map = drawn("#. ..", origin=(-16, 32))
    assert nav_map.cell_at((0, 48)) == (1, 1)
    assert nav_map.cell_at((-16.001, 31.999)) == (-1, -1)
    assert nav_map.cell_center(1, 0) == (8, 40)
    points = [(0, 32), (-16, 48), (-16, 32), (16, 40), (8, 64)]
    assert [nav_map.is_walkable(point) for point in points] == [True, True, False, False, False]
    assert nav_map.find_path((0, 32), (-16, 48)).points[-1] == (-16, 48)
    assert nav_map.find_path((0, 32), (16, 40)) is None


def test_off_the_map_only_a_partial_route_to_it_will_do():
    nav_map = drawn("..... ..#.. .....")
    assert nav_map.find_path(at(0, 0), at(5, 1)) is None
    assert nav_map.find_path(at(-1, 0), at(1, 1), partial=True) is None
    for far in (100, 1e6):
        route = nav_map.find_path(at(0, 0), (far, 24), partial=True)
        assert (route.points[-1], route.partial) == (at(4, 1), True)
    assert nav_map.find_path(at(0, 0), (1e300, 24), partial=True).partial


def test_a_partial_route_stops_at_the_wall_and_a_full_one_says_so():
    nav_map = drawn("..#.. ..#..")
    route = nav_map.find_path(at(0, 0), at(4, 1), partial=True)
    assert (route.points[-1], route.partial) == (at(1, 1), True)
    assert not nav_map.find_path(at(0, 0), at(1, 1), partial=True).partial
    assert not nav_map.find_path(at(0, 0), (33, 8), partial=True).partial


def test_a_sheep_steps_out_of_its_own_obstacle_but_not_through_the_fence(world):
    nav_map = world.nav_map(region(world, 9, 1))
    block(nav_map, 2, 0)
    world.spawn("sheep", NavObstacle(radius=40), position=at(4, 0))
    assert nav_map.find_path(at(3, 0), at(8, 0)).points[-1] == at(8, 0)
    assert nav_map.find_path(at(3, 0), at(0, 0)) is None
    block(nav_map, 7, 0)
    assert nav_map.find_path(at(3, 0), at(8, 0), partial=True) is None


def test_whoever_a_door_shuts_on_leaves_by_the_nearer_side():
    nav_map = drawn("..#..")
    for x, near, far in [(35, at(0, 0), at(4, 0)), (45, at(4, 0), at(0, 0))]:
        assert nav_map.find_path((x, 8), near).length == abs(near[0] - x)
        assert nav_map.find_path((x, 8), far) is None
    assert nav_map.find_path(at(2, 0), at(0, 0)).length == 2 * CELL
    assert nav_map.find_path(at(2, 0), at(4, 0)).length == 2 * CELL


def test_a_map_with_no_open_cell_has_no_route():
    assert drawn("## ##").find_path(at(0, 0), at(1, 1), partial=True) is None
    assert drawn(".. ..").find_path(at(0, 0), at(1, 1), radius=1e300, partial=True) is None


@pytest.fixture
def three_rooms(world):
    nav_map = world.nav_map(region(world, 15, 1))
    block(nav_map, 4, 0)
    block(nav_map, 9, 0)
    return nav_map


def test_one_way_links_are_taken_in_turn_and_never_back(world, three_rooms):
    for column in (3, 8):
        link = NavLink(end=(2 * CELL, 0), two_way=False, instant=True)
        world.spawn("hole", link, position=at(column, 0))
    route = three_rooms.find_path(at(0, 0), at(14, 0))
    assert route.points == tuple(at(column, 0) for column in (0, 3, 5, 8, 10, 14))
    assert route.cost == route.length == 14 * CELL
    assert three_rooms.find_path(at(14, 0), at(0, 0)) is None
    assert three_rooms.find_path(at(0, 0), at(14, 0), use_links=False) is None
    assert three_rooms.find_path(at(6, 0), at(0, 0), partial=True).points[-1] == at(5, 0)


def test_a_link_follows_its_fields_and_its_node(world, three_rooms):
    ladder = world.spawn("ladder", NavLink(start=(-14, 2), end=(14, 2), cost=5), position=at(4, 0))

    def route():
        return three_rooms.find_path(at(7, 0), at(0, 0))

    assert {(86, 10), (58, 10)} <= set(route().points)
    assert route().length - route().cost == pytest.approx(28 - 5)
    for field in ("enabled", "two_way"):
        setattr(ladder[NavLink], field, False)
        assert route() is None
        setattr(ladder[NavLink], field, True)
    ladder[NavLink].two_way, ladder.rotation = False, math.pi
    assert route()
    ladder.position = at(5, 0)
    assert route() is None
    ladder.position = at(4, 0)
    assert route()
    ladder.despawn()
    assert route() is None


def test_a_link_is_taken_only_where_it_pays(world):
    nav_map = world.nav_map(region(world, 15, 3))
    link = world.spawn("portal", NavLink(start=at(1, 2), end=at(13, 2), cost=0))[NavLink]
    assert nav_map.find_path(at(0, 0), at(14, 0)).cost == pytest.approx(2 * math.hypot(16, 32))
    link.cost = 1000
    assert nav_map.find_path(at(0, 0), at(14, 0)).points == (at(0, 0), at(14, 0))


@pytest.mark.parametrize(
    ("end", "complaint"),
    [(at(20, 0), "off the map"), (at(4, 0), "in a wall"), (at(1, 9), "differ")],
)
def test_a_link_that_no_route_can_take_is_a_problem(world, three_rooms, end, complaint):
    world.spawn("cellar", TileMap.from_text("..."), position=(0, 9 * CELL))
    link = world.spawn("ladder", NavLink(start=at(0, 0), end=end))
    (problem,) = world.problems()
    assert problem.node is link
    assert complaint in problem.message
    link[NavLink].end = at(5, 0)
    assert world.problems() == []
