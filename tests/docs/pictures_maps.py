"""Makes the navigation page's picture: python -m tests.docs.pictures_maps"""

import itertools
import math
from pathlib import Path

from ecs_keep import World, screenshot
from ecs_keep.components import Camera, NavCost, TileMap

IMAGES = Path(__file__).parents[2] / "docs" / "images"
ROOMS = """
########################
#.......#..............#
#.......#..............#
#......................#
#.......#..............#
#.......#..............#
#.......#..............#
#......................#
#......................#
#..................#...#
#.......#..........#...#
########################
"""
START, GOAL = (56, 40), (328, 56)
WALKERS = [
    ("find_path(start, goal)", (255, 220, 110), {}),
    ('costs={"water": inf}', (255, 130, 130), {"costs": {"water": math.inf}}),
    ("radius=14", (140, 235, 160), {"radius": 14}),
]


def main():
    world = World()
    nav_map = world.nav_map(world.spawn("floor", TileMap.from_text(ROOMS)))
    world.spawn("pond", NavCost(size=(32, 96), cost=1.2, kind="water"), position=(224, 64))
    world.spawn("camera", Camera(extent=212), position=(192, 106))

    def draw(world, canvas):
        canvas.rect((208, 16), (32, 96), (60, 100, 170))
        for x, (label, color, options) in zip((8, 160, 304), WALKERS, strict=True):
            canvas.text(label, (x, 202), color, anchor=(0, 0.5))
            for leg in itertools.pairwise(nav_map.find_path(START, GOAL, **options).points):
                canvas.line(*leg, color, width=1.5)
        for end in (START, GOAL):
            canvas.circle(end, 4)

    world.add_drawer(draw)
    world.step()
    screenshot(world, (768, 424)).quantize(32).save(IMAGES / "routes.png", optimize=True)


if __name__ == "__main__":
    main()
