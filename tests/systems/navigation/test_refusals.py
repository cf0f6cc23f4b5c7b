"""Bad arguments, and the limit on a map's size."""

import math

import numpy as np
import pytest

from ecs_keep import KeepError, NavMap, World
from ecs_keep.components import Collider, NavAgent, NavCost, NavRegion, TileMap
from tests.systems.navigation.oracles import at, drawn, region

ENDS = at(0, 0), at(2, 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("start", None),
        ("start", (1, 2, 3)),
        ("goal", "ab"),
        ("goal", (math.nan, 0)),
        ("goal", (0, math.inf)),
        ("radius", -1),
        ("radius", math.nan),
        ("radius", [1]),
        ("smooth", "no"),
        ("diagonal", 2),
        ("costs", {"mud": 0}),
        ("costs", {"mud": math.nan}),
        ("costs", {3: 1}),
        ("costs", ["mud"]),
    ],
)
def test_a_bad_question_names_the_argument(name, value):
    with pytest.raises(KeepError, match=f"find_path.*{name}"):
        drawn("...").find_path(**{"start": ENDS[0], "goal": ENDS[1], name: value})


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"blocked": [0, 1]}, "blocked must be rows"),
        ({"blocked": [[0, 1], [0]]}, "blocked must be rows"),
        ({"blocked": ["..", ".#"]}, "blocked must be rows"),
        ({"blocked": [[]]}, "blocked must be rows"),
        ({"cell_size": 0}, "cell_size"),
        ({"origin": 3}, "origin"),
        ({"cost": [[1], [1]]}, r"shape \(2, 1\)"),
        ({"cost": [[1, 0]]}, r"cost\[0, 1\] is 0"),
        ({"cost": [[math.inf, 1]]}, "mark it in blocked"),
    ],
)
def test_a_bad_array_is_refused(arguments, complaint):
    with pytest.raises(KeepError, match=complaint):
        NavMap.from_array(**{"blocked": [[0, 0]]} | arguments)


@pytest.mark.parametrize(
    ("method", "arguments", "name"),
    [
        ("set_blocked", (0, 0, -1, 1), "width"),
        ("set_blocked", (math.nan, 0, 1, 1), "x"),
        ("set_blocked", (0, 0, 1, 1, None), "blocked"),
        ("is_walkable", ((0, 0), -1), "radius"),
        ("cell_at", (7,), "point"),
        ("cell_center", (0.5, 0), "column"),
    ],
)
def test_the_other_methods_check_their_arguments(method, arguments, name):
    with pytest.raises(KeepError, match=f"{method}.*{name}"):
        getattr(drawn("..."), method)(*arguments)


def test_arrays_are_copied_in_any_layout_and_numpy_numbers_will_do():
    blocked = np.asfortranarray([[0, 7, 0], [0, 0, 0]])
    cost = np.array([[1, 1], [np.nan, 1], [1, 1]], np.float32).T
    nav_map = NavMap.from_array(blocked, np.int64(16), np.zeros(2), cost, np.False_)
    blocked[:], cost[:] = 1, 9
    route = nav_map.find_path(np.array(ENDS[0]), list(ENDS[1]), np.float32(2), smooth=np.True_)
    assert route.cost == 64


def test_vast_numbers_do_no_harm():
    nav_map = NavMap.from_array([[0, 0]], 0.001)
    assert not nav_map.is_walkable((1e308, 0))
    assert nav_map.cell_at((1e308, 0))[0] > 2
    nav_map.set_blocked(-1e308, -1e308, 1.7e308, 1.7e308)
    assert nav_map.blocked_count == 2


def test_only_a_map_of_this_world_has_a_nav_map(world):
    with pytest.raises(KeepError, match=r"rock.* is no map.*NavRegion or a TileMap"):
        world.nav_map(world.spawn("rock"))
    with pytest.raises(KeepError, match="of this world"):
        world.nav_map(region(World(), 1, 1))
    with pytest.raises(KeepError, match="walkable_painted is for tile maps"):
        world.nav_map(region(world, 1, 1), walkable_painted=True)
    with pytest.raises(KeepError, match="walkable_painted"):
        world.nav_map(world.spawn("floor", TileMap()), "yes")
    with pytest.raises(KeepError, match="from_array"):
        NavMap([[0]])


def test_fields_that_make_no_sense_are_refused(world):
    for kind, fields in [(NavRegion, {"cell_size": 0}), (NavCost, {"cost": math.inf})]:
        with pytest.raises(KeepError, match=next(iter(fields))):
            world.spawn("nav", kind(**fields))


def test_the_largest_map_is_4096_cells_square(world):
    node = region(world, 4096, 4096)
    nav_map = world.nav_map(node)
    assert nav_map.cell_count == 4096**2
    for cell_size in (15.999, 1e-300):
        node[NavRegion].cell_size = cell_size
        with pytest.raises(KeepError, match=r"nav.*16,777,216 cells at most.*cells larger"):
            nav_map.find_path(*ENDS)
        assert "16,777,216" in world.problems()[0].message
    node[NavRegion].cell_size = 4096
    assert nav_map.find_path(*ENDS)
    with pytest.raises(KeepError, match="16,777,216 cells at most"):
        NavMap.from_array(np.broadcast_to(False, (4097, 4096)))


@pytest.mark.parametrize(
    "component",
    [
        NavRegion(size=(1e19, 1e19)),
        NavRegion(size=(1e19, 1e19), cell_size=1e18),
        TileMap.from_text("..#\n...", tile_size=1e308),
        TileMap.from_text("..#\n...", tile_size=1e-300),
    ],
)
def test_a_map_beyond_what_numbers_can_hold_is_refused(world, component):
    node = world.spawn("vast", component)
    agent = world.spawn("walker", NavAgent(radius=3, nav_map=node))
    world.step()
    with pytest.raises(KeepError, match=r'"vast".*a map m'):
        world.nav_map(node)
    assert "a map m" in world.problems()[0].message
    agent[NavAgent].moving = True
    with pytest.raises(KeepError, match=r'"vast".*a map m'):
        world.step()


def test_vast_walls_on_a_plain_map_do_no_harm(world):
    nav_map = world.nav_map(region(world, 4, 4))
    world.spawn("tiles", TileMap.from_text(".#", tile_size=1e308), position=(-3, -3))
    world.spawn("cliff", Collider(size=(1e19, 10)), position=(0, 62))
    assert nav_map.find_path(*ENDS, radius=5).length == 32
