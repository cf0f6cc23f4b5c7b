"""What profiling costs while it is on, and while it is off."""

from ecs_keep import World
from ecs_keep.scenes import find_scene
from tests.benchmarks.harness import Result, race

PACER = """
component Pacer {
    fn loop(dt: f32) {
        let way = position_of(nearest("posts")) - position();
        if way.length() > 4.0 { translate(way.normalized() * dt); }
    }
}
"""


def scripted_world():
    world = World()
    world.spawn("post", groups=["posts"])
    script = world.compile_script(PACER)
    for number in range(2000):
        world.spawn("pacer", script.Pacer(), position=(number, 500))
    return world


def twins(make):
    """Two worlds that play the same game, so that each has the same work in each turn."""
    worlds = make(), make()
    for world in worlds:
        world.step(60)
    return worlds


def step_times(a, b):
    """Each goes first in turn, for the second finds the processor trained on the same work."""
    a_first, b_second, b_first, a_second = race(a.step, b.step, b.step, a.step, rounds=301)
    return (a_first + a_second) / 2, (b_first + b_second) / 2


def on_and_off(make):
    profiled, plain = twins(make)
    with profiled.profile():
        return step_times(profiled, plain)


def measure(options):
    make_crowd = find_scene("crowd").new_world
    yield Result(
        "A profiled step of `crowd`", "a plain step", *on_and_off(make_crowd), at_most=1.05
    )

    once, never = twins(make_crowd)
    with once.profile():
        once.step()
    never.step()
    times = step_times(once, never)
    yield Result("A step of `crowd` after profiling", "one never profiled", *times, at_most=1.02)

    times = on_and_off(scripted_world)
    yield Result("A profiled step of 2,000 small scripts", "a plain step", *times, at_most=1.25)
