import math
import random

import pytest

from ecs_keep.components import CharacterBody, NavAgent, NavCost, NavLink, NavObstacle, NavRegion
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.verbs import arrived, is_walking, move_to, route_left, stop_walking, walk_to
from tests.systems.agents.scenes import (
    at,
    block,
    cells_of,
    column_wall,
    finish,
    length_of,
    link,
    listen,
    room,
    walker,
    zigzag,
)


@pytest.mark.parametrize(("radius", "gap"), [(6, {3}), (14, {8, 9, 10}), (30, set())])
def test_case_size_ignored(world, radius, gap):
    room(world, 13, 13, column_wall(6, 13, gaps=[3, 8, 9, 10]))
    node = walker(world, at(2, 3), at(10, 3), radius=radius)
    rows = {row for column, row in cells_of(finish(world, node)) if column == 6}
    assert rows <= gap
    assert node[NavAgent].outcome == ("arrived" if gap else "unreachable")


@pytest.mark.parametrize("interval", [0, 30])
def test_case_stale_route(world, interval):
    nav_map = room(world, 12, 7, column_wall(6, 7, gaps=[1, 5]))
    node = walker(world, at(1, 1), at(10, 1), speed=32, repath_interval=interval)
    world.step(60)
    block(nav_map, 6, 1)
    assert {cell for cell in cells_of(finish(world, node)) if cell[0] == 6} == {(6, 5)}
    assert arrived(node)


def test_case_stale_route_with_both_ways_shut(world):
    nav_map = room(world, 12, 7, column_wall(6, 7, gaps=[1, 5]))
    node = walker(world, at(1, 1), at(10, 1), speed=32)
    heard = listen(node)
    world.step(60)
    block(nav_map, 6, 1)
    block(nav_map, 6, 5)
    world.step(200)
    assert heard == ["unreachable", "ended"]


def test_case_sealed_target(world):
    ring = [(c, r) for c in range(99, 102) for r in range(99, 102) if (c, r) != (100, 100)]
    room(world, 200, 200, ring)
    nodes = [walker(world, at(index, 3)) for index in range(50)]
    for _ in range(10):
        for node in nodes:
            walk_to(node, at(100, 100))
        world.step()
        # One flood of this map would spend most of a step's budget, so none can have had one.
        assert [node[NavAgent].outcome for node in nodes if not is_walking(node)] == (
            ["unreachable"] * 50
        )


def test_case_click_on_a_wall(world):
    room(world, 9, 9, [(4, 4)])
    node = walker(world, at(0, 4), at(4, 4), arrive_distance=0)
    assert finish(world, node)[-1] == at(3, 4)
    assert arrived(node)


def test_case_duck_and_cat(world):
    world.spawn("nav", NavRegion(size=(112, 80), allow_diagonals=False), position=(56, 40))
    world.spawn("pond", NavCost(size=(16, 64), kind="water"), position=(56, 32))
    steps = []
    for cost in (1, math.inf):
        node = walker(world, at(0, 0), at(6, 0), speed=60, arrive_distance=0, costs={"water": cost})
        steps.append(len(finish(world, node)) - 1)
    assert steps == [6 * 16, 14 * 16]


@pytest.mark.parametrize("speed", [80, 100_000])
def test_case_second_link(world, speed):
    room(world, 15, 1, [(4, 0), (9, 0)])
    link(world, (3, 0), (5, 0), instant=True, two_way=False)
    link(world, (8, 0), (10, 0), instant=True, two_way=False)
    node = walker(world, at(0, 0), at(14, 0), speed=speed)
    heard = listen(node)
    assert not cells_of(finish(world, node)) & {(4, 0), (9, 0)}
    walk_to(node, at(0, 0))
    world.step(3)
    crossing = ["link_entered", "link_left"]
    assert heard == [*crossing, *crossing, "arrived", "ended", "unreachable", "ended"]


@pytest.fixture
def ladder(world):
    room(world, 12, 3, [(column, row) for column in (4, 5, 6) for row in range(3)])
    return link(world, (3, 1), (7, 1))


