import pytest

from ecs_keep.demos import DEMOS


@pytest.fixture
def keep(world):
    DEMOS["keep"].build(world)


@pytest.fixture
def thief(world, keep):
    return world.find("thief")


@pytest.fixture
def guard(world, keep):
    """The corridor's, alone, and some way along it so that he has room on all sides."""
    world.find("guard_hall").despawn()
    guard = world.find("guard_corridor")
    world.step(2)
    guard.position = (300, 232)
    world.step(2)
    return guard
