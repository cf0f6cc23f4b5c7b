import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import Timer
from ecs_keep.verbs import start_timer, stop_timer, time_left
from tests.listening import listen


@pytest.mark.parametrize("rate", [10, 60, 144])
@pytest.mark.parametrize(("wait", "firings"), [(0.07, 100), (0.004, 1750)])
def test_no_drift_at_any_rate(rate, wait, firings):
    world = World(steps_per_second=rate)
    fired = listen(world.spawn("n", Timer(wait_time=wait)), "timer:fired")
    world.step(7 * rate)
    assert len(fired) < firings
    world.step()
    assert len(fired) == firings


@given(st.integers(1, 3000), st.sampled_from([10, 30, 60, 144]))
def test_firings_match_exact_fractions(milliseconds, rate):
    world = World(steps_per_second=rate)
    fired = listen(world.spawn("n", Timer(wait_time=milliseconds / 1000)), "timer:fired")
    world.step(301)
    period = Fraction(milliseconds * rate, 1000)
    due = [math.ceil(period * count) + 1 for count in range(1, int(300 / period) + 1)]
    assert [step for step, _, _ in fired] == due


def test_a_paused_timer_holds_at_its_wait_time(world):
    node = world.spawn("n", Timer(wait_time=4, one_shot=True, paused=True))
    fired = listen(node, "timer:fired")
    world.step(10)
    assert time_left(node) == 4
    node[Timer].paused = False
    world.step(600)
    assert (fired, time_left(node)) == ([(251, "timer:fired", 0)], 0)


def test_starting_begins_afresh_and_stopping_beats_autostart(world):
    node = world.spawn("n", Timer(wait_time=1))
    stop_timer(node)
    world.step(30)
    assert time_left(node) == 0
    start_timer(node)
    world.step(30)
    assert time_left(node) == pytest.approx(0.5)
    start_timer(node)
    assert time_left(node) == 1


@pytest.mark.parametrize(("wait", "firings"), [(0, 0), (1e-300, 1000), (5e-324, 1000)])
def test_the_shortest_waits(world, wait, firings):
    fired = listen(world.spawn("n", Timer(wait_time=wait)), "timer:fired")
    world.step(2)
    assert len(fired) == firings
