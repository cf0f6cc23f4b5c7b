import itertools
import math
import random

import pytest

from ecs_keep import KeepError, World, verbs
from ecs_keep.components import Fog, Sight, TileMap
from tests.effort import ROUNDS
from tests.systems.senses.levels import Level

ROOMS = """
#########
#...#...#
#...#...#
#########
"""


@pytest.fixture
def scout(world):
    world.spawn("floor", TileMap.from_text(ROOMS))
    world.spawn("fog", Fog(group="ours"))
    world.spawn("stranger", Sight(), position=(100, 30))
    scout = world.spawn("scout", position=(30, 30), groups=["ours"])
    world.spawn("eyes", Sight(range=500), parent=scout)
    world.step()
    return scout


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_it_lifts_where_rays_reach_and_no_farther(seed):
    luck = random.Random(seed)
    level, size = Level(luck), luck.choice([3, 8, 16])
    eye, world = level.open_place(), level.world
    fog = world.spawn("fog", Fog(cell_size=size))[Fog]
    world.spawn("eye", Sight(range=90), position=eye)
    world.step()
    reached = set()
    for number in range(1500):
        angle = number * math.tau / 1500
        far = min(level.ray(eye, angle)[0], 89.9)
        for along in (*range(0, int(far), 2), far):
            x, y = eye[0] + along * math.cos(angle), eye[1] + along * math.sin(angle)
            reached.add((x // size, y // size))
    near = 1 + math.ceil(16 / size)  # A wall comes into view whole.
    lifted = 0
    for column, row in itertools.product(range(-112 // size, 336 // size), repeat=2):
        is_lifted = fog.explored(((column + 0.5) * size, (row + 0.5) * size))
        assert is_lifted or (column, row) not in reached
        if is_lifted and (column, row) not in reached:
            around = itertools.product(range(-near, near + 1), repeat=2)
            assert any((column + x, row + y) in reached for x, y in around)
        lifted += is_lifted
    assert lifted < 2 * len(reached)


def test_a_room_is_seen_with_its_walls_and_is_remembered(world, scout):
    assert verbs.explored(scout, (79, 1)) and not verbs.explored(scout, (81, 30))
    assert not verbs.explored(scout, (-1, 30))
    scout.position = (100, 30)
    world.step()
    assert verbs.explored(scout, (81, 30)) and verbs.explored(scout, (20, 20))


def test_a_still_eye_sees_through_a_new_hole(world, scout):
    world.step(3)
    verbs.set_tile(world.find("floor"), "walls", 4, 1, None)
    world.step()
    assert verbs.explored(scout, (100, 24))


def test_it_is_saved_and_hashed(world, scout, tmp_path):
    world.save(tmp_path / "save.json")
    other, twin = World(), world.clone()
    other.restore(tmp_path / "save.json")
    assert other.find("fog")[Fog].explored((20, 20)) and other.state_hash() == world.state_hash()
    for each, x in ((world, 30), (twin, 100)):
        each.find("scout").position = (x, 30)
        each.step()
        each.find("scout").position = (30, 30)
    assert not verbs.explored(scout, (100, 30)) and twin.state_hash() != world.state_hash()


def test_another_size_of_square_forgets(world, scout):
    scout.position, world.find("fog")[Fog].cell_size = (100, 30), 4
    world.step()
    assert verbs.explored(scout, (100, 30)) and not verbs.explored(scout, (20, 20))


def test_mistakes_are_told(world):
    eye = world.spawn("eye", Sight(range=1e12))
    with pytest.raises(KeepError, match="explored needs a Fog"):
        verbs.explored(eye, (0, 0))
    world.spawn("fog", Fog(group="ours"))
    assert 'Give a Sight to a node in the group "ours"' in str(world.problems()[0])
    eye.add_to_group("ours")
    world.step()
    assert "Make its cell_size larger" in str(world.problems()[0])
    assert verbs.explored(eye, (4000, 0)) and not verbs.explored(eye, (4200, 0))
