"""Guard-like scripts, against release 1.0, LuaJIT and a plain Python system.

Ours is the whole of `world.step`, in processor time. The release runs the same scene in a process
of its own, taking turns with ours, and the best of each is kept. LuaJIT (through lupa) runs the
same logic over plain tables in one call a step, with no world, order buffer or saves to serve.
Compiling is left out of every row but the last, which compares two sizes of our own.
"""

import enum
import math
import random

import msgspec

from ecs_keep import Vec2, World
from ecs_keep.components import NavAgent, NavRegion, TileMap
from tests.benchmarks.harness import Result, race, seconds
from tests.benchmarks.release import in_release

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


LUA = """
local sqrt, atan2, abs, sin, cos = math.sqrt, math.atan2, math.abs, math.sin, math.cos
local guards, thieves = {}, {}

local function add(x, y, is_guard)
    local list = is_guard and guards or thieves
    list[#list + 1] = {x = x, y = y, post_x = x, post_y = y, fx = 1, fy = 0, mode = 0}
end

local function step(dt)
    for i = 1, #guards do
        local g, tx, ty, far = guards[i], 0, 0, math.huge
        for j = 1, #thieves do
            local x, y = thieves[j].x - g.x, thieves[j].y - g.y
            local distance = sqrt(x * x + y * y)
            if distance < far then tx, ty, far = x, y, distance end
        end
        local fx, fy = g.fx, g.fy
        local sees = far < 112 and atan2(abs(fx * ty - fy * tx), fx * tx + fy * ty) < 0.6
        if g.mode == 0 then
            fx, fy = fx * cos(dt) - fy * sin(dt), fx * sin(dt) + fy * cos(dt)
            if sees then g.mode = 1 end
        elseif g.mode == 1 then
            fx, fy = tx / far, ty / far
            if not sees or far < 10 then g.mode = 2 end
        else
            local x, y = g.post_x - g.x, g.post_y - g.y
            local left = sqrt(x * x + y * y)
            fx, fy = x / left, y / left
            if left < 2 then g.mode = 0 end
        end
        g.fx, g.fy, g.x, g.y = fx, fy, g.x + fx * (40 * dt), g.y + fy * (40 * dt)
    end
end

return add, step, guards
"""

OTHER_SCRIPTS = {
    "looking": """component Probe { seen: i32,
        fn loop() { if can_see(position() + vec2(90, 40)) { seen += 1; } } }""",
    "patrolling": """component Probe { fn loop() {
        let home = position();
        for post in [home + vec2(60, 0), home] { await walk(post); await wait(random(0, 1)); }
    } }""",
    "wandering": """component Probe { steps: i32, fn loop(dt: f32) {
        steps += 1;
        translate((vec2(random(0, 500), 250) - position()).normalized() * dt); } }""",
}


def places(count):
    chance = random.Random(1)
    return [Vec2(chance.uniform(0, 500), chance.uniform(0, 500)) for _ in range(count)]


def scene(count, thieves, scripted=True):
    world, spots = World(), places(count + thieves)
    kind = world.compile_script(SCRIPT).Guard if scripted else Guard
    if not scripted:
        world.add_system(guards)
    for place in spots[:count]:
        world.spawn("guard", kind(post=place), position=place)
    for place in spots[count:]:
        world.spawn("thief", position=place, groups=["thieves"])
    world.step(2)
    return world


def other_scene(name, count):
    world, chance = World(), random.Random(2)
    probe = world.compile_script(OTHER_SCRIPTS[name]).Probe
    if name == "looking":
        rows = ("".join(chance.choices(".#", (12, 1), k=40)) for _ in range(40))
        world.spawn("walls", TileMap.from_text("\n".join(rows), 16))
    if name == "patrolling":
        world.spawn("ground", NavRegion(size=(2000, 2000)))
    for place in places(count):
        world.spawn("probe", probe(), *[NavAgent()][: name == "patrolling"], position=place)
    world.step(30)
    return world


def best_step(name, count):
    world = scene(count, 1) if name == "guards" else other_scene(name, count)
    steps, rounds = (100, 3) if name == "patrolling" else (max(STEPS, 2000 // count), 9)
    return min(seconds(lambda: world.step(steps)) for _ in range(rounds)) / steps


def against_release(work, name, count, goal):
    rounds = [(best_step(name, count), in_release(best_step, name, count)) for _ in range(5)]
    return Result(work, "release 1.0", *map(min, zip(*rounds, strict=True)), at_least=goal)


def against_python(thieves):
    ours, theirs = scene(GUARDS, thieves), scene(GUARDS, thieves, scripted=False)
    times = race(lambda: ours.step(STEPS), lambda: theirs.step(STEPS), rounds=9)
    assert [node.position for node in ours.nodes] == [node.position for node in theirs.nodes]
    work = f"A step of {GUARDS:,} guard scripts, watching {thieves} thieves"
    against = "a plain Python system with Vec2"
    return Result(work, against, *(time / STEPS for time in times), at_least=2)


def against_lua():
    from lupa.luajit21 import LuaRuntime

    ours, (add, step, theirs) = scene(GUARDS, 1), LuaRuntime().execute(LUA)
    for index, place in enumerate(places(GUARDS + 1)):
        add(*place, index < GUARDS)

    def in_lua(steps):
        for _ in range(steps):
            step(ours.dt)

    in_lua(2)
    times = race(lambda: ours.step(20), lambda: in_lua(20), rounds=21)
    ends = [(guard.x, guard.y) for guard in theirs.values()]
    assert all(math.dist(node.position, end) < 1e-6 for node, end in zip(ours.nodes, ends))  # noqa: B905
    work = f"A step of {GUARDS:,} guard scripts, watching 1 thief"
    return Result(work, "the same logic in LuaJIT", *(time / 20 for time in times), at_most=15)


def compiling():
    def hook_with(awaits):
        body = "".join(f"if n > {random.random()} {{ await wait(1); }}\n" for _ in range(awaits))
        World().compile_script(f"component Long {{ n: f32, fn loop() {{ {body} }} }}")

    times = race(lambda: hook_with(1000), lambda: hook_with(100), rounds=3)
    return Result("Compiling a hook with 1,000 awaits", "one with 100", *times, at_most=12)


def measure(options):
    yield against_release(f"A step of {GUARDS:,} guard scripts", "guards", GUARDS, 12)
    yield against_lua()
    yield against_python(50)
    yield against_release("A step of 10 guard scripts", "guards", 10, 1)
    yield against_release("A step of 500 scripts that ask `can_see`", "looking", 500, 10)
    yield against_release("A step of 500 scripts that `await walk`", "patrolling", 500, 1)
    yield against_release("A step of 500 scripts that run in Python", "wandering", 500, 1)
    yield compiling()
