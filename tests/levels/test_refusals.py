"""A file that cannot be used gets a LoadError that says why, and changes nothing."""

import base64
import json
import subprocess
import sys
import zlib

import pytest
import zstandard

from ecs_keep import LoadError, load_ldtk, load_tiled
from ecs_keep.components import TileMap
from tests.levels.makers import (
    SHEET,
    digits,
    int_grid,
    json_layer,
    json_map,
    ldtk_entities,
    ldtk_entity,
    ldtk_layer,
    ldtk_level,
    ldtk_project,
    ldtk_tile,
    packed,
    write,
    xml_layer,
    xml_map,
    xml_objects,
)

ROWS = digits("1111 1221 1111")
FLOOR, GROUND = xml_layer("Floor", ROWS), int_grid("Ground", ROWS)
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def with_data(text, compression="", size=(4, 3), count=1):
    data = f'<data encoding="base64" compression="{compression}">{text}</data>'
    layer = xml_layer("Floor", ROWS, data=data, width=size[0], height=size[1])
    return xml_map(layer * count, size=size)


def with_property(text):
    return xml_map(xml_objects(f'<object id="5"><properties>{text}</properties></object>'))


def project(*layers, **values):
    return ldtk_project(ldtk_level(*layers, **values))


def far_chunks():
    chunks = [{"x": at, "y": at, "width": 1, "height": 1, "data": [1]} for at in (0, 10**6)]
    return json_map({"type": "tilelayer", "name": "Far", "chunks": chunks}, infinite=True)


TILED = {
    "no element found": "",
    "unclosed token: line": xml_map(FLOOR)[:-12],
    "not valid JSON: it ends early": json.dumps(json_map(json_layer("Floor", ROWS)))[:-12],
    "not a Tiled file.*<html>": "<html/>",
    "not a Tiled map": project(GROUND),
    "this is a tileset": SHEET,
    "isometric maps are not supported": xml_map(FLOOR, orientation="isometric"),
    "staggered isometric": xml_map(FLOOR, orientation="staggered"),
    "hexagonal maps are not supported": json_map(orientation="hexagonal"),
    "2.0, is too new": xml_map(FLOOR, version="2.0"),
    r"Expected `int`.*\$.tilewidth": xml_map(FLOOR, tilewidth="wide"),
    r"\$.layers\[1\].objects\[0\].x": xml_map(FLOOR, xml_objects('<object x="nan"/>')),
    '"Floor": it is 5 by 3, but holds 12': xml_map(xml_layer("Floor", ROWS, width=5)),
    '"Floor": its cells.*got `str`': json_map(json_layer("Floor", [[1, "two"]])),
    'column 1, row 0: tileset "sheet" has no tile 98': xml_map(xml_layer("Floor", [[1, 99]])),
    "tile 1 is in no tileset": xml_map(FLOOR, tilesets=""),
    "zlib data is damaged": with_data(packed(ROWS), "zlib"),
    "zstd data is damaged": with_data(packed(ROWS), "zstd"),
    "base64 data is damaged": with_data("AAAAA"),
    "lzma.*compression": with_data(packed(ROWS), "lzma"),
    "4 by 3, but holds 8": with_data(packed(ROWS[:2], "gzip"), "gzip"),
    "limit of 16,777,216 cells": with_data("", size=(4097, 4096)),
    "9,000 by 9,000 is more than the limit": xml_map(size=(9000, 9000)),
    '"Far": 1,000,001 by 1,000,001': far_chunks(),
    "limit of 256 MB": with_data("", size=(4096, 4096), count=4),
    "XML entities": f'<!DOCTYPE map [<!ENTITY e0 "ha">{LAUGHS}]><map class="&e12;"/>',
    "nested 32 deep": xml_map("<group>" * 34, "</group>" * 34),
    "line 1: .* deep": "<map>" + "<group>" * 100_000,
    "nested too deeply": '{"layers":' + "[" * 100_000,
    'object 5: property "n"': with_property('<property name="n" type="int" value="x"/>'),
    "NaN": with_property('<property name="n" type="float" value="nan"/>'),
}

