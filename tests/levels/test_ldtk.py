import math

import pytest

from ecs_keep import KeepError, LoadError, Vec2, World, load_ldtk
from ecs_keep.components import Collider, Properties, Sprite, TileMap
from ecs_keep.verbs import get_tile, set_tile
from tests.levels.makers import (
    blocked,
    crops,
    digits,
    int_grid,
    ldtk_entities,
    ldtk_entity,
    ldtk_layer,
    ldtk_level,
    ldtk_project,
    ldtk_tile,
    write,
)

GROUND = int_grid("Ground", digits("0100 0120 0003"))


def test_the_root_is_at_the_origin_with_a_node_for_each_layer(ldtk):
    root = ldtk(ldtk_entities(), ldtk_layer("Decor", "Tiles", tileset=7), GROUND)
    assert (root.name, root.position, root.parent) == ("Yard", (0, 0), None)
    assert [layer.name for layer in root.children] == ["Ground", "Decor", "Things"]
    assert root[Properties].size == (64, 48)
    order = [node[TileMap].sort_layer for node in root.children[:2]]
    assert root[Sprite].sort_layer < order[0] < order[1] < 0


def test_an_int_grid_keeps_its_values(ldtk):
    ground = ldtk(GROUND).find("Ground")
    assert [get_tile(ground, "Ground", column, 1) for column in range(4)] == [None, 1, 2, None]
    assert ground[TileMap].tileset[2].color == (0, 255, 0)


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (["walls"], "0100 0100 0000"),
        ("WALLS", "0100 0100 0000"),
        ([3], "0000 0000 0001"),
        (["1", "mud"], "0100 0110 0000"),
        (["ground"], "0100 0110 0001"),
    ],
)
def test_solid_names_values_and_layers(world, ldtk, solid, expected):
    assert blocked(world, ldtk(GROUND, solid=solid), 4, 3) == expected


def test_a_value_wins_over_a_layer_of_nearly_its_name(world, ldtk):
    layer = int_grid("Walls", digits("0100 0120 0003"))
    assert blocked(world, ldtk(layer, solid=["walls"]), 4, 3) == "0100 0100 0000"
    assert blocked(world, ldtk(layer, solid=["Walls"]), 4, 3) == "0100 0110 0001"


def test_walls_hide_what_is_behind_them_until_they_are_taken_away(world, ldtk):
    root = ldtk(GROUND, solid=["walls"])
    assert world.raycast((8, 8), (56, 8)).point == (16, 8)
    set_tile(root.find("Ground"), "walls", 1, 0, None)
    assert world.raycast((8, 8), (56, 8)) is None
    assert blocked(world, root, 4, 3) == "0000 0100 0000"


def test_a_hidden_layer_is_not_drawn_and_still_blocks(world, ldtk):
    root = ldtk(GROUND | {"visible": False}, solid=["walls"])
    assert not any(layer.visible for layer in root.find("Ground")[TileMap].layers)
    assert blocked(world, root, 4, 3) == "0100 0100 0000"
    assert not ldtk(GROUND | {"visible": False}).find("Ground").visible


def test_costs_price_cells_and_infinity_bars_routes_but_not_sight(world, ldtk):
    root = ldtk(
        int_grid("Ground", digits("0220 1111 0330")), solid=[1], costs={"mud": 3, 3: math.inf}
    )
    assert world.nav_map(root).priced_count == 2
    assert world.nav_map(root).find_path((8, 8), (56, 8)).cost == pytest.approx(16 * (2 + 3 + 2))
    assert world.nav_map(root).find_path((8, 40), (56, 40)) is None
    assert world.raycast((8, 40), (56, 40)) is None


@pytest.mark.parametrize("argument", ["solid", "costs"])
def test_an_unknown_name_lists_the_choices(ldtk, argument):
    with pytest.raises(LoadError, match=rf'game.ldtk: {argument}.*"wall".*walls, mud, Ground, 1'):
        ldtk(GROUND, **{argument: {"wall": 2}})


