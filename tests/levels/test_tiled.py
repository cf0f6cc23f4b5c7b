import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import LoadError, Vec2, World, load_tiled
from ecs_keep.components import (
    AnimatedSprite,
    CharacterBody,
    Label,
    Path,
    Properties,
    Sprite,
    TileMap,
)
from ecs_keep.verbs import set_tile
from tests.levels.makers import (
    PACKERS,
    SHEET,
    blocked,
    crops,
    csv,
    digits,
    json_layer,
    json_map,
    packed,
    write,
    xml_layer,
    xml_map,
    xml_objects,
    xml_properties,
)

ROWS = digits("1210 1231 0006")
CROPS = [
    [(0, 0), (16, 0), (0, 0), None],
    [(0, 0), (16, 0), (32, 0), (0, 0)],
    [None, None, None, (16, 16)],
]
FLOOR = xml_layer("Floor", ROWS)


def every_encoding():
    elements = "\n".join(f'<tile gid="{c}"/>' if c else "<tile/>" for row in ROWS for c in row)
    yield xml_map(FLOOR)
    yield xml_map(xml_layer("Floor", ROWS, data=f"<data>\n{elements}\n</data>"))
    yield json_map(json_layer("Floor", ROWS))
    for name in PACKERS:
        text = packed(ROWS, name)
        data = f'<data encoding="base64" compression="{name}">\n  {text}\n </data>'
        yield xml_map(xml_layer("Floor", ROWS, data=data))
        yield json_map(json_layer("Floor", ROWS, encoding="base64", compression=name, data=text))


@pytest.mark.parametrize("content", list(every_encoding()), ids=lambda _: "")
def test_every_encoding_gives_the_same_level(world, tiled, content):
    root = tiled(content, solid=["blocks"])
    assert (root.name, root.position) == ("map", (0, 0))
    assert crops(root.find("Floor")) == CROPS
    assert blocked(world, root, 4, 3) == "0100 0100 0000"


def test_a_layer_of_several_megabytes_is_read_whole(tiled):
    rows = [[(row * column) % 17 for column in range(1000)] for row in range(600)]
    as_text = tiled(xml_map(xml_layer("Floor", rows), size=(1000, 600)))
    data = f'<data encoding="base64">{packed(rows)}</data>'
    as_bytes = tiled(xml_map(xml_layer("Floor", rows, data=data), size=(1000, 600)))
    assert as_text.find("Floor")[TileMap].layers == as_bytes.find("Floor")[TileMap].layers


def test_an_external_tileset_names_its_picture_from_its_own_folder(world, tiled, tmp_path):
    write(tmp_path / "sets" / "a.tsx", SHEET.replace("sheet.png", "..\\sheet.png"))
    root = tiled(
        json_map(json_layer("Floor", ROWS), tilesets=[{"firstgid": 1, "source": "sets/a.tsx"}])
    )
    assert crops(root.find("Floor")) == CROPS
    assert world.problems() == []


@pytest.mark.parametrize("stated", ['width="64" height="64"', ""])
def test_an_old_tileset_is_measured_with_its_margin_and_spacing(tiled, stated):
    old = f"""<tileset firstgid="5" tilewidth="16" tileheight="16" margin="2" spacing="3">
        <image source="sheet.png" {stated}/></tileset>"""
    root = tiled(xml_map(xml_layer("Floor", [[5, 7, 8, 13]]), tilesets=old))
    assert crops(root.find("Floor")) == [[(2, 2), (40, 2), (2, 21), (40, 40)]]


def test_json_from_before_typed_properties(world, tiled):
    content = json_map(json_layer("Floor", ROWS), version=1, properties={"music": "rain"})
    content["tilesets"][0] |= {"tiles": {"0": {}}, "tileproperties": {"2": {"wall": "true"}}}
    root = tiled(content, solid=["wall"])
    assert root[Properties].values == {"music": "rain"}
    assert blocked(world, root, 4, 3) == "0000 0010 0000"


