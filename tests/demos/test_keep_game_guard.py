"""The finished game's guard, a state at a time."""

import pytest

from ecs_keep import World, verbs
from ecs_keep.components import NavAgent, StateMachine
from ecs_keep.demos.keep_game import heist
from tests.demos.guarding import hide_her, show_her
from tests.demos.playing import until


@pytest.fixture
def guard():
    world = World()
    heist.build(world)
    world.step(10)
    return world.find("guard_corridor")


def state_of(guard):
    return guard["Guard"].current_state.name


def wait_for(guard, state, limit=900):
    return until(guard.world, lambda: state_of(guard) == state, limit)


def test_he_walks_his_round_and_back(guard):
    until(guard.world, lambda: guard.position.x > 595, 900)
    until(guard.world, lambda: guard.position.x < 560, 90)
    assert state_of(guard) == "Patrol"


def test_he_chases_her_catches_her_and_goes_back(guard):
    show_her(guard, 60)
    wait_for(guard, "Chase", limit=3)
    guard.world.step(2)
    assert (guard[NavAgent].speed, guard[StateMachine].state) == (72, "alert")
    wait_for(guard, "Return", limit=90)
    guard.world.step(2)
    assert guard.world.find("thief")["Heist"].times_caught == 1
    assert guard[NavAgent].speed == 40
    wait_for(guard, "Patrol")


def test_he_searches_for_six_seconds_near_where_he_lost_her(guard):
    show_her(guard, 60)
    wait_for(guard, "Chase", limit=3)
    seen = guard.world.find("thief").position
    hide_her(guard.world)
    wait_for(guard, "Search", limit=2)
    spots = set()
    for _ in range(359):
        guard.world.step()
        spots.add(guard[NavAgent].target)
    assert state_of(guard) == "Search"
    assert len(spots) > 3
    assert all(spot.distance_to(seen) <= 40 for spot in spots)
    wait_for(guard, "Return", limit=2)


def test_he_creeps_towards_a_noise_and_comes_running_at_the_bell(guard):
    pot = guard.world.spawn("pot", position=guard.position + (20, 0))
    verbs.emit(pot, guard, "noise")
    wait_for(guard, "Suspicious", limit=2)
    assert (guard[NavAgent].speed, guard[NavAgent].target) == (24, pot.position)
    wait_for(guard, "Return")
    guard.emit("alarm")
    wait_for(guard, "Search", limit=2)
