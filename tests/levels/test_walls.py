"""Walls named by class, name, tag, or the tiles' own collision shapes."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ecs_keep import LoadError
from ecs_keep.cli import main
from ecs_keep.components import CharacterBody, Collider
from tests.levels.makers import (
    FLIP_X,
    FLIP_Y,
    TRANSPOSE,
    blocked,
    json_layer,
    json_map,
    ldtk_entities,
    ldtk_entity,
    ldtk_layer,
    ldtk_level,
    ldtk_project,
    ldtk_tile,
    write,
    xml_layer,
    xml_map,
    xml_objects,
)

CORNERS = [(0, 0), (12, 0), (12, 4), (4, 4), (4, 8), (0, 8)]
SHAPED = f"""<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="16"
 columns="4"><image source="sheet.png" width="64" height="64"/>
 <tile id="1" class="Rock"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="2" class="Fence"><objectgroup><object x="0" y="6" width="16" height="4"/></objectgroup>
 </tile>
 <tile id="3"><objectgroup><object x="2" y="1">
  <polygon points="{" ".join(f"{x},{y}" for x, y in CORNERS)}"/></object></objectgroup></tile>
 <tile id="4"><objectgroup><object x="4" y="4" width="8" height="8"><ellipse/></object>
  <object x="1" y="1"><point/></object></objectgroup></tile>
</tileset>"""
THINGS = xml_objects(
    '<object id="1" type="Wall" x="0" y="0" width="16" height="16"/>',
    '<object id="2" class="Wall" name="blocker" x="16" y="16" width="16" height="16"/>',
    '<object id="3" type="Coin" name="blocker" x="32" y="32" width="16" height="16"/>',
    '<object id="4" gid="2" x="48" y="16"/>',
)
YARD = xml_map(xml_layer("ground", [[1, 2, 3, 1]] + [[1] * 4] * 2), THINGS, tilesets=SHAPED)


def covered(world, size=16):
    """Which pixels' centres lie in a collider."""
    return np.array(
        [
            [any(Collider in n for n in world.nodes_at((x + 0.5, y + 0.5))) for x in range(size)]
            for y in range(size)
        ]
    )


def drawn(flips):
    """The polygon tile, filled by Pillow and flipped as a picture."""
    picture = Image.new("1", (64, 64))
    ImageDraw.Draw(picture).polygon([(4 * (x + 2), 4 * (y + 1)) for x, y in CORNERS], 1)
    mask = np.array(picture)[2::4, 2::4]
    mask = mask.T if flips & TRANSPOSE else mask
    return mask[:: -1 if flips & FLIP_Y else 1, :: -1 if flips & FLIP_X else 1]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("class:Wall", "1000 0100 0000"),
        ("CLASS:wall", "1000 0100 0000"),
        ("name:blocker", "0000 0100 0010"),
        ("class:Rock", "0101 0000 0000"),
    ],
)
def test_objects_and_tiles_block_by_class_or_name(world, tiled, name, cells):
    assert blocked(world, tiled(YARD, solid=[name]), 4, 3) == cells


def test_they_are_priced_by_the_same_names(world, tiled):
    assert world.nav_map(tiled(YARD, costs={"class:Wall": 3, "name:blocker": 2})).priced_count == 3


def test_a_name_that_matches_nothing_is_offered_every_kind(tiled):
    with pytest.raises(LoadError, match='Did you mean "class:Wall"') as error:
        tiled(YARD, solid=["wall"])
    for name in ("things", "shapes:ground", "class:Fence", "class:Coin", "name:blocker"):
        assert name in str(error.value)


def test_running_a_level_with_no_walls_named_lists_what_they_could_be(tmp_path, capsys):
    command = ["run", str(write(tmp_path / "yard.tmx", YARD)), "--headless", "--steps", "0"]
    assert main(command) == 0
    assert "--solid, from: ground, things, shapes:ground" in capsys.readouterr().err
    assert main([*command, "--solid", "shapes:ground"]) == 0
    assert "--solid" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "flips", [*map(sum, itertools.product((0, FLIP_X), (0, FLIP_Y), (0, TRANSPOSE)))]
)
def test_a_tiles_shapes_flip_with_its_picture(world, tiled, flips):
    layer = xml_layer("walls", [[4 | flips]])
    tiled(xml_map(layer, size=(1, 1), tilesets=SHAPED), solid=["walls"], tile_shapes=True)
    assert (covered(world) == drawn(flips)).all()


