"""The night itself: the bare heist's room and fittings, with fog, sound, sparks and a HUD."""

import math

from ecs_keep import Canvas, Node, World
from ecs_keep.components import (
    AnimatedSprite,
    Camera,
    CharacterBody,
    Fog,
    Label,
    NavAgent,
    Panel,
    Particles,
    Sight,
    Slider,
    Sound,
    Timer,
)
from ecs_keep.demos import keep
from ecs_keep.demos.cast import BODIES, Point, add_roaming_thief, walker
from ecs_keep.demos.keep_game.look import DARK
from ecs_keep.demos.room import NIGHT, add_room
from ecs_keep.demos.stage import CREAM, GOLD, LIGHTS, SHADE, SHEET, TAN, WALKERS, picture

GUARD, SCRIPT = "keep_game/guard.rgs", "keep_game/night.rgs"
LAMP = (255, 240, 170, 40)
EMBER = [(255, 232, 150), (236, 128, 58), (198, 62, 56, 0)]


def build(world: World) -> None:
    add_room(world, light=NIGHT)
    keep.furnish(world)
    thief = add_roaming_thief(world)
    keep.add_heist(world, thief)
    add_guard(world, "guard_corridor", [(40, 232), (600, 232)])
    add_guard(world, "guard_hall", [(56, 72), (264, 72), (264, 168), (56, 168)])
    keep.add_fittings(world)

    script = world.load_script(SCRIPT)
    add_footsteps(thief, "thief", Sound(file="art/step.wav", playing=False))
    thief.add(script.Dazed())
    world.find("bell").add(script.Band())
    for thing in world.group("usable"):
        thing.add(script.Knocks())
    add_view(world, thief)
    add_sparks(world)
    add_hud(world)


def add_guard(world: World, name: str, corners: list[Point]) -> None:
    mind = world.load_script(GUARD).Guard(round=corners)
    guard = world.spawn(
        name,
        *walker("guard", graph="guard"),
        CharacterBody(size=(8, 6), layer=BODIES, driven_by="script"),
        NavAgent(face_walk=True, use_links=False),
        mind,
        position=corners[0],
        groups=["guards", "ears"],
    )
    add_footsteps(guard, "guard", Sound(file="art/boot.wav", playing=False, range=200))
    # Two cones, so that the part in which he is sure of what he sees is the brighter.
    gaze = world.spawn("gaze", world.load_script(SCRIPT).Gaze(guard=guard), parent=guard)
    for reach in (mind.sight, mind.sure_within):
        cone = Sight(range=reach, half_angle=mind.half_angle, color=LAMP, sort_layer=LIGHTS)
        world.spawn("cone", cone, parent=gaze)


def add_footsteps(node: Node, name: str, sound: Sound) -> None:
    node[AnimatedSprite].animations = f"art/{name}_steps.anim"
    haze = [(216, 198, 166, 130), (216, 198, 166, 0)]
    dust = Particles(lifetime=0.5, speed=10, colors=haze, sizes=[1, 2], sort_layer=LIGHTS)
    for component in (sound, dust, node.world.load_script(SCRIPT).Footfalls()):
        node.add(component)


def add_view(world: World, thief: Node) -> None:
    """The camera leaves her side, so that it can stay where she was caught."""
    view = world.find("camera")
    view.parent, view.position = None, thief.position
    view[Camera].smoothing, view[Camera].background = 0.12, DARK
    cloud = [(255, 244, 220), (178, 156, 136, 220), (112, 92, 92, 0)]
    smoke = Particles(
        lifetime=1.4, speed=110, variation=0.8, drag=4, colors=cloud, sizes=[4, 12, 6]
    )
    smoke.texture, smoke.atlas_region, smoke.sort_layer = SHEET, "puff", WALKERS
    for component in (smoke, Sight(range=150), world.load_script(SCRIPT).Night(thief=thief)):
        view.add(component)
    view.add_to_group("eyes")
    world.spawn("touch", Sight(range=26, mask=0), parent=view)  # Or a door would hide itself.
    world.spawn("fog", Fog(group="eyes", color=DARK, dim=0.55))


