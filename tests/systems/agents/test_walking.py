import itertools
import math

import pytest

from ecs_keep import KeepError, Vec2, World
from ecs_keep.components import CharacterBody, Collider, NavAgent, NavRegion, Sprite
from ecs_keep.systems.agents import walk_number, walk_result
from ecs_keep.verbs import (
    arrived,
    can_reach,
    distance_left,
    is_walking,
    move_to,
    road_distance,
    route_left,
    set_velocity,
    stop_walking,
    walk_to,
)
from tests.systems.agents.scenes import (
    at,
    cells_of,
    column_wall,
    finish,
    length_of,
    listen,
    room,
    walker,
)

WALL = column_wall(4, 6, gaps=[5])


def body(**fields):
    return CharacterBody(driven_by="script", **{"size": (8, 6)} | fields)


def test_a_walk_takes_exactly_its_length_over_its_speed(world):
    room(world, 8, 1)
    node = walker(world, at(0, 0), at(2, 0), speed=24, arrive_distance=0)
    heard = listen(node)
    finish(world, node)
    assert (world.steps, node.position, heard) == (80, at(2, 0), [])
    world.step(5)
    assert heard == ["arrived", "ended"]
    assert arrived(node)
    assert node[NavAgent].velocity == (0, 0)


def test_each_step_covers_the_same_length_of_route_round_corners(world):
    room(world, 9, 6, WALL)
    node = walker(world, at(1, 1), at(7, 1), speed=300, arrive_distance=0)
    left = road_distance(node, at(7, 1))
    while left > 5:
        world.step()
        left -= 5
        assert distance_left(node) == pytest.approx(left)
        assert length_of([node.position, *route_left(node)]) == pytest.approx(left)


@pytest.mark.parametrize("rate", [60, 10])
@pytest.mark.parametrize("has_body", [False, True])
def test_case_overshoot(rate, has_body):
    world = World(steps_per_second=rate)
    room(world, 9, 6, WALL)
    node = walker(world, at(1, 1), at(7, 1), *[body()] * has_body, speed=1500, arrive_distance=1)
    left = [road_distance(node, at(7, 1))]
    while is_walking(node):
        world.step()
        left.append(distance_left(node))
        assert world.steps < 20
    assert arrived(node)
    assert node.position.distance_to(at(7, 1)) <= 1
    assert has_body or left == sorted(left, reverse=True)


def test_it_moves_first_and_then_stays_within_arrive_distance(world):
    room(world, 8, 1)
    node = walker(world, at(0, 0), at(0, 0) + (3, 0), speed=60)
    world.step(10)
    assert node.position == at(0, 0) + (1, 0)


def test_arrival_is_measured_along_the_route(world):
    room(world, 9, 6, WALL)
    node = walker(world, at(3, 0), at(5, 0), arrive_distance=40)
    assert (4, 5) in cells_of(finish(world, node))


def test_one_sent_a_little_way_on_every_step_walks_smoothly(world):
    room(world, 20, 3)
    node = walker(world, at(0, 1), speed=60)
    for _ in range(60):
        walk_to(node, node.position + (2, 0))
        world.step()
        assert node[NavAgent].velocity == pytest.approx((60, 0))


@pytest.mark.parametrize("fields", [{}, {"smooth": False}, {"repath_interval": 0.4}])
def test_a_target_set_on_every_step_never_stalls_it(world, fields):
    room(world, 9, 6, WALL)
    node = walker(world, at(1, 1), speed=60, **fields)
    velocities = []
    while not arrived(node):
        walk_to(node, at(7, 1) + (math.sin(world.steps), 0))
        world.step()
        velocities.append(node[NavAgent].velocity)
        assert world.steps < 260
    assert min(velocity.length() for velocity in velocities) > 40
    assert all(a.dot(b) >= -1e-6 for a, b in itertools.pairwise(velocities))


