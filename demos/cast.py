"""The nodes that several demos in the keep share."""

from ecs_keep import Node, World
from ecs_keep.components import (
    AnimatedSprite,
    Camera,
    CharacterBody,
    Collider,
    Confiner,
    NavObstacle,
    NavRegion,
    Sprite,
    StateMachine,
)
from ecs_keep.demos.stage import MARKS, figure, picture

Point = tuple[float, float]

# Collision layers. Low things stop the thief, but hide nobody.
WALLS, BODIES, LOW_THINGS = 1, 2, 4


def animated(name: str, clip: str = "idle") -> tuple[Sprite, AnimatedSprite]:
    """A figure that plays one clip of art/NAME.anim."""
    clips = AnimatedSprite(animations=f"art/{name}.anim", clip=clip, frame_size=True)
    return figure(f"{name}_1"), clips


def walker(name: str, graph: str = "walker") -> tuple[Sprite, AnimatedSprite, StateMachine]:
    """A figure whose legs move when its body or agent does."""
    return *animated(name), StateMachine(graph=f"art/{graph}.asm")


def add_camera(world: World, position: Point = (0, 0), parent: Node | None = None) -> None:
    camera = Camera(scaling="letterbox", width=320, extent=180, background=(118, 59, 54))
    world.spawn("camera", camera, position=position, parent=parent)


def add_nav(world: World, position: Point, size: Point, allow_diagonals: bool = True) -> None:
    region = NavRegion(
        size=size, cell_size=8, mask=WALLS, clearance=3, allow_diagonals=allow_diagonals
    )
    world.spawn("nav", region, position=position)


def add_thief(world: World, position: Point) -> Node:
    body = CharacterBody(size=(8, 6), speed=70, layer=BODIES, mask=WALLS | LOW_THINGS)
    script = world.load_script("thief.rgs").Thief()
    return world.spawn("thief", *walker("thief"), body, script, position=position, groups=["thief"])


def add_roaming_thief(world: World) -> Node:
    """A thief in the courtyard, with a camera that follows her and a map of the whole keep."""
    middle, size = (320, 176), (640, 352)
    add_nav(world, middle, size)
    world.spawn("room", Confiner(bounds=size), position=middle)
    thief = add_thief(world, (600, 312))
    add_camera(world, parent=thief)
    return thief


def add_table(world: World, name: str, position: Point) -> None:
    legs = Collider(radius=13, layer=LOW_THINGS)
    world.spawn(name, picture("table"), NavObstacle(radius=12), legs, position=position)


def furnish_hall(world: World) -> None:
    world.spawn("rug", picture("rug", MARKS), position=(152, 106))
    add_table(world, "table_west", (136, 104))
    add_table(world, "table_east", (168, 104))


def add_clutter(world: World, region: str, *places: Point) -> None:
    """Things to hide behind: each is a wall.

    They fill whole cells of the map, so that wherever the thief can stand, a guard can too.
    """
    for place in places:
        world.spawn(region, picture(region), Collider(size=(16, 16)), position=place)


def furnish_kitchen(world: World) -> None:
    add_table(world, "table_kitchen", (384, 88))
    add_clutter(world, "barrel", (312, 40), (456, 40))
    add_clutter(world, "crate", (456, 184))


def furnish_store(world: World) -> None:
    add_clutter(world, "crate", (488, 40), (504, 40), (488, 56))
    add_clutter(world, "barrel", (488, 184), (504, 184))


def add_scenery(world: World, region: str, *places: Point) -> None:
    """Things that are only there to be looked at."""
    for place in places:
        world.spawn(region, picture(region), position=place)


def furnish_courtyard(world: World) -> None:
    add_clutter(world, "bush", (424, 280), (440, 280), (424, 328), (616, 280), (552, 280))
    add_clutter(world, "hay", (456, 328), (536, 280))
