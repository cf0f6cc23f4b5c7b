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


def on_and_off(make):
    profiled, plain = twins(make)
    with profiled.profile():
        return race(profiled.step, plain.step, rounds=401)


def measure(options):
    make_crowd = find_scene("crowd").new_world
    yield Result(
        "A profiled step of `crowd`", "a plain step", *on_and_off(make_crowd), at_most=1.05
    )

    once, never = twins(make_crowd)
    with once.profile():
        once.step()
    never.step()
    times = race(once.step, never.step, rounds=401)
    yield Result("A step of `crowd` after profiling", "one never profiled", *times, at_most=1.02)

    times = on_and_off(scripted_world)
    yield Result("A profiled step of 2,000 small scripts", "a plain step", *times, at_most=1.25)