@pytest.mark.parametrize(
    "options", [{"costs": {"mud": 0}}, {"costs": ["mud"]}, {"solid": [None]}, {"level": 0}]
)
def test_a_wrong_argument_is_named(ldtk, options):
    with pytest.raises(KeepError, match=next(iter(options))):
        ldtk(GROUND, **options)


def test_the_map_is_the_finest_grid_with_something_solid(world, ldtk):
    empty = int_grid("Fine", [[0] * 8] * 6, grid=8)
    assert blocked(world, ldtk(empty, GROUND, solid=["walls"]), 4, 3) == "0100 0100 0000"
    fine = int_grid("Fine", digits("00000001" + " 00000000" * 5), grid=8)
    expected = "00110001 00110000 00110000 00110000 00000000 00000000"
    assert blocked(world, ldtk(fine, GROUND, solid=["walls"]), 8, 6, (8, 8)) == expected


def test_the_map_covers_a_level_that_is_no_multiple_of_the_grid(world, ldtk):
    project = ldtk_project(ldtk_level(GROUND, size=(50, 34)))
    assert blocked(world, ldtk(project=project, solid=[1]), 4, 3) == "0100 0100 0000"


def test_the_map_follows_the_offset_of_its_walls(world, ldtk):
    root = ldtk(int_grid("Ground", digits("0100 0100 0000"), offset=(5, -3)), solid=["walls"])
    assert root.position == (0, 0)
    assert world.nav_map(root).cell_center(0, 0) == (13, 5)
    assert blocked(world, root, 4, 3, corner=(5, -3)) == "0100 0100 0000"


def test_stacked_tiles_take_further_layers(ldtk):
    tiles = [ldtk_tile([0, 0], [16, 0]), ldtk_tile([16, 0], [0, 0]), ldtk_tile([0, 0], [32, 0])]
    node = ldtk(ldtk_layer("Decor", "Tiles", (2, 1), tileset=7, gridTiles=tiles)).find("Decor")
    assert [layer.name for layer in node[TileMap].layers] == ["Decor", "Decor 2"]
    assert (crops(node, 0), crops(node, 1)) == ([[(16, 0), (0, 0)]], [[(32, 0), None]])


def test_levels_are_found_by_name_in_any_world(ldtk):
    worlds = [
        {"identifier": "Upper", "levels": [ldtk_level(name="A"), ldtk_level(name="B")]},
        {
            "identifier": "Lower",
            "levels": [ldtk_level(name="A", size=(8, 8)), ldtk_level(name="C")],
        },
    ]
    project = ldtk_project(worlds=worlds)
    assert ldtk(project=project).name == "A"
    assert ldtk(project=project, level="C").name == "C"
    assert ldtk(project=project, level="Lower/A")[Properties].size == (8, 8)
    with pytest.raises(LoadError, match=r'no level "D".*A, B, A, C'):
        ldtk(project=project, level="D")


def test_a_level_in_its_own_file(world, ldtk, tmp_path):
    write(tmp_path / "game" / "Yard.ldtkl", ldtk_level(GROUND))
    stub = ldtk_level(layerInstances=None, externalRelPath="game/Yard.ldtkl")
    root = ldtk(project=ldtk_project(stub), solid=["walls"])
    assert blocked(world, root, 4, 3) == "0100 0100 0000"
    with pytest.raises(LoadError, match=r"Yard.ldtkl.*Load the .ldtk project"):
        load_ldtk(world, tmp_path / "game" / "Yard.ldtkl")


@pytest.mark.parametrize(
    ("pivot", "center"), [((0, 0), (42, 34)), ((0.5, 1), (36, 14)), ((0.5, 0.5), (36, 24))]
)
def test_an_entity_stands_at_the_middle_of_its_box(world, ldtk, pivot, center):
    chest = ldtk_entity("Chest", [32, 16], (12, 20), pivot) | {"__tags": ["loot"]}
    ldtk(ldtk_entities(chest, offset=(4, 8)))
    (node,) = world.group("Chest")
    assert (node.global_position, node.groups) == (center, {"Chest", "loot"})
    assert (node[Properties].size, node[Properties].shape) == ((12, 20), "rectangle")


