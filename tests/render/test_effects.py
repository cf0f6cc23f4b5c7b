"""Particles, shakes, fades and the order of drawing, read off pictures."""

import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ecs_keep import KeepError, screenshot
from ecs_keep.components import Camera, Label, Particles, Sprite, Tile, TileLayer, TileMap
from ecs_keep.verbs import fade_to, shake
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.listening import listen
from tests.render.pixels import BLACK, BLUE, GREEN, RED, WHITE, box_of, picture, sketch, where
from tests.window.player import Seat

pytestmark = pytest.mark.usefixtures("opengl")


def one_speck(**fields):
    return Particles(**{"burst": 1, "variation": 0, "spread": 0, "speed": 0} | fields)


class TestParticles:
    @pytest.mark.parametrize(
        ("fields", "turn", "place"),
        [
            ({"speed": 20}, 0, (42, 32)),
            ({"speed": 20, "direction": math.pi / 4}, math.pi / 4, (32, 42)),
            ({"gravity": (-80, 160)}, 0, (22, 52)),
            ({"speed": 40 * math.log(4), "drag": math.log(4)}, 0, (52, 32)),
        ],
    )
    def test_one_flies_by_the_laws_of_motion(self, world, fields, turn, place):
        node = world.spawn("a", one_speck(**fields), position=(32, 32), rotation=turn)
        world.step()
        node.position = (0, 0)
        world.step(30)
        x, y = place
        assert box_of(where(picture(world), WHITE)) == (x - 1, y - 1, x + 1, y + 1)

    def test_colour_and_size_blend_over_a_life(self, world):
        speck = one_speck(colors=[RED, GREEN, (0, 0, 0, 0)], sizes=[0, 16])
        world.spawn("a", speck, position=(32, 32))
        world.step()
        for color, side in [((128, 128, 0), 4), (GREEN, 8), ((0, 128, 0), 12), (BLACK, 0)]:
            world.step(15)
            pixels = picture(world)
            assert pixels[32, 32] == pytest.approx(color, abs=1)
            assert pixels.any(axis=2).sum() == side * side

    def test_they_fill_their_fan_and_their_area_evenly(self, world):
        fan = Particles(burst=9000, speed=60, variation=1, lifetime=999, spread=math.pi, sizes=[1])
        node = world.spawn("fan", fan, position=(32, 32))
        world.step(31)
        assert box_of(where(picture(world), WHITE)) == pytest.approx((32, 2, 62, 62), abs=1)
        world.change_scene(lambda world: None)
        node = world.spawn("rain", one_speck(burst=4000, area=(20, 10), sizes=[1]))
        node.position = 32, 32
        world.step()
        assert where(picture(world), WHITE)[27:37, 22:42].all()

    def test_they_take_a_picture_and_a_layer_and_can_add_light(self, world):
        world.spawn("a", one_speck(texture="quarters.png", sort_layer=1), position=(1, 1))
        world.spawn("b", one_speck(colors=[RED], blend="add", sort_layer=1), position=(3, 1))
        world.spawn("c", one_speck(), position=(5, 1))
        world.spawn("floor", Sprite(size=(12, 99), color=GREEN, sort_layer=1), position=(0, 9))
        world.step()
        assert sketch(world, 6, 2) == "RGYYGG BYYYGG"

    def test_a_restored_world_looks_the_same(self, world):
        world.spawn("a", Particles(rate=200), position=(32, 32))
        world.step(40)
        before = picture(world)
        world.save("a.world")
        world.restore("a.world")
        assert before.any() and (picture(world) == before).all()


class TestCamera:
    @pytest.mark.parametrize("size", [(640, 360), (641, 361), (333, 217)])
    @pytest.mark.parametrize("rig", ["own", "child", "above", "copied"])
    def test_whoever_it_follows_stands_still(self, world, size, rig):
        hero = world.spawn("hero", Sprite(size=(7, 7), color=RED))
        if rig != "copied":
            world.spawn("hat", Sprite(size=(8, 8), color=BLUE), position=(0.3, -9.5), parent=hero)
        camera = Camera(extent=360, scaling="letterbox" if size[0] < 640 else "pixels")
        if rig == "own":
            hero.add(camera)
        else:
            node = world.spawn("camera", camera, parent=None if rig == "copied" else hero)
            node.position = (0.4, -20) if rig == "above" else (0, 0)
        seen = set()
        for step in range(8):
            hero.position = step * 31 / 60, step * -0.13
            if rig == "copied":
                node.position = hero.position
            seen.add(screenshot(world, size).tobytes())
        assert len(seen) == 1

    def test_a_smooth_one_glides_between_steps(self, world):
        world.spawn("post", Sprite(size=(4, 4), color=RED))
        node = world.spawn("camera", Camera(extent=64, smoothing=1 / 60))
        game = GameScreen(Session(world))
        seat = Seat(game, (64, 64))
        node.position = (16, 0)
        lefts = []
        for seconds in (1 / 60, 1 / 240, 1 / 240):
            game.update(seconds)
            lefts.append(box_of(where(seat.picture(), RED))[0])
        assert lefts == [30, 28, 26]

    def test_a_shake_moves_the_world_alone_and_dies_away(self, world):
        post = world.spawn("post", Sprite(size=(2, 2), color=RED), position=(33, 33))
        world.spawn("hud", Sprite(size=(2, 2), color=BLUE, screen=True), position=(1, 1))
        shake(post, 10, 0.2)
        shake(post, 1, 5)
        throws = []
        for _ in range(14):
            world.step()
            pixels = picture(world)
            throws.append(max(abs(edge - 32) for edge in box_of(where(pixels, RED))[:2]))
            assert box_of(where(pixels, BLUE)) == (0, 0, 2, 2)
        assert 5 < max(throws[:6]) <= 10 and 0 < max(throws[6:]) < 5 and throws[-3:] == [0] * 3


