"""Whatever a game keeps in a component comes back alike, or is a problem."""

import dataclasses
import itertools
import os
import subprocess
import sys
from collections import Counter, defaultdict, deque
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from ecs_keep import KeepError, Node, Vec2, World
from ecs_keep.components import NavAgent, Timer, Transform
from tests.saves.sampler import FIXTURES, Temper


class Post(NamedTuple):
    at: Vec2
    keeper: Node | None = None
    relief: "Post | None" = None


@dataclasses.dataclass
class Orders:
    steps: list[int] = dataclasses.field(default_factory=list)


@dataclasses.dataclass(eq=False)
class Token:
    pass


def holder(**types):
    return dataclasses.make_dataclass("Holder", types.items())


@pytest.fixture(params=["file", "snapshot"])
def through(request, tmp_path):
    """A fresh world that has the same game, by one way or the other."""

    def restored(world, *classes):
        fresh = World()
        fresh.register(*classes)
        if request.param == "file":
            world.save(tmp_path / "save.json")
        fresh.restore(tmp_path / "save.json" if request.param == "file" else world.snapshot())
        assert fresh.state_hash() == world.state_hash()
        return fresh

    return restored


def test_arrays_deques_and_named_tuples_are_saved(world, through):
    cls = holder(grid=NDArray[np.float32], trail=deque[Vec2], post=Post, posts=list[Post], odd=Any)
    keeper = world.spawn("keeper")
    grid = np.array([[1.5, np.nan], [-0.0, np.inf]], np.float32).T
    records = np.array([(1, [2.0, 3.0])], [("id", ">i2"), ("at", "f8", (2,))])
    odd = [deque("ab"), np.zeros((0, 3), bool), np.array("text"), records]
    post = Post(Vec2(1.0, 2.0), keeper, Post(Vec2(3.0, 4.0)))
    world.spawn("n", given := cls(grid, deque([Vec2(1.0, 1.0)], maxlen=2), post, [post], odd))
    back = through(world, cls).single(cls)
    assert (repr(back), world.problems()) == (repr(given), [])
    assert back.grid.flags.writeable and back.post.keeper.world is not world


def test_an_array_of_objects_is_refused(world, through):
    world.spawn("n", (cls := holder(grid=np.ndarray))(np.array([None])))
    with pytest.raises(KeepError, match=r'node "n": Holder.grid must be an array of numbers'):
        through(world, cls)


def test_a_plain_value_in_such_a_field_is_saved_as_it_was_in_1_0(world, through):
    cls = holder(grid=np.ndarray, trail=deque[int], post=Post)
    world.spawn("n", cls(None, [1], (2, 3)))
    assert through(world, cls).single(cls) == cls(None, [1], (2, 3))


def test_what_two_fields_share_is_still_shared(world, through):
    cls = holder(orders=Orders, log=list[str], nested=dict[str, tuple[int, Orders]], odd=Any)
    orders, log, heat = Orders([1]), [], np.zeros(2)
    world.spawn("a", cls(orders, log, {}, heat))
    world.spawn("b", cls(Orders(orders.steps), [], {"x": (0, orders)}, (log, heat)))
    world.spawn("c", cls(Orders([1]), [], {}, None))
    a, b, c = (each for _, each in through(world, cls).query(cls))
    assert a.orders is b.nested["x"][1] and a.orders.steps is b.orders.steps
    assert a.log is b.odd[0] and a.odd is b.odd[1]
    assert len({id(each.log) for each in (a, b, c)}) == 3 and c.orders.steps is not a.orders.steps
    assert world.problems() == []


def test_a_field_that_holds_another_nodes_component_still_does(world, through):
    cls = holder(agent=NavAgent, timer=Timer, place=Transform, orders=Orders)
    boss = world.spawn("boss", NavAgent(), Timer())
    aide = world.spawn(
        "aide", cls(boss[NavAgent], boss[Timer], boss[Transform], orders := Orders())
    )
    world.spawn("clerk", orders)
    fresh = through(world, cls, Orders)
    boss, aide = fresh.find("boss"), fresh.find("aide")[cls]
    assert aide.agent is boss[NavAgent] and aide.timer is boss[Timer]
    assert aide.place is boss[Transform] and aide.orders is fresh.single(Orders)


def test_a_set_goes_in_one_order_through_any_change_and_a_restore(world, through):
    cls = holder(foes=set[Node], tags=frozenset[str], cells=set[tuple[int, int]], moods=set[Temper])
    nodes = world.spawn_many("foe", positions=[(0, 0)] * 40)
    made = cls(set(nodes), frozenset("dcba"), {(2, 0), (1, 5)}, set(Temper))
    world.spawn("n", made)
    made.foes -= {nodes[0]}
    made.foes = made.foes & set(nodes[:30])
    assert world.problems() == []
    for each in (through(world, cls).single(cls), made):
        assert each.foes.pop().entity == 2
        assert [node.entity for node in each.foes] == list(range(3, 31))
        assert (*each.tags, *each.cells, *each.moods) == (*"abcd", (1, 5), (2, 0), *Temper)


