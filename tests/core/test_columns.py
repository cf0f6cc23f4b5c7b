import copy
import dataclasses
import enum
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, Node, Vec2, World, verbs
from ecs_keep.components import Collider, ColumnComponent, NavAgent, NavRegion, Timer, Transform


class Stance(enum.Enum):
    HOLD = 1
    FLEE = 2


class Vitals(ColumnComponent):
    points: float = 30.0
    lives: int = 3
    poisoned: bool = False
    stance: Stance = Stance.HOLD
    home: Vec2 = Vec2()
    foe: Node | None = None


@dataclasses.dataclass
class Wallet:
    gold: float = 0.0


def herd(world, count=5, *more):
    places = [(10 * index, 0) for index in range(count)]
    return world.spawn_many("ox", Vitals(), *more, positions=places, groups=["herd"])


def test_a_column_component_is_like_any_other(world, tmp_path):
    first = world.spawn("first", Vitals(points=5, home=(1, 2), stance=Stance.FLEE))
    world.spawn("second", Vitals(foe=first))[Vitals].lives -= 1
    assert [(v.points, v.lives) for _, v in world.query(Vitals)] == [(5, 3), (30, 2)]
    world.save(tmp_path / "save.json")
    restored = World()
    restored.register(Vitals)
    restored.restore(tmp_path / "save.json")
    assert restored.find("first")[Vitals] == Vitals(points=5, home=(1, 2), stance=Stance.FLEE)
    assert restored.find("second")[Vitals].foe is restored.find("first")
    assert copy.copy(first.remove(Vitals)).home == Vec2(1, 2)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("points", "x", "a number"), ("lives", 2**63, "64 bits"), ("stance", 1, "a Stance")],
)
def test_an_assignment_is_checked(world, field, value, message):
    with pytest.raises(KeepError, match=f'node "ox": Vitals.{field} must be.*{message}'):
        setattr(herd(world)[0][Vitals], field, value)


@pytest.mark.parametrize(
    ("fields", "defaults", "message"),
    [
        ({"a": float}, {}, "needs a default"),
        ({"a": float}, {"a": "x"}, "The default of Odd.a must be a number"),
        ({"a": list}, {"a": dataclasses.field(default_factory=list)}, "changed in place"),
        ({"entity": int}, {"entity": 0}, '"entity" is taken'),
        ({"at": Vec2, "at_x": float}, {"at": Vec2(), "at_x": 0.0}, '"at_x" is taken'),
    ],
)
def test_a_class_that_cannot_be_columns_is_refused(fields, defaults, message):
    with pytest.raises(KeepError, match=message):
        type("Odd", (ColumnComponent,), {"__annotations__": fields, **defaults})


def test_every_kind_of_field_is_an_array(world):
    oxen = herd(world, 3)
    with world.columns(Transform, Vitals) as (nodes, place, vitals):
        far = place.position[:, 0] > 5
        assert (nodes, nodes[far]) == (oxen, oxen[1:])
        vitals.points[far] -= 1.5
        vitals.lives = 7
        vitals.poisoned = ~far
        vitals.stance[far] = Stance.FLEE
        vitals.home = place.position * 2
        vitals.foe[vitals.stance == Stance.FLEE] = nodes[0]
        assert oxen[1][Vitals].points == 30, "nothing is written until the block ends"
    assert oxen[0][Vitals] == Vitals(lives=7, poisoned=True)
    expected = Vitals(points=28.5, lives=7, stance=Stance.FLEE, home=(40, 0), foe=oxen[0])
    assert oxen[2][Vitals] == expected


def test_scripts_structs_and_dataclasses_have_columns_too(world):
    script = world.compile_script("component Ox { n: i32 = 2, at: Vec2, fn loop() { n += 1; } }")
    oxen = herd(world, 2, script.Ox(), Timer(), Wallet())
    world.step()
    with world.columns("Ox", Timer, Wallet) as (_, ox, timer, wallet):
        ox.n *= [10, 20]
        ox.at[1] = 4, 5
        timer.wait_time, wallet.gold = 9, [1, 2]
    world.step()
    found = [(n["Ox"].n, n["Ox"].at, n[Timer].wait_time, n[Wallet].gold) for n in oxen]
    assert found == [(31, (0, 0), 9, 1), (61, (4, 5), 9, 2)]


def test_what_is_written_takes_effect_as_an_assignment_does():
    def scene():
        world = World()
        world.spawn("nav", NavRegion(size=(200, 200)), position=(100, 100))
        world.spawn("rock", Collider(size=(20, 60)), position=(20, 150), groups=["rocks"])
        world.spawn_many("ox", NavAgent(), positions=[(10, 20), (10, 40)])
        world.step()
        return world

    ours, plain = scene(), scene()
    with ours.columns(NavAgent) as (_, agent), ours.columns(Transform, group="rocks") as (_, rock):
        agent.target, agent.moving, agent.radius = (180, 30), True, 4
        rock.position[0] = 100, 30
    plain.find("rock").position = 100, 30
    for _, agent in plain.query(NavAgent):
        agent.target, agent.moving, agent.radius = (180, 30), True, 4
    assert ours.nodes_at((100, 30)) == [ours.find("rock")]
    for each in (ours, plain):
        each.step(200)
    assert ours.state_hash() == plain.state_hash()
    assert verbs.arrived(ours.find("ox"))


