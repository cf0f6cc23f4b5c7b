import pytest

from ecs_keep import KeepError, ScriptError, verbs
from ecs_keep.runtime import signals

RELAY = 'component Guard { fn on_signal() { if heard("alarm") { emit_to("guards", "alarm"); } } }'


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(signals, "MAX_AT_ONCE", 2000)
    monkeypatch.setattr(signals, "MAX_DELAYED", 3000)


def test_a_storm_among_scripts_is_a_fault_that_ends_it(world, low_limits):
    guard = world.compile_script(RELAY).Guard()
    world.spawn_many("guard", guard, positions=[(0, 0)] * 5, groups=["guards"])[0].emit("alarm")
    with pytest.raises(ScriptError, match='signal "alarm" passes the limit of 2,000'):
        world.step(20)
    assert world.steps == 5
    world.step(20)


@pytest.mark.parametrize("after", [0, 0.05])
def test_a_storm_among_callbacks_spares_other_signals(world, low_limits, after):
    first, *_ = world.spawn_many("guard", positions=[(0, 0)] * 5, groups=["guards"])
    world.connect("alarm", lambda s: verbs.emit_to(s.node, "guards", "alarm", after=after))
    world.connect("relief", (heard := []).append)
    first.emit("alarm")
    first.emit("relief", after=1)
    with pytest.raises(KeepError, match='every "alarm" on its way was dropped'):
        world.step(30)
    world.step(60)
    assert len(heard) == 1


def test_each_limit_from_both_sides(world):
    crowd = world.spawn_many("n", positions=[(0, 0)] * 500, groups=["all"])
    for _ in range(500):
        world.emit_to("all", "x")
    with pytest.raises(KeepError, match='"y" passes the limit of 250,000 signals for one step'):
        crowd[0].emit("y")
    crowd[0].emit("n" * 1000, after=1)
    with pytest.raises(KeepError, match="limit of 1,000 characters"):
        crowd[0].emit("n" * 1001, after=1)


def test_delayed_signals_are_limited_and_those_of_the_dead_do_not_count(world, low_limits):
    first, second = world.spawn("first"), world.spawn("second")
    for node in (first, second):
        for index in range(3000):
            node.emit("x", after=1 + index)
        with pytest.raises(KeepError, match="limit of 3,000 delayed signals"):
            node.emit("x", after=1)
        node.despawn()
