"""Ten thousand animated sprites, against the loop that one would write on bare esper."""

import random

import esper
import msgspec

from ecs_keep import World
from ecs_keep.components import AnimatedSprite, Animations, Clip, Frame
from tests.benchmarks.harness import Result, race

COUNT, FRAMES, DURATION, DT = 10_000, 4, 1 / 12, 1 / 60


class Flipbook(msgspec.Struct):
    speed: float
    elapsed: float = 0.0
    frame: int = 0


def flip():
    for _, book in esper.get_component(Flipbook):
        book.elapsed += book.speed * DT
        while book.elapsed >= DURATION:
            book.elapsed -= DURATION
            book.frame = (book.frame + 1) % FRAMES


def measure(options):
    world, luck = World(), random.Random(0)
    clips = Animations(clips={"idle": Clip([Frame(duration=DURATION)] * FRAMES)})
    for _ in range(COUNT):
        speed = luck.uniform(0.5, 1.5)
        world.spawn("flame", AnimatedSprite(animations=clips, speed=speed))
        esper.create_entity(Flipbook(speed))
    world.step(60)
    times = race(lambda: world.step(30), lambda: [flip() for _ in range(30)])
    esper.clear_database()
    yield Result("30 steps of 10,000 animated sprites", "a bare esper loop", *times, at_least=4)