@pytest.mark.parametrize("name", ["fences", "Upper", "STOPS"])
def test_a_layer_is_solid_by_its_name_its_group_or_a_property(world, tiled, name):
    fences = xml_layer("Fences", digits("0010 0010 0000"), xml_properties(stops=True))
    root = tiled(xml_map(FLOOR, f'<group name="Upper">{fences}</group>'), solid=[name])
    assert blocked(world, root, 4, 3) == "0010 0010 0000"
    set_tile(root.find("Fences"), "Fences", 2, 0, None)
    assert blocked(world, root, 4, 3) == "0000 0010 0000"


def test_a_property_that_is_on_no_placed_tile_is_no_mistake(world, tiled):
    root = tiled(xml_map(xml_layer("Floor", digits("1100 1100 0000"))), solid=["blocks"])
    assert blocked(world, root, 4, 3) == "0011 0011 1111"


def test_with_nothing_solid_the_painted_cells_are_walkable(world, tiled):
    assert blocked(world, tiled(xml_map(FLOOR)), 4, 3) == "0001 0000 1110"


def test_costs_by_tile_property(world, tiled):
    root = tiled(xml_map(xml_layer("Floor", [[1, 3, 1]]), size=(3, 1)), costs={"MUD": 4})
    assert world.nav_map(root).find_path((8, 8), (40, 8)).cost == 16 * 5


def test_an_unknown_name_lists_the_choices(tiled):
    with pytest.raises(LoadError, match=r'map.tmx: solid.*"block".*Floor, Blocks, mud'):
        tiled(xml_map(FLOOR), solid=["block"])


def test_a_body_stops_at_a_solid_tile(world, tiled):
    tiled(xml_map(FLOOR), solid=["Blocks"])
    body = CharacterBody(size=(8, 8), driven_by="script", velocity=(100, 0))
    node = world.spawn("body", body, position=(6, 8))
    world.step(30)
    assert node.position == pytest.approx((12, 8), abs=1e-3)


def test_groups_hand_down_their_offset_opacity_tint_and_properties(tiled):
    inner = xml_layer("Roof", ROWS, xml_properties(b=2), offsetx=1, opacity=0.5)
    group = f"""<group offsetx="4" offsety="-2" opacity="0.8" tintcolor="#ff8000" visible="0">
        {xml_properties(a=1, b=1)}<group>{inner}</group></group>"""
    roof = tiled(xml_map(group)).find("Roof")
    assert (roof.position, roof.visible) == ((5, -2), False)
    assert roof[TileMap].layers[0].color == (255, 128, 0, 102)
    assert roof[Properties].values == {"a": 1, "b": 2}


def test_an_infinite_map_reaches_into_negative_places(world, tiled):
    chunks = [(-4, -2, digits("0000 0012")), (0, 0, digits("2100 0000"))]
    data = "".join(
        f'<chunk x="{x}" y="{y}" width="4" height="2">{csv(rows)}</chunk>' for x, y, rows in chunks
    )
    layer = xml_layer("Floor", ROWS, data=f'<data encoding="csv">{data}</data>')
    root = tiled(xml_map(layer, infinite=1), solid=["blocks"])
    assert (root.position, root.find("Floor").position) == ((0, 0), (-32, -16))
    assert blocked(world, root, 4, 2, corner=(-32, -16)) == "0100 0010"


def test_oblong_tiles_leave_the_root_and_its_objects_unstretched(world, tiled):
    things = xml_objects('<object name="spot" x="20" y="12"><point/></object>')
    root = tiled(xml_map(FLOOR, things, tileheight=8), solid=["blocks"])
    assert (root.scale, world.find("spot").global_position) == ((1, 1), (20, 12))
    assert blocked(world, root, 4, 3, (16, 8)) == "0100 0100 0000"
    assert world.raycast((24, 23), (24, 0)).point == (24, 16)


@pytest.mark.parametrize(("degrees", "center"), [(0, (80, 88)), (90, (72, 112))])
def test_a_tile_object_turns_about_its_bottom_left(world, tiled, degrees, center):
    crate = (
        f'<object name="crate" gid="1" x="64" y="96" width="32" height="16" rotation="{degrees}"/>'
    )
    tiled(xml_map(xml_objects(crate)))
    node = world.find("crate")
    assert (node.global_position, node.global_rotation) == (center, math.radians(degrees))
    assert (node[Sprite].size, node[Sprite].anchor) == ((32, 16), (0.5, 0.5))


