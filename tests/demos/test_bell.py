"""The bell, which the guards' chases run down."""

import pytest

from ecs_keep.components import Label, Timer
from ecs_keep.verbs import kept_point
from tests.demos.guarding import await_mode, goal_of, hide_her, make_noise, put_in, show_her
from tests.demos.playing import mode_of
from tests.listening import listen

pytestmark = pytest.mark.usefixtures("keep")


def chase_for(steps, *guards):
    """She stays just ahead, and the guards stay where they are."""
    world, place = guards[0].world, guards[0].position
    while steps:
        for guard in guards:
            guard.position = place
        show_her(guards[0], 20)
        world.step()
        steps -= any(mode_of(guard) == "Chase" for guard in guards)
    hide_her(world)
    world.step(3)


def reading(world):
    return world.find("bell")[Label].text


def test_it_reads_4_until_someone_chases(world, guard):
    world.step()
    assert reading(world) == "4.00"
    put_in(guard, "Return")
    assert (reading(world), world.find("bell")[Timer].time_left) == ("4.00", 4)


def test_it_adds_up_two_chases(world, guard):
    fired = listen(world.find("bell"), "timer:fired")
    chase_for(90, guard)
    assert reading(world) == "2.50"
    await_mode(guard, "Return")
    assert reading(world) == "2.50"
    make_noise(guard, guard.position + (60, 0))
    chase_for(149, guard)
    assert (reading(world), fired) == ("0.02", [])
    chase_for(1, guard)
    assert (reading(world), len(fired)) == ("0.00", 1)


def test_two_guards_run_it_down_no_faster(world):
    guards = world.group("guards")
    guards[0].position = (200, 100)
    chase_for(60, *guards)
    assert [mode_of(guard) for guard in guards] == ["Search", "Search"]
    assert reading(world) == "3.00"


def test_when_it_fires_it_sends_the_alarm_and_swings_for_good(world):
    bell, (corridor, hall) = world.find("bell"), world.group("guards")
    corridor.position = (300, 232)
    chase_for(240, corridor)
    assert mode_of(hall) == "Search"
    assert goal_of(hall) == kept_point(hall, "last seen", (0, 0))
    world.step(400)
    angles = []
    for _ in range(36):
        world.step()
        angles.append(bell.rotation)
    assert (min(angles), max(angles)) == pytest.approx((0, 0.3))
    assert angles[:18] == pytest.approx(angles[18:])
    assert abs(angles.index(max(angles)) - angles.index(min(angles))) % 18 == 9
