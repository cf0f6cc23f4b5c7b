"""Ten thousand particles against ten thousand walkers, and what a game with no effects pays.

Whole steps are timed, with 10,000 particles alive and as many born each second, against steps of
10,000 agents that walk without avoidance. A step only notes births: places and colours are worked
out for each frame, which is timed apart, without OpenGL. The last row steps ten walkers with and
without the systems for particles, sounds and fades.
"""

from ecs_keep import World
from ecs_keep.components import Particles
from ecs_keep.render.particles import particle_layers
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import Lens
from tests.benchmarks.bench_crowds import COUNT, field, lattice, scattered, send
from tests.benchmarks.harness import Result, race

STEPS = 30
EFFECTS = ("particles", "sounds", "screen_effects")


def fires(count):
    """So many emitters, with 10,000 particles alive between them."""
    world = World()
    for place in lattice(count):
        sparks = Particles(rate=COUNT / count, variation=0, colors=[(255, 200, 0), (0, 0, 0, 0)])
        world.spawn("fire", sparks, position=place)
    world.step(70)
    return world


def measure(options):
    walkers, _, nodes = field(lattice(COUNT))
    send(walkers, nodes, scattered(COUNT))
    for count in (1, 100):
        world = fires(count)
        times = race(lambda world=world: world.step(STEPS), lambda: walkers.step(STEPS))
        work = f"{STEPS} steps of 10,000 particles from {count} emitter{'s' * (count > 1)}"
        yield Result(work, "10,000 plain walkers", *times, at_least=1)

    def lay_out():
        for _ in range(STEPS):
            particle_layers(world._state, Textures(world._state.assets), Lens(), 0.5)

    times = race(lay_out, lambda: walkers.step(STEPS))
    yield Result(
        f"{STEPS} frames' quads for 10,000 particles", "as many steps of 10,000 walkers", *times
    )

    worlds = [field(lattice(10)) for _ in range(2)]
    for world, _, nodes in worlds:
        send(world, nodes, [(8000, 8000)] * 10)
    (usual, *_), (stripped, *_) = worlds
    for name in EFFECTS:
        stripped.remove_system(name)
    times = race(lambda: usual.step(300), lambda: stripped.step(300), rounds=21)
    yield Result("300 steps of ten walkers", "with no effects' systems", *times, at_most=1.05)
