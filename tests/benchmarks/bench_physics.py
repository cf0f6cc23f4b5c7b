"""Bodies and lines of sight on 64 by 64 tiles, against arcade's own and against release 1.0.

Whole steps are timed. In the scripts' row each of 200 scripts asks five times a step. The last row
plays the source of 1.0's `keep` demo, unchanged, with the arrows pressed at random. Release 1.0
runs in a process of its own, in turns with this one.
"""

import importlib
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from ecs_keep import Vec2, World
from ecs_keep.components import CharacterBody, TileMap
from ecs_keep.verbs import can_see
from tests.benchmarks import release
from tests.benchmarks.harness import Result, race

SIDE, TILE, COUNT, STEPS = 64, 16, 200, 20
LOOKOUT = """component Lookout {
    way: Vec2, clear: i32,
    fn loop() {
        let here = position();
        let side = vec2(way.y, -way.x);
        clear = 0;
        if can_see(here + way) { clear += 1; }
        if can_see(here - way) { clear += 1; }
        if can_see(here + side) { clear += 1; }
        if can_see(here - side) { clear += 1; }
        if can_see(here + way * 0.5) { clear += 1; }
    }
}"""


def measure(options):
    yield from against_arcade()
    yield against_release(f"A step of {COUNT} bodies among tiles", 10, step_of_bodies, 2)
    yield against_release(f"A step of {COUNT} bodies that also collide", 10, step_of_bodies, 1)
    yield against_release("`can_see` over 7 tiles, from a script", 10, look_from_a_script)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(release.folder() / "demos", Path(folder, "demos_1_0")))
        for file in copy.glob("*.py"):
            file.write_text(file.read_text("utf-8").replace("ecs_keep.demos", copy.name), "utf-8")
        yield against_release("A step of 1.0's `keep` demo", 4, step_of_keep, folder, turns=6)


def against_release(work, goal, timed, *arguments, turns=2):
    times = [(timed(*arguments), release.in_release(timed, *arguments)) for _ in range(turns)]
    return Result(work, "release 1.0", *map(min, zip(*times, strict=True)), at_least=goal)


def scene():
    """A world of tiles, its solid cells, and open places, each with a direction."""
    luck, world = random.Random(0), World()
    cells = [(column, row) for row in range(SIDE) for column in range(SIDE)]
    solid = {cell for cell in cells if {0, SIDE - 1} & set(cell) or luck.random() < 0.08}
    rows = ["".join(".#"[(x, y) in solid] for x in range(SIDE)) for y in range(SIDE)]
    world.spawn("floor", TileMap.from_text("\n".join(rows), TILE))
    starts = [
        ((Vec2(*cell) + (0.5, 0.5)) * TILE, Vec2(1, 0).rotated(luck.uniform(0, 7)))
        for cell in luck.sample(sorted(set(cells) - solid), COUNT)
    ]
    return world, sorted(solid), starts


def add_bodies(world, starts, layer):
    for place, way in starts:
        body = CharacterBody(size=(8, 8), driven_by="script", velocity=way * 60, layer=layer)
        world.spawn("body", body, position=place)


def step_time(world):
    world.step()
    return race(lambda: world.step(STEPS), rounds=5)[0] / STEPS


def step_of_bodies(layer):
    world, _, starts = scene()
    add_bodies(world, starts, layer)
    return step_time(world)


def look_from_a_script():
    world, _, starts = scene()
    script = world.compile_script(LOOKOUT)
    for place, way in starts:
        world.spawn("lookout", script.Lookout(way=way * 112), position=place)
    return step_time(world) / (5 * COUNT)


def step_of_keep(folder):
    sys.path.append(folder)
    world, luck = World(), random.Random(0)
    importlib.import_module("demos_1_0.keep").build(world)
    sys.path.remove(folder)

    def play():
        for _ in range(20):
            for arrow in ("left", "right", "up", "down"):
                (world.input.press if luck.random() < 0.4 else world.input.release)(arrow)
            world.step(30)

    play()
    return statistics.median(race(play, rounds=1)[0] for _ in range(5)) / 600


def against_arcade():
    import arcade

    world, solid, starts = scene()
    add_bodies(world, starts, layer=2)
    walls, engines = arcade.SpriteList(use_spatial_hash=True, lazy=True), []
    for cell in solid:
        walls.append(arcade.SpriteSolidColor(TILE, TILE, *(Vec2(*cell) + (0.5, 0.5)) * TILE))
    for place, way in starts:
        sprite = arcade.SpriteSolidColor(8, 8, *place)
        sprite.velocity = way
        engines.append(arcade.PhysicsEngineSimple(sprite, walls))
    lines = [(world.spawn("eye", position=at), at, at + way * 112) for at, way in starts]

    sliding = race(
        lambda: world.step(STEPS), lambda: [each.update() for each in engines * STEPS], rounds=5
    )
    yield Result(
        f"A step of {COUNT} bodies among tiles",
        "arcade's PhysicsEngineSimple",
        *(each / STEPS for each in sliding),
    )
    looking = race(
        lambda: [can_see(eye, end) for eye, _, end in lines],
        lambda: [arcade.has_line_of_sight(start, end, walls) for _, start, end in lines],
    )
    yield Result(
        "`can_see` over 7 tiles, from Python",
        "arcade's has_line_of_sight",
        *(each / COUNT for each in looking),
    )
