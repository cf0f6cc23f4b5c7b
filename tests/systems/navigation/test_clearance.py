"""A walker gets wherever its disc fits, however the walls lie on the cells."""

import json
import math

import pytest
import shapely

from ecs_keep import World, load_tiled
from ecs_keep.components import CharacterBody, Collider, NavAgent, NavLink, NavRegion
from ecs_keep.verbs import arrived, can_reach, route_left, walk_to
from tests.effort import ROUNDS
from tests.systems.agents.scenes import at, column_wall, finish, room, walker
from tests.systems.navigation import free_space, levels


def cover(world, columns, rows, **fields):
    size = columns * 16, rows * 16
    node = world.spawn("nav", NavRegion(size=size, **fields), position=(size[0] / 2, size[1] / 2))
    return world.nav_map(node)


def test_on_generated_levels_every_trip_ends_as_the_geometry_says():
    assert free_space.tally(range(100, 100 + 12 * ROUNDS)) == {"right": 240 * ROUNDS}


@pytest.mark.parametrize("cell", [3, 4, 8, 10, 16, 28])
@pytest.mark.parametrize(("radius", "passes"), [(5, True), (8, True), (8.1, False)])
def test_a_door_of_one_tile_is_passed_by_whoever_fits_whatever_the_cells(
    world, cell, radius, passes
):
    room(world, 12, 7, column_wall(6, 7, gaps=[3]))
    cover(world, 12, 7, cell_size=cell)
    node = walker(world, at(2, 1), at(10, 5), radius=radius)
    assert can_reach(node, at(10, 5)) == passes
    finish(world, node)
    assert node[NavAgent].outcome == ("arrived" if passes else "unreachable")


def test_a_near_door_that_the_cells_miss_beats_a_far_one(world):
    room(world, 12, 30, column_wall(6, 30, gaps=[1, 27, 28]))
    nav_map = cover(world, 12, 30, cell_size=8)
    assert nav_map.find_path(at(2, 1), at(10, 1), radius=5).length == pytest.approx(128)


def test_one_sent_anew_on_every_step_does_not_dither_in_a_tight_door(world):
    room(world, 12, 7, [cell for column in (5, 6, 7) for cell in column_wall(column, 7, gaps=[3])])
    cover(world, 12, 7, cell_size=8)
    node = walker(world, at(2, 1), radius=5)
    while not arrived(node):
        walk_to(node, at(10, 5) + (world.steps % 2, 0))
        world.step()
        assert world.steps < 140


def level_with_a_block(world, folder):
    block = {"id": 1, "x": 64, "y": 0, "width": 32, "height": 39}
    layer = {"type": "objectgroup", "name": "walls", "objects": [block]}
    sizes = {"width": 10, "height": 6, "tilewidth": 16, "tileheight": 16}
    level = {"type": "map", "orientation": "orthogonal", "tilesets": [], "layers": [layer]}
    (folder / "yard.tmj").write_text(json.dumps(level | sizes))
    load_tiled(world, folder / "yard.tmj", solid=["walls"])


@pytest.mark.parametrize("map_of", ["level", "region over a level", "region"])
def test_a_body_goes_round_a_solid_object_that_is_off_the_grid(world, tmp_path, map_of):
    if "level" in map_of:
        level_with_a_block(world, tmp_path)
    else:
        world.spawn("block", Collider(size=(32, 39)), position=(80, 19.5))
    if "region" in map_of:
        cover(world, 10, 6)
    body = CharacterBody(size=(10, 10), driven_by="script")
    node = walker(world, (24, 40), (136, 40), body, radius=7.5)
    trail = shapely.multipoints(finish(world, node))
    assert arrived(node)
    assert shapely.box(64, 0, 96, 39).distance(trail) >= 7.5 - 1e-4


@pytest.mark.parametrize("radius", [0, 5])
def test_a_fence_that_blocks_no_cell_cuts_a_route_when_it_comes(world, tmp_path, radius):
    nav_map = cover(world, 10, 6)
    walker(world, at(0, 1), at(9, 1), radius=radius)
    world.step(10)
    world.spawn("fence", Collider(size=(2, 64)), position=(96, 32))
    assert nav_map.blocked_count == 0
    world.save(tmp_path / "save.json")
    (copy := World()).restore(tmp_path / "save.json")
    trail, again = (finish(each, each.find("walker")) for each in (world, copy))
    assert trail == again
    assert not shapely.box(95, 0, 97, 64).intersects(shapely.LineString(trail))
    assert arrived(world.find("walker"))


def test_a_tight_door_that_shuts_cuts_the_route_through_it(world):
    room(world, 12, 7, column_wall(6, 7, gaps=[3]))
    nav_map = cover(world, 12, 7, cell_size=8)
    node = walker(world, at(1, 1), at(10, 5), radius=5, repath_interval=30)
    world.step(5)
    nav_map.set_blocked(96, 48, 8, 8)
    world.step()
    assert node[NavAgent].outcome == "unreachable"


def test_a_route_through_a_tight_door_may_take_a_link_too(world):
    room(world, 16, 7, column_wall(4, 7, gaps=[3]) + column_wall(10, 7))
    nav_map = cover(world, 16, 7, cell_size=8)
    world.spawn("hatch", NavLink(start=at(8, 2), end=at(12, 2), cost=1))
    route = nav_map.find_path(at(1, 3), at(14, 2), radius=5)
    assert route.points[-3:] == (at(8, 2), at(12, 2), at(14, 2))
    assert route.length - route.cost == pytest.approx(63)


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_a_crowd_is_never_pushed_into_a_wall_and_its_save_goes_on_alike(seed, tmp_path):
    level = levels.generate(seed) | {"things": levels.generate(seed + 50)["things"][:10]}
    (world, _), walls = levels.build(level), free_space.solid(level)
    trips, _ = free_space.trips_on(level, seed, 40)
    nodes = [walker(world, *trip[:2], radius=min(trip[2], 6), avoidance=True) for trip in trips]
    world.step(40)
    world.save(tmp_path / "save.json")
    (copy := World()).restore(tmp_path / "save.json")
    least = math.inf
    for _ in range(200):
        world.step()
        least = min(least, walls.distance(shapely.multipoints([node.position for node in nodes])))
    copy.step(200)
    assert least > 0
    assert copy.state_hash() == world.state_hash()
    assert sum(arrived(node) or bool(route_left(node)) for node in nodes) > 0
