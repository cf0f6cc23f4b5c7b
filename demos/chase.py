"""Size matters: one map serves walkers of any radius. All of it is Python, with no script."""

from ecs_keep import World
from ecs_keep.components import Camera, NavAgent, NavRegion, TileMap
from ecs_keep.demos.stage import MARKS, SHEET, WALKERS, add_caption, picture, use_demo_files
from ecs_keep.verbs import is_walking, walk_to

YARD = """
#########################
#==b====w===b===w====b==#
#.:....;......:...;.....#
#....:......;........:..#
#.;......:......:.....;.#
#...:..;....:......;....#
#====.=========....=====#
#,,",,,,',,,,",,,,,,',,,#
#,,,,,',,,,,,,,,",,,,,",#
#,',,,,,,",,,',,,,,,,,,,#
#,,,,",,,,,,,,,,,,',,",,#
#,,,,,,,',,,,",,,,,,,,,,#
#########################
#########################
"""
LOOKS = {"#": "wall_top", "=": "wall_face_1", "b": "wall_face_2", "w": "wall_face_3"}
LOOKS |= {".": "flags_1", ":": "flags_2", ";": "flags_3"}
LOOKS |= {",": "grass_1", "'": "grass_2", '"': "grass_3"}
DOORWAY = (240, 96, 64, 16)


def build(world: World) -> None:
    use_demo_files(world)
    world.spawn("floor", TileMap.from_text(YARD, solid="#=bw", texture=SHEET, regions=LOOKS))
    world.spawn("nav", NavRegion(size=(400, 224), cell_size=4), position=(200, 112))
    camera = Camera(scaling="letterbox", width=400, extent=225, background=(118, 59, 54))
    world.spawn("camera", camera, position=(200, 112.5))
    add_caption(world, "chase")

    leaves = picture("gate", size=DOORWAY[2:], anchor=(0, 0), draw_mode="tiled")
    world.spawn("door", leaves, position=DOORWAY[:2], visible=False)
    world.spawn("marker", picture("marker", MARKS), visible=False)

    legs = NavAgent(speed=90, radius=5, face_walk=True, allow_partial=True)
    world.spawn("player", picture("player", WALKERS, anchor=(0.5, 0.75)), legs, position=(72, 56))
    for name, radius, speed, place in [("goblin", 6, 36, (136, 168)), ("troll", 14, 28, (56, 160))]:
        legs = NavAgent(
            speed=speed,
            radius=radius,
            arrive_distance=radius + 8,
            repath_interval=0.4,
            allow_partial=True,  # With the door shut, the troll comes as near as he can.
            face_walk=True,
        )
        look = picture(name, WALKERS, anchor=(0.5, 0.75))
        world.spawn(name, look, legs, position=place, groups=["monsters"])

    for system in (run, work_door, hunt):
        world.add_system(system)


def run(world: World) -> None:
    player, marker = world.find("player"), world.find("marker")
    if world.input.pressed("click"):
        marker.position = world.input.pointer
        walk_to(player, marker.position)
    marker.visible = is_walking(player)


def work_door(world: World) -> None:
    if world.input.pressed("jump"):
        door = world.find("door")
        door.visible = not door.visible
        world.nav_map(world.find("nav")).set_blocked(*DOORWAY, blocked=door.visible)


def hunt(world: World) -> None:
    for monster in world.group("monsters"):
        walk_to(monster, world.find("player").position)