LDTK = {
    "not valid JSON: it ends early": json.dumps(project(GROUND))[:-12],
    "not an LDtk project": json_map(),
    "line 1, column 1: this is not valid JSON": xml_map(),
    "LDtk before 1.0.*0.9.3": project(GROUND) | {"jsonVersion": "0.9.3", "levels": 7},
    "2.0.0, which is too new": project(GROUND) | {"jsonVersion": "2.0.0"},
    "no levels": ldtk_project(),
    r'"Yard".*\$.layerInstances\[0\].__gridSize': project(GROUND | {"__gridSize": 0}),
    '"Ground": it is 4 by 4, but holds 12': project(GROUND | {"__cHei": 4}),
    "an IntGrid value is from 0": project(int_grid("Ground", [[-1]])),
    "limit of 16,777,216 cells": project(GROUND | {"__cWid": 4097, "__cHei": 4096}),
    "62,500 by 62,500 is more": project(GROUND, size=(10**6, 10**6)),
    "limit of 256 MB": project(*[ldtk_layer("Wide", "Tiles", (4096, 4096))] * 4),
    "tileset 3, which": project(
        ldtk_layer("Decor", "Tiles", tileset=3, gridTiles=[ldtk_tile([0, 0], [0, 0])]), GROUND
    ),
    '"Lever".*field "at"': project(
        ldtk_entities(ldtk_entity("Lever", [0, 0], fields=[("at", "Point", "3,4")])), GROUND
    ),
}


@pytest.fixture
def refused(world):
    """Checks the message, and that the world is as it was."""
    world.spawn("before")
    before = world.state_hash()

    def check(load, path, message):
        with pytest.raises(LoadError, match=message):
            load(world, path)
        assert world.state_hash() == before
        assert world.spawn("after").entity == 2

    return check


@pytest.mark.parametrize("message", TILED)
def test_a_bad_tiled_map(refused, tmp_path, message):
    refused(load_tiled, write(tmp_path / "map.tmx", TILED[message]), f"map.tmx: .*{message}")


@pytest.mark.parametrize("message", LDTK)
def test_a_bad_ldtk_project(refused, tmp_path, message):
    refused(load_ldtk, write(tmp_path / "game.ldtk", LDTK[message]), f"game.ldtk: .*{message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "other: there is no such file"),
        ('<template><object template="other"/></template>', "other: .*cycle"),
        ('<template><tileset source="other"/><object/></template>', "other: .*is not one"),
        ("<template>", "other: .*XML"),
        ("<template/>", "other: .*missing required field `object`"),
    ],
)
def test_a_bad_template_is_named(refused, tmp_path, content, message):
    if content:
        write(tmp_path / "other", content)
    path = write(tmp_path / "map.tmx", xml_map(FLOOR, xml_objects('<object template="other"/>')))
    refused(load_tiled, path, message)


def test_a_tileset_that_names_itself(refused, tmp_path):
    tileset = '<tileset firstgid="1" source="a.tsx"/>'
    write(tmp_path / "a.tsx", tileset)
    refused(load_tiled, write(tmp_path / "map.tmx", xml_map(tilesets=tileset)), "a.tsx: .*another")


def test_a_level_file_that_is_the_project(refused, tmp_path):
    content = project(layerInstances=None, externalRelPath="game.ldtk")
    refused(load_ldtk, write(tmp_path / "game.ldtk", content), "game.ldtk: .*identifier")


def test_a_file_past_the_limit_is_not_read(refused, tmp_path):
    with (tmp_path / "map.tmx").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    refused(load_tiled, tmp_path / "map.tmx", "limit of 256 MB")


def zeros(packer, megabytes):
    pieces = [packer.compress(bytes(2**20)) for _ in range(megabytes)]
    return base64.b64encode(b"".join(pieces) + packer.flush()).decode()


def zlib_bomb():
    """Flushed blocks stand alone, so one can be repeated with no time spent on packing."""
    packer = zlib.compressobj()
    first, block = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    return base64.b64encode(first + block * 2000).decode()


CAPPED = """
import resource, sys
from ecs_keep import LoadError, World, load_ldtk, load_tiled
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sys.argv[1:]:
    try:
        print((load_ldtk if path.endswith("ldtk") else load_tiled)(World(), path).name)
    except LoadError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory cap")
def test_bombs_are_refused_by_their_limit_within_a_gigabyte(tmp_path):
    points = " ".join(["1,1"] * 100_000)
    write(
        tmp_path / "big.tx", f'<template><object><polygon points="{points}"/></object></template>'
    )
    heap = ldtk_layer("Heap", "Tiles", (2048, 2048), tileset=7)
    bombs = {
        "zlib.tmx": with_data(zlib_bomb(), "zlib", (4096, 4096)),
        "zstd.tmx": with_data(zeros(zstandard.ZstdCompressor().compressobj(), 1200), "zstd"),
        "templates.tmx": xml_map(xml_objects('<object template="big.tx"/>' * 10_000)),
        "heap.ldtk": project(heap | {"gridTiles": [ldtk_tile([0, 0], [0, 0])] * 1000}),
    }
    paths = [write(tmp_path / name, content) for name, content in bombs.items()]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert ["the limit of" in line for line in run.stdout.splitlines()] == [True] * 4, run


def test_a_layer_at_the_limit_loads(tiled):
    root = tiled(with_data(zeros(zlib.compressobj(1), 64), "zlib", (4096, 4096)))
    assert root.find("Floor")[TileMap].layers[0].tiles.height == 4096
