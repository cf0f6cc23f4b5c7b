"""What the editors write in their odder moments is read as they show it."""

import itertools

import pytest

from ecs_keep import World, load_ldtk, load_tiled
from ecs_keep.components import AnimatedSprite, Properties, Sprite
from tests.levels.makers import (
    blocked,
    crops,
    int_grid,
    json_map,
    ldtk_entities,
    ldtk_entity,
    ldtk_layer,
    ldtk_level,
    ldtk_project,
    ldtk_tile,
    noise,
    write,
    xml_layer,
    xml_map,
    xml_objects,
)
from tests.levels.pictures import blank, cut, difference, shot


def animated(*durations):
    frames = "".join(f'<frame tileid="{4 + n}" duration="{d}"/>' for n, d in enumerate(durations))
    return f"""<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" columns="4">
    <image source="sheet.png" width="64" height="64"/>
    <tile id="0"><animation>{frames}</animation></tile></tileset>"""


@pytest.mark.parametrize(("durations", "held"), [((100, 100, 0), 2), ((100, 0, 100), 1), ((0,), 0)])
def test_a_frame_of_no_duration_is_held(opengl, world, tiled, sheet, durations, held):
    thing = xml_objects('<object gid="1" x="16" y="16"/>')
    tiled(xml_map(xml_layer("a", [[1, 0]]), thing, size=(2, 1), tilesets=animated(*durations)))
    for _ in range(3):
        world.step(17)
        picture = shot(world, (32, 16))
        for x in (0, 16):
            assert difference(cut(picture, x, 0), cut(sheet, 16 * held, 16)) == 0
    assert world.single(AnimatedSprite).frame == held


def test_a_class_has_the_same_values_in_xml_and_json(tmp_path):
    members = [
        {"name": "tint", "type": "color"},
        {"name": "target", "type": "object"},
        {"name": "code", "type": "string"},
        {"name": "inner", "type": "class", "propertyType": "Glow"},
    ]
    glow = [{"name": "from", "type": "object"}, {"name": "power", "type": "float"}]
    types = [{"name": "Lamp", "members": members}, {"name": "Glow", "members": glow}]
    write(tmp_path / "game.tiled-project", {"propertyTypes": types})
    in_xml = """<object id="1" name="lamp"><properties>
     <property name="lamp" type="class" propertytype="Lamp"><properties>
      <property name="tint" type="color" value="#80112233"/>
      <property name="target" type="object" value="1"/><property name="code" value="#00000000"/>
      <property name="inner" type="class" propertytype="Glow"><properties>
       <property name="from" type="object" value="0"/>
       <property name="power" type="float" value="2"/>
      </properties></property></properties></property></properties></object>"""
    value = {
        "tint": "#80112233",
        "target": 1,
        "code": "#00000000",
        "inner": {"from": 0, "power": 2},
    }
    lamp = {"name": "lamp", "type": "class", "propertytype": "Lamp", "value": value}
    things = [{"id": 1, "name": "lamp", "properties": [lamp]}]
    in_json = json_map({"type": "objectgroup", "name": "things", "objects": things})

    def values(name, content):
        world = World()
        load_tiled(world, write(tmp_path / "maps" / name, content))
        return world.find("lamp"), world.find("lamp")[Properties].values["lamp"]

    for node, got in values("a.tmx", xml_map(xml_objects(in_xml))), values("a.tmj", in_json):
        inner = {"from": None, "power": 2.0}
        assert got == {
            "tint": (17, 34, 51, 128),
            "target": node,
            "code": "#00000000",
            "inner": inner,
        }
        assert type(got["inner"]["power"]) is float
    (tmp_path / "game.tiled-project").unlink()
    assert values("a.tmj", in_json)[1]["tint"] == (17, 34, 51, 128)


SHAPES = {
    "ellipse": "<ellipse/>",
    "point": "<point/>",
    "polygon": '<polygon points="0,0 8,0 0,8"/>',
    "polyline": '<polyline points="0,0 9,9"/>',
    "text": "<text>Hello</text>",
}


@pytest.mark.parametrize(("own", "given"), list(itertools.permutations(SHAPES, 2)))
def test_an_objects_own_shape_overrules_its_templates(world, tiled, tmp_path, own, given):
    template = f'<template><object width="16" height="16">{SHAPES[given]}</object></template>'
    write(tmp_path / "thing.tx", template)
    tiled(
        xml_map(
            xml_objects(
                f'<object name="made" template="thing.tx">{SHAPES[own]}</object>',
                f'<object name="plain" width="16" height="16">{SHAPES[own]}</object>',
            )
        )
    )
    made, plain = world.find("made"), world.find("plain")
    assert (made[Properties], made.position) == (plain[Properties], plain.position)


