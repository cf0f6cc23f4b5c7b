"""Following: a target that moves every step, and a camera that stays inside the map."""

from ecs_keep import World
from ecs_keep.components import NavAgent
from ecs_keep.demos.cast import add_roaming_thief, furnish_courtyard, furnish_hall, walker
from ecs_keep.demos.room import add_room
from ecs_keep.demos.stage import add_caption


def build(world: World) -> None:
    add_room(world)
    furnish_hall(world)
    furnish_courtyard(world)
    thief = add_roaming_thief(world)
    add_caption(world, "companion")

    mind = world.load_script("companion.rgs").Companion(leader=thief)
    agent = NavAgent(face_walk=True, use_links=False)
    world.spawn("companion", *walker("companion"), agent, mind, position=(584, 312))
