"""Levels look as they do in their editors, pixel for pixel."""

import itertools
import random

import pytest
from PIL import Image

from tests.levels.makers import (
    FLIP_X,
    FLIP_Y,
    SHEET,
    TRANSPOSE,
    digits,
    int_grid,
    ldtk_layer,
    ldtk_level,
    ldtk_project,
    ldtk_tile,
    noise,
    xml_layer,
    xml_map,
    xml_objects,
)
from tests.levels.pictures import FLIPS, blank, cut, difference, draw_ldtk, lay, shot

pytestmark = pytest.mark.usefixtures("opengl")

TURNS = {TRANSPOSE: Image.Transpose.TRANSPOSE, FLIP_X: FLIPS[0], FLIP_Y: FLIPS[1]}
COLLECTION = """<tileset firstgid="1" tilewidth="24" tileheight="40"><tileoffset x="3" y="-2"/>
 <tile id="4"><image source="tree.png" width="24" height="40"/></tile></tileset>"""


@pytest.mark.parametrize("seed", range(4))
def test_ldtk_tiles_stacked_flipped_faded_oversized_and_off_the_grid(world, ldtk, sheet, seed):
    luck = random.Random(seed)

    def scatter(count, step):
        return [
            ldtk_tile(
                [luck.randrange(-step, 128, step), luck.randrange(-step, 96, step)],
                [luck.randrange(3) * 16, luck.randrange(3) * 16],
                luck.randrange(4),
                luck.choice([1, 1, 0.6]),
            )
            for _ in range(count)
        ]

    level = ldtk_level(
        ldtk_layer("Big", "AutoLayer", (8, 6), tileset=8, autoLayerTiles=scatter(6, 16)),
        ldtk_layer(
            "Loose", "AutoLayer", (8, 6), 16, (3, -5), 0.8, 7, autoLayerTiles=scatter(40, 1)
        ),
        ldtk_layer("Floor", "Tiles", (8, 6), tileset=7, gridTiles=scatter(80, 16)),
        size=(128, 96),
    )
    ldtk(project=ldtk_project(level))
    assert difference(shot(world, (128, 96)), draw_ldtk(level, sheet, {7: 16, 8: 32})) <= 3


def test_an_int_grid_shows_its_colours_over_the_background(world, ldtk):
    ldtk(int_grid("Ground", digits("1203")))
    picture = shot(world, (64, 48)).convert("RGB")
    found = [picture.getpixel((x, 8)) for x in (8, 24, 40, 56)]
    assert found == [(255, 0, 0), (0, 255, 0), (16, 32, 48), (0, 0, 255)]


def test_a_large_ldtk_tile_hangs_from_the_layers_pivot(world, ldtk, sheet):
    layer = ldtk_layer("Trees", "Tiles", tileset=8, gridTiles=[ldtk_tile([16, 32], [0, 0])])
    project = ldtk_project(ldtk_level(layer))
    pivoted = {"uid": 2, "identifier": "Trees", "tilePivotX": 0.5, "tilePivotY": 1}
    project["defs"]["layers"].append(pivoted)
    ldtk(project=project)
    expected = blank((64, 48), "#102030")
    lay(expected, cut(sheet, 0, 0, 32, 32), 8, 16)
    assert difference(shot(world, (64, 48)), expected) == 0


def test_an_ldtk_background_picture(world, ldtk, sheet):
    place = {"topLeftPx": [8, 4], "scale": [2, 2], "cropRect": [10, 20, 16, 12]}
    ldtk(project=ldtk_project(ldtk_level(bgRelPath="sheet.png") | {"__bgPos": place}))
    expected = blank((64, 48), "#102030")
    lay(expected, cut(sheet, 10, 20, 16, 12).resize((32, 24), Image.Resampling.NEAREST), 8, 4)
    assert difference(shot(world, (64, 48)), expected) == 0


