import math
import random

import pytest

from ecs_keep import World, verbs
from ecs_keep.components import Collider, Sight
from tests.effort import ROUNDS
from tests.systems.senses.levels import Level


def news_of(world):
    heard = []
    for name in ("sight:entered", "sight:left"):
        world.connect(name, lambda s: heard.append((s.node, s.name[6:], s.sender)))
    return heard


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_it_agrees_with_rays_and_tells_of_each_change(seed):
    luck = random.Random(seed)
    level = Level(luck)
    world, heard, told = level.world, news_of(level.world), set()
    for _ in range(24):
        sight = Sight(range=luck.uniform(30, 200), half_angle=luck.uniform(0.2, 4), group="red")
        side = luck.choice(["red", "blue"])
        world.spawn("unit", sight, position=level.open_place(), groups=[side])
    changes = [
        lambda node: setattr(node, "position", level.open_place()),
        lambda node: setattr(node, "rotation", luck.uniform(-7, 7)),
        lambda node: setattr(node, "visible", not node.visible),
        lambda node: setattr(node[Sight], "range", luck.uniform(30, 200)),
        lambda node: setattr(node[Sight], "group", luck.choice(["red", "blue", ""])),
        lambda node: node.despawn() if luck.random() < 0.2 else None,
    ]

    def in_view(node, other):
        sight, way = node[Sight], other.position - node.position
        aside = abs(math.remainder(way.angle() - node.rotation, math.tau))
        is_near = way.length() <= sight.range and aside <= sight.half_angle
        return is_near and other.visible and level.is_clear(node.position, other.position)

    for _ in range(8):
        for _ in range(6):
            luck.choice(changes)(luck.choice(list(world.query(Sight)))[0])
        world.step(2)
        for node, sight in world.query(Sight):
            others = [other for other in world.group(sight.group) if other is not node]
            others.sort(key=lambda other: other.position.distance_to(node.position))
            assert list(sight.seen) == [other for other in others if in_view(node, other)]
        for node, name, other in heard:
            assert ((node, other) in told) == (name == "left")
            told ^= {(node, other)}
        heard.clear()
        told = {pair for pair in told if pair[0].alive}
        assert told == {(node, other) for node, sight in world.query(Sight) for other in sight.seen}
    assert told


def test_eyes_on_a_child_turn_with_it_and_do_not_see_their_bearer(world):
    guard = world.spawn("guard", rotation=1, groups=["folk"])
    eyes = world.spawn("eyes", Sight(half_angle=0.1, group="folk"), parent=guard, rotation=-1)
    ahead = world.spawn("ahead", position=(100, 0), groups=["folk"])
    world.spawn("aside", position=(50, 50), groups=["folk"])
    world.step()
    assert eyes[Sight].seen == (ahead,)


def test_a_mask_picks_the_walls(world):
    world.spawn("hedge", Collider(size=(2, 20), layer=2), position=(5, 0))
    guard = world.spawn("guard", Sight(group="prey"))
    prey = world.spawn("prey", position=(10, 0), groups=["prey"])
    world.step()
    assert verbs.seen(guard) == [prey] and verbs.in_sight(guard, prey)
    guard[Sight].mask = 3
    world.step()
    assert verbs.seen(guard) == [] and not verbs.in_sight(guard, prey)


def test_a_restored_sight_tells_of_nobody_twice(world, tmp_path):
    world.spawn("guard", Sight(group="prey"))
    world.spawn("stays", position=(10, 0), groups=["prey"])
    world.spawn("dies", position=(20, 0), groups=["prey"])
    world.step(2)
    world.find("dies").despawn()
    world.save(tmp_path / "save.json")
    other = World()
    other.restore(tmp_path / "save.json")
    heard = news_of(other)
    world.step(3), other.step(3)
    assert [(name, sender.name) for _, name, sender in heard] == [("left", "dies")]
    assert other.state_hash() == world.state_hash()


def test_a_script_hears_who_came_into_view(world):
    source = """component Guard { prey: Node, count: i32,
        fn on_signal() {
            if heard("sight:entered") { prey = heard_from("sight:entered"); count = seen().len(); }
        } }"""
    guard = world.spawn("guard", Sight(group="prey"), world.compile_script(source).Guard())
    prey = world.spawn("prey", position=(10, 0), groups=["prey"])
    world.step(2)
    assert (guard["Guard"].prey, guard["Guard"].count) == (prey, 1)
