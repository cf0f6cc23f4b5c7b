"""What a frame costs, OpenGL's own work included. Run it where screenshots work."""

import contextlib
import itertools
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from ecs_keep import World
from ecs_keep.components import Camera, NavAgent, Sprite, Tile, TileLayer, TileMap
from ecs_keep.render.interpolation import Poses, remember
from ecs_keep.render.renderer import Renderer
from ecs_keep.scenes import find_scene
from tests.benchmarks.harness import Result, race

SIZE = (1280, 720)


@contextlib.contextmanager
def hidden_window():
    """One of arcade's own, since its sprites draw in no other. Gives our `Gpu` on it."""
    headless = sys.platform == "linux" and not os.environ.get("DISPLAY")
    with mock.patch.dict(os.environ, {"ARCADE_HEADLESS": "1"} if headless else {}):
        import arcade

    from ecs_keep.render.gpu import Gpu

    with contextlib.closing(arcade.Window(*SIZE, visible=False, antialiasing=False)) as window:
        yield Gpu(window.ctx)


def frame_of(world, gpu):
    """Draws a frame half-way between two steps, as a window does."""
    transforms = world._store.transforms
    before = remember(transforms)

    def draw():
        poses = Poses(transforms, before, 0.5)
        world._state.resource(Renderer).paint(gpu, gpu.begin(SIZE, offscreen=True), poses)
        gpu.wait()

    draw()
    return draw


def arcade_frame_of(places, side, ground, gpu):
    """The same with arcade's own sprites: a still list of tiles, and a list that is moved."""
    import arcade

    def sprites(places, side):
        texture = arcade.Texture(Image.new("RGBA", (8, 8), "tan"))
        made = arcade.SpriteList()
        made.extend(arcade.Sprite(texture, side / 8, x, y) for x, y in places)
        return made

    cells = itertools.product(*(np.arange(ground / 2, length, ground) for length in SIZE))
    tiles, movers = sprites(cells, ground), sprites(places, side)
    frames = itertools.count()

    def draw():
        gpu.clear(gpu.begin(SIZE, offscreen=True), (0, 0, 0))
        shift = next(frames) % 2
        for sprite, (x, y) in zip(movers, places, strict=True):
            sprite.position = x + shift, y
        tiles.draw(pixelated=True)
        movers.draw(pixelated=True)
        gpu.wait()

    draw()
    return draw


def level(folder, side, camera):
    world = World(assets=folder)
    tiles = np.random.default_rng(0).integers(0, 4, (side, side))
    tileset = [Tile(texture="sheet.png", crop=(16 * number, 0, 16, 16)) for number in range(4)]
    world.spawn("level", TileMap(layers=[TileLayer(tiles=tiles)], tileset=tileset))
    if camera:
        world.spawn("camera", Camera(), position=(side * 8, side * 8))
    return world


def swarm(folder, gpu):
    world = level(folder, 128, camera=True)
    places = (np.random.default_rng(0).random((10_000, 2)) * SIZE).tolist()
    for x, y in places:
        sprite = Sprite(texture="sheet.png", crop=(0, 0, 8, 8), size=(4, 4))
        world.spawn("mote", sprite, position=(704 + x / 2, 844 + y / 2))
    ours, theirs = race(frame_of(world, gpu), arcade_frame_of(places, 8, 32, gpu))
    against = "arcade's SpriteList, moved by `position`, unsorted"
    return Result("A frame of 10,000 moving sprites", against, ours, theirs, at_least=1)


def crowd(gpu):
    world = find_scene("crowd").new_world()
    world.step(60)
    draw = frame_of(world, gpu)
    screen = gpu.begin(SIZE, offscreen=True)
    lens = world._state.resource(Renderer).view(screen, Poses(world._store.transforms)).world
    agents = list(world.query(NavAgent))
    places = [lens.to_pixels(node.position) for node, _ in agents]
    side = 2 * lens.scale * np.mean([agent.radius for _, agent in agents])
    ground = next(world.query(TileMap))[1].tile_size * lens.scale
    ours, theirs = race(draw, arcade_frame_of(places, side, ground, gpu))
    yield Result(
        "A frame of `crowd`", "arcade's SpriteList, the ground and people, unsorted", ours, theirs
    )

    # What is left for the processor on a machine with a graphics card.
    no_gpu = mock.Mock(begin=gpu.begin, draw=lambda *_: None, clear=lambda *_: None)
    ours = sum(race(frame_of(world, no_gpu), world.step, rounds=31))
    work = "A step and a frame of `crowd`, but for OpenGL's part"
    yield Result(work, "a sixtieth of a second", ours, world.dt, at_most=1)


def measure(options):
    with tempfile.TemporaryDirectory() as folder, hidden_window() as gpu:
        noise = np.random.default_rng(0).integers(0, 256, (16, 64, 3), np.uint8)
        Image.fromarray(noise).save(Path(folder) / "sheet.png")
        for camera, how in ((True, "through a camera"), (False, "all in view")):
            large, small = (frame_of(level(folder, side, camera), gpu) for side in (1024, 128))
            work = f"A frame of a 1,024 by 1,024 level, {how}"
            yield Result(work, "128 by 128", *race(large, small, rounds=31), at_most=1.1)
        yield swarm(folder, gpu)
        yield from crowd(gpu)