def test_each_shape_of_object(world, tiled):
    things = xml_objects(
        '<object id="1" type="zone" x="10" y="20" width="8" height="4"/>',
        '<object id="2" class="zone" x="10" y="20" width="8" height="4" rotation="90">'
        "<ellipse/></object>",
        '<object id="3" name="spot" x="10" y="20" visible="0"><point/></object>',
        '<object id="4" x="10" y="20"><polyline points="0,0 8,-4.5"/></object>',
        '<object id="5" x="10" y="20"><polygon points="0,0 8,0 0,6"/></object>',
        '<object id="6" x="10" y="20" width="40" height="9">'
        '<text halign="right">Gué</text></object>',
        offsetx=100,
    )
    nodes = tiled(xml_map(things)).find("things").children
    found = [(n.name, n[Properties].shape, n.position, n[Properties].size) for n in nodes]
    assert found == [
        ("zone", "rectangle", (114, 22), (8, 4)),
        ("zone", "ellipse", (108, 24), (8, 4)),
        ("spot", "point", (110, 20), (0, 0)),
        ("polyline", "polyline", (110, 20), (8, 4.5)),
        ("polygon", "polygon", (110, 20), (8, 6)),
        ("text", "text", (150, 20), (40, 9)),
    ]
    assert world.group("zone") == nodes[:2]
    assert not nodes[2].visible
    assert nodes[3][Path] == Path(points=[(0, 0), (8, -4.5)])
    assert nodes[4][Path].closed
    assert (nodes[5][Label].text, nodes[5][Label].anchor) == ("Gué", (1, 0))


XML_PROPERTIES = """<properties>
 <property name="life" type="int" value="3"/><property name="pace" type="float" value="2"/>
 <property name="lit" type="bool" value="false"/><property name="says">one
two</property>
 <property name="glow" type="color" value="#80ff0000"/><property name="none" type="color" value=""/>
 <property name="opens" type="object" value="2"/><property name="lost" type="object" value="0"/>
 <property name="arms" type="class"><properties>
  <property name="reach" type="int" value="4"/></properties></property>
 <property name="keys" type="list"><item type="object" value="2"/><item value="red"/></property>
</properties>"""
JSON_PROPERTIES = [
    {"name": name, "type": kind, "value": value}
    for name, kind, value in [
        ("life", "int", 3),
        ("pace", "float", 2),
        ("lit", "bool", False),
        ("says", "string", "one\ntwo"),
        ("glow", "color", "#80ff0000"),
        ("none", "color", ""),
        ("opens", "object", 2),
        ("lost", "object", 0),
        ("arms", "class", {"reach": 4}),
        ("keys", "list", [{"type": "object", "value": 2}, {"type": "string", "value": "red"}]),
    ]
]


@pytest.mark.parametrize("is_xml", [True, False])
def test_custom_properties_become_plain_values(world, tiled, is_xml):
    if is_xml:
        lever = f'<object id="1" name="lever">{XML_PROPERTIES}</object>'
        tiled(xml_map(xml_objects(lever, '<object id="2" name="door"/>')))
    else:
        objects = [
            {"id": 1, "name": "lever", "properties": JSON_PROPERTIES},
            {"id": 2, "name": "door"},
        ]
        tiled(json_map({"type": "objectgroup", "objects": objects}))
    door, values = world.find("door"), world.find("lever")[Properties].values
    assert values == {
        "life": 3,
        "pace": 2.0,
        "lit": False,
        "says": "one\ntwo",
        "glow": (255, 0, 0, 128),
        "none": None,
        "opens": door,
        "lost": None,
        "arms": {"reach": 4},
        "keys": (door, "red"),
    }
    assert (type(values["pace"]), type(values["lit"])) == (float, bool)


