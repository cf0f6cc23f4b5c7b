"""The keep's floors and walls, read from room.txt.

`#` is wall. The floors are the `h`all, the `k`itchen, the `s`tore, the `c`orridor, the cellar
(`d`own below) and the court`y`ard.
"""

import random
from collections.abc import Mapping
from pathlib import Path

from ecs_keep import World
from ecs_keep.components import AnimatedSprite, Tile, TileLayer, TileMap
from ecs_keep.demos.stage import LIGHTS, MARKS, SHEET, picture, use_demo_files

Color = tuple[int, int, int]

NOON, NIGHT = (255, 255, 255), (176, 164, 190)
FLOORS = {"h": "flags", "k": "clay", "s": "planks", "c": "street", "d": "cellar", "y": "grass"}
FLOOR, FACE, TOP = "floor", "face", "top"
"""What a cell is. A wall shows its face where there is floor to the south, and else its top."""

# The trim that a kind of cell gets, by the kinds of its neighbours at these offsets.
OPEN, WALL = {FLOOR, FACE}, {FACE, TOP}
TRIM: list[tuple[str, str, dict[tuple[int, int], set[str]]]] = [
    ("shadow_north", FLOOR, {(0, -1): WALL}),
    ("shadow_west", FLOOR, {(-1, 0): WALL}),
    ("shadow_north_west", FLOOR, {(-1, -1): WALL, (-1, 0): {FLOOR}, (0, -1): {FLOOR}}),
    ("end_west", FACE, {(-1, 0): {FLOOR}}),
    ("end_east", FACE, {(1, 0): {FLOOR}}),
    ("rim_north", TOP, {(0, -1): OPEN}),
    ("rim_west", TOP, {(-1, 0): OPEN}),
    ("rim_east", TOP, {(1, 0): OPEN}),
    ("corner_west", TOP, {(0, -1): OPEN, (-1, 0): OPEN}),
    ("corner_east", TOP, {(0, -1): OPEN, (1, 0): OPEN}),
    ("rim_north_west", TOP, {(-1, -1): OPEN, (-1, 0): {TOP}, (0, -1): {TOP}}),
    ("rim_north_east", TOP, {(1, -1): OPEN, (1, 0): {TOP}, (0, -1): {TOP}}),
]

# What hangs on the walls' faces, by (column, row).
HANGINGS = {
    "banner": [(2, 1), (6, 1), (11, 1), (16, 1), (28, 16), (33, 16)],
    "window": [(24, 1), (32, 1), (36, 1), (36, 16)],
    "shelf": [(20, 1), (27, 1), (34, 1)],
    "pans": [(22, 1), (26, 1)],
}
TORCHES = [(4, 1), (13, 1), (7, 12), (14, 12), (21, 12), (27, 12), (35, 12), (4, 16)]


def add_room(world: World, floors: Mapping[str, str] = FLOORS, light: Color = NOON) -> None:
    """Spawn the tile map `floor`, and the fires that light it."""
    use_demo_files(world)
    room = world.spawn("floor", _tile_map(floors, light))
    fires = [("hearth", (144, 24))]
    fires += [("torch", (column * 16 + 8, row * 16 + 8)) for column, row in TORCHES]
    for name, place in fires:
        flames = AnimatedSprite(animations=f"art/{name}.anim")
        fire = world.spawn(name, picture(f"{name}_1", MARKS), flames, position=place, parent=room)
        glow = picture("firelight", LIGHTS, anchor=(0.5, 0), blend="add", color=(255, 140, 50, 40))
        reach = 2 if name == "hearth" else 1
        world.spawn("glow", glow, position=(0, -8), scale=(reach, reach), parent=fire)


def add_meadow(world: World) -> None:
    """What lies beyond the east wall, for a view that reaches past it."""
    rows = ["..,.'", ",....", "..'.,", ".,...", "'..,.", "...'.", ".,..,"] * 2
    grass = {".": "grass_1", ",": "grass_2", "'": "grass_4"}
    tiles = TileMap.from_text("\n".join(rows), texture=SHEET, regions=grass)
    meadow = world.spawn("meadow", tiles, position=(640, 0))
    for region, x in [("rim_east", -16), ("shadow_west", 0)]:
        edge = picture(region, MARKS, size=(16, 224), anchor=(0, 0), draw_mode="tiled")
        world.spawn(region, edge, position=(x, 0), parent=meadow)
    for place in [(22, 46), (36, 54), (58, 100), (20, 150), (52, 176), (66, 168)]:
        world.spawn("bush", picture("bush"), position=place, parent=meadow)


def _tile_map(floors: Mapping[str, str], light: Color) -> TileMap:
    rows = Path(__file__).with_name("room.txt").read_text("utf-8").split()
    letters = {(x, y): letter for y, row in enumerate(rows) for x, letter in enumerate(row)}
    kinds = {
        (x, y): FLOOR if letter != "#" else TOP if letters.get((x, y + 1), "#") == "#" else FACE
        for (x, y), letter in letters.items()
    }
    luck = random.Random(4)  # Not the world's: the room looks the same whatever the seed.
    numbers: dict[str, int] = {}

    def worn(name: str) -> str:
        return f"{name}_{luck.choice((1, 1, 1, 1, 1, 2, 2, 3, 3, 4))}"

    def layer(name: str, regions: Mapping[tuple[int, int], str], solid: bool = False) -> TileLayer:
        tiles: list[list[int | None]] = [[None] * len(row) for row in rows]
        for (x, y), region in regions.items():
            tiles[y][x] = numbers.setdefault(region, len(numbers))
        return TileLayer(name=name, tiles=tiles, solid=solid, blocks_nav=solid, color=light)

    def cells(kind: str) -> list[tuple[int, int]]:
        return [cell for cell in kinds if kinds[cell] == kind]

    ground = {cell: worn(floors[letters[cell]]) for cell in cells(FLOOR)}
    walls = {cell: worn("wall_face") for cell in cells(FACE)} | dict.fromkeys(
        cells(TOP), "wall_top"
    )
    layers = [layer("floor", ground), layer("walls", walls, solid=True)]
    for region, kind, beside in TRIM:
        trimmed = [
            (x, y)
            for x, y in cells(kind)
            if all(kinds.get((x + dx, y + dy), TOP) in fit for (dx, dy), fit in beside.items())
        ]
        layers.append(layer(region, dict.fromkeys(trimmed, region)))
    layers.append(layer("hangings", {cell: name for name in HANGINGS for cell in HANGINGS[name]}))
    return TileMap(layers=layers, tileset=[Tile(texture=SHEET, atlas_region=n) for n in numbers])
