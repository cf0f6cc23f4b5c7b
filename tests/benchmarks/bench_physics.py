"""Sliding bodies and lines of sight, against arcade's own on the same tiles."""

import random

import arcade

from ecs_keep import Vec2, World
from ecs_keep.components import CharacterBody, TileMap
from ecs_keep.verbs import can_see
from tests.benchmarks.harness import Result, race

SIDE, TILE, COUNT, STEPS = 64, 16, 200, 20


def measure(options):
    luck = random.Random(0)
    cells = [(column, row) for row in range(SIDE) for column in range(SIDE)]
    solid = {cell for cell in cells if {0, SIDE - 1} & set(cell) or luck.random() < 0.08}
    rows = ["".join(".#"[(x, y) in solid] for x in range(SIDE)) for y in range(SIDE)]
    world, walls = World(), arcade.SpriteList(use_spatial_hash=True, lazy=True)
    world.spawn("floor", TileMap.from_text("\n".join(rows), TILE))
    for cell in sorted(solid):
        walls.append(arcade.SpriteSolidColor(TILE, TILE, *(Vec2(*cell) + (0.5, 0.5)) * TILE))

    nodes, engines, lines = [], [], []
    for cell in luck.sample(sorted(set(cells) - solid), COUNT):
        place, way = (Vec2(*cell) + (0.5, 0.5)) * TILE, Vec2(1, 0).rotated(luck.uniform(0, 7))
        body = CharacterBody(size=(8, 8), driven_by="script", velocity=way * 60, layer=2)
        nodes.append(world.spawn("body", body, position=place))
        sprite = arcade.SpriteSolidColor(8, 8, *place)
        sprite.velocity = way
        engines.append(arcade.PhysicsEngineSimple(sprite, walls))
        lines.append((world.spawn("eye", position=place), place, place + way * 112))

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
        "`can_see` over 7 tiles", "arcade's has_line_of_sight", *(each / COUNT for each in looking)
    )
