"""The `battle` demo's 1,000 against 1,000, from its sixth second, when the lines have met.

Whole steps are timed, with no window. Merely walking, the same soldiers have no scripts, and march
at each other for the first two seconds. The peer is the same rules as esper processors, with
scipy's KDTree for foes and neighbours. It does less: it plans no routes, has no houses or towers,
and pushes overlapping soldiers apart rather than steering them.
"""

import dataclasses
import math
import random

import esper
import numpy as np
from scipy.spatial import KDTree

from ecs_keep import Vec2, World
from ecs_keep.demos import battle
from tests.benchmarks.harness import Result, race

COUNT, STEPS, THICK = 1000, 15, 360
REACH, DT = 11, 1 / 60


def measure(options):
    for name, turn in (("facing east and west", 0), ("facing north and south", math.pi / 2)):
        fight, march, peer = drawn_up(turn), drawn_up(turn), f"{__name__} {name}"
        enlist(peer, fight)
        for node, mind in list(march.query("Soldier")):
            node.remove(type(mind))
        march.step(20)
        fight.step(THICK)
        step_peer(peer, THICK)
        fighting, walking, theirs = (
            each / STEPS
            for each in race(
                lambda fight=fight: fight.step(STEPS),
                lambda march=march: march.step(STEPS),
                lambda peer=peer: step_peer(peer, STEPS),
            )
        )
        assert COUNT / 2 < len(fight.group("red")) < COUNT
        work = f"A step of a battle of 1,000 a side, {name}"
        yield Result(work, "the same soldiers merely walking", fighting, walking, at_most=3)
        yield Result(work, "esper with scipy's KDTree", fighting, theirs)
        esper.switch_world("default")
        esper.delete_world(peer)


def drawn_up(turn):
    world = World()
    battle.lay_out(world, COUNT, turn, Vec2(1024, 1024))
    return world


@dataclasses.dataclass
class Soldier:
    x: float
    y: float
    red: bool
    health: float = 100.0
    rest: float = 0.9
    striking: bool = False


def enlist(name, world):
    places = {side: [node.position for node in world.group(side)] for side in ("red", "blue")}
    esper.switch_world(name)
    for side, army in places.items():
        for place in army:
            esper.create_entity(Soldier(*place, red=side == "red"))
    esper.add_processor(Fight(), priority=1)
    esper.add_processor(KeepApart())


def step_peer(name, steps):
    esper.switch_world(name)
    for _ in range(steps):
        esper.process()


class Fight(esper.Processor):
    def __init__(self):
        self.luck = random.Random(0)

    def process(self):
        everyone, uniform = esper.get_component(Soldier), self.luck.uniform
        red, blue = ([one for _, one in everyone if one.red is side] for side in (True, False))
        for army, foes in ((red, blue), (blue, red)):
            tree = KDTree([(foe.x, foe.y) for foe in foes])
            distances, indexes = tree.query([(one.x, one.y) for one in army])
            for one, distance, index in zip(
                army, distances.tolist(), indexes.tolist(), strict=True
            ):
                foe, one.striking = foes[index], distance <= REACH
                if one.striking:
                    one.rest -= DT
                    if one.rest <= 0:
                        foe.health, one.rest = foe.health - uniform(25, 55), uniform(0.6, 1.2)
                else:
                    share = battle.SPEED * DT / distance
                    one.x, one.y = one.x + (foe.x - one.x) * share, one.y + (foe.y - one.y) * share
        for entity, one in everyone:
            if one.health <= 0:
                esper.delete_entity(entity)


class KeepApart(esper.Processor):
    def process(self):
        everyone = [one for _, one in esper.get_component(Soldier)]
        places = np.array([(one.x, one.y) for one in everyone])
        a, b = KDTree(places).query_pairs(2 * battle.RADIUS, output_type="ndarray").T
        apart = places[a] - places[b]
        push = apart * (battle.RADIUS / np.maximum(np.hypot(*apart.T), 1e-6) - 0.5)[:, None]
        np.add.at(places, a, push)
        np.add.at(places, b, -push)
        for one, place in zip(everyone, places.tolist(), strict=True):
            if not one.striking:
                one.x, one.y = place
