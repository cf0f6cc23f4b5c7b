import math

import pytest

from ecs_keep.components import Ease
from ecs_keep.verbs import anneal_position, anneal_rotation, pulse_turn, stop_tweens

# A quarter of the way through, from the published formulas.
AT_A_QUARTER = {
    "Linear": 0.25,
    "InQuad": 0.0625,
    "OutQuad": 0.4375,
    "InOutQuad": 0.125,
    "OutCubic": 0.578125,
    "InSine": 0.07612,
    "InOutSine": 0.146447,
    "OutExpo": 0.823223,
    "InBack": -0.064137,
    "OutBounce": 0.472656,
    "InBounce": 0.027344,
}


@pytest.mark.parametrize(("name", "expected"), AT_A_QUARTER.items())
def test_easing_curves(world, name, expected):
    node = world.spawn("n")
    anneal_position(node, (1, 0), 1, Ease[name])
    world.step(15)
    assert node.position.x == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("ease", Ease)
def test_every_ease_ends_exactly_and_lets_go(world, ease):
    node = world.spawn("n", parent=world.spawn("parent", position=(8, 0)))
    anneal_position(node, (10, 20), 0.5, ease)
    anneal_rotation(node, 1.0, 0.5, ease)
    world.step(30)
    assert (node.global_position, node.rotation) == ((10, 20), 1.0)
    node.position = (0, 0)
    world.step()
    assert node.position == (0, 0)


def test_a_turn_goes_the_short_way(world):
    node = world.spawn("n", rotation=3.0)
    anneal_rotation(node, -3.0, 1, Ease.Linear)
    world.step(30)
    assert node.rotation == pytest.approx(math.pi)


def test_calling_every_step_tracks(world):
    node = world.spawn("n")
    world.add_system(lambda world: anneal_rotation(node, 1.0, 0.1, Ease.OutQuad))
    world.step()
    assert node.rotation == pytest.approx(11 / 36)
    world.step(60)
    assert node.rotation == pytest.approx(1.0)


def test_a_pulse_swings_until_stopped(world):
    node = world.spawn("n", rotation=1)
    pulse_turn(node, 0.3, 0.15, Ease.InOutSine)
    angles = []
    for _ in range(5):
        world.step(9)
        angles.append(node.rotation)
    assert angles == pytest.approx([1.3, 1, 1.3, 1, 1.3])
    stop_tweens(node)
    world.step(4)
    assert node.rotation == pytest.approx(1.3)
