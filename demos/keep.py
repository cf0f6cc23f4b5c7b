"""The heist: fetch the treasure from the cellar, and get back to the rope.

This is the bare simulation, which `keep_game` makes a whole game of. Saves and recordings of
release 1.0 hold this scene's nodes and scripts, so a change to either would spoil them.
"""

import math

from ecs_keep import Canvas, Node, Vec2, World
from ecs_keep.components import (
    AnimatedSprite,
    CharacterBody,
    Collider,
    Label,
    NavAgent,
    NavCost,
    NavLink,
    Path,
    PathFollow,
    StateMachine,
    Timer,
)
from ecs_keep.demos.cast import (
    BODIES,
    Point,
    add_clutter,
    add_roaming_thief,
    animated,
    furnish_courtyard,
    furnish_hall,
    furnish_kitchen,
    furnish_store,
    walker,
)
from ecs_keep.demos.room import NIGHT, add_room
from ecs_keep.demos.stage import (
    CREAM,
    GOLD,
    LIGHTS,
    MARKS,
    WALKERS,
    add_caption,
    picture,
    shade_strip,
)


def build(world: World) -> None:
    add_room(world, light=NIGHT)
    furnish(world)
    thief = add_roaming_thief(world)
    add_heist(world, thief)
    add_guard(world, "guard_corridor", [(40, 232), (600, 232)])
    add_guard(world, "guard_hall", [(56, 72), (264, 72), (264, 168), (56, 168)])
    add_fittings(world)
    add_hud(world, thief)  # Last, so that its scripts read what the others wrote in this step.

    world.input.bind("again", "enter", "pad_start")
    world.add_system(another_go)


def another_go(world: World) -> None:
    if world.input.pressed("again") and world.find("thief")["Heist"].won:
        world.change_scene(build)


def furnish(world: World) -> None:
    furnish_hall(world)
    furnish_courtyard(world)
    furnish_kitchen(world)
    furnish_store(world)
    add_clutter(world, "crate", (616, 184), (600, 184), (544, 104), (560, 104), (24, 184))
    add_clutter(world, "barrel", (616, 40), (600, 40), (616, 56), (280, 40))
    add_clutter(world, "barrel", (152, 328), (136, 328), (40, 280))
    mud = NavCost(size=(48, 32), cost=4, kind="mud")
    world.spawn("mud", picture("puddle", MARKS), mud, position=(152, 168))


def add_fittings(world: World) -> None:
    add_bell(world)
    add_door(world)
    add_passages(world)
    add_pots(world, (352, 172), (410, 180), (330, 96), (216, 184), (252, 214), (568, 150))
    add_cat(world)


def add_heist(world: World, thief: Node) -> None:
    script = world.load_script("heist.rgs")
    world.spawn("rope", picture("rope", MARKS), position=thief.position + Vec2(12, -2))
    chest = script.ShownWhen(thief=thief, fact="carrying", holds=False)
    treasure = world.spawn("treasure", picture("treasure"), chest, position=(48, 320))
    shine = picture("glow", LIGHTS, blend="add", color=(255, 190, 60, 50))
    world.spawn("shine", shine, parent=treasure)
    thief.add(script.Heist(treasure=treasure))

    carried = script.ShownWhen(thief=thief, fact="carrying")
    sack = picture("loot", WALKERS, anchor=(0.5, 2.1))
    world.spawn("loot", sack, carried, parent=thief, visible=False)
    prompt = Label(text="E", color=GOLD, anchor=(0.5, 3.2))
    world.spawn("hands", prompt, script.Hands(), parent=thief, visible=False)


