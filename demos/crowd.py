"""Avoidance: thousands of agents of three sizes share the streets of a generated town."""

import itertools
import math
import random

from ecs_keep import Node, Vec2, World
from ecs_keep.components import Camera, NavAgent, Sprite, Tile, TileLayer, TileMap, Timer
from ecs_keep.demos.stage import SHEET, WALKERS, add_caption, picture, use_demo_files
from ecs_keep.verbs import start_timer, walk_to

Cell = tuple[int, int]

# Each size's radius and speed. Most people are small.
FOLK = [("small", 2.5, 44)] * 5 + [("medium", 3.5, 36)] * 4 + [("large", 5.5, 28)]
LOT_COLUMNS, LOT_ROWS, STREET = 8, 6, 3  # In tiles. A lot is a house and the streets before it.


def build(world: World, count: int = 2000) -> None:
    use_demo_files(world)
    lots_down = max(3, round(math.sqrt(count / 40)))
    columns, rows = lots_down * 3 // 2 * LOT_COLUMNS + STREET, lots_down * LOT_ROWS + STREET
    town, streets = lay_out_town(columns, rows)
    world.spawn("town", town)
    width, height = columns * 16, rows * 16
    margin = height / 18  # For the caption.
    view = Camera(scaling="letterbox", width=width, extent=height + margin, background=(46, 34, 47))
    world.spawn("camera", view, position=(width / 2, (height + margin) / 2))
    add_caption(world, "crowd")

    # The wall runs down a street, and leaves a way round at each end.
    stakes = picture("barricade", size=(16, height - 96), anchor=(0, 0), draw_mode="tiled")
    left = (columns // LOT_COLUMNS // 2 * LOT_COLUMNS + 1) * 16
    world.spawn("wall", stakes, position=(left, 48), visible=False)
    flag = picture("marker", WALKERS + 1, size=(24, 24))
    meeting = Timer(wait_time=30, one_shot=True, autostart=False)
    world.spawn("marker", flag, meeting, visible=False)

    def somewhere() -> Vec2:
        column, row = world.random.choice(streets)
        return Vec2(column + world.random.random(), row + world.random.random()) * 16

    def roam(*people: Node) -> None:
        if not world.find("marker").visible:
            for person in people:
                walk_to(person, somewhere())

    def dismiss(marker: Node) -> None:
        marker.visible = False
        roam(*world.group("folk"))

    for _ in range(count):
        size, radius, speed = world.random.choice(FOLK)
        look = picture(f"folk_{size}_{world.random.randint(1, 4)}", WALKERS, anchor=(0.5, 0.7))
        legs = NavAgent(speed=speed, radius=radius, avoidance=True, face_walk=True)
        roam(world.spawn(size, look, legs, position=somewhere(), groups=["folk"]))
    world.connect("nav:ended", lambda signal: roam(signal.node))
    world.connect("timer:fired", lambda signal: dismiss(signal.node))
    world.add_system(gather)
    world.add_system(work_wall)


def gather(world: World) -> None:
    if world.input.pressed("click"):
        marker = world.find("marker")
        marker.position, marker.visible = world.input.pointer, True
        start_timer(marker)
        for person in world.group("folk"):
            walk_to(person, world.input.pointer)


def work_wall(world: World) -> None:
    if world.input.pressed("jump"):
        wall = world.find("wall")
        wall.visible = not wall.visible
        (x, y), (width, height) = wall.position, wall[Sprite].size or (0, 0)
        world.nav_map(world.find("town")).set_blocked(x, y, width, height, wall.visible)


def lay_out_town(columns: int, rows: int) -> tuple[TileMap, list[Cell]]:
    """Houses and greens between streets. Also gives the open cells."""
    luck = random.Random(7)  # Not the world's: the town is the same whatever the seed.
    cells = list(itertools.product(range(columns), range(rows)))
    ground = {cell: f"street_{luck.choice((1, 1, 1, 2, 3, 4))}" for cell in cells}
    houses: dict[Cell, str] = {}
    for left in range(STREET, columns, LOT_COLUMNS):
        for top in range(STREET, rows, LOT_ROWS):
            roof = luck.choice(("roof_red", "roof_blue", "roof_straw"))
            width = luck.choice((0, 3, 4, 5, 5, 5))
            for x, y in itertools.product(range(LOT_COLUMNS - STREET), range(LOT_ROWS - STREET)):
                ground[left + x, top + y] = f"grass_{luck.randint(1, 4)}"
                if x < width:
                    front = "house_2" if x == width // 2 else "house_1"
                    houses[left + x, top + y] = roof if y < 2 else front

    numbers = {name: i for i, name in enumerate(sorted({*ground.values(), *houses.values()}))}

    def layer(name: str, regions: dict[Cell, str], solid: bool) -> TileLayer:
        tiles = [
            [numbers.get(regions.get((x, y), "")) for x in range(columns)] for y in range(rows)
        ]
        return TileLayer(name=name, tiles=tiles, solid=solid, blocks_nav=solid)

    layers = [layer("ground", ground, solid=False), layer("houses", houses, solid=True)]
    tileset = [Tile(texture=SHEET, atlas_region=name) for name in numbers]
    return TileMap(layers=layers, tileset=tileset), [cell for cell in cells if cell not in houses]
