"""Kernels check no bounds, so absurd sizes and places must neither crash nor hang them."""

import contextlib
import random

import pytest

from ecs_keep import KeepError, World, verbs
from ecs_keep.components import CharacterBody, Collider, Fog, Sight, SpriteShape, TileMap
from tests.effort import ROUNDS

SIZES = [1e-300, 1e-9, 0.01, 1, 7, 16, 16, 40, 40, 1e9, 1e19, 1e154, 1e308]


@pytest.mark.parametrize("seed", [*range(20 * ROUNDS), 150])
def test_absurd_scenes_leave_a_plain_one_working(seed):
    luck, world = random.Random(seed), World()

    def size():
        return luck.choice(SIZES)

    def point():
        return size() * luck.choice([-1, 0, 1]), size() * luck.choice([-1, 0, 1])

    parts = [
        lambda: TileMap.from_text("#.#\n.#.", size()),
        lambda: Collider(size=(size(), size()), solid=luck.random() < 0.7),
        lambda: Collider(radius=size(), solid=luck.random() < 0.7),
        lambda: Collider(points=[point() for _ in range(4)]),
        lambda: SpriteShape(points=[point() for _ in range(3)]),
        lambda: CharacterBody(size=(size(), size()), driven_by="script", velocity=point()),
        lambda: Sight(range=size(), half_angle=size(), group="all"),
        lambda: Fog(cell_size=size()),
    ]
    for _ in range(16):
        with contextlib.suppress(KeepError):
            place = {"position": point(), "scale": (size(), size()), "rotation": size() % 7}
            parent = luck.choice([None, None, None, *world.nodes[-1:]])
            world.spawn("odd", luck.choice(parts)(), groups=["all"], parent=parent, **place)
    for _ in range(3):
        world.step()
        for node in world.nodes:
            world.raycast(point(), point(), bodies=True)
            world.nodes_at(point())
            verbs.nearest_seen(node, "all")
            world.visible_polygon(point(), min(size(), 1e9))
    wall = world.spawn("plain", Collider(size=(2, 2), layer=2), position=(5, 0))
    assert world.raycast((0, 0), (9, 0), mask=2) == (wall, (4, 0), (-1, 0))
