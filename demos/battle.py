"""Scale: two scripted armies fight for a village, and you command the blue one."""

import math
import random
from dataclasses import dataclass
from typing import Final

from ecs_keep import Canvas, Signal, Vec2, World
from ecs_keep.components import (
    Camera,
    Collider,
    Label,
    NavAgent,
    NavObstacle,
    NavRegion,
    Particles,
    Tile,
    TileLayer,
    TileMap,
)
from ecs_keep.demos.stage import CREAM, SHEET, WALKERS, add_caption, picture, use_demo_files
from ecs_keep.verbs import burst_particles, walk_group

FIELD = Vec2(1024, 576)
RADIUS, SPACING, SPEED = 3.5, 10, 36
HOUSES = [(0, -150), (-12, -8), (16, 140), (-70, 232), (84, -236)]
TOWERS = [(-96, -84), (-96, 76)]
FORMATIONS: Final = ("keep", "box", "line", "circle")
COLORS = {"blue": (120, 170, 255), "red": (255, 96, 80)}


@dataclass
class Command:
    """What the player is in the middle of."""

    drag_start: Vec2 | None = None
    formation: int = 0


def build(world: World, count: int = 1000) -> None:
    lay_out(world, count)
    world.spawn("meadow", meadow(), position=-FIELD / 2)
    margin = FIELD.y / 18  # For the caption.
    view = Camera(scaling="letterbox", width=FIELD.x, extent=FIELD.y + margin)
    world.spawn("camera", view, position=(0, margin / 2))
    add_caption(world, "battle")
    tally = Label(size=16, color=CREAM, anchor=(0.5, 0), screen=True)
    world.spawn("tally", tally, Command(), position=(FIELD.x / 2, 4))
    world.add_system(select)
    world.add_system(command)
    world.add_drawer(draw)


def lay_out(world: World, count: int, turn: float = 0, size: Vec2 = FIELD) -> None:
    """The village and the armies, turned about the middle of the field."""
    use_demo_files(world)
    script = world.load_script("battle.rgs")
    world.spawn("field", NavRegion(size=size, cell_size=8))
    for place in HOUSES:
        add_house(world, Vec2(*place).rotated(turn))
    for side, facing in (("blue", turn), ("red", turn + math.pi)):
        for place in TOWERS:
            look = picture("turret", WALKERS, color=COLORS[side])
            mind, at = script.Tower(red=side == "red"), Vec2(*place).rotated(facing)
            world.spawn("tower", look, NavObstacle(radius=10), mind, position=at)
        add_army(world, side, count, facing)
    dust = Particles(lifetime=0.7, speed=24, sizes=(3, 1), colors=[(190, 40, 40), (90, 20, 20, 0)])
    world.spawn("dust", dust)
    world.connect("fell", fall)


def add_army(world: World, side: str, count: int, facing: float) -> None:
    abreast = math.ceil(math.sqrt(2 * count))
    ranks = (divmod(number, abreast) for number in range(count))
    places = [Vec2(-130 - rank * SPACING, (file - abreast / 2) * SPACING) for rank, file in ranks]
    army = world.spawn_many(
        "soldier",
        picture("folk_medium_2", WALKERS, anchor=(0.5, 0.7), color=COLORS[side]),
        NavAgent(speed=SPEED, radius=RADIUS, avoidance=True, face_walk=True),
        world.load_script("battle.rgs").Soldier(red=side == "red"),
        positions=[place.rotated(facing) for place in places],
        groups=[side],
    )
    walk_group(army, Vec2(240, 0).rotated(facing))


def add_house(world: World, place: Vec2) -> None:
    roof = picture("roof_straw", WALKERS, size=(32, 16), anchor=(0.5, 1), draw_mode="tiled")
    house = world.spawn(
        "house", roof, Collider(size=(32, 32)), NavObstacle(radius=22), position=place
    )
    for region, across in (("house_1", 1), ("house_2", 0)):
        world.spawn("front", picture(region, WALKERS, anchor=(across, 0)), parent=house)


def meadow() -> TileMap:
    luck = random.Random(7)  # Not the world's: the meadow is the same whatever the seed.
    columns, rows = int(FIELD.x) // 16, int(FIELD.y) // 16
    tiles = [[luck.randrange(4) for _ in range(columns)] for _ in range(rows)]
    tileset = [Tile(texture=SHEET, atlas_region=f"grass_{number}") for number in range(1, 5)]
    return TileMap(layers=[TileLayer(name="grass", tiles=tiles)], tileset=tileset)


def fall(signal: Signal) -> None:
    soldier, world = signal.node, signal.node.world
    dust = world.find("dust")
    dust.position = soldier.position
    burst_particles(dust, 6)
    soldier.despawn()


def select(world: World) -> None:
    """Drag a box round those whom you would command."""
    held = world.single(Command)
    if world.input.pressed("click"):
        held.drag_start = world.input.pointer
    if held.drag_start is not None and not world.input.held("click"):
        for soldier in world.group("chosen"):
            soldier.remove_from_group("chosen")
        for soldier in world.nodes_in_rect(held.drag_start, world.input.pointer, group="blue"):
            soldier.add_to_group("chosen")
        held.drag_start = None


def command(world: World) -> None:
    held, pointer = world.single(Command), world.input.pointer
    if world.input.pressed("jump"):
        held.formation = (held.formation + 1) % len(FORMATIONS)
    if world.input.pressed("right_click"):
        walk_group(world.group("chosen"), pointer, FORMATIONS[held.formation])
        world.emit_to("chosen", "orders")
    if world.input.pressed("use"):
        add_house(world, pointer)
    blue, red = (len(world.group(side)) for side in COLORS)
    world.find("tally")[Label].text = f"Blue {blue}   Red {red}   ({FORMATIONS[held.formation]})"


def draw(world: World, canvas: Canvas) -> None:
    for tower, mind in world.query("Tower"):
        if mind.shooting:
            canvas.line(tower.position, mind.aim, CREAM)
    for soldier in world.group("chosen"):
        canvas.rect(canvas.position_of(soldier) - (1, 10), (2, 2), CREAM)
    if (start := world.single(Command).drag_start) is not None:
        canvas.rect(start, world.input.pointer - start, CREAM, filled=False)