@pytest.mark.parametrize(("smooth", "diagonals"), [*itertools.product([True, False], repeat=2)])
def test_a_target_that_runs_away_never_turns_it_back(world, smooth, diagonals):
    world.spawn("nav", NavRegion(size=(480, 480), allow_diagonals=diagonals), position=(240, 240))
    node, velocities = walker(world, at(1, 1), smooth=smooth), []
    for step in range(200):
        walk_to(node, (200 + step, 100 + step * 0.7))
        world.step()
        velocities.append(node[NavAgent].velocity)
    assert all(a.dot(b) >= -1e-6 for a, b in itertools.pairwise(velocities))
    assert node.position.distance_to(at(1, 1)) > 180


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("size", [14, 16])
def test_a_body_sent_anew_on_every_step_gets_out_of_a_nook(world, size, smooth):
    room(world, 10, 6, [(5, 2), (6, 2), (6, 3), (5, 4)])
    world.spawn("nav", NavRegion(size=(160, 96), cell_size=8), position=(80, 48))
    node = walker(world, at(5, 3), None, body(size=(size, size)), radius=size / 2, smooth=smooth)
    while node[NavAgent].outcome == "none":
        walk_to(node, at(2, 1) + (world.steps % 2 / 100, 0))
        world.step()
    assert arrived(node)


@pytest.mark.parametrize("radius", [0, 8])
def test_a_body_sent_close_to_a_wall_arrives_on_touching_it(world, radius):
    room(world, 4, 1, [(3, 0)])
    node = walker(world, at(0, 0), (47, 8), body(size=(16, 16)), radius=radius)
    assert finish(world, node, limit=40)[-1] == (40, 8)
    assert arrived(node)


def test_a_walk_set_off_before_its_first_step_ends_as_stopped(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1))
    heard = listen(node)
    node[NavAgent].moving = False
    world.step(3)
    assert heard == ["stopped", "ended"]


def test_the_fields_start_change_and_stop_a_walk(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), target=at(8, 1))
    agent, heard = node[NavAgent], listen(node)
    world.step(5)
    assert node.position == at(0, 1)
    agent.moving = True
    world.step(30)
    assert node.position == pytest.approx(at(0, 1) + (40, 0))
    agent.target, agent.speed = at(0, 1), 120
    world.step(5)
    assert node.position == pytest.approx(at(0, 1) + (30, 0))
    agent.moving = False
    world.step(5)
    assert node.position == pytest.approx(at(0, 1) + (30, 0))
    assert (agent.outcome, heard) == ("stopped", ["stopped", "ended"])


def test_a_replaced_walk_ends_silently_and_a_stopped_one_once(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1))
    heard = listen(node)
    stop_walking(node)
    walk_to(node, at(8, 0))
    world.step(3)
    walk_to(node, at(8, 2))
    world.step(3)
    assert (heard, node[NavAgent].outcome) == ([], "none")
    stop_walking(node)
    stop_walking(node)
    walk_to(node, at(1, 1))
    finish(world, node)
    world.step()
    assert heard == ["stopped", "ended", "arrived", "ended"]


def test_a_walk_stopped_by_its_field_still_ends_when_another_begins_at_once(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1))
    heard = listen(node)
    world.step()
    node[NavAgent].moving = False
    walk_to(node, at(5, 1))
    world.step()
    assert heard == ["stopped", "ended"]
    assert is_walking(node)


def test_distance_left_is_straight_until_it_has_planned(world):
    room(world, 9, 6, WALL)
    node = walker(world, at(1, 1), at(7, 1))
    assert (distance_left(node), route_left(node)) == (96, [])
    world.step()
    assert distance_left(node) > 150
    assert route_left(node)[-1] == at(7, 1)
    walk_to(node, node.position + (0, 10))
    assert distance_left(node) == pytest.approx(10)
    finish(world, node)
    assert (distance_left(node), route_left(node)) == (0, [])


def test_questions_use_the_agents_own_settings_at_once(world):
    room(world, 9, 6, WALL)
    node = walker(world, at(1, 2), allow_partial=True)
    assert can_reach(node, at(7, 2))
    assert road_distance(node, at(2, 2)) == 16
    node[NavAgent].radius = 14
    assert not can_reach(node, at(7, 2))
    assert road_distance(node, at(7, 2)) == -1
    node.position = (-50, 0)
    assert not can_reach(node, at(1, 2))


