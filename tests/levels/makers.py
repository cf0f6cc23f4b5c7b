"""Writes small levels in each editor's format."""

import base64
import gzip
import json
import zlib

import numpy as np
import zstandard
from PIL import Image

from ecs_keep.components import TileMap

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29

SHEET = """<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="16"
 columns="4"><image source="sheet.png" width="64" height="64"/>
 <tile id="1"><properties><property name="Blocks" type="bool" value="true"/></properties></tile>
 <tile id="2"><properties><property name="Blocks" type="bool" value="false"/>
  <property name="mud" type="bool" value="true"/></properties></tile>
</tileset>"""


def noise(path, size=(64, 64), seed=0):
    """A picture in which no part looks like another, however it is turned."""
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return Image.fromarray(pixels).convert("RGBA")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def digits(text):
    """A grid from words of digits, a word to a row."""
    return [[int(digit) for digit in word] for word in text.split()]


def attributes(values):
    return " ".join(f'{name}="{value}"' for name, value in values.items())


def packed(rows, compression=""):
    return base64.b64encode(PACKERS[compression](np.array(rows, "<u4").tobytes())).decode()


def csv(rows):
    return ",\n".join(",".join(map(str, row)) for row in rows)


def xml_layer(name, rows, inside="", data=None, **values):
    values = {"name": name, "width": len(rows[0]), "height": len(rows)} | values
    data = data or f'<data encoding="csv">\n{csv(rows)}\n</data>'
    return f"<layer {attributes(values)}>{inside}{data}</layer>"


def xml_objects(*objects, name="things", **values):
    return f'<objectgroup name="{name}" {attributes(values)}>{"".join(objects)}</objectgroup>'


def xml_properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    each = [
        f'<property name="{name}" type="{kinds[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    ]
    return f"<properties>{''.join(each)}</properties>"


def xml_map(*parts, size=(4, 3), tilesets=SHEET, **values):
    values = {
        "version": "1.10",
        "orientation": "orthogonal",
        "width": size[0],
        "height": size[1],
        "tilewidth": 16,
        "tileheight": 16,
    } | values
    head = '<?xml version="1.0" encoding="UTF-8"?>'
    return f"{head}\n<map {attributes(values)}>\n{tilesets}\n{''.join(parts)}\n</map>\n"


def json_layer(name, rows, **values):
    cells = [cell for row in rows for cell in row]
    size = {"width": len(rows[0]), "height": len(rows)}
    return {"type": "tilelayer", "name": name, "data": cells, **size} | values


def json_map(*layers, size=(4, 3), **values):
    sheet = {
        "firstgid": 1,
        "name": "sheet",
        "image": "sheet.png",
        "imagewidth": 64,
        "imageheight": 64,
        "tilewidth": 16,
        "tileheight": 16,
        "tiles": [{"id": 1, "properties": [{"name": "Blocks", "type": "bool", "value": True}]}],
    }
    return {
        "type": "map",
        "version": "1.10",
        "orientation": "orthogonal",
        "width": size[0],
        "height": size[1],
        "tilewidth": 16,
        "tileheight": 16,
        "tilesets": [sheet],
        "layers": list(layers),
    } | values


def ldtk_layer(name, kind, size=(4, 3), grid=16, offset=(0, 0), opacity=1, tileset=None, **values):
    return {
        "__identifier": name,
        "__type": kind,
        "__cWid": size[0],
        "__cHei": size[1],
        "__gridSize": grid,
        "__opacity": opacity,
        "__pxTotalOffsetX": offset[0],
        "__pxTotalOffsetY": offset[1],
        "__tilesetDefUid": tileset,
        "layerDefUid": 1 if kind == "IntGrid" else 2,
        "visible": True,
        "intGridCsv": [],
    } | values


def int_grid(name, rows, **values):
    cells = [cell for row in rows for cell in row]
    return ldtk_layer(name, "IntGrid", (len(rows[0]), len(rows)), intGridCsv=cells, **values)


def ldtk_tile(px, src, flips=0, alpha=1):
    return {"px": px, "src": src, "f": flips, "a": alpha}


def ldtk_entity(name, px, size=(16, 16), pivot=(0, 0), fields=(), **values):
    listed = [{"__identifier": key, "__type": kind, "__value": v} for key, kind, v in fields]
    return {
        "__identifier": name,
        "__pivot": pivot,
        "px": px,
        "width": size[0],
        "height": size[1],
        "iid": f"{name}-{px[0]}-{px[1]}",
        "fieldInstances": listed,
    } | values


def ldtk_entities(*entities, **values):
    return ldtk_layer("Things", "Entities", entityInstances=list(entities), **values)


def ldtk_level(*layers, name="Yard", size=(64, 48), **values):
    """The topmost layer comes first."""
    return {
        "identifier": name,
        "iid": f"iid-{name}",
        "pxWid": size[0],
        "pxHei": size[1],
        "__bgColor": "#102030",
        "layerInstances": list(layers),
    } | values


def ldtk_project(*levels, **values):
    kinds = [
        {"value": 1, "identifier": "walls", "color": "#FF0000"},
        {"value": 2, "identifier": "mud", "color": "#00FF00"},
        {"value": 3, "identifier": None, "color": "#0000FF"},
    ]
    defs = {
        "layers": [{"uid": 1, "identifier": "Ground", "intGridValues": kinds}],
        "entities": [],
        "tilesets": [
            {"uid": 7, "tileGridSize": 16, "relPath": "sheet.png"},
            {"uid": 8, "tileGridSize": 32, "relPath": "sheet.png"},
            {"uid": 9, "tileGridSize": 16, "relPath": None, "embedAtlas": "LdtkIcons"},
        ],
    }
    return {"jsonVersion": "1.5.3", "defs": defs, "levels": list(levels), "worlds": []} | values


def crops(node, layer=0):
    """Where in its picture each cell of a layer is cut from."""
    tile_map = node[TileMap]
    return [
        [None if tile is None else tile_map.tileset[tile].crop[:2] for tile in row]
        for row in tile_map.layers[layer].tiles
    ]


def blocked(world, root, columns, rows, cell=(16, 16), corner=(0, 0)):
    """The level's map as words of digits, 1 where nobody can stand."""
    nav_map = world.nav_map(root)
    assert nav_map.cell_count == columns * rows
    xs = [corner[0] + (column + 0.5) * cell[0] for column in range(columns)]
    ys = [corner[1] + (row + 0.5) * cell[1] for row in range(rows)]
    return " ".join("".join("01"[not nav_map.is_walkable((x, y))] for x in xs) for y in ys)
