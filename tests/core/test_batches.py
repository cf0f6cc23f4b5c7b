import dataclasses
import gc
import threading
import weakref

import esper
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, Vec2, World
from ecs_keep import components as c
from tests.core.test_columns import Vitals


@dataclasses.dataclass
class Pack:
    items: list[str] = dataclasses.field(default_factory=list)
    weight: float = 1.0


class Badge(msgspec.Struct):
    marks: dict[str, int] = {}


def parts(script):
    return [
        c.NavAgent(speed=30, target=(150, 150), moving=True, costs={"mud": 2}),
        c.Sprite(size=(4, 4)),
        c.Collider(radius=3),
        c.Timer(wait_time=0.05),
        Vitals(points=4, home=(1, 2)),
        Pack(["rope"]),
        Badge({"a": 1}),
        script.Unit(),
    ]


def field():
    world = World()
    world.spawn("nav", c.NavRegion(size=(200, 200)), position=(100, 100))
    world.spawn("gate", c.Collider(size=(60, 60), solid=False), position=(30, 30))
    source = "component Unit { luck: f32, fn loop() { luck += random(0.0, 1.0); } }"
    return world, world.compile_script(source)


NUMBERS = st.lists(st.integers(0, 60), max_size=6)


@given(st.lists(st.tuples(NUMBERS, st.sets(st.integers(0, 7)), NUMBERS), min_size=1, max_size=3))
def test_many_at_once_end_as_they_do_one_by_one(rounds):
    (ours, our_script), (plain, plain_script) = field(), field()
    for places, picks, doomed in rounds:
        points, name = [(x, 60 - x) for x in places], f"unit {len(picks) % 2}"
        models = [parts(our_script)[pick] for pick in picks]
        ours.spawn_many(name, *models, positions=points, groups=["a", "b", "a"])
        for point in points:
            made = [parts(plain_script)[pick] for pick in picks]
            plain.spawn(name, *made, position=point, groups=["a", "b"])
        for world in (ours, plain):
            members = world.group("a")
            for parent, child in zip(members[::3], members[1::3], strict=False):
                child.parent = parent
            world.step(2)
            victims = [members[number % len(members)] for number in doomed if members]
            if world is ours:
                world.despawn_many(victims)
            else:
                [node.despawn() for node in victims]
            world.step(2)
        assert ours.state_hash() == plain.state_hash()
        assert [n.entity for n, *_ in ours.query(Pack, c.Sprite)] == [
            n.entity for n, *_ in plain.query(Pack, c.Sprite)
        ]


def test_copies_share_nothing_and_the_models_stay_free(world):
    models = Pack(["rope"]), Badge({"a": 1}), Vitals(), c.Timer()
    first, second = world.spawn_many("n", *models, positions=np.array([[1, 2], [3, 4]]))
    first[Pack].items.append("torch")
    first[Badge].marks["a"] = first[Vitals].points = first[c.Timer].wait_time = 9
    assert [second[type(model)] for model in models] == list(models)
    assert (second.position, models[0].items) == (Vec2(3, 4), ["rope"])
    assert world.spawn("spare", *models)[Pack] is models[0]


def test_a_despawned_component_keeps_its_values_and_can_be_used_again(world):
    nodes = world.spawn_many("n", Vitals(points=4), positions=[(0, 0)] * 3)
    held = nodes[1][Vitals]
    world.despawn_many(nodes + nodes)
    world.spawn_many("later", Vitals(points=8), positions=[(0, 0)] * 3)
    held.lives = 1
    assert world.spawn("heir", held)[Vitals] == Vitals(points=4, lives=1)
    assert [vitals.lives for _, vitals in world.query(Vitals)] == [3, 3, 3, 1]


@pytest.mark.parametrize(
    ("components", "positions", "message"),
    [
        ([c.Timer(wait_time=-1)], [(0, 0)], "Timer.wait_time must be"),
        ([c.Timer], [(0, 0)], "Make one"),
        ([c.Timer(), c.Timer()], [(0, 0)], "one Timer at most"),
        ([Pack([threading.Lock()])], [(0, 0)], "cannot be copied"),
        ([], [(0, 0), (1, "x")], "each of the positions"),
        ([], np.array([[0, np.nan]]), "each of the positions"),
        ([], 5, "a list of points"),
    ],
)
def test_a_mistake_spawns_nothing(world, components, positions, message):
    before = world.state_hash()
    with pytest.raises(KeepError, match=f'node "n": .*{message}'):
        world.spawn_many("n", *components, positions=positions)
    assert (world.spawn_many("n", positions=[]), world.state_hash()) == ([], before)


def test_despawning_a_stranger_despawns_nobody(world):
    own = world.spawn("own")
    with pytest.raises(KeepError, match="nodes of this world"):
        world.despawn_many([own, World().spawn("stranger")])
    assert own.alive


def test_esper_sees_what_came_in_bulk_or_from_a_snapshot(world):
    seen = []
    world.add_system(lambda _: seen.append(sorted(e for e, _ in esper.get_component(Pack))))
    nodes = world.spawn_many("n", Pack(), positions=[(0, 0)] * 3)
    snapshot = world.snapshot()
    for change in (list, lambda: world.despawn_many(nodes[:2]), lambda: world.restore(snapshot)):
        change()
        world.step()
    assert seen == [[1, 2, 3], [3], [1, 2, 3]]


def test_a_world_is_freed_however_its_components_were_made():
    world = World()
    world.spawn_many("n", c.Timer(), Badge(), positions=[(0, 0)] * 2)
    world.spawn("n", msgspec.structs.replace(c.Timer(), wait_time=2.0))
    twin = world.clone()
    alive = weakref.ref(world), weakref.ref(twin)
    del world, twin
    gc.collect()
    assert [each() for each in alive] == [None, None]


def test_a_loop_over_a_query_skips_those_that_go_and_nests(world):
    nodes = world.spawn_many("n", Pack(), positions=[(0, 0)] * 6)
    pairs, waiting = [], world.query(Pack)
    for outer, _ in world.query(Pack):
        for inner, _ in world.query(Pack):
            pairs.append((outer.entity, inner.entity))
            if inner is nodes[1]:
                world.despawn_many(nodes[2:5])
    assert pairs == [(a, b) for a in (1, 2, 6) for b in (1, 2, 6)]
    assert [node.entity for node, _ in waiting] == [1, 2, 6]
