"""Guard-like scripts, against the same logic as a plain Python system."""

import enum
import math
import random

import msgspec

from ecs_keep import Vec2, World
from tests.benchmarks.harness import Result, race

GUARDS = 2000
STEPS = 4

SCRIPT = """
enum Mode { Patrol, Chase, Return }

component Guard {
    mode: Mode,
    post: Vec2,
    facing: Vec2 = vec2(1, 0),

    fn loop(dt: f32) {
        let here = position();
        let to_thief = position_of(nearest("thieves")) - here;
        let sees = to_thief.length() < 112 && angle_between(facing, to_thief) < 0.6;
        match mode {
            .Patrol => {
                facing = facing.rotated(dt);
                if sees { mode = .Chase; }
            }
            .Chase => {
                facing = to_thief.normalized();
                if !sees || to_thief.length() < 10 { mode = .Return; }
            }
            .Return => {
                facing = (post - here).normalized();
                if here.distance_to(post) < 2 { mode = .Patrol; }
            }
        }
        translate(facing * (40 * dt));
    }
}
"""


class Mode(enum.Enum):
    Patrol = enum.auto()
    Chase = enum.auto()
    Return = enum.auto()


class Guard(msgspec.Struct):
    post: Vec2
    facing: Vec2 = Vec2(1.0, 0.0)
    mode: Mode = Mode.Patrol


def angle_between(a, b):
    return math.atan2(abs(a.x * b.y - a.y * b.x), a.dot(b))


def guards(world):
    """Written as one who cares for speed would: the thieves' places are fetched once a step."""
    dt = world.dt
    thieves = [thief.position for thief in world.group("thieves")]
    for node, guard in world.query(Guard):
        here = node.position
        to_thief = min(thieves, key=here.distance_to) - here
        sees = to_thief.length() < 112 and angle_between(guard.facing, to_thief) < 0.6
        if guard.mode is Mode.Patrol:
            guard.facing = guard.facing.rotated(dt)
            if sees:
                guard.mode = Mode.Chase
        elif guard.mode is Mode.Chase:
            guard.facing = to_thief.normalized()
            if not sees or to_thief.length() < 10:
                guard.mode = Mode.Return
        else:
            guard.facing = (guard.post - here).normalized()
            if here.distance_to(guard.post) < 2:
                guard.mode = Mode.Patrol
        node.position = here + guard.facing * (40 * dt)


def scene(thieves, scripted):
    world, chance = World(), random.Random(1)
    kind = world.compile_script(SCRIPT).Guard if scripted else Guard
    if not scripted:
        world.add_system(guards)
    places = [Vec2(chance.uniform(0, 500), chance.uniform(0, 500)) for _ in range(GUARDS + thieves)]
    for place in places[:GUARDS]:
        world.spawn("guard", kind(post=place), position=place)
    for place in places[GUARDS:]:
        world.spawn("thief", position=place, groups=["thieves"])
    world.step()
    return world


def compare(thieves):
    ours, theirs = scene(thieves, scripted=True), scene(thieves, scripted=False)
    times = race(lambda: ours.step(STEPS), lambda: theirs.step(STEPS), rounds=21)
    assert [node.position for node in ours.nodes] == [node.position for node in theirs.nodes]
    watched = "1 thief" if thieves == 1 else f"{thieves} thieves"
    work = f"A step of {GUARDS:,} guard scripts, watching {watched}"
    against = "a plain Python system with Vec2"
    return Result(work, against, *(time / STEPS for time in times), at_least=2)


def measure(options):
    for thieves in (1, 4, 50):
        yield compare(thieves)
