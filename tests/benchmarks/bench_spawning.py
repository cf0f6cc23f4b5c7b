"""A thousand units, each with a sprite, an agent and a script, made and removed in one call.

Release 1.0 has no such call, so it does them one by one. Making the components is timed on both
sides.
"""

import statistics

from ecs_keep import World
from ecs_keep.components import NavAgent, Sprite
from tests.benchmarks.harness import Result, seconds
from tests.benchmarks.release import in_release

UNIT = "component Unit { health: f32 = 30.0, foe: Node }"
PLACES = [(index % 40 * 16, index // 40 * 16) for index in range(1000)]


def time_army(at_once):
    """The median times of spawning it and of despawning it."""
    rounds = []
    for _ in range(7):
        world = World()
        script = world.compile_script(UNIT)

        def parts(script=script):
            return Sprite(size=(8, 8)), NavAgent(speed=40, radius=4), script.Unit()

        def spawn(world=world):
            if at_once:
                world.spawn_many("unit", *parts(), positions=PLACES, groups=["army"])
            else:
                for place in PLACES:
                    world.spawn("unit", *parts(), position=place, groups=["army"])

        def despawn(world=world):
            if at_once:
                world.despawn_many(world.group("army"))
            else:
                for node in world.group("army"):
                    node.despawn()

        rounds.append((seconds(spawn), seconds(despawn)))
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def measure(options):
    rounds = [(*time_army(True), *in_release(time_army, False)) for _ in range(3)]
    spawn, despawn, old_spawn, old_despawn = map(statistics.median, zip(*rounds, strict=True))
    yield Result("spawn_many of 1,000 units", "release 1.0", spawn, old_spawn, at_least=5)
    yield Result("despawn_many of 1,000 units", "release 1.0", despawn, old_despawn)