def add_sparks(world: World) -> None:
    for fire in world.find("floor").children:
        sparks = Particles(
            rate=14 if fire.name == "hearth" else 6,
            lifetime=1.3,
            speed=14,
            direction=-math.pi / 2,
            spread=1.6,
            area=(12 if fire.name == "hearth" else 2, 2),
            gravity=(2, -5),
            colors=EMBER,
            sizes=[1],
            blend="add",
        )
        world.spawn("sparks", sparks, position=(0, -4), parent=fire)
    twinkle = Particles(rate=5, speed=3, area=(18, 14), colors=EMBER[:1], sizes=[0, 1.6, 0])
    twinkle.sort_layer = WALKERS
    world.find("treasure").add(twinkle)


def add_hud(world: World) -> None:
    def strip(name: str, pin: Point, *items: object) -> Node:
        panel = Panel(layout="row", pin=pin, padding=2, gap=2, color=SHADE, focus=False)
        node = world.spawn(name, panel, position=(2 - 4 * pin[0], 2))
        for item in items:
            world.spawn(type(item).__name__.lower(), item, parent=node)
        return node

    strip("goal", (0, 0), Label(color=CREAM))
    alarm = Slider(size=(28, 4), color=(198, 62, 56), enabled=False)
    bombs = [picture("smoke_bomb") for _ in range(world.find("camera")["Night"].bombs)]
    strip("kit", (1, 0), picture("bell", size=(8, 8)), alarm, *bombs)
    notice = strip("notice", (0.5, 0.2), Label(text="Saved", color=GOLD))
    notice.visible = False
    notice.add(world.load_script(SCRIPT).Notice())
    notice.add_to_group("notices")
    world.find("thief/hands").remove(Label)
    world.add_system(update_hud)
    world.add_drawer(name_the_keys)


def update_hud(world: World) -> None:
    carrying = world.find("thief")["Heist"].carrying
    goal = (
        "Now back to your rope, in the courtyard" if carrying else "Rob the cellar, far to the west"
    )
    world.find("goal/label")[Label].text = goal
    _, alarm, *bombs = world.find("kit").children
    bell = world.find("bell")
    alarm[Slider].value = 1 - bell["Bell"].left / bell[Timer].wait_time
    for number, bomb in enumerate(bombs):
        bomb.visible = number < world.find("camera")["Night"].bombs


def name_the_keys(world: World, canvas: Canvas) -> None:
    """Drawn and not spawned, as the player's keys are no part of a save."""
    key = {
        action: next(iter(keys), "-").replace("_", " ").title()
        for action, keys in world.input.bindings.items()
    }
    if world.find("thief/hands").visible:
        above, width = canvas.position_of(world.find("thief")) - (0, 24), 5 * len(key["use"]) + 5
        canvas.rect(above - (width / 2, 5), (width, 10), SHADE)
        canvas.text(key["use"], above, GOLD)
    if world.find("camera")["Night"].seconds < 10 and not world.paused:
        walk = " ".join(key[way] for way in ("up", "left", "down", "right"))
        hint = f"{walk}: walk     {key['use']}: use     {key['pause']}: pause"
        canvas.rect((0, 169), (320, 11), SHADE, screen=True)
        canvas.text(hint, (160, 175), TAN, screen=True)


def clock(world: World) -> str:
    minutes, seconds = divmod(int(world.find("camera")["Night"].seconds), 60)
    return f"{minutes}:{seconds:02}"


def progress(world: World) -> str:
    carrying = world.find("thief")["Heist"].carrying
    return f"{clock(world)}, {'with the treasure' if carrying else 'empty-handed'}"


def outcome(world: World) -> tuple[str, str]:
    """A heading, and how the night went."""
    heist = world.find("thief")["Heist"]
    if not heist.won:
        return "Caught!", "With no smoke left to hide in, it is the dungeon for you."
    scrapes = {0: "and no hand was laid on you", 1: "after one narrow escape"}
    how = scrapes.get(heist.times_caught, f"after {heist.times_caught} narrow escapes")
    return "Away with it!", f"Over the wall in {clock(world)}, {how}."