def test_walk_numbers_tell_how_each_walk_ended(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1))
    replaced = walk_number(node)
    walk_to(node, at(1, 1))
    first = walk_number(node)
    assert (walk_result(node, replaced), walk_result(node, first)) == (False, None)
    finish(world, node)
    walk_to(node, at(8, 1))
    second = walk_number(node)
    assert (walk_result(node, first), walk_result(node, second)) == (True, None)
    node[NavAgent].target = at(2, 1)
    assert walk_result(node, second) is False
    finish(world, node)
    assert walk_result(node, second) is False


def test_bad_arguments_name_the_node(world):
    with pytest.raises(KeepError, match='"rock" has no NavAgent'):
        walk_to(world.spawn("rock"), (0, 0))
    with pytest.raises(KeepError, match=r'"walker".*finite'):
        walk_to(walker(world, (0, 0)), (math.nan, 0))


def test_one_that_is_moved_plans_again_from_there(world):
    walls = set(WALL)
    room(world, 9, 6, walls)
    node = walker(world, at(6, 4), at(7, 1), repath_interval=10)
    world.step(5)
    move_to(node, at(1, 1))
    assert not cells_of(finish(world, node)) & walls
    assert node.position.distance_to(at(7, 1)) <= 4


def test_it_faces_its_walk_and_keeps_its_side_going_straight_down(world):
    room(world, 5, 5)
    node = walker(world, at(4, 0), at(2, 0), Sprite(), face_walk=True, arrive_distance=0)
    for goal, flipped in [(at(2, 0), True), (at(2, 3), True), (at(4, 3), False)]:
        walk_to(node, goal)
        finish(world, node)
        assert node[Sprite].flip_x is flipped
    node[Sprite].flip_x = True
    walk_to(node, at(4, 3) + (5, 0))
    world.step()
    assert not node[Sprite].flip_x


@pytest.mark.parametrize("moves", ["self", "parent"])
def test_it_walks_in_world_terms_under_turned_and_stretched_parents(world, moves):
    room(world, 9, 6, WALL)
    plain = walker(world, at(1, 1), at(7, 1))
    top = world.spawn("top", position=(30, -20), rotation=0.7, scale=(2, 0.5))
    middle = world.spawn("middle", position=(4, 9), rotation=-2, scale=(-1, 3), parent=top)
    mover = node = world.spawn("mover", parent=middle)
    mover.global_position = at(1, 1)
    if moves == "parent":
        node = world.spawn("mind", position=(3, 3), parent=mover)
    node.add(NavAgent(moves=moves, target=at(7, 1), moving=True))
    while is_walking(plain):
        world.step()
        assert mover.global_position == pytest.approx(plain.position)
    assert arrived(node)


def test_moves_none_leaves_the_moving_to_a_reader(world):
    walls = set(WALL)
    room(world, 9, 6, walls)
    node = walker(world, at(1, 1), at(7, 1), moves="none")
    world.step(10)
    assert node.position == at(1, 1)
    assert node[NavAgent].velocity.length() == pytest.approx(80)

    def lag(world):
        node.position += node[NavAgent].velocity * world.dt * 0.7

    world.add_system(lag)
    assert not cells_of(finish(world, node)) & walls
    assert arrived(node)
    assert node.position.distance_to(at(7, 1)) <= 4


@pytest.mark.parametrize(("size", "radius"), [((8, 6), 0), ((16, 16), 0), ((22, 22), 16)])
def test_a_body_is_driven_round_corners_and_let_go(world, size, radius):
    room(world, 12, 9, column_wall(5, 9, gaps=[6, 7, 8]))
    node = walker(world, at(2, 1), at(9, 1), body(size=size), radius=radius)
    assert world.problems() == []
    finish(world, node, limit=400)
    assert arrived(node)
    rest = node.position
    world.step(3)
    assert (node.position, node[CharacterBody].velocity) == (rest, (0, 0))
    set_velocity(node, (60, 0))
    world.step(3)
    assert node.position == pytest.approx(rest + (3, 0))