@pytest.mark.parametrize("flips", [0, FLIP_X, FLIP_Y])
def test_a_tile_objects_shapes_stretch_and_turn_with_it(world, tiled, flips):
    thing = f'<object gid="{4 | flips}" x="0" y="0" width="32" height="32" rotation="90"/>'
    tiled(xml_map(xml_objects(thing), tilesets=SHAPED), solid=["things"], tile_shapes=True)
    assert (covered(world, 32) == np.rot90(np.kron(drawn(flips), np.ones((2, 2), bool)), -1)).all()


@pytest.mark.parametrize(
    "options", [{"solid": ["walls"], "tile_shapes": True}, {"solid": ["shapes:walls"]}]
)
def test_shapes_stop_sight_bodies_and_routes_and_a_tile_with_none_is_open(world, tiled, options):
    layer = xml_layer("walls", [[1, 1, 1, 1, 1], [3, 3, 2, 5, 1], [1, 1, 1, 1, 1]], visible=0)
    root = tiled(xml_map(layer, size=(5, 3), tilesets=SHAPED), **options)
    hits = [world.raycast((x, 0), (x, 48)) for x in (8, 24, 40, 56, 50, 72)]
    assert [hit and hit.point.y for hit in hits] == pytest.approx([22, 22, 16, 20, None, None])
    assert len(root.find("walls shapes").children) == 2  # The two fences are one.
    body = CharacterBody(size=(4, 4), driven_by="script", velocity=(0, 60))
    node = world.spawn("body", body, position=(16, 4))
    world.step(60)
    assert node.position.y == pytest.approx(20, abs=0.01)
    route = world.nav_map(root).find_path((8, 8), (8, 40))
    assert all(world.raycast(a, b) is None for a, b in itertools.pairwise(route.points))
    assert route.length > 2 * 32


def test_a_class_of_tile_blocks_by_its_shapes_when_asked(world, tiled):
    tiled(YARD, solid=["class:Fence"], tile_shapes=True)
    assert world.raycast((40, 0), (40, 30)).point.y == 6


def test_json_has_the_same_shapes(world, tiled):
    polygon = {"x": 2, "y": 1, "polygon": [{"x": x, "y": y} for x, y in CORNERS]}
    content = json_map(json_layer("walls", [[4]]), size=(1, 1))
    content["tilesets"][0]["tiles"] = [{"id": 3, "objectgroup": {"objects": [polygon]}}]
    tiled(content, solid=["walls"], tile_shapes=True)
    assert (covered(world) == drawn(0)).all()


def test_too_many_shapes_are_refused_before_any_is_made(world, tiled):
    layer = xml_layer("walls", [[4] * 400] * 400)
    with pytest.raises(LoadError, match="limit of 256 MB"):
        tiled(xml_map(layer, size=(400, 400), tilesets=SHAPED), solid=["shapes:walls"])
    assert world.nodes == []


def tagged(**marks):
    tiles = [ldtk_tile((0, 0), (2, 2)), ldtk_tile((16, 0), (19, 19)), ldtk_tile((16, 0), (2, 2))]
    layer = ldtk_layer("Rocks", "Tiles", tileset=7, gridTiles=tiles)
    crate = ldtk_entity("Crate", (32, 16), __tags=["heavy"])
    project = ldtk_project(ldtk_level(ldtk_entities(crate), layer))
    project["defs"]["tilesets"][0] |= {"__cWid": 3, "padding": 2, "spacing": 1, **marks}
    return project


@pytest.mark.parametrize(
    "marks",
    [
        {"enumTags": [{"enumValueId": "Wall", "tileIds": [4]}]},
        *(
            {"customData": [{"tileId": 4, "data": yes}, {"tileId": 0, "data": no}]}
            for yes, no in [
                ("wall", "wallpaper"),
                ("mossy, wall\r\n", "mossy"),
                ("wall=true", "wall = false"),
                ('{"wall": 1}', '{"wall": 0}'),
                ('{"kind": "wall"}', '{"kind": "floor", "wall": null}'),
            ]
        ),
    ],
)
def test_ldtk_tiles_block_by_an_enum_tag_or_custom_data(world, ldtk, marks):
    root = ldtk(project=tagged(**marks), solid=["tag:wall"])
    assert blocked(world, root, 4, 3) == "0100 0000 0000"
    assert world.raycast((0, 8), (64, 8)).point == (16, 8)


@pytest.mark.parametrize("name", ["tag:heavy", "class:Crate", "name:crate"])
def test_ldtk_entities_block_by_identifier_or_tag(world, ldtk, name):
    assert blocked(world, ldtk(project=tagged(), solid=[name]), 4, 3) == "0000 0010 0000"
