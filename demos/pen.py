"""A map that changes: ground with a price, and obstacles that come and go."""

from ecs_keep import World
from ecs_keep.components import NavAgent, NavCost, NavObstacle
from ecs_keep.demos.cast import add_camera, add_nav, add_scenery, walker
from ecs_keep.demos.room import FLOORS, add_room
from ecs_keep.demos.stage import MARKS, add_caption, picture


def build(world: World) -> None:
    add_room(world, FLOORS | {"k": "grass"})
    add_scenery(world, "barricade", *((x, y) for x in (296, 472) for y in (104, 120)))
    add_scenery(world, "barricade", (376, 200), (392, 200))
    add_camera(world, (384, 112))
    add_caption(world, "pen")
    add_nav(world, (384, 112), size=(160, 160))

    mud = picture("mud", MARKS, size=(160, 16), draw_mode="tiled")
    world.spawn("ditch", mud, NavCost(size=(160, 16), cost=8), position=(384, 112))

    script = world.load_script("pen.rgs")
    for number, place in enumerate([(344, 64), (424, 72), (368, 160)], start=1):
        world.spawn(
            f"sheep_{number}",
            *walker("sheep"),
            NavAgent(speed=16, face_walk=True),
            NavObstacle(radius=8, enabled=False),
            script.Sheep(),
            position=place,
        )
