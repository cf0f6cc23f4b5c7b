import gc
import weakref

import pytest

from ecs_keep import ScriptError, World, verbs
from ecs_keep.components import NavAgent, NavRegion
from tests.rgs_compiler.running import run, start


@pytest.mark.parametrize(
    ("seconds", "rate", "steps"),
    [(2.0, 60, 120), (0.1, 60, 6), (0.07, 100, 7), (0.025, 60, 2), (0, 60, 1), (-3, 60, 1)],
)
def test_wait_counts_whole_steps(seconds, rate, steps):
    source = f"component Probe {{ fn on_create() {{ await wait({seconds}); show(time()); }} }}"
    world, shown = start(source, World(steps_per_second=rate))
    world.step(steps + 5)
    assert shown == [steps / rate]


def test_a_loop_that_waits_is_not_started_again_until_it_ends():
    world, shown = start(
        "component Probe { fn loop(dt: f32) { show(round(time() / dt)); "
        "await wait(dt * 3); show(dt); } }"
    )
    world.step(7)
    assert shown == [0, 1 / 60, 3, 1 / 60, 6]


def test_each_signal_starts_a_run_with_its_own_locals():
    world, shown = start("""component Probe { fn on_signal() {
        let delay = heard_value("go");
        await wait(delay / 60);
        show(delay);
    } }""")
    for delay in (9, 2, 4):
        world.find("probe").emit("go", delay)
        world.step()
    world.step(10)
    assert shown == [2, 4, 9]


def test_await_signal_is_true_on_hearing_and_false_on_timeout():
    world, shown = start("""component Probe { fn on_create() {
        show(await signal("knock", 0.1));
        show(time());
        while await signal("knock") { show(heard_value("knock")); }
    } }""")
    world.find("probe").emit("other")
    world.step(500)
    assert shown == [False, 0.1]
    for value in (3, 4):
        world.find("probe").emit("knock", value)
        world.step(2)
    assert shown[2:] == [3, 4]


def test_a_signal_sent_before_the_first_step_is_not_lost():
    world, shown = start('component Probe { fn on_create() { show(await signal("go", 1)); } }')
    world.find("probe").emit("go")
    world.step()
    assert shown == [True]


def test_await_may_stand_inside_an_expression():
    body = """
        let v = vec2(3, 4);
        n = 1;
        show(n + (await signal("no", 0)) as i32 + n);
        show(v.normalized() * (1 + (await signal("no", 0)) as f32));
        show(n > 99 && await signal("never") || !await signal("no", 0));
    """
    assert run(body, fields="n: i32, fn loop() { n += 10; }", steps=5) == [12, (0.6, 0.8), True]


def walker(body):
    world, shown = start(f"component Probe {{ fn on_create() {{ {body} }} }}")
    world.spawn("nav", NavRegion(size=(320, 320)))
    world.find("probe").add(NavAgent(speed=600, arrive_distance=0.5))
    return world, shown


def test_await_walk_tells_whether_it_arrived():
    world, shown = walker(
        "for x in [100, 900, 8] { show(await walk(vec2(x as f32, 8))); show(position().x); }"
    )
    world.step(40)
    assert shown == [
        True,
        pytest.approx(100, abs=1),
        False,
        pytest.approx(100, abs=1),
        True,
        pytest.approx(8, abs=1),
    ]


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda node: verbs.walk_to(node, (0, 30)),
        verbs.stop_walking,
        lambda node: node.remove(NavAgent),
    ],
)
def test_a_walk_that_is_replaced_or_stopped_ends_the_wait(interrupt):
    world, shown = walker("show(await walk(vec2(150, 0)));")
    world.step(2)
    interrupt(world.find("probe"))
    world.step(30)
    assert shown == [False]


@pytest.mark.parametrize("awaited", ["wait(0.1)", 'signal("go")', "walk(vec2(50, 0))"])
def test_dead_waiter(awaited):
    world, shown = walker(f"await {awaited}; show(1);")
    world.step(2)
    node = world.find("probe")
    node.emit("go")
    node.despawn()
    left = weakref.ref(node)
    del node
    world.step(20)
    gc.collect()
    assert shown == []
    assert left() is None


def test_removing_the_component_cancels_its_waits():
    world, shown = start("component Probe { fn on_create() { await wait(0.1); show(1); } }")
    world.step()
    world.find("probe").remove("Probe")
    world.step(20)
    assert shown == []


def test_a_thousand_runs_may_wait():
    world, _ = start('component Probe { fn on_signal() {\nawait signal("never"); } }')
    for _ in range(1000):
        world.find("probe").emit("go")
    world.step()
    world.find("probe").emit("go")
    with pytest.raises(ScriptError, match=r"probe.rgs:2: more than 1,000 runs"):
        world.step()


def test_a_wait_that_ends_while_the_system_is_off_is_not_lost():
    world, shown = start("component Probe { fn on_create() { await wait(0.05); show(1); } }")
    world.step()
    world.enable_system("scripts", False)
    world.step(9)
    world.enable_system("scripts", True)
    world.step()
    assert shown == [1]
