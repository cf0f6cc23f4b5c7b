import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import Path, PathFollow
from tests.listening import listen

ELBOW = [(0, 0), (30, 0), (30, 30)]
SQUARE = [(0, 0), (30, 0), (30, 30), (0, 30)]


def follower(world, path, **fields):
    node = world.spawn("cart", PathFollow(**fields), parent=world.spawn("track", path))
    return node, listen(node, "path:point", "path:ended", "path:turned", "path:looped")


def short(heard):
    return [
        (step - 1, int(value) if name == "path:point" else name[5:]) for step, name, value in heard
    ]


def test_it_stops_on_the_end_after_exactly_its_time(world):
    node, heard = follower(world, Path(points=[(0, 0), (32, 0)]), speed=24)
    world.step(200)
    assert short(heard) == [(80, 1), (80, "ended")]
    assert (node.position, node[PathFollow].playing) == ((32, 0), False)


def test_ping_pong_names_each_point_once_a_pass(world):
    _, heard = follower(world, Path(points=ELBOW), at_end="ping_pong")
    world.step(151)
    assert short(heard) == [
        (30, 1),
        (60, 2),
        (60, "turned"),
        (90, 1),
        (120, 0),
        (120, "turned"),
        (150, 1),
    ]


@pytest.mark.parametrize(("speed", "points"), [(60, [1, 2, 3, 0]), (-60, [3, 2, 1, 0])])
def test_a_closed_path_loops_either_way(world, speed, points):
    _, heard = follower(world, Path(points=SQUARE, closed=True), speed=speed)
    world.step(241)
    assert [event for _, event in short(heard)] == [*points, "looped"] * 2


def test_an_open_loop_jumps_back(world):
    node, heard = follower(world, Path(points=ELBOW), at_end="loop", speed=420)
    world.step(10)
    assert [event for _, event in short(heard)] == [1, 2, "looped"]
    assert node.position == pytest.approx((10, 0))


@given(st.floats(1, 20_000), st.integers(1, 30))
def test_ping_pong_is_a_triangle_wave_at_any_speed(speed, steps):
    world = World()
    node, _ = follower(world, Path(points=ELBOW), at_end="ping_pong", speed=speed)
    world.step(steps)
    assert node[PathFollow].progress == pytest.approx(
        60 - abs(speed * steps / 60 % 120 - 60), abs=1e-6
    )


def test_resuming_on_a_point_does_not_name_it_again(world):
    node, heard = follower(world, Path(points=ELBOW))
    world.step(30)
    node[PathFollow].playing = False
    world.step(5)
    node[PathFollow].playing = True
    world.step(5)
    assert short(heard) == [(30, 1)]


def test_it_faces_the_way_it_moves_and_the_offset_turns_too(world):
    node, _ = follower(
        world, Path(points=ELBOW), progress=50, speed=-60, rotate=True, offset=(2, 0)
    )
    world.step()
    assert (*node.position, node.rotation) == pytest.approx((30, 17, -math.pi / 2))


def test_a_standing_follower_keeps_to_a_path_elsewhere(world):
    track = world.spawn("track", Path(points=ELBOW), position=(100, 0))
    node = world.spawn("cart", PathFollow(path=track, progress=10, playing=False))
    track.position = (200, 5)
    world.step()
    assert node.position == pytest.approx((210, 5))


def test_a_smooth_path_goes_through_its_points_and_bulges_between(world):
    node, heard = follower(world, Path(points=SQUARE, closed=True, smooth=True), speed=6)
    places = []
    for _ in range(400):
        world.step()
        places.append(node.position)
    assert min(place.y for place in places) == pytest.approx(-3.75, abs=0.02)
    assert places[short(heard)[0][0] - 1].distance_to(SQUARE[1]) < 0.1


@pytest.mark.parametrize("points", [[(5, 5)], [(5, 5), (5, 5)], [(5, 5), (5, 5 + 1e-12)]])
@pytest.mark.parametrize("at_end", ["stop", "loop", "ping_pong"])
def test_a_path_of_no_length_is_harmless(world, points, at_end):
    node, heard = follower(world, Path(points=points, smooth=True), at_end=at_end, rotate=True)
    world.step(2)
    assert node.position == pytest.approx((5, 5))
    assert len(heard) <= 1000


def test_a_follower_with_no_path_is_a_problem(world):
    node = world.spawn("cart", PathFollow())
    world.step()
    [problem] = world.problems()
    assert problem.node is node
    assert 'node "cart": its PathFollow has no path' in problem.message