@pytest.mark.parametrize("has_body", [False, True])
def test_a_link_is_crossed_at_walking_speed_before_arriving(world, ladder, has_body):
    body = [CharacterBody(size=(8, 8), driven_by="script")] * has_body
    node = walker(world, at(1, 1), at(7, 1), *body, speed=60, arrive_distance=500)
    heard = []
    for name in ("nav:link_entered", "nav:link_left"):
        node.connect(name, lambda signal: heard.append((world.steps, signal.sender)))
    assert finish(world, node) == [at(1, 1) + (step, 0) for step in range(97)]
    world.step()
    assert heard == [(33, ladder), (96, ladder)]


def test_an_instant_link_does_not_show_in_the_velocity(world, ladder):
    ladder[NavLink].instant = True
    node = walker(world, at(1, 1), at(10, 1), speed=70)
    while is_walking(node):
        world.step()
        assert node[NavAgent].velocity == pytest.approx((70, 0))


def test_one_that_uses_no_links_has_no_way(world, ladder):
    node = walker(world, at(1, 1), at(10, 1), use_links=False)
    world.step()
    assert node[NavAgent].outcome == "unreachable"


@pytest.mark.parametrize("upset", ["new target", "stop and go", "link gone", "new radius"])
def test_a_link_once_entered_is_crossed_to_its_end(world, ladder, upset):
    node = walker(world, at(3, 1), at(10, 1), speed=60)
    heard = listen(node)
    world.step(30)
    if upset == "stop and go":
        stop_walking(node)
        world.step(10)
    if upset == "link gone":
        ladder.despawn()
    elif upset == "new radius":
        node[NavAgent].radius = 3
    else:
        walk_to(node, at(10, 2))
    assert at(7, 1) in finish(world, node)
    assert arrived(node)
    assert [name for name in heard if "link" in name] == ["link_entered", "link_left"]


def test_one_moved_off_a_link_has_left_it(world, ladder):
    node = walker(world, at(3, 1), at(10, 1))
    heard = listen(node)
    world.step(20)
    move_to(node, at(9, 1))
    world.step(30)
    assert heard == ["link_entered", "link_left", "arrived", "ended"]


def test_a_link_that_shuts_ahead_cuts_the_route(world, ladder):
    node = walker(world, at(0, 1), at(10, 1), repath_interval=30)
    world.step(5)
    ladder[NavLink].enabled = False
    world.step()
    assert node[NavAgent].outcome == "unreachable"


def test_a_partial_route_ends_as_near_as_it_can_and_grows_when_a_way_opens(world):
    nav_map = room(world, 9, 1)
    block(nav_map, 4, 0)
    early = walker(world, at(2, 0), at(8, 0), allow_partial=True, arrive_distance=0)
    late = walker(world, at(0, 0), at(8, 0), allow_partial=True)
    heard = listen(early)
    world.step(20)
    assert (early.position, heard, arrived(early)) == (at(3, 0), ["partial", "ended"], False)
    block(nav_map, 4, 0, False)
    finish(world, late)
    assert arrived(late)


def test_it_takes_a_short_cut_that_opens(world):
    nav_map = room(world, 12, 7, column_wall(6, 7, gaps=[1, 6]))
    block(nav_map, 6, 1)
    node = walker(world, at(1, 1), at(10, 1))
    world.step(5)
    block(nav_map, 6, 1, False)
    assert (6, 1) in cells_of(finish(world, node))


def test_it_goes_round_mud_and_obstacles_that_appear(world):
    room(world, 14, 7)
    node = walker(world, at(0, 3), at(13, 3))
    world.step(5)
    world.spawn("mud", NavCost(size=(16, 48), cost=20), position=at(4, 3))
    world.step(5)
    world.spawn("rock", NavObstacle(radius=40), position=at(9, 2))
    trail = finish(world, node)
    assert not cells_of(trail) & {(4, 2), (4, 3), (4, 4)}
    assert min(point.distance_to(at(9, 2)) for point in trail) > 32


def test_a_door_shut_on_it_lets_it_step_out(world):
    nav_map = room(world, 9, 3)
    node = walker(world, at(4, 1), at(8, 1))
    world.step()
    block(nav_map, 4, 1)
    finish(world, node)
    assert arrived(node)


def test_repath_interval_spaces_out_the_plans(world):
    room(world, 60, 9)
    node = walker(world, at(0, 4), repath_interval=0.4)
    planned_on = []
    for step in range(100):
        walk_to(node, goal := at(59, 0) + (0, step))
        world.step()
        if route_left(node)[-1] == goal:
            planned_on.append(step)
    assert planned_on == [0, 24, 48, 72, 96]


