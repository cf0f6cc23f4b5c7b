import itertools
import math
import random

import numpy as np
import pytest

from ecs_keep import KeepError, verbs
from ecs_keep.components import CharacterBody, Collider, TileMap
from tests.effort import ROUNDS
from tests.systems.senses.levels import Level, ray_to_edges

CELL = "###\n#.#\n###"


def area(corners):
    """Positive if they run clockwise on the screen."""
    return sum(a.x * b.y - b.x * a.y for a, b in itertools.pairwise([*corners, corners[0]])) / 2


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_it_agrees_with_rays(seed):
    luck = random.Random(seed)
    level = Level(luck)
    for half in (math.pi, luck.uniform(0.1, 3), 0.4):
        eye, facing, reach = level.open_place(), luck.uniform(-7, 7), luck.choice([40, 150, 5000])
        corners = np.array(level.world.visible_polygon(eye, reach, facing, half))
        edges = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        for _ in range(150):
            aside = luck.uniform(-math.pi, math.pi)
            drawn = ray_to_edges(edges, eye, facing + aside)
            far, is_round = level.ray(eye, facing + aside)
            if abs(aside) > half:
                assert drawn == math.inf
            elif far >= reach:
                assert reach * (1 - 4e-4) < drawn <= reach * (1 + 1e-12)
            elif is_round:  # A chord lies inside the circle, most of all beside its tangents.
                assert far - 0.02 < drawn < far + 0.7
            else:
                assert drawn == pytest.approx(far, abs=1e-6)


def test_a_room_gives_its_corners_and_no_more(world):
    world.spawn("floor", TileMap.from_text("#####\n#...#\n#...#\n#####"))
    corners = world.visible_polygon((30, 25), 500)
    assert sorted((round(x, 6), round(y, 6)) for x, y in corners) == [
        (16, 16),
        (16, 48),
        (64, 16),
        (64, 48),
    ]
    assert area(corners) == pytest.approx(48 * 32)


@pytest.mark.parametrize("eye", [(16, 16), (32, 20), (24, 32), (24, 24)])
@pytest.mark.parametrize("of_tiles", [True, False])
def test_an_eye_on_a_wall_or_in_a_corner_sees_the_room(world, eye, of_tiles):
    if of_tiles:
        world.spawn("floor", TileMap.from_text(CELL))
    else:
        for place in [(8, 24), (40, 24), (24, 8), (24, 40)]:
            world.spawn("wall", Collider(size=(16, 16)), position=place)
    assert area(world.visible_polygon(eye, 99)) == pytest.approx(256, abs=0.01)


def test_nothing_is_seen_from_inside_a_tile_or_with_no_range(world):
    world.spawn("floor", TileMap.from_text(CELL))
    assert world.visible_polygon((8, 8), 99) == world.visible_polygon((24, 24), 0) == []
    assert area(world.visible_polygon((8, 8), 10, mask=2)) == pytest.approx(314, abs=0.2)


def test_what_hides_nothing_from_can_see_hides_nothing_here(world):
    world.spawn("barrel round the eye", Collider(radius=3))
    world.spawn("walker", Collider(radius=2), CharacterBody(), position=(6, 0))
    world.spawn("area", Collider(radius=2, solid=False), position=(-6, 0))
    own = world.spawn("own", Collider(points=[(0, 5), (2, 7), (-2, 7)]))
    assert area(verbs.visible_polygon(own, 10)) == pytest.approx(314, abs=0.2)
    assert area(world.visible_polygon((0, 0), 10)) < 300


def test_a_forest_of_posts_needs_no_limit(world):
    for number in range(400):
        place = 500 * math.cos(number * math.tau / 400), 500 * math.sin(number * math.tau / 400)
        world.spawn("post", Collider(radius=2), position=place)
    corners = world.visible_polygon((0, 0), 1000)
    open_share = 1 - 400 * 2 * math.asin(2 / 500) / math.tau
    assert area(corners) / (math.pi * 1000**2) == pytest.approx(0.25 + 0.75 * open_share, abs=0.003)


@pytest.mark.parametrize("reach", [math.inf, 1e10, "far"])
def test_a_range_out_of_bounds_is_refused(world, reach):
    with pytest.raises(KeepError, match="visible_polygon: the range"):
        world.visible_polygon((0, 0), reach)
