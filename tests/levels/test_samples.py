"""Levels that other people drew."""

import base64
import collections
import json
import struct

import pytest
from PIL import Image

from ecs_keep import LoadError, World, load_ldtk, load_tiled
from ecs_keep.components import NavAgent, Properties, TileMap
from ecs_keep.verbs import walk_to
from tests.levels.pictures import blank, cut, difference, draw_ldtk, lay, shot

TOP_DOWN = "ldtk/official/Typical_TopDown_example.ldtk"


@pytest.fixture
def levels(shared_data):
    return shared_data / "levels"


def read(path):
    return json.loads(path.read_text("utf-8"))


def tiles_on(layers):
    return [tile for layer in layers for row in layer.tiles for tile in row if tile is not None]


def test_ldtk_counts(levels):
    for name, facts in read(levels / "counts.json")["ldtk"].items():
        if facts["version"].startswith("0."):
            with pytest.raises(LoadError, match=r"LDtk before 1\.0"):
                load_ldtk(World(), levels / name)
            continue
        for level in facts["levels"]:
            world = World()
            root = load_ldtk(world, levels / name, level["identifier"])
            assert list(root[Properties].size) == level["px_size"]
            grids = {layer["name"]: layer for layer in level["intgrid_layers"]}
            for layer in grids.values():
                values = root.find(layer["name"])[TileMap].layers[0]
                counts = {int(n): each["count"] for n, each in layer["values"].items() if n != "0"}
                assert collections.Counter(tiles_on([values])) == counts
                assert [values.tiles.width, values.tiles.height] == layer["cells"]
            for layer, count in level["drawn_tiles_per_layer"].items():
                assert len(tiles_on(root.find(layer)[TileMap].layers[layer in grids :])) == count
            assert {kind: len(world.group(kind)) for kind in level["entities"]} == level["entities"]


def test_tiled_counts(levels):
    for name, facts in read(levels / "counts.json")["tiled"].items():
        world = World()
        if facts["orientation"] != "orthogonal":
            with pytest.raises(LoadError, match=facts["orientation"]):
                load_tiled(world, levels / name)
            continue
        root = load_tiled(world, levels / name)
        for layer in facts["tile_layers"]:
            tile_map = root.find(layer["name"])[TileMap]
            looks = [tile_map.tileset[tile] for tile in tiles_on(tile_map.layers)]
            assert len(looks) == layer["non_empty"]
            assert (
                sum(one.flip_x or one.flip_y or one.transpose for one in looks) == layer["flipped"]
            )
        for layer in facts["object_layers"]:
            assert len(root.find(layer["name"].split("/")[-1]).children) == layer["objects"]
        assert world.nav_map(root).cell_count == facts["size"][0] * facts["size"][1]
        assert world.problems() == []


def walk(world, root, start, goal):
    """Every place on the way."""
    walker = world.spawn("walker", NavAgent(speed=300, arrive_distance=0), position=start)
    walk_to(walker, goal)
    places = []
    while walker[NavAgent].moving and world.steps < 1000:
        world.step()
        places.append(walker.position)
    assert walker[NavAgent].outcome == "arrived"
    assert places[-1] == pytest.approx(goal)
    return places


def test_an_agent_crosses_the_top_down_sample(world, levels):
    root = load_ldtk(world, levels / TOP_DOWN, solid=["walls"])
    assert world.nav_map(root).blocked_count == 200
    start, goal = world.find("Player").position, world.group("Item")[1].position
    assert world.raycast(start, goal) is not None
    layers = read(levels / TOP_DOWN)["levels"][0]["layerInstances"]
    (cells,) = (layer["intGridCsv"] for layer in layers if layer["__type"] == "IntGrid")
    places = walk(world, root, start, goal)
    assert not any(cells[int(y // 16) * 32 + int(x // 16)] for x, y in places)


@pytest.mark.parametrize("name", ["desert.tmx", "desert.tmj", "desert-infinite.tmx"])
def test_an_agent_crosses_the_desert(world, levels, name):
    root = load_tiled(world, levels / "tiled/official" / name)
    assert len(walk(world, root, (16, 16), (1264, 1264))) == 353  # The diagonal at 5 a step.


def test_the_top_down_sample_is_drawn_exactly(world, levels, opengl):
    load_ldtk(world, levels / TOP_DOWN)
    sheet = Image.open(levels / "ldtk/official/atlas/TopDown_by_deepnight.png").convert("RGBA")
    expected = draw_ldtk(read(levels / TOP_DOWN)["levels"][0], sheet, {1: 16})
    assert difference(shot(world, expected.size), expected) <= 1


def test_the_desert_is_drawn_exactly(world, levels, opengl):
    folder = levels / "tiled/official"
    load_tiled(world, folder / "desert.tmj")
    sheet = Image.open(folder / "tmw_desert_spacing.png").convert("RGBA")
    expected = blank((1280, 1280))
    data = base64.b64decode(read(folder / "desert.tmj")["layers"][0]["data"])
    for index, (gid,) in enumerate(struct.iter_unpack("<I", data)):
        row, column = divmod(gid - 1, 8)
        tile = cut(sheet, 1 + column * 33, 1 + row * 33, 32, 32)
        lay(expected, tile, index % 40 * 32, index // 40 * 32)
    assert difference(shot(world, expected.size), expected) == 0
