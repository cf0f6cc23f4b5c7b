"""What profiling costs while it is on, and while it is off."""

from ecs_keep import World
from ecs_keep.profiler import Recorder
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


def on_and_off(world):
    """Steps of one world in turn, so that both see the same game and the same machine."""
    recorder = Recorder(world)

    def profiled():
        recorder.start()
        world.step()
        recorder.stop()

    world.step(60)
    return race(profiled, world.step, rounds=301)


def measure(options):
    crowd = find_scene("crowd").new_world()
    yield Result("a profiled step of crowd", "a plain step", *on_and_off(crowd), at_most=1.05)

    def bare():
        for system in crowd._schedule.systems:
            system.run()

    def scheduled():
        crowd._schedule.run(paused=False)

    times = race(scheduled, bare, rounds=301)
    yield Result("crowd's systems, profiler off", "a bare loop over them", *times, at_most=1.01)
    times = on_and_off(scripted_world())
    yield Result("a profiled step of 2,000 small scripts", "a plain step", *times, at_most=1.25)
