"""Draws the picture of the manual's page on senses: python -m tests.docs.pictures_senses."""

from ecs_keep import World
from ecs_keep.components import Camera, Collider, Fog, Sight
from ecs_keep.demos.room import add_room
from ecs_keep.demos.stage import figure, picture
from tests.docs.pictures_demos import save


def main():
    world = World()
    add_room(world)
    for _, camera in world.query(Camera):
        camera.active = False
    world.spawn("view", Camera(scaling="letterbox", width=480, extent=270), position=(240, 135))
    world.spawn("fog", Fog(group="thief"))
    for place in [(150, 110), (190, 84), (210, 140)]:
        world.spawn("barrel", picture("barrel"), Collider(radius=7), position=place)
    for place, facing in [((110, 120), -0.7), ((240, 110), 0.3)]:
        cone = Sight(range=150, half_angle=0.5, color=(255, 70, 50, 90))
        world.spawn("eyes", cone, rotation=facing, position=place)
        world.spawn("guard", figure("guard_1"), position=place)
    thief = world.spawn("thief", figure("thief_1"), Sight(range=170), groups=["thief"])
    for place in [(420, 232), (300, 232), (170, 232), (64, 200), (64, 150), (120, 60), (170, 170)]:
        thief.position = place
        world.step()
    save(world, "senses", (960, 540))


if __name__ == "__main__":
    main()