def test_a_negative_size_reaches_back_from_the_objects_corner(world, tiled):
    box = '<object name="box" x="48" y="32" width="-32" height="-16"/>'
    tile = '<object name="tile" gid="1" x="16" y="48" width="-16" height="16"/>'
    root = tiled(xml_map(xml_objects(box, tile)), solid=["things"])
    assert blocked(world, root, 4, 3) == "0000 0110 1000"
    assert (world.find("tile")[Sprite].flip_x, world.find("tile")[Sprite].flip_y) == (True, False)


@pytest.mark.parametrize("size", [(32, 48), (8, 8)])
@pytest.mark.parametrize("part", ["", 'x="0" y="0" width="16" height="16"'])
def test_a_collections_resized_picture_is_drawn_whole(opengl, world, tiled, tmp_path, size, part):
    tree = noise(tmp_path / "tree.png", size)
    tileset = f"""<tileset firstgid="1" name="trees" tilewidth="16" tileheight="16" columns="0">
    <tile id="0" {part}><image source="tree.png" width="16" height="16"/></tile></tileset>"""
    tiled(xml_map(xml_layer("a", [[0] * 4] * 2 + [[1, 0, 0, 0]]), tilesets=tileset))
    expected = blank((64, 48))
    expected.paste(tree, (0, 48 - size[1]))
    assert difference(shot(world, (64, 48)), expected) == 0


def test_tiles_left_by_a_deleted_tileset_are_passed_over(ldtk):
    lost, kept = ldtk_tile((0, 0), (-1, -1)), ldtk_tile((16, 0), (16, 32))
    root = ldtk(
        ldtk_layer("Mixed", "Tiles", size=(2, 1), tileset=7, gridTiles=[lost, kept]),
        ldtk_layer("Lost", "AutoLayer", size=(2, 1), tileset=99, autoLayerTiles=[lost]),
    )
    assert crops(root.find("Mixed")) == [[None, (16, 32)]]
    assert crops(root.find("Lost")) == [[None, None]]


@pytest.mark.parametrize("pivot", [(0, 0), (0.5, 0.5), (1, 0.5)])
@pytest.mark.parametrize("size", [(20, 14), (100, 30)])
def test_a_repeated_background_has_a_copy_at_its_pivot(opengl, world, ldtk, tmp_path, pivot, size):
    sky = noise(tmp_path / "sky.png", size)
    level = ldtk_level(bgRelPath="sky.png", bgPos="Repeat", bgPivotX=pivot[0], bgPivotY=pivot[1])
    ldtk(project=ldtk_project(level))
    expected = blank((64, 48))
    x, y = int((64 - size[0]) * pivot[0]), int((48 - size[1]) * pivot[1])
    for across, down in itertools.product(range(-4, 5), repeat=2):
        expected.paste(sky, (x + across * size[0], y + down * size[1]))
    assert difference(shot(world, (64, 48)), expected) == 0


@pytest.mark.parametrize(
    ("layout", "place"),
    [("Free", (-64, 16)), ("LinearHorizontal", (64, 0)), ("LinearVertical", (0, 48))],
)
def test_a_level_can_stand_at_its_place_in_its_world(world, tmp_path, layout, place):
    guard = ldtk_entity("Guard", (16, 16), fields=[("post", "Point", {"cx": 2, "cy": 0})])
    layers = ldtk_entities(guard), int_grid("Ground", [[1, 0, 0, 0]] + [[0] * 4] * 2)
    levels = ldtk_level(name="First"), ldtk_level(*layers, worldX=-64, worldY=16)
    path = write(tmp_path / "game.ldtk", ldtk_project(*levels, worldLayout=layout))
    root = load_ldtk(world, path, "Yard", solid=["walls"], in_world=True)
    assert root.position == place
    assert blocked(world, root, 4, 3, corner=place) == "1000 0000 0000"
    assert world.find("Guard").global_position == root.position + (24, 24)
    assert world.find("Guard")[Properties].values["post"] == root.position + (40, 8)
    assert load_ldtk(world, path, "Yard").position == (0, 0)
