import pytest

from ecs_keep import KeepError
from ecs_keep.components import Camera
from ecs_keep.levels import is_level, level_scene
from tests.levels.examples import NAMES, write_examples
from tests.levels.makers import (
    digits,
    int_grid,
    ldtk_entities,
    ldtk_entity,
    ldtk_level,
    ldtk_project,
    write,
    xml_layer,
    xml_map,
)


def click(world, point):
    world.input.pointer = point
    world.input.press("click")
    world.step()
    world.input.release("click")


def test_the_walker_starts_at_the_player_and_goes_round_walls_to_a_click(world, tmp_path):
    things = ldtk_entities(ldtk_entity("Chest", [48, 32]), ldtk_entity("PlayerStart", [0, 0]))
    level = ldtk_level(things, int_grid("Ground", digits("0100 0100 0000")), name="Cave")
    path = write(tmp_path / "game.json", ldtk_project(ldtk_level(), level))
    level_scene(path, ["walls"], "Cave")(world)
    walker, lowest = world.find("walker"), 0
    assert (walker.position, world.problems()) == ((8, 8), [])
    click(world, (56, 8))
    for _ in range(90):
        world.step()
        lowest = max(lowest, walker.position.y)
    assert walker.position == pytest.approx((56, 8))
    assert lowest >= 32


def test_the_camera_follows_the_walker_round_a_large_level(world, tmp_path, sheet):
    rows = [[1] * 101 for _ in range(101)]
    rows[50][:52] = rows[49] = rows[51] = [2] * 52
    rows[49] = rows[51] = [2] * 101
    path = write(tmp_path / "map.tmx", xml_map(xml_layer("Floor", rows), size=(101, 101)))
    level_scene(path, ["blocks"])(world)
    assert world.nav_map(world.find("map")).is_walkable(world.find("walker").position)
    click(world, (840, 700))
    world.step(120)
    assert world.single(Camera).center == pytest.approx((840, 700))


def test_a_tiled_map_has_no_levels_to_choose_from(world, tmp_path):
    with pytest.raises(KeepError, match="single level"):
        level_scene(write(tmp_path / "map.tmx", xml_map()), level="Cave")(world)


@pytest.mark.parametrize("name", NAMES)
def test_levels_are_told_from_world_files(world, tmp_path, name):
    write_examples(tmp_path)
    level_scene(tmp_path / name)(world)
    world.save(tmp_path / "save.json")
    assert is_level(tmp_path / name)
    assert not is_level(tmp_path / "save.json")
