"""Routes on random ground, against a plain Dijkstra and brute-force geometry."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import NavMap, World
from ecs_keep.components import NavCost, NavLink, NavRegion, TileLayer, TileMap
from ecs_keep.systems.navigation import Options
from tests.systems.navigation.oracles import (
    CELL,
    along,
    at,
    blocked_cells,
    cost_of,
    dijkstra,
    gaps_to_walls,
    open_cells,
    random_ground,
    rngs,
    room_at,
    too_tight,
)

radii = st.sampled_from([0, 6, 8, 8.1, 11.4, 14, 24, 25.3, 30])


def assert_optimal(nav_map, best, start, goals, **options):
    for goal in goals:
        ends = nav_map.cell_center(*start), nav_map.cell_center(*goal)
        route = nav_map.find_path(*ends, smooth=False, **options)
        if goal in best:
            assert route.cost == pytest.approx(best[goal], rel=1e-9)
            assert (route.points[0], route.points[-1], route.partial) == (*ends, False)
        elif route is not None:  # A wide disc may have a way where the cells have none.
            assert options["radius"] > CELL / 2


@given(rngs, st.booleans())
def test_the_cost_between_two_centres_is_the_optimum(rng, diagonal):
    blocked, cost = random_ground(rng, 30)
    nav_map = NavMap.from_array(blocked, CELL, (-40, 7), cost, diagonal)
    for start in open_cells(rng, blocked, 2):
        best = dijkstra(blocked, cost, start, diagonal)
        assert_optimal(nav_map, best, start, open_cells(rng, blocked, 25))


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize(("walls", "priced"), [(0.02, 0), (0.38, 0), (0.1, 0.02), (0.3, 0.3)])
def test_it_stays_optimal_across_many_chunks(walls, priced, diagonal):
    rng = np.random.default_rng(1)
    blocked = rng.random((70, 135)) < walls
    cost = np.where(rng.random(blocked.shape) < priced, 4.0, 1.0)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost)
    blocked_rows = blocked[30:40, 60:70]
    start = tuple(np.argwhere(~blocked_rows)[0][::-1] + (60, 30))
    best = dijkstra(blocked, cost, start, diagonal)
    assert_optimal(nav_map, best, start, open_cells(rng, blocked, 200), diagonal=diagonal)


@pytest.mark.parametrize("diagonal", [True, False])
def test_it_stays_optimal_past_thousands_of_jump_points(diagonal):
    rng = np.random.default_rng(3)
    blocked = rng.random((150, 150)) < 0.2
    blocked[75, :-5], blocked[:5, :5] = True, False  # The far half is a long way round.
    nav_map = NavMap.from_array(blocked, CELL, allow_diagonals=diagonal)
    best = dijkstra(blocked, np.ones(blocked.shape), (0, 0), diagonal)
    assert len(best) > blocked.size * 0.7
    assert_optimal(nav_map, best, (0, 0), open_cells(rng, blocked, 40))


@given(rngs, st.booleans(), radii)
def test_a_radius_is_optimal_among_the_cells_that_fit_and_is_kept_all_the_way(
    rng, diagonal, radius
):
    blocked, cost = random_ground(rng)
    blocked &= rng.random(blocked.shape) < 0.4
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    tight = too_tight(blocked, radius)
    assert (blocked_cells(nav_map, *blocked.shape[::-1], radius) == tight).all()
    for start in open_cells(rng, tight, 1):
        best, goals = dijkstra(tight, cost, start, diagonal), open_cells(rng, tight, 6)
        assert_optimal(nav_map, best, start, goals, radius=radius)
        for route in filter(None, (nav_map.find_path(at(*start), at(*to), radius) for to in goals)):
            assert room_at(blocked, along(route.points)).min() >= radius - 1e-5


@given(rngs, st.booleans())
def test_straightening_costs_no_more_and_keeps_half_a_cell_from_walls(rng, diagonal):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    for start, goal in itertools.pairwise(open_cells(rng, blocked, 8)):
        plain = nav_map.find_path(at(*start), at(*goal), smooth=False)
        route = nav_map.find_path(at(*start), at(*goal))
        assert (route is None) == (plain is None)
        if route:
            assert route.cost <= plain.cost * (1 + 1e-12)
            assert gaps_to_walls(blocked, along(route.points)).max(axis=2).min() >= CELL / 2 - 1e-5
            legs = itertools.pairwise(route.points)
            assert diagonal or all(a.x == b.x or a.y == b.y for a, b in legs)


@given(rngs, st.booleans(), st.booleans(), radii)
def test_a_route_between_any_two_points_is_what_it_says_and_enters_no_wall(
    rng, diagonal, smooth, radius
):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    for cell in open_cells(rng, blocked, 8):
        start = tuple((cell + rng.choice([0, 0.5, rng.random(), rng.random()], 2)) * CELL)
        goal = tuple(rng.uniform(-0.1, 1.1, 2) * blocked.shape[::-1] * CELL)
        route = nav_map.find_path(start, goal, radius, smooth=smooth, partial=True)
        if route is None:
            assert radius > CELL / 2
            continue
        assert route.points[0] == start
        is_inside = min(goal) > 0 and (goal < np.multiply(blocked.shape[::-1], CELL)).all()
        fits = diagonal and is_inside and room_at(blocked, [goal])[0] >= max(radius, 1e-9)
        has_room = fits or nav_map.is_walkable(goal, radius)
        assert (route.points[-1] == goal) == (has_room and not route.partial)
        assert route.length == pytest.approx(sum(map(math.dist, route.points, route.points[1:])))
        assert route.cost == pytest.approx(cost_of(route.points, cost))
        assert gaps_to_walls(blocked, along(route.points, 0.5)).max(axis=2).min() >= -1e-9


@given(rngs)
def test_a_goal_with_no_room_moves_to_the_cheapest_of_the_nearest_cells(rng):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost)
    for start in open_cells(rng, blocked, 1):
        best = dijkstra(blocked, cost, start)
        for wall in open_cells(rng, ~blocked, 10):
            goal = tuple((wall + rng.choice([0.5, 0.5, rng.random()], 2)) * CELL)
            gaps = {(c, r): math.dist(goal, at(c, r)) for r, c in np.argwhere(~blocked).tolist()}
            limit = min(*gaps.values(), 4 * CELL) + 1e-9
            costs = [best[cell] for cell, gap in gaps.items() if gap <= limit and cell in best]
            route = nav_map.find_path(at(*start), goal, smooth=False)
            assert (route and route.cost) == (pytest.approx(min(costs)) if costs else None)
            assert nav_map.find_path(at(*start), goal, snap=False) is None


@given(rngs)
def test_a_partial_route_ends_as_near_as_it_can_get(rng):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost)
    for start in open_cells(rng, blocked, 2):
        reached = dijkstra(blocked, cost, start)
        for goal in (rng.uniform(-1, 2, (6, 2)) * blocked.shape[::-1] * CELL).tolist():
            route = nav_map.find_path(at(*start), goal, snap=False, partial=True)
            assert route.partial == (nav_map.cell_at(goal) not in reached)
            nearest = min(math.dist(goal, at(*cell)) for cell in reached) * route.partial
            assert math.dist(route.points[-1], goal) == pytest.approx(nearest)


@given(rngs, st.booleans(), st.sampled_from([(1, 1), (2, 1), (1, 1.5)]))
def test_it_is_optimal_with_links_and_with_oblong_cells(rng, diagonal, scale):
    blocked, cost = random_ground(rng)
    cost, size, world = np.where(cost > 1, 3.0, 1.0), np.multiply(scale, CELL), World()
    layers = [
        TileLayer(tiles=blocked - 1, blocks_nav=True),
        TileLayer(tiles=(cost > 1) - 1, cost=3),
    ]
    nav_map = world.nav_map(world.spawn("floor", TileMap(layers=layers), scale=scale), False)
    links = []
    for one, other in itertools.pairwise(open_cells(rng, blocked, rng.integers(6))):
        start, end = nav_map.cell_center(*one), nav_map.cell_center(*other)
        price, two_way = [None, 0, 30, 500][rng.integers(4)], bool(rng.integers(2))
        world.spawn("link", NavLink(start=start, end=end, cost=price, two_way=two_way))
        price = math.dist(start, end) if price is None else price
        links += [(one, other, price), (other, one, price)][: 1 + two_way]
    for start in open_cells(rng, blocked, 2):
        goals = open_cells(rng, blocked, 12)
        best = dijkstra(blocked, cost, start, diagonal, links, size)
        assert_optimal(nav_map, best, start, goals, diagonal=diagonal)
        for goal in filter(best.__contains__, goals):
            ends = nav_map.cell_center(*start), nav_map.cell_center(*goal)
            assert nav_map.find_path(*ends, diagonal=diagonal).cost <= best[goal] + 1e-6
        on_foot = dijkstra(blocked, cost, start, diagonal, (), size)
        assert_optimal(nav_map, on_foot, start, goals, diagonal=diagonal, use_links=False)
        tight = too_tight(blocked, 17, size)
        assert (blocked_cells(nav_map, *blocked.shape[::-1], 17) == tight).all()


@given(rngs, st.booleans(), st.sampled_from([0, 0, 10]))
def test_with_links_anywhere_only_links_cross_walls(rng, diagonal, radius):
    blocked, cost = random_ground(rng, 12)
    cost, world, prices = np.where(cost > 1, 3.0, 1.0), World(), {}
    layers = [
        TileLayer(tiles=blocked - 1, blocks_nav=True),
        TileLayer(tiles=(cost > 1) - 1, cost=3),
    ]
    nav_map = world.nav_map(world.spawn("floor", TileMap(layers=layers)), False)
    pairs = rng.random((16, 2, 2)) * blocked.shape[::-1] * CELL
    pairs = [tuple(map(tuple, pair)) for pair in pairs.tolist()]
    for start, end in pairs[:4]:
        prices[start, end] = price = float(rng.choice([0, 10, 60]))
        world.spawn("link", NavLink(start=start, end=end, cost=price, two_way=False))
    for ends in [*pairs[4:], (pairs[0][0], pairs[1][1])]:
        if not nav_map.is_walkable(ends[0]):
            continue
        routes = [
            nav_map.find_path(*ends, radius, diagonal, smooth, partial=True)
            for smooth in (True, False)
        ]
        for route in filter(None, routes):
            legs = list(itertools.pairwise(route.points))
            paid = sum(prices[leg] if leg in prices else cost_of(leg, cost) for leg in legs)
            assert route.cost == pytest.approx(paid)
            assert route.cost <= routes[1].cost + 1e-9
            for leg in set(legs) - set(prices):
                assert gaps_to_walls(blocked, along(leg)).max(axis=2).min() >= -1e-9


@given(rngs)
def test_it_is_optimal_for_a_walker_with_its_own_costs(rng):
    world, own = World(), {"water": math.inf, "road": 0.5, "mud": 1}
    region = world.spawn("nav", NavRegion(size=(12 * CELL, 12 * CELL)), position=(96, 96))
    prices = np.zeros((12, 12))
    for kind in rng.choice(["water", "road", "mud", "ice"], 6).tolist():
        (left, top), (width, height) = rng.integers(10, size=2), rng.integers(1, 6, 2)
        patch = NavCost(size=(width * CELL, height * CELL), cost=3, kind=kind)
        world.spawn(kind, patch, position=((left + width / 2) * CELL, (top + height / 2) * CELL))
        covered = prices[top : top + height, left : left + width]
        covered[:] = np.maximum(covered, own.get(kind, 3))
    forbidden, cost = np.isinf(prices), np.where(prices > 0, prices, 1)
    for start in open_cells(rng, forbidden, 1):
        best, goals = dijkstra(forbidden, cost, start), open_cells(rng, forbidden, 12)
        assert_optimal(world.nav_map(region), best, start, goals, costs=own)


@pytest.mark.parametrize("extreme", [1e-300, 1e-9, 1e9, 1e30, 1e300])
def test_any_cost_above_zero_will_do_and_dear_is_never_blocked(extreme):
    cost = np.ones((9, 30))
    cost[:, 10:13] = cost[4] = extreme
    blocked = np.zeros(cost.shape, bool)
    nav_map, best = NavMap.from_array(blocked, CELL, cost=cost), dijkstra(blocked, cost, (0, 0))
    if extreme in (1e-300, 1e300):
        assert nav_map.find_path(at(0, 0), at(29, 8)).points[-1] == at(29, 8)
    else:
        assert_optimal(nav_map, best, (0, 0), [(29, 8), (9, 3), (11, 0), (0, 8)])


@pytest.mark.parametrize(("diagonal", "dear"), [(True, 2), (False, 2), (True, 500), (True, 1e9)])
def test_landmarks_save_work_and_change_no_route(diagonal, dear):
    rng = np.random.default_rng(2)
    blocked = rng.random((90, 90)) < 0.2
    cost = rng.choice([1, 1, 1, dear], blocked.shape)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    pairs = list(itertools.pairwise(at(*cell) for cell in open_cells(rng, blocked, 100)))
    planner = nav_map._planner(Options())

    def ask_all(before_each=lambda: None):
        routes, work = [], 0
        for pair in pairs:
            before_each()
            routes.append(nav_map.find_path(*pair))
            work += planner.searcher.expanded
        return routes, work

    plain, plain_work = ask_all(planner.terrain.landmarks.clear)
    for _ in range(8):
        routes, work = ask_all()
        assert routes == plain
    assert planner.terrain.landmarks[diagonal].is_done
    is_within_the_tables_range = dear < 1000
    assert work <= plain_work * (0.8 if is_within_the_tables_range else 1)


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("prices", [[1, 1, 1, 2, 5], [2] * 99 + [1], [1, 1.1, 300]])
def test_a_much_used_map_gives_the_optimum_and_the_same_route_as_a_new_one(prices, diagonal):
    rng = np.random.default_rng(4)
    blocked, cost = rng.random((80, 80)) < 0.05, rng.choice(prices, (80, 80))
    blocked[:, 60] = True  # No landmark reaches the far side.
    used = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    for start, goal in itertools.pairwise(open_cells(rng, blocked, 600)):
        used.find_path(at(*start), at(*goal))
    for start in open_cells(rng, blocked, 4):
        goals = open_cells(rng, blocked, 15)
        assert_optimal(used, dijkstra(blocked, cost, start, diagonal), start, goals)
        for goal in goals:
            new = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
            question = at(*start), at(*goal), 0, None, False
            assert used.find_path(*question) == new.find_path(*question)


@given(rngs, st.booleans())
def test_jumping_and_flooding_find_equally_cheap_routes(rng, diagonal):
    blocked, _ = random_ground(rng, 40)
    blocked = np.pad(blocked, ((0, 2), (0, 0)), constant_values=True)
    blocked[-1, 0], cost = False, np.ones(blocked.shape)
    cost[-1, 0] = 0.5  # Nobody can reach it, but it rules out jumping.
    maps = [NavMap.from_array(blocked, CELL, cost=each) for each in (None, cost)]
    assert [each._planner(Options()).may_jump for each in maps] == [True, False]
    for start, goal in itertools.pairwise(open_cells(rng, blocked[:-1], 12)):
        jumped, flooded = (
            each.find_path(at(*start), at(*goal), 0, diagonal, False) for each in maps
        )
        assert (jumped and jumped.cost) == pytest.approx(flooded and flooded.cost)


@given(rngs, st.booleans(), radii)
def test_between_any_two_points_straightening_costs_no_more(rng, diagonal, radius):
    blocked, cost = random_ground(rng)
    nav_map = NavMap.from_array(blocked, CELL, cost=cost, allow_diagonals=diagonal)
    for start, goal in (rng.random((12, 2, 2)) * blocked.shape[::-1] * CELL).tolist():
        if plain := nav_map.find_path(start, goal, radius, smooth=False, partial=True):
            route = nav_map.find_path(start, goal, radius, partial=True)
            # The ends of a wide walker's route may be searched again, off the cells.
            slack = 2 * CELL * cost.max() * (diagonal and radius > CELL / 2)
            assert route.cost <= plain.cost * (1 + 1e-9) + slack
            assert (route.points[-1], route.partial) == (plain.points[-1], plain.partial)


@pytest.mark.parametrize("shape", [(1, 70_000), (70_000, 1)])
def test_a_corridor_longer_than_the_longest_jump(shape):
    nav_map = NavMap.from_array(np.zeros(shape))
    end = (shape[1] - 0.5, shape[0] - 0.5)
    for smooth in (True, False):
        assert nav_map.find_path((0.5, 0.5), end, smooth=smooth).points == ((0.5, 0.5), end)
    nav_map.set_blocked(shape[1] // 2, shape[0] // 2, 1, 1)
    assert nav_map.find_path((0.5, 0.5), end, partial=True).length == 34_999
