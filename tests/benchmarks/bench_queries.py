"""A game's own system, which takes one field from another on every node.

It runs through `world.query` on Structs, through `world.columns` on column components, and as a
loop over bare esper's cached query. Opening the columns and writing them back are timed. With a
spawn in each step, esper builds its query again.
"""

from functools import partial

import esper
import msgspec

from ecs_keep import World
from ecs_keep.components import ColumnComponent
from tests.benchmarks.harness import Result, race

COUNT, STEPS = 10_000, 30


class Health(msgspec.Struct):
    points: float = 100.0


class Poison(msgspec.Struct):
    rate: float = 1.0


class HealthColumns(ColumnComponent):
    points: float = 100.0


class PoisonColumns(ColumnComponent):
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

    herd = World()
    herd.spawn_many("rat", HealthColumns(), PoisonColumns(), positions=[(0, 0)] * COUNT)

    def in_columns(spawning):
        for _ in range(STEPS):
            if spawning:
                herd.spawn("rat", HealthColumns(), PoisonColumns())
            with herd.columns(HealthColumns, PoisonColumns) as (_nodes, health, poison):
                health.points -= poison.rate * 0.01

    def theirs(spawning):
        for _ in range(STEPS):
            if spawning:
                esper.create_entity(Health(), Poison())
            for _entity, (health, poison) in esper.get_components(Health, Poison):
                health.points -= poison.rate * 0.01

    # A turn of columns takes a millisecond, so a few would all fall in one noisy spell.
    for spawning, remark, rounds in ((False, "nothing spawned", 99), (True, "one spawn a step", 9)):
        works = (partial(work, spawning) for work in (ours, in_columns, theirs))
        times = race(*works, rounds=rounds)
        queried, columned, bare = (each / STEPS for each in times)
        work = f"A system over {COUNT:,} nodes, {remark}"
        yield Result(f"{work}: query", "bare esper", queried, bare, at_least=1)
        yield Result(f"{work}: columns", "bare esper", columned, bare, at_least=20)
    esper.clear_database()
