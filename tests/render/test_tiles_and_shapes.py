import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_keep import World, screenshot
from ecs_keep.components import Camera, Edge, Sprite, SpriteShape, Tile, TileLayer, TileMap
from ecs_keep.verbs import set_tile
from tests.effort import ROUNDS
from tests.render.pixels import BLUE, GREEN, RED, WHITE, box_of, centers, picture, sketch, where

pytestmark = pytest.mark.usefixtures("opengl")


def tile_map(rows, *tileset, tile_size=4, **layer):
    layers = [TileLayer(name="ground", tiles=rows, **layer)]
    return TileMap(tile_size=tile_size, layers=layers, tileset=tileset)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "RRGG RRGG BBYY BBYY"),
        ({"flip_x": True}, "GGRR GGRR YYBB YYBB"),
        ({"flip_y": True}, "BBYY BBYY RRGG RRGG"),
        ({"transpose": True}, "RRBB RRBB GGYY GGYY"),
        ({"transpose": True, "flip_x": True}, "BBRR BBRR YYGG YYGG"),
        ({"size": (2, 2), "offset": (1, 2)}, ".... .... .RG. .BY."),
        ({"crop": (0, 1, 2, 1), "color": GREEN}, "..GG ..GG ..GG ..GG"),
        ({"color_key": RED}, "..GG ..GG BBYY BBYY"),
        ({"atlas_region": "lost", "color": BLUE}, "BBBB BBBB BBBB BBBB"),
    ],
)
def test_tile_fields(world, fields, expected):
    world.spawn("map", tile_map([[0]], Tile(texture="quarters.png", **fields)))
    assert sketch(world, 4, 4) == expected


def test_layers_are_tinted_hidden_and_ordered_among_sprites(world):
    layers = [
        TileLayer(tiles=[[0, 0, 0, 0]], color=RED),
        TileLayer(tiles=[[None, 0, None, None]], color=GREEN),
        TileLayer(tiles=[[0, 0, 0, 0]], visible=False),
    ]
    world.spawn("over", Sprite(size=(4, 4), anchor=(0, 0), color=BLUE), position=(8, 0))
    world.spawn("map", TileMap(tile_size=4, layers=layers, tileset=[Tile()]))
    world.spawn("under", Sprite(size=(5, 4), anchor=(0, 0), sort_layer=-4), position=(12, 0))
    assert sketch(world, 18, 1) == "RRRRGGGGBBBBRRRRW."


def test_a_large_tile_shows_from_a_cell_out_of_view(world):
    world.spawn("map", tile_map([[0, None, None]], Tile(size=(14, 4))), position=(-12, 0))
    assert sketch(world, 3, 1) == "WW."


def test_tiles_change_and_animate(world):
    tileset = Tile(frames=[(1, 0.1), (2, 0.2)]), Tile(color=RED), Tile(color=GREEN)
    node, seen = world.spawn("map", tile_map([[0, None]], *tileset)), ""
    for steps in (0, 5, 1, 11, 1):
        world.step(steps)
        seen += sketch(world, 1, 1)
    set_tile(node, "ground", 1, 0, 2)
    assert (seen, sketch(world, 5, 1)) == ("RRGGR", "RRRRG")


def test_numbers_past_the_tileset_are_flat_colours(world):
    world.spawn("map", tile_map([[1, 2, 2**31 - 1]], Tile()))
    assert len({(0, 0, 0), *map(tuple, picture(world, (12, 4)).reshape(-1, 3).tolist())}) == 4


@settings(max_examples=15 * ROUNDS)
@given(st.floats(0.05, 9), st.floats(-30, 30), st.sampled_from([0, 0.3]), st.booleans())
def test_there_are_no_seams(zoom, shift, turn, snap):
    world = World()
    glass = Tile(color=(200, 200, 200, 128))  # So that an overlap shows as well as a gap.
    node = world.spawn("map", tile_map(np.zeros((300, 300), int), glass, tile_size=16))
    node.position, node.rotation = (1e6, -1e6), turn
    camera = Camera(scaling="letterbox", width=67, extent=67, zoom=zoom, pixel_snap=snap)
    world.spawn("camera", camera, position=(2400 + shift, 2400 - shift), parent=node)
    assert len(screenshot(world, (101, 101)).getcolors()) == 1


def test_a_level_far_out_shows_each_tile_as_its_mean_colour(world):
    rows = np.full((1024, 1024), -1)
    rows[:512, 512:] = 0
    world.spawn("map", tile_map(rows, Tile(texture="quarters.png"), tile_size=16))
    assert box_of(where(screenshot(world, (200, 200)), (128, 128, 64))) == pytest.approx(
        (100, 0, 200, 100), abs=2
    )


SQUARE = [(16, 16), (48, 16), (48, 48), (16, 48)]


def band(points, closed=True, **edge):
    world = World()
    world.spawn("shape", SpriteShape(points=points, closed=closed, edges=[Edge(**edge)]))
    return where(picture(world), WHITE)


@pytest.mark.parametrize("points", [SQUARE, SQUARE[::-1]])
@pytest.mark.parametrize("offset", [0, 2, 4])
def test_a_band_lies_inside_by_its_offset_whichever_way_round(points, offset):
    expected = np.zeros((64, 64), bool)
    expected[16 - offset : 48 + offset, 16 - offset : 48 + offset] = True
    expected[20 - offset : 44 + offset, 20 - offset : 44 + offset] = False
    assert (band(points, size=(8, 4), offset=offset) == expected).all()


@pytest.mark.parametrize(
    ("facings", "box"),
    [
        ((225, 315), (16, 16, 48, 20)),
        ((315, 45), (44, 16, 48, 48)),
        ((-270, -270), (16, 44, 48, 48)),
    ],
)
def test_an_edge_covers_the_sides_that_face_its_way(facings, box):
    drawn = band(SQUARE, size=(8, 4), from_degrees=facings[0], to_degrees=facings[1])
    assert box_of(drawn) == pytest.approx(box, abs=1)


def test_a_picture_repeats_along_a_band(world):
    edge = Edge(size=(2, 2), texture="quarters.png")
    world.spawn("shape", SpriteShape(points=[(0, 0), (3, 0), (3, 0), (5, 0)], edges=[edge]))
    assert sketch(world, 6, 2) == "RGRGR. BYBYB."


@settings(max_examples=20 * ROUNDS)
@given(st.lists(st.tuples(*[st.integers(8, 56)] * 2), min_size=3, max_size=6, unique=True))
def test_bands_have_no_cracks(points):
    """All that is beside a side, and well within half the depth of it, is covered."""
    drawn = band(points, size=(5, 6), offset=3)
    xs, ys = centers((64, 64))
    for (x0, y0), (x1, y1) in itertools.pairwise([*points, points[0]]):
        length = math.dist((x0, y0), (x1, y1))
        along = ((xs - x0) * (x1 - x0) + (ys - y0) * (y1 - y0)) / length
        across = ((xs - x0) * (y1 - y0) - (ys - y0) * (x1 - x0)) / length
        assert drawn[(along > 0.1) & (along < length - 0.1) & (abs(across) < 2.9)].all()


def test_a_smooth_band_neither_cracks_nor_overlaps(world):
    edge = Edge(size=(16, 6), offset=3, color=(255, 255, 255, 128))
    world.spawn("shape", SpriteShape(points=SQUARE, closed=True, smooth=True, edges=[edge]))
    pixels, (xs, ys) = picture(world, scale=4), centers((64, 64), 4)
    assert set(np.unique(pixels)) == {0, 128}
    assert pixels[abs(np.hypot(xs - 32, ys - 32) - 21.3) < 1].all()
