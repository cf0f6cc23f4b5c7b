import pytest

from ecs_keep import KeepError


def watch(world, question):
    answers = []
    world.add_system(lambda world: answers.append(question(world.input)), always=True)
    return answers


def test_a_tap_between_steps_is_pressed_for_exactly_one(world):
    seen = watch(world, lambda i: (i.pressed("use"), i.held("use"), i.released("use")))
    world.input.press("use")
    world.input.release("use")
    world.step(2)
    assert seen == [(True, False, True), (False, False, False)]


def test_a_press_from_inside_a_step_is_seen_by_every_system_on_the_next(world):
    before = watch(world, lambda i: i.pressed("use"))
    world.add_system(lambda world: world.input.press("use"))
    after = watch(world, lambda i: i.pressed("use"))
    world.step(3)
    assert before == after == [False, True, False]


def test_the_wheel_counts_for_one_step_even_when_paused(world):
    seen = watch(world, lambda i: i.wheel)
    world.paused = True
    world.input.wheel += 2
    world.step(2)
    assert seen == [2, 0]


def test_a_diagonal_is_no_longer_than_a_straight(world):
    world.input.press("left")
    world.input.press("down")
    assert world.input.direction() == pytest.approx((-(0.5**0.5), 0.5**0.5))


def test_an_unknown_key_is_refused(world):
    with pytest.raises(KeepError, match='Did you mean "space"'):
        world.input.bind("fire", "spcae")