def test_custom_fields_become_plain_values(world, ldtk):
    near = {"entityIid": "Door-0-0", "levelIid": "iid-Yard"}
    far = {"entityIid": "gate", "levelIid": "iid-Cave"}
    fields = [
        ("life", "Int", 3),
        ("pace", "Float", 2),
        ("loot", "LocalEnum.Item", None),
        ("glow", "Color", "#FF8000"),
        ("round", "Array<Point>", [{"cx": 1, "cy": 2}, None]),
        ("opens", "Array<EntityRef>", [near, far]),
    ]
    things = ldtk_entities(
        ldtk_entity("Lever", [16, 0], fields=fields), ldtk_entity("Door", [0, 0])
    )
    ldtk(project=ldtk_project(ldtk_level(things), ldtk_level(name="Cave")))
    values = world.find("Lever")[Properties].values
    assert values == {
        "life": 3,
        "pace": 2.0,
        "loot": None,
        "glow": (255, 128, 0),
        "round": (Vec2(24, 40), None),
        "opens": (world.find("Door"), {"level": "Cave", "id": "gate"}),
    }
    assert (type(values["pace"]), type(values["round"][0])) == (float, Vec2)
    with pytest.raises(TypeError):
        values["opens"][1]["level"] = "Yard"


@pytest.mark.parametrize(
    ("mode", "size", "crop", "anchor"),
    [
        ("Stretch", (32, 8), (16, 0, 16, 16), (0.5, 0.5)),
        ("FitInside", (8, 8), (16, 0, 16, 16), (2, 0.5)),
        ("Cover", (32, 8), (16, 0, 16, 4), (0.5, 0.5)),
        ("FullSizeCropped", (16, 8), (16, 0, 16, 8), (1, 0.5)),
        ("FullSizeUncropped", (16, 16), (16, 0, 16, 16), (1, 0.25)),
    ],
)
def test_an_entity_fits_its_picture_to_its_box(world, ldtk, mode, size, crop, anchor):
    tile = {"tilesetUid": 7, "x": 16, "y": 0, "w": 16, "h": 16}
    sign = ldtk_entity("Sign", [0, 0], (32, 8), defUid=5) | {"__tile": tile}
    marker = ldtk_entity("Marker", [0, 0]) | {"__tile": tile | {"tilesetUid": 9}}
    project = ldtk_project(ldtk_level(ldtk_entities(sign, marker)))
    project["defs"]["entities"] = [{"uid": 5, "tileRenderMode": mode}]
    ldtk(project=project)
    sprite = world.find("Sign")[Sprite]
    assert (sprite.size, sprite.crop, sprite.anchor) == (size, crop, anchor)
    assert Sprite not in world.find("Marker")


def test_an_entity_layer_can_be_solid(world, ldtk):
    root = ldtk(ldtk_entities(ldtk_entity("Crate", [16, 16], (32, 16))), solid=["things"])
    assert world.find("Crate")[Collider].size == (32, 16)
    assert blocked(world, root, 4, 3) == "0000 0110 0000"


@pytest.mark.parametrize("content", [None, b"not a picture"])
def test_a_missing_picture_is_a_problem_and_the_level_still_works(world, ldtk, tmp_path, content):
    (tmp_path / "sheet.png").unlink()
    if content:
        (tmp_path / "sheet.png").write_bytes(content)
    layer = GROUND | {"__tilesetDefUid": 7, "autoLayerTiles": [ldtk_tile([16, 0], [0, 0])]}
    root = ldtk(layer, solid=["walls"])
    (problem,) = world.problems()
    assert problem.node.name == "Ground"
    assert "sheet.png" in problem.message
    assert root.find("Ground")[TileMap].layers[0].visible
    assert blocked(world, root, 4, 3) == "0100 0100 0000"


def test_pictures_are_found_wherever_the_assets_folder_is(tmp_path, sheet):
    layer = ldtk_layer("Decor", "Tiles", tileset=7, gridTiles=[ldtk_tile([0, 0], [0, 0])])
    write(tmp_path / "game.ldtk", ldtk_project(ldtk_level(layer)))
    world = World(assets=tmp_path.parent)
    load_ldtk(world, f"{tmp_path.name}/game.ldtk")
    world.assets = tmp_path / "elsewhere"
    assert world.problems() == []
