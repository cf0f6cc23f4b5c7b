import dataclasses
import gc
import itertools
import sys
import tracemalloc
import types
import weakref

import esper
import numpy as np
import pytest

from ecs_keep import KeepError, Node, World
from ecs_keep.components import NavAgent, NavRegion, Timer
from ecs_keep.demos import DEMOS
from ecs_keep.profiler import Recorder, stopwatch
from ecs_keep.systems.scripts import runner, turns
from ecs_keep.verbs import walk_to

BUILT_IN = World().systems


@dataclasses.dataclass
class Hunger:
    level: float = 0.0


@pytest.fixture
def spend(monkeypatch):
    """Stops the profiler's clock, and gives the function that moves it on."""
    now = [0.0]
    for module in (stopwatch, runner, turns):
        monkeypatch.setattr(module, "perf_counter", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def test_the_figures_are_those_of_the_calls_inside_the_block(world, spend):
    costs = iter([9.0, *(each / 1000 for each in range(100, 0, -1)), 9.0])
    world.add_system(lambda world: spend(next(costs)), "planted")
    world.step()
    with world.profile() as report:
        world.step(100)
    world.step()
    planted = report["planted"]
    assert list(report) == world.systems
    assert planted.calls == 100
    figures = planted.mean, planted.p50, planted.p95, planted.max, planted.share
    assert figures == pytest.approx((0.0505, 0.0505, 0.09505, 0.1, 3.03))
    assert report["timers"].max == 0
    assert "planted 50.500 50.500 95.050 100.000 303.0% 0" in " ".join(str(report).split())


def test_a_slow_system_comes_out_on_top_by_the_real_clock(world):
    world.add_system(lambda world: sum(range(200_000)), "slow")
    world.add_system(lambda world: None, "quick")
    with world.profile() as report:
        world.step(9)
    assert max(report, key=lambda name: report[name].p50) == "slow"


def test_only_systems_that_ran_are_reported(world):
    world.add_system(lambda world: None, "menu", always=True)
    world.enable_system("timers", False)
    with world.profile() as report:
        assert dict(report) == {}
        world.step(2)
        assert report["menu"].calls == 2
        world.paused = True
        world.step(3)
    assert (report["menu"].calls, report["cameras"].calls) == (5, 2)
    assert "timers" not in report
    with pytest.raises(KeyError, match='Did you mean "cameras"'):
        report["camera"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_system_runs_and_is_timed_alone(world, name):
    timer = world.spawn("t", Timer(time_left=1))[Timer]
    with world.profile() as report:
        world.run_system(name)
    assert {name: timing.calls for name, timing in report.items()} == {name: 1}
    assert (world.steps, timer.time_left < 1) == (0, name == "timers")


def test_systems_run_alone_in_any_order_do_only_their_own_part(world):
    world.spawn("nav", NavRegion(size=(300, 300)))
    imp = world.spawn("imp", NavAgent(speed=60, radius=2, avoidance=True))
    walk_to(imp, (100, 0))
    for name in reversed(BUILT_IN):
        world.run_system(name)
    assert imp.position == (0, 0)
    world.run_system("movement")
    assert (imp.position, world.steps) == (pytest.approx((1, 0), abs=0.05), 0)


def test_the_busiest_demo_plays_on_after_each_system_is_repeated_alone(world):
    DEMOS["keep"].build(world)
    world.step(30)
    with world.profile() as report:
        for name in [*BUILT_IN, *BUILT_IN[::-1]]:
            world.run_system(name)
            world.run_system(name)
    assert {name: timing.calls for name, timing in report.items()} == dict.fromkeys(BUILT_IN, 4)
    guard = world.find("guard_corridor")
    x = guard.position.x
    world.step(60)
    assert guard.position.x == pytest.approx(x + 40, abs=1)


def test_entities_are_counted_for_built_in_and_users_systems(world):
    class Digest(esper.Processor):
        def process(self, dt):
            esper.get_components(Hunger, Timer)

    for number in range(10):
        extra = [Timer()] if number < 3 else [NavAgent(avoidance=number == 9)]
        world.spawn("n", Hunger(), *extra, groups=["even"] if number % 2 == 0 else [])
    world.add_system(lambda world: [list(world.query(Hunger)) for _ in range(3)], "starve")
    world.add_system(lambda world: world.group("even"), "herd")
    world.add_system(Digest())
    untouched = esper.get_components
    with world.profile() as report:
        world.step(2)
    expected = {"starve": 10, "herd": 5, "Digest": 3, "timers": 3, "navigation": 7, "avoidance": 1}
    assert {name: report[name].entities for name in expected} == expected
    assert esper.get_components is untouched


def test_scripts_break_down_by_component_and_hook(world, spend):
    def toil(node: Node, seconds: float) -> bool:
        return bool(spend(seconds))

    world.add_script_function(toil)
    script = world.compile_script("""
        component Light { fn loop() { let done = toil(0.001); } }
        component Heavy {
            fn on_create() { let done = toil(0.02); }
            fn loop() { let done = toil(0.01); }
        }""")
    world.spawn("a", script.Light())
    world.spawn("b", script.Light(), script.Heavy())
    with world.profile() as report:
        world.step(4)
    parts = report["scripts"].parts
    assert [(name, part.calls, part.entities) for name, part in parts.items()] == [
        ("Heavy.loop", 4, 1),
        ("Heavy.on_create", 1, 1),
        ("Light.loop", 8, 2),
    ]
    assert [part.mean for part in parts.values()] == pytest.approx([0.01, 0.005, 0.002])
    assert (report["scripts"].mean, report["scripts"].entities) == (pytest.approx(0.017), 2)


def test_calls_that_import_or_compile_are_counted_but_not_timed(world, spend, monkeypatch):
    numba = pytest.importorskip("numba")
    double = numba.njit(lambda x: x * 2)
    double(1)

    def work(world):
        spend(5.0 if world.steps in (0, 2) else 0.001)
        if world.steps == 0:
            monkeypatch.setitem(sys.modules, "big_library", types.ModuleType("big_library"))
        double(np.float64(1) if world.steps >= 2 else 1)

    world.add_system(work)
    with world.profile() as report:
        world.step(5)
    assert (report["work"].calls, report["work"].max) == (5, pytest.approx(0.001))


def test_blocks_nest_and_outlast_errors_and_scene_changes(world):
    def fail(world):
        raise KeepError("planted")

    with world.profile() as outer:
        with pytest.raises(KeepError), world.profile() as inner:
            world.step()
            world.add_system(fail)
            world.step()
        world.change_scene(lambda world: None)
        world.step()
    world.step()
    assert (inner["signals"].calls, inner["cameras"].calls, outer["signals"].calls) == (2, 2, 3)
    assert world._schedule.stopwatch is None


def test_profiling_changes_nothing_in_the_game():
    def played(profiled):
        world = World(seed=3)
        source = (
            "component Drift { fn loop() { translate(vec2(random(0, 1), 0)); await wait(0.03); } }"
        )
        world.spawn("a", world.compile_script(source).Drift(), Timer(wait_time=0.1))
        if profiled:
            Recorder(world._state, world._schedule).start()
        return [world.step() or world.state_hash() for _ in range(20)]

    assert played(True) == played(False)


def test_a_report_does_not_keep_its_world_alive():
    world = World()
    with world.profile() as report:
        world.step()
    freed = weakref.ref(world)
    del world
    gc.collect()
    assert (freed(), report["signals"].calls) == (None, 1)


def test_a_rolling_window_holds_the_last_steps_in_flat_memory(world, spend):
    costs = itertools.count()
    world.add_system(lambda world: spend(next(costs)), "rising")
    recorder = Recorder(world._state, world._schedule, keep=10)
    recorder.start()
    tracemalloc.start()
    try:
        sizes = []
        for _ in range(5):
            for _ in range(100):
                world.step()
                recorder.samples.add_other(("drawing", 0, 0.004, 7, False))
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[-1] - sizes[1] < 20_000  # Keeping all would add 170,000.
    assert recorder.series()["rising"].tolist() == list(range(490, 500))
    report = recorder.report()
    assert list(report) == [*world.systems, "drawing"]
    assert (report["rising"].calls, report["drawing"].p50) == (10, 0.004)