def add_hud(world: World, thief: Node) -> None:
    script = world.load_script("heist.rgs")
    add_caption(world, "keep")
    goal = Label(size=6, color=CREAM, anchor=(0, 0), screen=True)
    world.spawn("goal", goal, script.Goal(thief=thief), position=(3, 2))
    tally = Label(size=6, color=CREAM, anchor=(1, 0), screen=True)
    world.spawn("tally", tally, script.Tally(thief=thief), position=(317, 2))
    cheer = Label(text="You got away with it!", size=16, color=GOLD, screen=True)
    when_won = script.ShownWhen(thief=thief, fact="won")
    world.spawn("win", cheer, when_won, position=(160, 72), visible=False)
    world.add_drawer(shade_hud)


def shade_hud(world: World, canvas: Canvas) -> None:
    shade_strip(canvas, 0, 10)
    if world.find("win").visible:
        shade_strip(canvas, 57, 30)


def add_guard(world: World, name: str, corners: list[Point]) -> None:
    script = world.load_script("guard.rgs")
    guard = world.spawn(
        name,
        *walker("guard", graph="guard"),
        CharacterBody(size=(8, 6), layer=BODIES, driven_by="script"),
        NavAgent(face_walk=True, use_links=False),
        Timer(wait_time=6, one_shot=True, autostart=False),
        script.Guard(round=corners),
        position=corners[0],
        groups=["guards", "ears"],
    )
    light = picture("wedge", LIGHTS, anchor=(0, 0.5), color=(255, 240, 170, 80))
    turning = script.Wedge(guard=guard)
    world.spawn("wedge", light, turning, position=(0, -8), rotation=math.tau / 4, parent=guard)


def add_bell(world: World) -> None:
    world.spawn(
        "bell",
        picture("bell", anchor=(0.5, 0)),
        Label(text="4.00", size=6, color=CREAM, anchor=(0.5, -2.8)),
        Timer(wait_time=4, one_shot=True, paused=True),
        world.load_script("fittings.rgs").Bell(),
        position=(232, 19),
        groups=["bell"],
    )


def add_door(world: World) -> None:
    world.spawn(
        "door",
        picture("double_door"),
        AnimatedSprite(animations="art/door.anim", clip="shut"),
        StateMachine(graph="art/door.asm"),
        Collider(size=(32, 16), mask=BODIES),
        world.load_script("fittings.rgs").Door(),
        position=(496, 264),
        groups=["usable"],
    )


def add_passages(world: World) -> None:
    """The links take agents, and the `Passage` at each way in takes the thief."""
    script = world.load_script("fittings.rgs")

    def way_in(name: str, start: Point, end: Point, *components: object) -> None:
        world.spawn(name, script.Passage(to=end), *components, position=start, groups=["usable"])

    drop = NavLink(end=(0, 176), two_way=False, instant=True, cost=16)
    way_in("hole", (88, 120), (88, 296), drop, picture("hole", MARKS))
    rungs = picture("ladder", MARKS, anchor=(0.5, 0))
    way_in("ladder", (136, 248), (136, 284), NavLink(end=(0, 36)), rungs)
    way_in("ladder_foot", (136, 284), (136, 248))


def add_pots(world: World, *places: Point) -> None:
    for place in places:
        world.spawn(
            "pot",
            picture("pot_1", anchor=(0.5, 0.75)),
            AnimatedSprite(animations="art/pot.anim", playing=False),
            Collider(radius=5, solid=False, mask=BODIES),
            world.load_script("fittings.rgs").Pot(),
            position=place,
            groups=["pots"],
        )


def add_cat(world: World) -> None:
    """A follower and an agent cannot share a node, so the cat rides on its follower."""
    script = world.load_script("cat.rgs")
    loop = Path(points=[(384, 60), (428, 92), (384, 132), (344, 88)], closed=True, smooth=True)
    cat_round = world.spawn("cat_round", loop)
    perch = world.spawn("cat_place", PathFollow(speed=24), script.Perch(), parent=cat_round)
    agent = NavAgent(speed=48, arrive_distance=0)
    mind = script.Cat(perch=perch, den=(72, 312))
    world.spawn(
        "cat", *animated("cat", clip="walk"), agent, mind, script.FaceMotion(), parent=perch
    )
