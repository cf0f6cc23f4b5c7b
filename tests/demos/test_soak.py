"""A quick share of `python -m tests.soak`."""

import sys

import pytest

from ecs_keep import World
from ecs_keep.demos import DEMOS, battle, crowd
from tests.demos.playing import start
from tests.soak import soak


@pytest.mark.parametrize("name", DEMOS)
def test_random_input_raises_nothing(name):
    if name == "crowd":
        crowd.build(world := World(), count=60)
    elif name == "battle":
        battle.build(world := World(), count=30)
    else:
        world = start(name)
    assert not soak(world, steps=600).errors


def test_it_notices_a_leak_and_an_error():
    world, hoard = start("ghost"), []

    def misbehave(world):
        hoard.extend([step] for step in range(50))
        return 1 / (world.steps - 7)

    world.add_system(misbehave)
    outcome = soak(world, steps=100)
    assert not outcome.is_flat
    assert ["ZeroDivisionError" in error for error in outcome.errors.elements()] == [True]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's size")
def test_it_notices_one_buffer_that_grows():
    world, hoard = start("ghost"), bytearray()
    world.add_system(lambda world: hoard.extend(bytes(1 << 20)), "hoard")
    outcome = soak(world, steps=100)
    assert outcome.blocks < 100 and not outcome.is_flat
