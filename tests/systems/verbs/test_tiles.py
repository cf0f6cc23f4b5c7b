import pytest

from ecs_keep import KeepError
from ecs_keep.components import TileMap
from ecs_keep.verbs import can_see, cell_at, cell_center, get_tile, set_tile


@pytest.mark.parametrize("text", ["\n#.\n #é\n  \n", "\ufeff#.\r\n #é", "#. \n #é"])
def test_from_text(text):
    floor, walls = TileMap.from_text(text).layers
    assert (floor.name, list(floor.tiles)) == ("floor", [(0, 0, None), (None, 0, 0)])
    assert (walls.name, list(walls.tiles)) == ("walls", [(1, None, None), (None, 1, None)])


def test_a_changed_tile_counts_at_once_and_only_on_its_own_map(world):
    tiles = TileMap.from_text(".#.")
    twin = world.spawn("twin", TileMap(layers=tiles.layers), position=(0, 100))
    floor, looker = world.spawn("floor", tiles), world.spawn("looker", position=(8, 8))
    assert not can_see(looker, (40, 8))
    set_tile(floor, "walls", 1, 0, None)
    assert can_see(looker, (40, 8))
    assert (get_tile(floor, "walls", 1, 0), get_tile(twin, "walls", 1, 0)) == (None, 1)


def test_a_point_on_a_border_is_in_the_cell_after_it(world):
    floor = world.spawn("floor", TileMap.from_text(".."), position=(100, 0), scale=(2, 1))
    assert (cell_at(floor, (132, 0)), cell_at(floor, (99, 16))) == ((1, 0), (-1, 1))
    assert cell_center(floor, 1, 0) == (148, 8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("wall", 0, 0, 1), 'Did you mean "walls"'),
        (("walls", -1, 0, 1), r"cell \(-1, 0\) is outside"),
        (("walls", 0.5, 0, 1), "a column must be a whole number"),
        (("walls", 0, 0, -2), "a tile is a number from 0"),
    ],
)
def test_bad_edits_are_refused(world, arguments, message):
    with pytest.raises(KeepError, match=message):
        set_tile(world.spawn("floor", TileMap.from_text("..")), *arguments)


def test_too_many_cells_are_refused():
    with pytest.raises(KeepError, match="16,777,216 cells"):
        TileMap.from_text("." * 4097 + "\n." * 4095)


def test_turned_walls_are_a_problem(world):
    world.spawn("floor", TileMap.from_text("#"), rotation=1)
    assert "turned or mirrored" in world.problems()[0].message


def test_digging_a_wall_uncovers_the_plain_floor():
    floor, _ = TileMap.from_text("#~.", regions={"#": "rock", "~": "mud", ".": "grass"}).layers
    assert list(floor.tiles) == [(4, 3, 4)]
