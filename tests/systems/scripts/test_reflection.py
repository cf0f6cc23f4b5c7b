from dataclasses import dataclass, make_dataclass

import pytest

from ecs_keep import KeepError, ScriptError, Vec2, verbs
from ecs_keep.components import Collider, NavAgent, Sprite
from tests.rgs_compiler.running import start


@dataclass
class Purse:
    coins: int = 3
    open: bool = False


def test_scripts_reach_built_in_scripted_and_python_components():
    world, shown = start("""component Probe { spot: Vec2, fn loop() {
        show([number("NavAgentComponent", "speed"), number("Purse", "coins"), spot.y]);
        show(flag_of(this(), "Sprite", "flip_x"));
        set_number("NavAgent", "speed", 12);
        set_number("Purse", "coins", 7.9);
        set_number("Probe", "spot.y", 5);
        set_flag("Sprite", "flip.x", true);
    } }""")
    for component in (NavAgent(speed=50), Sprite(), Purse()):
        world.find("probe").add(component)
    world.step(2)
    assert shown == [(50, 3, 0), False, (12, 7, 5), True]


def test_from_python_they_act_at_once(world):
    node = world.spawn("a", Purse(), Collider(size=(2, 3)), Sprite())
    verbs.set_flag(node, "Purse", "open", True)
    verbs.set_number(node, "Collider", "size.x", 9)
    assert verbs.flag(node, "Purse", "open") is True
    assert node[Collider].size == Vec2(9, 3)
    assert verbs.number(node, "Sprite", "size.x") == 0


def test_nobody_and_the_dead_have_zeros(world):
    node, dead = world.spawn("a"), world.spawn("b", Purse(open=True))
    dead.despawn()
    for other in (None, dead):
        assert verbs.number_of(node, other, "Purse", "coins") == 0
        assert verbs.flag_of(node, other, "Purse", "open") is False


@pytest.mark.parametrize(
    ("component", "field", "complaint"),
    [
        ("Purse", "coin", 'Purse has no number "coin". Did you mean "coins"'),
        ("Purse", "open", 'no number "open"'),
        ("Purse", "__class__", 'no number "__class__"'),
        ("Wallet", "coins", "has no Wallet"),
    ],
)
def test_a_wrong_name_is_explained(world, component, field, complaint):
    with pytest.raises(KeepError, match=complaint):
        verbs.number(world.spawn("a", Purse()), component, field)


def test_a_value_out_of_range_is_a_fault():
    world, _ = start('component Probe { fn loop() { set_number("NavAgent", "speed", -1); } }')
    world.find("probe").add(NavAgent())
    with pytest.raises(ScriptError, match=r"NavAgent\.speed must be"):
        world.step()


def test_a_scripts_own_component_may_have_a_built_in_name(world):
    script = world.compile_script(
        'component Timer { n: f32, fn loop() { set_number("Timer", "n", 4); } }'
    )
    node = world.spawn("a", script.Timer())
    world.step()
    assert node[script.Timer].n == 4


READER = """component Reader {
    whom: Node, coins: f32, open: bool,
    fn loop() { coins = number_of(whom, "Purse", "coins"); open = flag_of(whom, "Purse", "open"); }
}"""


def test_a_name_means_the_first_class_that_the_node_has_though_another_comes_later(world):
    other = make_dataclass("Purse", [("coins", int, 9), ("open", bool, True)])
    reader = world.compile_script(READER).Reader(whom=world.spawn("first", Purse()))
    world.spawn("reader", reader)
    world.step()
    assert (reader.coins, reader.open) == (3, False)
    for purses in ([other(), Purse()], [Purse(), other()], [other()]):
        reader.whom = world.spawn("later", *purses)
        world.step()
        assert (reader.coins, reader.open) == (purses[0].coins, purses[0].open)
    reader.whom.despawn()
    world.step()
    assert (reader.coins, reader.open) == (0, False)


@pytest.mark.parametrize("count", [1, 40])
def test_a_scripts_fields_are_read_as_they_are_now_however_it_is_run(world, count):
    script = world.compile_script(
        READER
        + "component Purse { coins: i32, open: bool, fn loop() { coins += 1; open = !open; } }"
    )
    purses = [world.spawn("purse", script.Purse()) for _ in range(count)]
    reader = world.spawn("reader", script.Reader(whom=purses[-1]))[script.Reader]
    for step in range(1, 6):
        world.step()
        assert (reader.coins, reader.open) == (step, step % 2 == 1)
