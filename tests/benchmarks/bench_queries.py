"""A user's own system, through `world.query` and through bare esper."""

import esper
import msgspec

from ecs_keep import World
from tests.benchmarks.harness import Result, race

COUNT, STEPS = 10_000, 10


class Health(msgspec.Struct):
    points: float = 100.0


class Poison(msgspec.Struct):
    rate: float = 1.0


def measure(options):
    world = World()
    for _ in range(COUNT):
        world.spawn("rat", Health(), Poison())
        esper.create_entity(Health(), Poison())

    def ours(spawning):
        for _ in range(STEPS):
            if spawning:
                world.spawn("rat", Health(), Poison())
            for _node, health, poison in world.query(Health, Poison):
                health.points -= poison.rate * 0.01

    def theirs(spawning):
        for _ in range(STEPS):
            if spawning:
                esper.create_entity(Health(), Poison())
            for _entity, (health, poison) in esper.get_components(Health, Poison):
                health.points -= poison.rate * 0.01

    for spawning, remark in ((False, "nothing spawned"), (True, "one spawn a step")):
        times = race(lambda s=spawning: ours(s), lambda s=spawning: theirs(s))
        work = f"A system over {COUNT:,} nodes, {remark}"
        yield Result(work, "bare esper", *(each / STEPS for each in times))
    esper.clear_database()
