"""Fleeing: a script picks where to go, and an agent finds the way."""

from ecs_keep import World
from ecs_keep.components import NavAgent
from ecs_keep.demos.cast import add_camera, add_nav, add_thief, furnish_hall, walker
from ecs_keep.demos.room import add_room
from ecs_keep.demos.stage import add_caption


def build(world: World) -> None:
    add_room(world)
    furnish_hall(world)
    add_camera(world, (152, 112))
    add_caption(world, "rat")
    add_nav(world, (152, 112), size=(272, 160), allow_diagonals=False)
    add_thief(world, (56, 160))

    mind = world.load_script("rat.rgs").Rat()
    agent = NavAgent(speed=60, face_walk=True)
    world.spawn("rat", *walker("rat"), agent, mind, position=(232, 64))