def test_an_object_overrides_its_template_which_overrides_its_tile(world, tiled, tmp_path):
    write(tmp_path / "a.tsx", SHEET.replace('<tile id="2">', '<tile id="2" type="puddle">'))
    write(
        tmp_path / "kinds" / "pool.tx",
        f"""<template><tileset firstgid="11" source="../a.tsx"/>
        <object name="pool" gid="13" width="32" height="16">{xml_properties(mud=False, deep=1)}
        </object></template>""",
    )
    things = xml_objects(
        '<object template="kinds/pool.tx" x="0" y="16"/>',
        f'<object template="kinds/pool.tx" gid="6" width="8">{xml_properties(deep=2)}</object>',
    )
    plain, changed = tiled(xml_map(things)).find("things").children
    assert (plain.name, plain.groups, plain.position) == ("pool", {"puddle"}, (16, 8))
    assert plain[Properties].values == {"Blocks": False, "mud": False, "deep": 1}
    assert (plain[Sprite].crop[:2], changed[Sprite].crop[:2]) == ((32, 0), (16, 16))
    assert (changed[Properties].size, changed[Properties].values["deep"]) == ((8, 16), 2)


def test_an_animated_tile_object_plays(world, tiled):
    frames = '<frame tileid="4" duration="100"/><frame tileid="5" duration="200"/>'
    tileset = SHEET.replace(
        "</tileset>", f'<tile id="3"><animation>{frames}</animation></tile></tileset>'
    )
    tiled(xml_map(xml_objects('<object name="fire" gid="4"/>'), tilesets=tileset))
    seen = []
    for _ in range(4):
        world.step(5)
        seen.append(world.find("fire")[AnimatedSprite].frame)
    assert seen == [0, 1, 1, 0]


@pytest.mark.parametrize("visible", [0, 1])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('x="16" y="0" width="17" height="33">', "0100 0100 0000"),
        ('x="29" y="0" width="2" height="32">', "0100 0100 0000"),
        ('x="32" y="0" width="32" height="16" rotation="90">', "0100 0100 0000"),
        ('x="16" y="0" width="32" height="32"><ellipse/>', "0110 0110 0000"),
        ('x="16" y="0" width="16" height="48"><capsule/>', "0100 0100 0100"),
        ('x="16" y="0"><polygon points="0,0 36,0 0,36"/>', "0110 0100 0000"),
        ('x="20" y="0"><polyline points="0,0 0,30 44,30"/>', "0100 0111 0000"),
    ],
)
def test_solid_objects_block_routes_and_sight(world, tiled, shape, expected, visible):
    walls = xml_objects(f"<object {shape}</object>", name="Walls", visible=visible)
    root = tiled(xml_map(walls), solid=["walls"])
    assert blocked(world, root, 4, 3) == expected
    assert world.raycast((8, 8), (56, 8)) is not None
    assert world.raycast((8, 8), (8, 40)) is None


def test_a_tile_object_is_solid_by_its_tiles_property(world, tiled):
    things = xml_objects('<object gid="2" x="16" y="32"/>', '<object gid="1" x="32" y="32"/>')
    assert blocked(world, tiled(xml_map(things), solid=["blocks"]), 4, 3) == "0000 0100 0000"


@given(st.lists(st.floats(1, 127), min_size=0, max_size=3), st.floats(24, 104), st.floats(24, 104))
def test_no_route_slips_through_a_thin_wall(tmp_path_factory, bends, top, bottom):
    xs = [top, *(24 + x * 80 / 128 for x in bends), bottom]
    points = " ".join(f"{x},{index * 128 / (len(xs) - 1)}" for index, x in enumerate(xs))
    wall = xml_objects(f'<object><polyline points="{points}"/></object>')
    path = write(tmp_path_factory.getbasetemp() / "wall.tmx", xml_map(wall, size=(8, 8)))
    world = World()
    nav_map = world.nav_map(load_tiled(world, path, solid=["things"]))
    assert nav_map.find_path(Vec2(8, 72), Vec2(120, 72)) is None
    assert nav_map.find_path(Vec2(8, 8), Vec2(8, 120)) is not None


def test_tiles_whose_picture_is_missing_differ_in_colour(world, tiled, tmp_path):
    (tmp_path / "sheet.png").unlink()
    root = tiled(xml_map(FLOOR), solid=["blocks"])
    assert len({tile.color for tile in root.find("Floor")[TileMap].tileset}) == 4
    assert ["sheet.png" in problem.message for problem in world.problems()] == [True]
    assert blocked(world, root, 4, 3) == "0100 0100 0000"