class TestFades:
    def shade(self, world):
        return screenshot(world, (8, 8)).getpixel((4, 4))[0]

    def white(self, world):
        return world.spawn("all", Sprite(size=(999, 999), screen=True))

    def test_it_covers_all_says_so_and_lifts_over_the_next_scene(self, world):
        node = self.white(world)
        heard = listen(node, "fade:ended")
        fade_to(node, BLACK, 1)
        world.step(30)
        world.save("a.world")
        world.restore("a.world")
        assert self.shade(world) == pytest.approx(128, abs=1)
        world.step(60)
        assert (self.shade(world), heard) == (0, [(61, "fade:ended", 0)])
        world.change_scene(self.white)
        world.paused = True
        shades = []
        for _ in range(3):
            shades.append(self.shade(world))
            world.step(30)
        assert shades == pytest.approx([0, 128, 255], abs=1)

    def test_a_script_fades_and_shakes(self, world):
        text = "component A { fn on_create() { fade_to([51, 0, 0], 0.0); shake(2.0, 1.0); } }"
        self.white(world).add(world.compile_script(text).A())
        world.step()
        assert self.shade(world) == 51

    def test_mistakes(self, world):
        with pytest.raises(KeepError, match="fade_to: the color"):
            fade_to(self.white(world), (0, 0), 1)
        with pytest.raises(KeepError, match="shake: the seconds"):
            shake(self.white(world), 1, -1)


class TestOrder:
    def dot(self, world, color, y, parent=None, **fields):
        sprite = Sprite(size=(99, 99), color=color, **fields)
        return world.spawn("dot", sprite, position=(0, y), parent=parent)

    def test_an_offset_moves_the_sorting_and_not_the_picture(self, world):
        back = self.dot(world, RED, 0)
        self.dot(world, BLUE, 5)
        assert sketch(world, 1, 1) == "B"
        back[Sprite].sort_offset = 6
        assert sketch(world, 1, 1) == "R"

    def test_children_sort_as_one_with_their_leader(self, world):
        hero = self.dot(world, RED, 10, sort_children=True)
        hat = self.dot(world, GREEN, -9, hero, sort_children=True)
        assert sketch(world, 1, 1) == "G"
        self.dot(world, WHITE, -9, hat, sort_layer=5)
        world.spawn("name", Label(text="x"), parent=hero, position=(40, 0))
        other = self.dot(world, BLUE, 9)
        assert sketch(world, 1, 1) == "W"
        other.position = (0, 11)
        assert sketch(world, 1, 1) == "B"
        hat.parent, hat.position = None, (0, 12)
        assert sketch(world, 1, 1) == "W"

    def test_each_row_of_a_layer_can_sort_among_sprites(self, world):
        trees = TileLayer(name="trees", tiles=[[0], [None], [0]], y_sort=True)
        world.spawn("map", TileMap(layers=[trees], tileset=[Tile(color=GREEN)], tile_size=4))
        hero = self.dot(world, RED, 0)
        for y, column in [(3, "GRG"), (4, "RRG"), (11, "RRG"), (12, "RRR")]:
            hero.position = (0, y)
            assert sketch(world, 1, 12)[::8] == column

    def test_a_layer_can_lie_over_sprites(self, world):
        layers = [TileLayer(name="roof", tiles=[[0]], sort_layer=1), TileLayer(tiles=[[1, 1]])]
        tiles = [Tile(color=GREEN), Tile(color=BLUE)]
        world.spawn("map", TileMap(layers=layers, tileset=tiles, tile_size=4))
        self.dot(world, RED, 0)
        assert sketch(world, 8, 1) == "GGGGRRRR"


def test_16_bit_grey_keeps_its_shade_and_its_clear_level(world):
    levels = np.array([[0x4040, 0xFFFF, 0x1234]], np.uint16)
    Image.fromarray(levels).save(world.assets / "grey.png", transparency=0x1234)
    world.spawn("a", Sprite(texture="grey.png", anchor=(0, 0)))
    assert picture(world, (3, 1))[0, :, 0].tolist() == [0x40, 0xFF, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_child_forked_after_a_screenshot_is_told_to_use_spawn():
    program = """
import multiprocessing
from ecs_keep import World, screenshot

def shoot():
    return screenshot(World(), (4, 4)).size

for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(shoot).get(60))
    shoot()
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "(4, 4)\n"
    assert 'Start it with multiprocessing.get_context("spawn").' in run.stderr
