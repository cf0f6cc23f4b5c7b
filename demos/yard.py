"""Paths and signals: two followers that take turns, with no map at all."""

from ecs_keep import World
from ecs_keep.components import Edge, Path, PathFollow, SpriteShape
from ecs_keep.demos.cast import add_camera, add_scenery
from ecs_keep.demos.room import FLOORS, add_room
from ecs_keep.demos.stage import MARKS, WALKERS, add_caption, picture

ROUND = [(56, 72), (152, 56), (248, 72), (256, 112), (248, 152), (152, 168), (56, 152), (48, 112)]


def build(world: World) -> None:
    add_room(world, FLOORS | {"h": "grass"})
    add_camera(world, (152, 112))
    add_caption(world, "yard")
    add_scenery(world, "hay", (30, 46), (46, 44), (36, 56), (140, 108), (156, 104), (150, 116))
    add_scenery(world, "bush", (28, 180), (44, 182), (274, 180), (96, 124))
    add_scenery(world, "crate", (262, 44), (278, 44), (276, 58))
    add_scenery(world, "barricade", (168, 112), (184, 112), (200, 112), (280, 112))

    band = Edge(size=(16, 8), offset=4, color=(189, 108, 74))
    rut = SpriteShape(
        points=ROUND, closed=True, smooth=True, collide=False, sort_layer=MARKS, edges=[band]
    )
    track = world.spawn("track", Path(points=ROUND, closed=True, smooth=True), rut)

    script = world.load_script("yard.rgs")
    rolling = PathFollow(speed=32, rotate=True)
    world.spawn("cart", picture("cart", WALKERS), rolling, script.Cart(), parent=track)

    rail = world.spawn("gate_rail", Path(points=[(256, 112), (224, 112)]))
    sliding = PathFollow(speed=24, playing=False)
    world.spawn("gate", picture("gate"), sliding, script.Gate(), parent=rail, groups=["gate"])
