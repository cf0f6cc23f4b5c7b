"""Made-up games on maps that keep changing, and what must hold in all of them."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import CharacterBody, NavAgent, NavCost, NavObstacle, NavRegion
from ecs_keep.systems.navigation import maps_of
from ecs_keep.verbs import get_tile, is_walking, route_left, set_tile, stop_walking, walk_to
from tests.effort import ROUNDS
from tests.systems.agents.scenes import OUTCOMES, at, block, link, listen, room, walker

COLUMNS, ROWS = 14, 10
seeds = st.integers(0, 2**32)


def any_cell(rng):
    return rng.randrange(COLUMNS), rng.randrange(ROWS)


def any_point(rng):
    return at(*any_cell(rng)) + (rng.uniform(-8, 8), rng.uniform(-8, 8))


def build(seed, links=0):
    rng = random.Random(seed)
    world = World(seed, steps_per_second=rng.choice([20, 60]))
    room(world, COLUMNS, ROWS, [any_cell(rng) for _ in range(rng.randrange(40))])
    for _ in range(links):
        link(world, any_cell(rng), any_cell(rng), instant=rng.random() < 0.3)
    world.spawn("rock", NavObstacle(radius=12), position=any_point(rng))
    if rng.random() < 0.5:
        world.spawn("mud", NavCost(size=(64, 48), cost=3, kind="mud"), position=any_point(rng))
    avoiding, radii = rng.random(), rng.sample([0, 3, 6, 10], rng.randint(1, 3))
    for _ in range(rng.randint(1, 24)):
        body = [CharacterBody(size=(6, 6), driven_by="script", layer=2)] * (rng.random() < 0.05)
        walker(
            world,
            any_point(rng),
            any_point(rng),
            *body,
            speed=rng.choice([30, 80, 80, 400]),
            radius=rng.choice(radii),
            avoidance=rng.random() < avoiding,
            smooth=rng.random() < 0.7,
            allow_partial=rng.random() < 0.1,
            repath_interval=rng.choice([0, 0, 0.3]),
            costs={"mud": math.inf} if rng.random() < 0.1 else {},
        )
    return world


def agents(world):
    return [node for node, _ in world.query(NavAgent)]


def meddle(world, by_hand=None):
    """Change something, by the world's own luck, so that a restored world does the same."""
    rng, floor = world.random, world.find("floor")
    choice, cell, point = rng.randrange(24), any_cell(rng), any_point(rng)
    if choice < 2:
        block(world.nav_map(floor), *cell, blocked=choice == 0)
        if by_hand is not None:
            (by_hand.add if choice == 0 else by_hand.discard)(cell)
    elif choice < 4:
        set_tile(floor, "walls", *cell, 1 if choice == 2 else None)
    elif choice == 4:
        world.find("rock").position = point
    elif choice == 5:
        stop_walking(rng.choice(agents(world)))
    elif choice < 9:
        walk_to(rng.choice(agents(world)), point)
    elif choice == 9 and rng.random() < 0.3:
        for node in agents(world):
            walk_to(node, point)


@settings(max_examples=20 * ROUNDS)
@given(seeds)
def test_nobody_enters_a_wall_or_leaves_the_map(seed):
    world, by_hand = build(seed), set()
    floor, nodes = world.find("floor"), agents(world)

    def is_clear(point):
        cell = int(point.x // 16), int(point.y // 16)
        on_map = 0 <= cell[0] < COLUMNS and 0 <= cell[1] < ROWS
        return on_map and cell not in by_hand and get_tile(floor, "walls", *cell) is None

    for _ in range(150):
        meddle(world, by_hand)
        free = {node: node.position for node in nodes if is_clear(node.position)}
        world.step()
        for node, before in free.items():
            assert is_clear(node.position), (world.steps, node, before)
            assert before.distance_to(node.position) <= node[NavAgent].speed * world.dt + 1e-6


@settings(max_examples=7 * ROUNDS)
@given(seeds)
def test_every_walk_ends_once_and_every_link_entered_is_left(seed):
    world = build(seed, links=3)
    heard = {node: listen(node) for node in agents(world)}
    for _ in range(100):
        meddle(world)
        world.step()
    for node in heard:
        walk_to(node, any_point(world.random))
    world.step()  # What was sent before is heard now.
    earlier = {node: len(names) for node, names in heard.items()}
    while any(map(is_walking, heard)):
        assert world.time < 90, "a walk never ended"
        world.step(20)
    world.step()
    for node, names in heard.items():
        ends = [name for name in names[earlier[node] :] if name in (*OUTCOMES, "ended")]
        assert ends == [node[NavAgent].outcome, "ended"]
        crossings = [name for name in names if "link" in name]
        assert crossings == ["link_entered", "link_left"] * (len(crossings) // 2)


def restored(world, file):
    world.save(file)
    copy = World(steps_per_second=round(1 / world.dt))
    copy.restore(file)
    return copy


def places(world):
    return [(node.position, route_left(node)) for node in agents(world)]


@pytest.mark.parametrize("seed", range(4))
def test_dropping_every_cache_on_every_step_changes_nothing(seed, tmp_path):
    steady, forgetful = build(seed, links=seed % 3), build(seed, links=seed % 3)
    for step in range(120):
        maps_of(forgetful._state).drop_caches()
        if step % 5 == 0:
            forgetful = restored(forgetful, tmp_path / "save.json")
        steady.nav_map(steady.find("floor")).find_path(at(0, 0), at(step % COLUMNS, 9))
        for world in (steady, forgetful):
            meddle(world)
            world.step()
        assert places(forgetful) == places(steady), step
    assert forgetful.state_hash() == steady.state_hash()


def test_a_save_with_planning_queued_and_a_flood_half_done_goes_on_alike(tmp_path):
    steady = World()
    nav_map = steady.nav_map(steady.spawn("floor", NavRegion(size=(10_000, 10_000))))
    nav_map.set_blocked(0, -4000, 32, 9000)
    steady.spawn("mud", NavCost(size=(4000, 4000)))
    for i in range(300):
        goal = (4900, 4900) if i < 280 else (100, i)
        walker(steady, at(i % 7 - 300, i // 7), goal, radius=3)
    copy, waiting = restored(steady, tmp_path / "save.json"), []
    for step in range(8):
        for world in (steady, copy):
            if step == 1:
                block(world.nav_map(world.find("floor")), 100, 100)
            world.step()
        assert places(copy) == places(steady)
        waiting.append(sum(not route_left(node) for node in agents(steady)))
        copy = restored(copy, tmp_path / "save.json")
    assert waiting[0] > 270, "the first step has to go on the flood"
    assert waiting[-1] < 30
    assert copy.state_hash() == steady.state_hash()


@pytest.mark.parametrize("stopped", [False, True])
def test_a_save_in_mid_link_goes_on_alike(world, stopped, tmp_path):
    room(world, 12, 3, [(column, row) for column in (4, 5, 6) for row in range(3)])
    link(world, (3, 1), (7, 1))
    node = walker(world, at(3, 1), at(10, 1), speed=60)
    world.step(30)
    if stopped:
        stop_walking(node)
    copy = restored(world, tmp_path / "save.json")
    heard = listen(copy.find("walker"))
    for each in (world, copy):
        walk_to(each.find("walker"), at(10, 2))
        each.step(100)
    assert heard[-3:] == ["link_left", "arrived", "ended"]
    assert copy.state_hash() == world.state_hash()
