"""Whole steps of thousands of walkers, against a bare esper loop, pyrvo and ourselves.

Ours is all of `world.step`: following routes, avoiding, moving and arriving. The esper loop moves
Structs straight at their goals. pyrvo gets the same radii, horizon and ten neighbours, and only its
`do_step` is timed, with wishes that never change. Avoiding walkers start four radii apart.
"""

import gc
import math
import random
import statistics
import tracemalloc

import esper
import msgspec
import numpy as np

from ecs_keep import World
from ecs_keep.components import NavAgent, NavRegion
from ecs_keep.verbs import is_walking, route_left, walk_to
from tests.benchmarks.harness import Result, race, seconds

COUNT = 10_000
RADIUS, SPEED, CELL = 4.0, 40.0, 16
SIDE = 512 * CELL
STEPS = 20


class Walker(msgspec.Struct):
    x: float
    y: float
    goal_x: float
    goal_y: float
    speed: float


def measure(options):
    yield against_esper()
    yield against_pyrvo()
    yield from worst_steps()
    yield from at_scale()


def lattice(count, corner=(1000.0, 3000.0)):
    """A square of places, four radii apart."""
    side = math.isqrt(count - 1) + 1
    gap = 4 * RADIUS
    return [(corner[0] + i % side * gap, corner[1] + i // side * gap) for i in range(count)]


def scattered(count):
    rng = random.Random(1)
    return [(rng.uniform(50, SIDE - 50), rng.uniform(50, SIDE - 50)) for _ in range(count)]


def field(starts, **fields):
    """A world with a map of 512 by 512 cells and an agent at each start."""
    world = World()
    region = world.spawn("nav", NavRegion(size=(SIDE, SIDE)), position=(SIDE / 2, SIDE / 2))
    nodes = [world.spawn("walker", NavAgent(speed=SPEED, **fields), position=at) for at in starts]
    return world, world.nav_map(region), nodes


def send(world, nodes, goals):
    """Start the walks, and step until all have routes."""
    for node, goal in zip(nodes, goals, strict=True):
        walk_to(node, goal)
    while nodes := [node for node in nodes[::-1] if is_walking(node) and not route_left(node)]:
        world.step(5)


def add_pillars(nav_map):
    """Leave few straight ways. The agents' own square stays clear."""
    for x in range(3000, SIDE, 400):
        for y in range(100, SIDE, 400):
            nav_map.set_blocked(x, y + x % 700 / 4, 64, 160)


def against_esper():
    starts, goals = lattice(COUNT), scattered(COUNT)
    world, nav_map, nodes = field(starts)
    add_pillars(nav_map)
    send(world, nodes, goals)
    esper.switch_world("bare walkers")
    for start, goal in zip(starts, goals, strict=True):
        esper.create_entity(Walker(*start, *goal, SPEED))

    def bare_steps():
        for _ in range(STEPS):
            for _, walker in esper.get_component(Walker):
                across, down = walker.goal_x - walker.x, walker.goal_y - walker.y
                gap, stride = math.hypot(across, down), walker.speed / 60
                if gap > stride:
                    walker.x += across / gap * stride
                    walker.y += down / gap * stride

    ours, theirs = race(lambda: world.step(STEPS), bare_steps)
    esper.switch_world("default")
    esper.delete_world("bare walkers")
    return Result("A step of 10,000 walkers", "a bare esper loop", ours / STEPS, theirs / STEPS, 5)


def against_pyrvo():
    """Everyone makes for a goal of their own, so the square is a melee from the first step."""
    import pyrvo

    starts, goals = lattice(COUNT), scattered(COUNT)
    world, _, nodes = field(starts, radius=RADIUS, avoidance=True)
    send(world, nodes, goals)
    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1 / 60)
    # Our horizon of half a second, and the distance that two can close in it.
    peer.set_agent_defaults(2 * RADIUS + SPEED, 10, 0.5, 0.5, RADIUS, SPEED)
    for index, (start, goal) in enumerate(zip(starts, goals, strict=True)):
        peer.add_agent(start)
        way = np.subtract(goal, start)
        peer.set_agent_pref_velocity(index, tuple(way / np.hypot(*way) * SPEED))
    for _ in range(world.steps):
        peer.do_step()
    ours, theirs = race(
        lambda: world.step(5), lambda: [peer.do_step() for _ in range(5)], rounds=11
    )
    return Result("A step of 10,000 avoiding walkers", "pyrvo's do_step", ours / 5, theirs / 5, 5)


def worst_steps():
    """Each step's time is its least over three runs of one scene, which leaves out the noise."""
    rush, door = (
        np.min(runs, axis=0) for runs in zip(*(rush_then_door() for _ in range(3)), strict=True)
    )
    for times, work in [(rush, "10,000 are sent to one goal"), (door, "a door toggles")]:
        worst, median = float(max(times)), float(statistics.median(times))
        yield Result(f"The worst step while {work}", "the median step", worst, median, at_most=3)


def rush_then_door():
    world, nav_map, nodes = field(lattice(COUNT), radius=RADIUS, avoidance=True)
    add_pillars(nav_map)
    for top, height in [(0, 3600), (3760, 2000), (5920, SIDE)]:  # A wall with two gateways.
        nav_map.set_blocked(2800, top, 2 * CELL, height)
    world.step(2)
    for node in nodes:
        walk_to(node, (SIDE - 300, 3700))
    rush = [seconds(world.step) for _ in range(150)]
    assert all(map(route_left, nodes)), "the rush has to be over"
    door = []
    for step in range(360):  # Slowly, so that the median step has no planning in it.
        if step % 180 == 0:
            nav_map.set_blocked(2800, 3600, 2 * CELL, 160, blocked=step == 0)
        door.append(seconds(world.step))
    return rush, door


def spawn_and_walk(count):
    world, _, nodes = field(lattice(count))
    for node in nodes:
        walk_to(node, node.position + (1500, -900))
    world.step(120)
    assert route_left(nodes[-1])
    return world


def at_scale():
    def timed(count):
        gc.collect()
        kept = []  # So that freeing the world is not timed.
        return seconds(lambda: kept.append(spawn_and_walk(count)))

    # Ten small runs last as long as a large one, so the machine's drift hits both alike.
    times = [(timed(10 * COUNT), sum(timed(COUNT) for _ in range(10)) / 10) for _ in range(3)]
    large, small = map(statistics.median, zip(*times, strict=True))
    yield Result("Spawning 100,000 walkers, and 120 steps", "10,000", large, small, at_most=12)
    tracemalloc.start()
    world = spawn_and_walk(10 * COUNT)
    each = tracemalloc.get_traced_memory()[0] / len(world.nodes)
    tracemalloc.stop()
    yield Result("Memory for each of 100,000 walkers", "2 KB", each, 2048, at_most=1, unit="B")
