import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, SpriteShape, TileMap
from ecs_keep.verbs import set_parent, set_velocity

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


DOORS = """
#######
#.....#
#.....#
###.###
#.....#
#######
"""


@pytest.mark.parametrize("size", [15, 16])
@pytest.mark.parametrize("speed", [55, 100, 333, 4000])
@pytest.mark.parametrize("turn", range(8))
def test_a_held_diagonal_goes_into_a_door_that_it_only_just_fits(world, size, speed, turn):
    rows, (x, y), (dx, dy) = DOORS.split(), (24.3, 37.7), (speed, speed)
    if turn & 1:
        x, dx = 112 - x, -dx
    if turn & 2:
        rows, y, dy = rows[::-1], 96 - y, -dy
    if turn & 4:
        rows, x, y, dx, dy = list(map("".join, zip(*rows, strict=True))), y, x, dy, dx
    world.spawn("floor", TileMap.from_text("\n".join(rows)))
    body = CharacterBody(size=(size, size), driven_by="script", velocity=(dx, dy))
    node = world.spawn("body", body, position=(x, y))
    world.step(150)
    depth = node.position[0 if turn & 4 else 1]
    assert (96 - depth if turn & 2 else depth) == pytest.approx(80 - size / 2)


@pytest.mark.parametrize(("gap", "passes"), [(16, True), (15.9, False)])
def test_a_door_between_colliders_lets_in_only_what_fits(world, gap, passes):
    world.spawn("left", Collider(size=(100, 10)), position=(0, 13))
    world.spawn("right", Collider(size=(400, 10)), position=(250 + gap, 13))
    node = world.spawn("body", CharacterBody())
    world.input.press("right")
    world.input.press("down")
    world.step(90)
    assert (node.position.y > 26) == passes and node.position.x > 75


def test_a_wall_that_a_body_carries_stops_a_later_body_in_the_same_step(world):
    bearer = scripted(world, (0, 0), (0, 600), layer=0)
    world.spawn("shield", Collider(size=(2, 2)), parent=bearer, position=(20, 0))
    runner = scripted(world, (40, 10), (-1800, 0))
    world.step()
    assert runner.position == pytest.approx((25, 10))


def test_bodies_in_a_crush_never_overlap(world):
    luck = random.Random(0)
    cart = world.spawn("cart", position=(3, 1), scale=(2, 2))
    nodes = [scripted(world, (10 * x, 10 * y), (0, 0)) for x in range(7) for y in range(7)]
    for node in nodes[::5]:
        set_parent(node, cart)
    for _ in range(30):
        for node in nodes:
            set_velocity(node, (luck.uniform(25, 35), 30) - node.global_position * luck.random())
        world.step(4)
        for a, b in itertools.combinations([node.global_position for node in nodes], 2):
            assert max(abs(a.x - b.x) - 8, abs(a.y - b.y) - 6) > -1e-6


def test_layers_may_be_numbers_of_any_size(world):
    world.spawn("wall", Collider(size=(2, 20), layer=1 << 70), position=(10, 0))
    stopped, free = (
        scripted(world, (0, 0), (60, 0), layer=0, mask=m) for m in (1 << 70, 2**63 - 1)
    )
    world.step(30)
    assert (stopped.position.x, free.position.x) == pytest.approx((5, 30))
    assert stopped[CharacterBody].mask == 1 << 70
