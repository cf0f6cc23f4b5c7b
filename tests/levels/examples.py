"""A small level in each format that uses most of it, with the files that it needs."""

from ecs_keep import load_ldtk, load_tiled
from tests.levels.makers import (
    FLIP_X,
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
    noise,
    packed,
    write,
    xml_layer,
    xml_map,
    xml_objects,
    xml_properties,
)

NAMES = ["game.ldtk", "map.tmx", "map.tmj"]
ROWS = [[1, 2, 1, 1], [1, 2, 3 + FLIP_X, 4], [1, 1, 1, 1]]


def write_examples(folder):
    noise(folder / "sheet.png")
    animated = '<tile id="3"><animation><frame tileid="4" duration="90"/></animation></tile>'
    write(folder / "sheet.tsx", SHEET.replace("</tileset>", f"{animated}</tileset>"))
    template = '<tileset firstgid="1" source="sheet.tsx"/><object gid="4" name="Feu sacré"/>'
    write(folder / "fire.tx", f"<template>{template}</template>")
    for name, content in zip(NAMES, (_ldtk(), _xml(), _json()), strict=True):
        write(folder / name, content)


def load(world, path):
    """Each example has a solid layer or value "walls"."""
    return (load_ldtk if path.suffix == ".ldtk" else load_tiled)(world, path, solid=["walls"])


def _ldtk():
    fields = [
        ("says", "String", "Ça va"),
        ("glow", "Color", "#FF8000"),
        ("round", "Array<Point>", [{"cx": 1, "cy": 2}]),
        ("opens", "EntityRef", {"entityIid": "Lever-0-0", "levelIid": "iid-Yard"}),
    ]
    tile = {"tilesetUid": 7, "x": 16, "y": 0, "w": 16, "h": 16}
    lever = ldtk_entity("Lever", [0, 0], fields=fields) | {"__tile": tile}
    tiles = [ldtk_tile([16, 0], [0, 0], 1), ldtk_tile([19, 2], [16, 0], 0, 0.5)]
    place = {"topLeftPx": [0, 0], "scale": [1, 1], "cropRect": [0, 0, 64, 48]}
    level = ldtk_level(
        ldtk_entities(lever),
        ldtk_layer("Décor du haut", "Tiles", tileset=8, gridTiles=tiles),
        int_grid("Ground", digits("0100 0120 0003"), tileset=7, autoLayerTiles=tiles),
        bgRelPath="sheet.png",
    )
    return ldtk_project(level | {"__bgPos": place})


def _xml():
    data = f'<data encoding="base64" compression="zlib">\n{packed(ROWS, "zlib")}\n</data>'
    walls = xml_objects(
        '<object id="1" x="40" y="2" width="9" height="7" rotation="20"><ellipse/></object>',
        '<object id="2" x="50" y="40"><polygon points="0,0 9,0 0,7"/></object>',
        name="walls",
    )
    things = xml_objects(
        f'<object id="3" template="fire.tx" x="3" y="40">{xml_properties(heat=1.5, n=2)}</object>',
        '<object id="4" width="30" height="9"><text color="#ffffff">Ça\nva</text></object>',
    )
    return xml_map(
        '<imagelayer name="Sky" repeatx="1">'
        '<image source="sheet.png" trans="ff00ff"/></imagelayer>',
        xml_layer("Décor du bas", ROWS, data=data),
        f'<group opacity="0.5">{xml_layer("walls", digits("0200 0200 0000"))}{walls}</group>',
        things,
        tilesets='<tileset firstgid="1" source="sheet.tsx"/>',
    )


def _json():
    chunk = {"x": -1, "y": 0, "width": 4, "height": 3, "data": packed(ROWS, "zstd")}
    floor = {"type": "tilelayer", "name": "Décor du bas", "chunks": [chunk]}
    properties = [
        {"name": "opens", "type": "object", "value": 2},
        {"name": "keys", "type": "list", "value": [{"type": "color", "value": "#ff0000"}]},
    ]
    objects = [
        {"id": 1, "template": "fire.tx", "x": 3, "y": 40, "properties": properties},
        {"id": 2, "x": 40, "y": 4, "polyline": [{"x": 0, "y": 0}, {"x": 5, "y": 20}]},
        {"id": 3, "gid": 2, "x": 32, "y": 48, "width": 8, "height": 8, "rotation": 45},
    ]
    return json_map(
        floor | {"encoding": "base64", "compression": "zstd"},
        json_layer("walls", digits("0200 0200 0000")),
        {"type": "objectgroup", "name": "walls", "objects": objects},
        infinite=True,
    )
