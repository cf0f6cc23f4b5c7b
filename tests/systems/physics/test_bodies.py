import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, SpriteShape, TileMap
from ecs_keep.verbs import set_velocity

ROOM = """
########
#......#
#..#...#
#......#
#.#..#.#
#......#
########
"""
WALLS = [(x, y) for y, row in enumerate(ROOM.split()) for x, tile in enumerate(row) if tile == "#"]


def scripted(world, position, velocity, **fields):
    body = CharacterBody(size=(8, 6), driven_by="script", velocity=velocity, **fields)
    return world.spawn("body", body, position=position)


def test_keys_move_it_at_once_and_no_faster_on_a_diagonal(world):
    node = world.spawn("body", CharacterBody(speed=60))
    world.input.press("right")
    world.step()
    assert node.position == (1, 0)
    world.input.press("down")
    world.step()
    assert node.position.distance_to((1, 0)) == pytest.approx(1)


@pytest.mark.parametrize("speed", [60, 70, 240])
def test_it_slides_along_a_wall_without_snagging_on_seams(world, speed):
    world.spawn("floor", TileMap.from_text(ROOM))
    node = scripted(world, (20, 19), (speed, -speed * 3))
    world.step(20)
    assert node.position == pytest.approx((20 + speed / 3, 19))
    world.step(200)
    assert node.position == pytest.approx((108, 19))


speeds = st.one_of(st.floats(-400, 400), st.floats(-1e7, 1e7), st.sampled_from([0, 60, -60]))


@given(st.lists(st.tuples(speeds, speeds), min_size=10, max_size=30))
def test_it_never_enters_a_wall_at_any_speed(velocities):
    world = World()
    world.spawn("floor", TileMap.from_text(ROOM))
    world.spawn("barrel", Collider(radius=7), position=(84, 40))
    world.spawn("crate", Collider(size=(10, 10)), position=(64, 80), rotation=math.pi / 4)
    node = scripted(world, (24, 24), (0, 0))
    for velocity in velocities:
        set_velocity(node, velocity)
        world.step(3)
        x, y = node.position
        assert 16 < x < 112 and 16 < y < 96
        for column, row in WALLS:
            assert max(abs(x - column * 16 - 8) - 12, abs(y - row * 16 - 8) - 11) > -1e-6
        assert math.hypot(max(abs(x - 84) - 4, 0), max(abs(y - 40) - 3, 0)) > 7 - 1e-6
        assert max(abs(x - 64) - 4, 0) + max(abs(y - 80) - 3, 0) > 50**0.5 - 1e-6


def test_it_slides_round_a_circle_and_along_a_slope(world):
    world.spawn("barrel", Collider(radius=10), position=(30, 6))
    world.spawn("fence", SpriteShape(points=[(0, 90), (100, 190)]))
    past, along = scripted(world, (0, 0), (60, 0)), scripted(world, (3, 100), (60, 0))
    world.step(60)
    assert past.position.x > 40 and past.position.y == pytest.approx(-7, abs=0.2)
    assert along.position == pytest.approx((33, 130))


def test_masks_decide_who_stops_whom(world):
    world.spawn("other", CharacterBody(size=(8, 8), layer=2), position=(30, 0))
    world.spawn("puddle", Collider(solid=False), position=(10, 0))
    stopped, free = (
        scripted(world, (0, 0), (60, 0), mask=3, layer=0),
        scripted(world, (0, 0), (60, 0), layer=0),
    )
    world.spawn("own hat", Collider(), parent=free)
    world.find("own hat")[Collider].layer = 4
    free[CharacterBody].mask = 5
    world.step(60)
    assert (stopped.position.x, free.position.x) == pytest.approx((22, 60))


def test_one_caught_in_a_door_can_walk_out_but_not_through(world):
    world.spawn("door", Collider(size=(4, 40)), position=(5, 0))
    node = scripted(world, (0, 0), (60, 0))
    world.step(10)
    assert node.position == (0, 0)
    set_velocity(node, (-60, 0))
    world.step(10)
    assert node.position == pytest.approx((-10, 0))


@pytest.mark.parametrize("rate", [30, 60])
def test_a_grounded_body_lands_and_jumps(rate):
    world = World(steps_per_second=rate)
    world.spawn("ground", Collider(size=(200, 20)), position=(0, 110))
    node = world.spawn("body", CharacterBody(motion_mode="grounded"))
    world.step(rate)
    assert (node.position, node[CharacterBody].grounded) == (pytest.approx((0, 92)), True)
    world.input.press("jump")
    world.step(rate // 3)
    assert (node.position.y, node[CharacterBody].grounded) == (pytest.approx(92 - 50), False)
    world.step(rate)
    assert node[CharacterBody].grounded