def test_a_body_too_wide_for_its_routes_is_a_problem_that_names_the_radius(world):
    room(world, 12, 9, column_wall(5, 9, gaps=[6, 7, 8]))
    node = walker(world, at(2, 1), at(9, 1), body(size=(22, 22)))
    [problem] = world.problems()
    assert "stuck on corners. Set NavAgent.radius to 16." in problem.message
    finish(world, node)
    assert node[NavAgent].outcome == "stuck"


def test_a_body_stops_when_its_agent_is_removed(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1), body())
    world.step(6)
    agent = node.remove(NavAgent)
    world.step(6)
    assert node.position == pytest.approx(at(0, 1) + (8, 0))
    node.add(agent)
    finish(world, node)
    assert arrived(node)


def test_a_body_against_a_wall_that_the_map_lacks_is_stuck_after_two_seconds(world):
    room(world, 9, 3)
    world.spawn("glass", Collider(size=(4, 100)), position=at(4, 1))
    node = walker(world, at(4, 1) - (7, 0), at(8, 1), body())
    heard = listen(node)
    world.step(60)
    assert node[NavAgent].velocity == pytest.approx((0, 0), abs=1e-3)
    finish(world, node)
    assert world.steps == 120
    world.step()
    assert heard == ["stuck", "ended"]


def test_it_walks_on_the_named_map_or_else_the_smallest(world):
    room(world, 20, 4)
    large = world.spawn("large", NavRegion(size=(160, 64)), position=(80, 32))
    world.spawn("small", NavRegion(size=(64, 64)), position=(32, 32))
    nodes = [
        walker(world, at(1, 1), at(8, 1)),
        walker(world, at(1, 1), at(8, 1), nav_map=large),
        walker(world, at(6, 1), at(15, 1)),
        walker(world, at(15, 1), at(1, 1)),
        walker(world, (-40, 0), at(1, 1)),
        walker(world, at(1, 1), at(2, 1), nav_map=world.spawn("no map")),
    ]
    world.step(200)
    assert [arrived(node) for node in nodes] == [False, True, False, True, False, False]
    assert {node[NavAgent].outcome for node in nodes} == {"arrived", "unreachable"}


def test_a_walk_ends_when_its_map_goes(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1))
    world.step(5)
    world.find("floor").despawn()
    world.step()
    assert node[NavAgent].outcome == "unreachable"


def test_systems_in_between_may_despawn_stop_and_spawn(world):
    room(world, 9, 3)
    doomed, stopped, left = (walker(world, at(0, row), at(8, row)) for row in range(3))

    def meddle(world):
        if world.steps == 3:
            doomed.despawn()
            stop_walking(stopped)
            for _ in range(200):
                walker(world, at(0, 0), at(1, 0))

    world.add_system(meddle, before="movement")
    finish(world, left)
    assert stopped.position == pytest.approx(at(0, 1) + (4, 0))
    assert sum(agent.outcome == "arrived" for _, agent in world.query(NavAgent)) == 201


def test_only_movement_moves_and_only_once(world):
    room(world, 9, 3)
    node = walker(world, at(0, 1), at(8, 1), speed=60)
    for name in ("navigation", "navigation", "avoidance"):
        world.run_system(name)
    assert (node.position, node[NavAgent].velocity) == (at(0, 1), Vec2(60, 0))
    world.run_system("movement")
    world.run_system("movement")
    assert node.position == at(0, 1) + (1, 0)


def test_a_body_that_takes_the_place_of_a_driven_one_keeps_its_own_velocity(world):
    room(world, 12, 3)
    driven = walker(world, at(1, 1), at(10, 1), CharacterBody(size=(6, 6), driven_by="script"))
    world.step(5)
    velocity = driven[CharacterBody].velocity
    driven.despawn()
    body = CharacterBody(size=(6, 6), driven_by="script", velocity=velocity)
    world.spawn("ball", body, position=at(1, 1))
    world.step()
    assert body.velocity == velocity != (0, 0)