def test_one_bad_value_names_its_node_and_nothing_is_written(world):
    herd(world, 2, NavAgent())
    world.spawn("calf", Vitals(), NavAgent())
    before = world.state_hash()
    for field, value in (("speed", -1), ("target", math.nan), ("moves", "nobody")):
        with (
            pytest.raises(KeepError, match=f'node "calf": NavAgent.{field} must be'),
            world.columns(Vitals, NavAgent) as (_, vitals, agent),
        ):
            vitals.points += 1
            getattr(agent, field)[2] = value
    with pytest.raises(ZeroDivisionError), world.columns(Vitals) as (_, vitals):
        vitals.points += 1
        raise ZeroDivisionError
    assert world.state_hash() == before


def test_mistakes_say_what_is_wrong(world):
    herd(world)
    with world.columns(Vitals) as (nodes, vitals):
        with pytest.raises(KeepError, match='Did you mean "points"'):
            vitals.point = 1
        with pytest.raises(KeepError, match=r"Vitals\.lives is an array of int64"):
            vitals.lives = 0.5
        with pytest.raises(TypeError, match="Copy them"):
            nodes.pop()
    with pytest.raises(KeepError, match="after its `with` block"):
        vitals.points += 1
    for kinds in ((), (Vitals(),), ("Nothing",)):
        with pytest.raises(KeepError, match="class"), world.columns(*kinds):
            pass


def test_an_array_that_is_kept_is_never_used_again(world):
    herd(world, 2)
    kept = []
    for _ in range(3):
        with world.columns(Vitals) as (_, vitals):
            vitals.points -= 1
            kept.append(vitals.points[:1])
    assert np.concatenate(kept).tolist() == [29, 28, 27]


def test_a_class_from_before_a_reload_finds_the_present_one(tmp_path):
    file, world = tmp_path / "ox.rgs", World(assets=tmp_path)
    file.write_text("component Ox { n: i32 }")
    old = world.load_script(file).Ox
    with world.columns(old) as (nodes, _):
        assert nodes == []
    file.write_text("component Ox { n: i32, more: f32 }")
    world.reload_scripts()
    world.spawn("ox", old(n=4))
    with world.columns(old) as (_, ox):
        assert ox.n.tolist() == [4]


MOVES = st.lists(st.tuples(st.sampled_from("sdaxgwc"), st.integers(0, 99)), max_size=8)


def meddle(world, points, moves):
    """Change the world, and a plain dict of each node's points to match."""
    for move, number in moves:
        node = world.nodes[number % len(world.nodes)]
        if move == "s":
            born = world.spawn_many("ox", Vitals(), positions=[(0, 0)] * number, groups=["herd"])
            points.update(dict.fromkeys(born, 30.0))
        elif move == "d" and len(world.nodes) > 1:
            node.despawn()
            points.pop(node, None)
        elif move == "a" and Vitals not in node:
            points[node] = node.add(Vitals()).points
        elif move in "gx":
            (node.add_to_group if move == "g" else node.remove_from_group)("herd")
        elif move == "w" and node in points:
            points[node] = node[Vitals].points = float(number)
        elif move == "c":
            with world.columns(Vitals) as (nodes, vitals):
                vitals.points[number % 3 :: 3] += 100
            points.update({each: points[each] + 100 for each in nodes[number % 3 :: 3]})


@given(st.lists(st.tuples(MOVES, MOVES, st.sampled_from([None, "herd"]), st.integers(1, 3))))
def test_columns_agree_with_a_loop_whatever_else_happens(rounds):
    world = World()
    world.spawn_many("post", positions=[(0, 0)] * 3)
    points = dict.fromkeys(herd(world), 30.0)
    for before, inside, group, stride in rounds[:6]:
        meddle(world, points, before)
        expected = [n for n in world.nodes if n in points and (not group or group in n.groups)]
        with world.columns(Vitals, group=group) as (nodes, vitals):
            assert (nodes, vitals.points.tolist()) == (expected, [points[n] for n in expected])
            written = {node: points[node] + 0.25 for node in expected[::stride]}
            vitals.points[::stride] += 0.25
            meddle(world, points, inside)
        points.update({node: value for node, value in written.items() if node in points})
        assert {node: vitals.points for node, vitals in world.query(Vitals)} == points


class Hearts(ColumnComponent):
    count: float = 10.0


def test_a_component_that_was_replaced_in_the_block_is_left_alone(world):
    first, second = world.spawn_many("rat", Hearts(), positions=[(0, 0), (1, 0)])
    with world.columns(Hearts) as (nodes, hearts):
        hearts.count -= 20
        first.remove(Hearts)
        first.add(Hearts(count=77))
    assert (first[Hearts].count, second[Hearts].count) == (77, -10)
    assert nodes[np.where([False, True])] == nodes[[1]] == [second]


def test_a_clone_has_its_own_nodes_in_a_blocks_list_and_in_an_array(world):
    world.spawn("rat", Hearts())
    with world.columns(Hearts) as (nodes, _):
        held = nodes, np.array([nodes[0]], object)

    def bite(world):
        for each in held:
            each[0][Hearts].count -= 1

    world.add_system(bite)
    clone = world.clone()
    clone.step()
    assert (world.single(Hearts).count, clone.single(Hearts).count) == (10, 8)
    clone.restore(bytearray(world.snapshot()))
    assert clone.single(Hearts).count == 10


def test_a_column_component_needs_no_dataclass():
    @dataclasses.dataclass
    class Twice(ColumnComponent):
        count: float = 1.0

    with pytest.raises(KeepError, match="Take its @dataclass off"):
        Twice()
