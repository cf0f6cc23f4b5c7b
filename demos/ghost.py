"""Moving by hand: no map, no agent and no body, so walls have no say."""

from ecs_keep import World
from ecs_keep.demos.cast import add_camera, add_thief, animated, furnish_hall, furnish_kitchen
from ecs_keep.demos.room import add_room
from ecs_keep.demos.stage import add_caption


def build(world: World) -> None:
    add_room(world)
    furnish_hall(world)
    furnish_kitchen(world)
    add_camera(world, (312, 112))
    add_caption(world, "ghost")
    thief = add_thief(world, (232, 152))

    mind = world.load_script("ghost.rgs").Ghost(haunts=thief)
    world.spawn("ghost", *animated("ghost"), mind, position=(392, 152))