@pytest.mark.parametrize("cell", [(16, 16), (20, 10)])
def test_tall_tiled_tiles_in_all_eight_turns(world, tiled, tmp_path, cell):
    tree = noise(tmp_path / "tree.png", (24, 40), seed=1)
    turns = [list(itertools.compress(TURNS, on)) for on in itertools.product((0, 1), repeat=3)]
    rows = [[0] * 8] * 4 + [[5 + sum(bits) for bits in turns]]
    sizes = {"tilewidth": cell[0], "tileheight": cell[1]}
    tiled(xml_map(xml_layer("Trees", rows), size=(8, 5), tilesets=COLLECTION, **sizes))
    expected = blank((192, 80))
    for column, bits in enumerate(turns):
        top = 5 * cell[1] - (24 if TRANSPOSE in bits else 40)
        lay(expected, tree, column * cell[0] + 3, top - 2, [TURNS[bit] for bit in bits])
    assert difference(shot(world, (192, 80)), expected) == 0


def test_an_animated_tile_keeps_its_flip(world, tiled, sheet):
    frames = '<frame tileid="4" duration="100"/><frame tileid="5" duration="200"/>'
    tile = f'<tile id="3"><animation>{frames}</animation></tile></tileset>'
    tiled(xml_map(xml_layer("Water", [[4 + FLIP_X]]), tilesets=SHEET.replace("</tileset>", tile)))
    for x in 0, 16, 16, 0:
        expected = cut(sheet, x, 16).transpose(FLIPS[0])
        assert difference(shot(world, (16, 16)), expected) == 0
        world.step(7)


@pytest.mark.parametrize(("degrees", "corner"), [(0, (64, 80)), (90, (64, 96))])
def test_a_turned_tile_object_is_drawn_where_tiled_shows_it(world, tiled, sheet, degrees, corner):
    crate = f'<object gid="1" x="64" y="96" width="32" height="16" rotation="{degrees}"/>'
    tiled(xml_map(xml_objects(crate)))
    expected, stretched = (
        blank((128, 160)),
        cut(sheet, 0, 0).resize((32, 16), Image.Resampling.NEAREST),
    )
    lay(expected, stretched.rotate(-degrees, expand=True), *corner)
    assert difference(shot(world, (128, 160)), expected) == 0


@pytest.mark.parametrize("order", ["topdown", "index"])
def test_objects_and_layers_overlap_in_the_editors_order(world, tiled, sheet, order):
    luck = random.Random(0)
    boxes = [
        (luck.randrange(4), luck.randrange(32), luck.randrange(16, 64), luck.choice([16, 32, 48]))
        for _ in range(30)
    ]
    objects = [
        f'<object gid="{n + 1}" x="{x}" y="{y}" width="16" height="{tall}"/>'
        for n, x, y, tall in boxes
    ]
    tiled(xml_map(xml_objects(*objects, draworder=order), xml_layer("Roof", digits("00 05"))))
    expected = blank((48, 64))
    for n, x, y, tall in sorted(boxes, key=lambda box: box[2] if order == "topdown" else 0):
        lay(
            expected,
            cut(sheet, n * 16, 0).resize((16, tall), Image.Resampling.NEAREST),
            x,
            y - tall,
        )
    lay(expected, cut(sheet, 0, 16), 16, 16)
    assert difference(shot(world, (48, 64)), expected) == 0


def test_a_repeating_image_layer_with_a_see_through_colour(world, tiled, tmp_path):
    cloud = noise(tmp_path / "cloud.png", (10, 6))
    key = bytes(cloud.getpixel((2, 3))[:3]).hex()
    layer = f"""<imagelayer name="Sky" offsetx="23" offsety="5" repeatx="1">
        <image source="cloud.png" trans="{key}"/></imagelayer>"""
    tiled(xml_map(layer, backgroundcolor="#204060"))
    cloud.putpixel((2, 3), (0, 0, 0, 0))
    expected = blank((64, 48), "#204060")
    for x in range(-7, 64, 10):
        lay(expected, cloud, x, 5)
    assert difference(shot(world, (64, 48)), expected) == 0