FIRST_OF_A_SET = """
import dataclasses
from ecs_keep import Node, World
@dataclasses.dataclass
class Squad:
    members: set[Node]
    words: set[str]
world = World()
squad = world.spawn("n", Squad({world.spawn("m") for _ in range(50)}, set("keep")))[Squad]
print([node.entity for node in squad.members], list(squad.words))
"""


def test_a_set_goes_in_that_order_in_another_process():
    command, seed = [sys.executable, "-c", FIRST_OF_A_SET], {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output(command, env=os.environ | seed, cwd=FIXTURES, text=True)
    assert output.strip() == f"{list(range(1, 51))} {list('ekp')}"


def test_a_set_that_the_game_also_holds_stays_that_set(world):
    members = {"a"}
    held = world.spawn("n", (cls := holder(members=set[str]))(members))[cls]
    members.add("b")
    assert held.members is members
    assert "Holder.members holds a set whose order" in str(*world.problems())


HEAT = np.zeros(4)


@pytest.mark.parametrize(
    ("annotation", "value", "message"),
    [
        (dict[str, set[str]], {"x": {"a", "b"}}, "Use a list or a dict"),
        (set[Token], {Token()}, "equal only to themselves"),
        (dict[Token, int], {Token(): 1}, "keys that are equal only to themselves"),
        (dict[str, int], defaultdict(int), "a defaultdict, which a restore gives back as a dict"),
        (dict[str, int], Counter("a"), "a Counter"),
        (tuple[float, float], Vec2(1.0, 2.0), "a Vec2, which a restore gives back as a tuple"),
        (tuple[int, ...], [1], "a list"),
        (str, np.str_("imp"), "a str_"),
        (float, np.float32(0.1), "a float32"),
        (list[np.ndarray], [HEAT, HEAT[1:]], "a view of another"),
    ],
)
def test_what_would_come_back_different_is_saved_and_named(
    world, through, annotation, value, message
):
    cls = holder(field=annotation)
    for name in "ab":
        world.spawn(name).add(made := cls(()) if annotation is tuple[int, ...] else cls(value))
        made.field = value
    through(world, cls)
    (problem,) = world.problems()
    assert problem.message.startswith('node "a": Holder.field') and message in problem.message


def test_an_attribute_that_is_no_field_is_named_and_a_snapshot_keeps_it(world):
    orders = world.spawn("n", Orders())[Orders]
    orders.cache = [1]
    assert "Orders.cache is no field" in str(*world.problems())
    assert world.clone().single(Orders).cache == [1]
    orders.cache = print
    assert world.clone().single(Orders) == orders


LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63),
    st.floats(allow_nan=False),
    st.text(max_size=3),
    st.builds(Vec2, st.floats(-9, 9), st.floats(-9, 9)),
)
KEYS = st.integers(0, 9) | st.text(max_size=2) | st.tuples(st.integers(0, 3), st.text(max_size=1))
VALUES = st.recursive(
    LEAVES | st.frozensets(KEYS, max_size=1) | st.builds(np.array, st.lists(st.integers(0, 9))),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=3).map(deque),
        st.dictionaries(KEYS, inner, max_size=3),
    ),
    max_leaves=8,
)


class Bag(msgspec.Struct):
    first: Any
    second: Any


def picture(value, numbers):
    """Its type and contents, with a number for each object that can change."""
    if isinstance(value, Bag):
        return [picture(each, numbers) for each in (value.first, value.second)]
    can_change = isinstance(value, list | dict | deque | np.ndarray)
    number = numbers.setdefault(id(value), len(numbers)) if can_change else None
    if isinstance(value, dict):
        return number, {key: picture(item, numbers) for key, item in value.items()}
    if type(value) in (list, tuple, deque):
        return number, type(value), [picture(each, numbers) for each in value]
    return number, repr(value)


@given(
    st.lists(VALUES, min_size=1, max_size=4), st.lists(st.integers(0, 9), min_size=2, max_size=8)
)
def test_generated_values_come_back_with_their_types_and_sharing(tmp_path_factory, values, picks):
    world, file = World(), tmp_path_factory.getbasetemp() / "values.json"
    values += [[values[0]], (values[-1],)]
    for first, second in itertools.pairwise(picks):
        world.spawn("n", Bag(values[first % len(values)], values[second % len(values)]))
    expected = picture(tuple(bag for _, bag in world.query(Bag)), {})
    world.save(file)
    for source in (world.snapshot(), file):
        world.restore(source)
        assert picture(tuple(bag for _, bag in world.query(Bag)), {}) == expected