def test_the_end_of_an_old_route_is_neither_arrival_nor_a_halt(world):
    room(world, 20, 1)
    node = walker(world, at(0, 0), at(1, 0), speed=60, repath_interval=30)
    world.step()
    walk_to(node, at(10, 0))
    finish(world, node)
    assert world.steps == 156


def planning_steps(world, nodes):
    """The step on which each agent gets its first route."""
    steps = {}
    while len(steps) < len(nodes):
        world.step()
        steps |= {node: world.steps for node in nodes if node not in steps and route_left(node)}
        assert world.steps < 200
    return [steps[node] for node in nodes]


def test_hundreds_are_served_at_once(world):
    room(world, 40, 30, column_wall(20, 30, gaps=[15]))
    nodes = [walker(world, at(i % 15, i // 15), at(39 - i // 15, i % 15)) for i in range(300)]
    assert set(planning_steps(world, nodes)) == {1}


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("kind", ["plain", "mud", "link", "walled-in goal", "goal on a wall"])
def test_routes_planned_in_bulk_are_as_short_as_those_asked_for_one_by_one(world, kind, shared):
    rng = random.Random(1)
    ring = [(c, r) for c in range(24, 27) for r in range(9, 12) if (c, r) != (25, 10)]
    nav_map = room(world, 30, 20, column_wall(15, 20, gaps=[2, 17]) + ring)
    if kind == "mud":
        world.spawn("mud", NavCost(size=(480, 48), cost=1.001), position=at(15, 2))
    if kind == "link":
        link(world, (14, 10), (16, 10))
    goal = {"walled-in goal": (25, 10), "goal on a wall": (24, 10)}.get(kind, (28, 10))
    fields = {"speed": 0, "smooth": False, "allow_partial": True}
    starts = [at(rng.randrange(30), rng.randrange(20)) for _ in range(120)]
    goals = [at(*goal) if shared or i % 2 else at(29, i % 20) for i in range(120)]
    nodes = [
        walker(world, *ends, arrive_distance=0, **fields)
        for ends in zip(starts, goals, strict=True)
    ]
    world.step()
    for node, start, goal in zip(nodes, starts, goals, strict=True):
        alone = nav_map.find_path(start, goal, smooth=False, partial=True)
        points = [start, *route_left(node)]
        assert length_of(points) == pytest.approx(alone.length)


def test_a_rush_is_spread_over_steps_oldest_first(world):
    zigzag(world)
    nodes = [walker(world, at(i % 7, i // 7)) for i in range(600)]
    for i, node in enumerate(nodes[300:]):
        walk_to(node, at(95 - i % 7, 95 - i // 7))
    world.step()
    for i, node in enumerate(nodes[:300]):
        walk_to(node, at(95 - i % 7, i // 7))
    steps = planning_steps(world, nodes[300:] + nodes[:300])
    assert steps == sorted(steps)
    assert steps[-1] > 3


def test_those_with_one_goal_share_the_work(world):
    zigzag(world)
    alone = [walker(world, at(i % 7, i // 7), at(95 - i % 7, i // 7)) for i in range(600)]
    apart = max(planning_steps(world, alone))
    for node in alone:
        walk_to(node, at(92, 92))
    assert (max(planning_steps(world, alone)) - apart) * 3 < apart


def test_nobody_starves_when_all_are_sent_somewhere_new_on_every_step(world):
    zigzag(world)
    nodes = [walker(world, at(i % 7, i // 7)) for i in range(300)]
    for step in range(40):
        for i, node in enumerate(nodes):
            walk_to(node, at(95 - i % 7, i // 7) + (0, step / 10))
        world.step()
    assert all(node[NavAgent].velocity.length() > 50 for node in nodes)


def test_memory_stays_flat_under_endless_new_routes_and_radii(world):
    room(world, 9, 6, column_wall(4, 6, gaps=[4, 5]))
    steady = walker(world, at(1, 1), at(7, 1), speed=10, radius=2)
    restless = walker(world, at(1, 1), at(7, 1), speed=10)
    while is_walking(steady):
        restless[NavAgent].radius = world.steps / 1000
        world.step()
    walks = world._state.resource(Walks)
    assert steady.position.distance_to(at(7, 1)) <= 4
    assert len(walks.routes.points) < 500
    assert len(walks.styles.all) < 200
