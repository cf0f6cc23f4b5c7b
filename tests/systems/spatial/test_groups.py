"""The index against a scan of every node."""

import math
import random

import numpy as np
import pytest

from ecs_keep import KeepError, World, verbs
from ecs_keep.components import NavAgent, NavRegion
from tests.effort import ROUNDS


def scan(world, asker, group, reach=math.inf):
    """The group's other shown members within reach, in spawn order, with their distances."""
    found = [
        (math.dist(asker.global_position, node.global_position), node)
        for node in world.group(group)
        if node is not asker and node.visible and (node.parent is None or node.parent.visible)
    ]
    return [pair for pair in found if pair[0] <= reach]


def closest(found):
    return min(found, key=lambda pair: pair[0], default=(math.inf, None))


@pytest.mark.parametrize("size", [1, 2, 17, 150])
@pytest.mark.parametrize("unit", [0.1, 1e-170, 1e170])
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_answers_follow_every_kind_of_change(world, size, unit, seed):
    luck = random.Random(seed)
    branch = world.spawn("branch", position=(unit, 0), rotation=1, scale=(2, -1))

    def place():  # A coarse grid makes ties.
        return luck.randint(-9, 9) * unit, luck.randint(-9, 9) * unit

    def bird():
        parent = branch if luck.random() < 0.2 else None
        return world.spawn("bird", position=place(), groups=["flock"], parent=parent)

    changes = [
        lambda node: setattr(node, "position", place()),
        lambda node: setattr(node, "visible", not node.visible),
        lambda node: setattr(node, "parent", None if node.parent else branch),
        lambda node: setattr(branch, "rotation", luck.random()),
        lambda node: (node.despawn(), bird()),
        lambda node: node.remove_from_group("flock"),
        lambda node: node.add_to_group("flock"),
        lambda node: [setattr(each, "position", place()) for each in world.nodes],
    ]
    for _ in range(size):
        bird()
    for _ in range(40):
        luck.choice(changes)(luck.choice(world.nodes[1:]))
        asker, reach = luck.choice(world.nodes), luck.choice([-1, 0, 1, 3, 5, math.inf]) * unit
        found = scan(world, asker, "flock", reach)
        assert verbs.nearest(asker, "flock", within=reach) is closest(found)[1]
        assert verbs.within(asker, "flock", reach) == [node for _, node in found]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_answers_follow_a_group_that_dies_out(world, seed):
    luck = random.Random(seed)
    places = [(luck.randint(-9, 9), luck.randint(-9, 9)) for _ in range(150)]
    world.spawn_many("bird", positions=places, groups=["flock"])
    cats = world.spawn_many("cat", positions=places[:5], groups=["cats"])
    while len(world.group("flock")) > 2:
        for bird in luck.sample(world.group("flock"), luck.randint(1, 2)):
            bird.despawn()
        world.spawn("crumb", position=luck.choice(places))  # It takes a dead bird's row.
        if luck.random() < 0.1:
            luck.choice(world.group("flock")).remove_from_group("flock")
            if luck.random() < 0.5:
                world.nodes[-1].add_to_group("flock")
        flock = [*world.group("flock"), None]
        indexes, _ = world.nearest_each("cats", "flock")
        for cat, index in zip(cats, indexes, strict=True):
            found = scan(world, cat, "flock")
            assert flock[index] is verbs.nearest(cat, "flock") is closest(found)[1]
            assert verbs.within(cat, "flock", 99) == [node for _, node in found]


def test_distances_are_those_of_math_dist_to_the_last_bit(world):
    luck = random.Random(1)
    world.spawn("middle", groups=["middle"])
    for _ in range(3000):
        scale = 10.0 ** luck.choice([0, 2, 2, 2, -200, 200])
        point = luck.uniform(-1, 1) * scale, luck.uniform(-1, 1) * scale * luck.choice([1, 1, 1e-5])
        world.spawn("point", position=point, groups=["points"])
    _, distances = world.nearest_each("points", "middle")
    assert distances.tolist() == [math.dist(n.position, (0, 0)) for n in world.group("points")]


@pytest.mark.parametrize("other", ["red", "blue", "nobody"])
@pytest.mark.parametrize("reach", [2, math.inf])
def test_nearest_each_is_nearest_for_each(world, other, reach):
    luck = random.Random(2)
    for _ in range(120):
        place, side = (luck.randint(0, 20), luck.randint(0, 20)), luck.choice(["red", "blue"])
        world.spawn("unit", position=place, groups=[side], visible=luck.random() < 0.8)
    indexes, distances = world.nearest_each("red", other, within=reach)
    others = [*world.group(other), None]
    assert indexes.dtype == np.int64
    assert [(far, others[index]) for index, far in zip(indexes, distances, strict=True)] == [
        closest(scan(world, red, other, reach)) for red in world.group("red")
    ]


def test_answers_follow_walkers_and_orders():
    world, seen = World(), []
    world.spawn("field", NavRegion(size=(900, 900)))
    asker = world.spawn("asker")

    def look(node) -> None:
        seen.append(verbs.within(asker, "all", 50))

    world.add_script_function(look)
    script = world.compile_script(
        "component Hop { fn on_create() { look(); translate(vec2(-99.0, 0.0)); look(); } }"
    )
    for _ in range(16):
        world.spawn("far", position=(400, 400), groups=["all"])
    walker = world.spawn("walker", NavAgent(speed=60), position=(0, 99), groups=["all"])
    hopper = world.spawn("hopper", script.Hop(), position=(99, 0), groups=["all"])
    verbs.walk_to(walker, (0, 0))
    world.step()
    assert seen == [[], [hopper]] and verbs.within(asker, "all", 50) == [hopper]
    world.step(60)
    assert verbs.within(asker, "all", 50) == [walker, hopper]


def test_scripts_may_limit_nearest(world):
    source = """component A { near: Node, far: Node,
        fn loop() { near = nearest("prey", 4.0); far = nearest("prey", 5.0); } }"""
    hunter = world.spawn("hunter", world.compile_script(source).A())
    prey = world.spawn("prey", position=(3, 4), groups=["prey"])
    world.step()
    assert (hunter["A"].near, hunter["A"].far) == (None, prey)


def test_a_limit_that_is_no_number_is_refused(world):
    with pytest.raises(KeepError, match="nearest_each: within must be a number"):
        world.nearest_each("a", "b", within="far")


@pytest.mark.parametrize("newcomers", [1, 300])
def test_a_newcomer_to_a_still_scene_gets_an_answer_of_its_own(world, newcomers):
    def in_python(node) -> None:
        pass

    world.add_script_function(in_python)
    source = 'component A { near: Node, fn loop() { in_python(); near = nearest("prey"); } }'
    asker = world.compile_script(source).A
    west, east = (world.spawn("prey", position=(x, 0), groups=["prey"]) for x in (-10, 100))
    first = world.spawn("asker", asker())
    world.step(100)
    later = [world.spawn("asker", asker(), position=(90, 0)) for _ in range(newcomers)]
    world.step()
    assert first["A"].near is west and {node["A"].near for node in later} == {east}
