"""Sight: solid colliders hide things, and a tween swings the aim."""

from ecs_keep import World
from ecs_keep.components import Collider, Path, PathFollow
from ecs_keep.demos.cast import add_camera, add_thief, animated, furnish_kitchen, furnish_store
from ecs_keep.demos.room import add_meadow, add_room
from ecs_keep.demos.stage import MARKS, add_caption, picture


def build(world: World) -> None:
    add_room(world)
    add_meadow(world)
    furnish_kitchen(world)
    furnish_store(world)
    add_camera(world, (552, 112))
    add_caption(world, "turret")
    add_thief(world, (600, 176)).add_to_group("targets")
    world.spawn("barrel_west", picture("barrel"), Collider(size=(16, 16)), position=(520, 88))
    world.spawn("barrel_east", picture("barrel"), Collider(size=(16, 16)), position=(560, 88))

    script = world.load_script("turret.rgs")
    line = world.spawn("pace_line", Path(points=[(528, 56), (608, 56)]))
    pacing = PathFollow(speed=24, at_end="ping_pong")
    looks = animated("companion", clip="walk")
    world.spawn("pacer", *looks, pacing, script.Pacer(), parent=line, groups=["targets"])

    world.spawn("plinth", picture("plinth", MARKS), position=(496, 130))
    world.spawn("turret", picture("turret"), script.Turret(), position=(496, 128))
