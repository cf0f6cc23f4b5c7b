"""A quick share of `python -m tests.soak`."""

import pytest

from ecs_keep import World
from ecs_keep.demos import DEMOS, crowd
from tests.demos.playing import start
from tests.soak import soak


@pytest.mark.parametrize("name", DEMOS)
def test_random_input_raises_nothing(name):
    if name == "crowd":
        crowd.build(world := World(), count=60)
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
