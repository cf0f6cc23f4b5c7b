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


BOW = 'component Bow { shots: i32, fn loop() { if released("use") { shots += 1; } } }'


@pytest.mark.parametrize(
    ("before", "during", "shots"),
    [("+", "-", 1), ("+", "", 0), ("", "+-", 0), ("+", "-+", 0), ("+", "-+-", 1)],
)
@pytest.mark.parametrize("saved", [False, True])
def test_a_release_in_a_pause_is_seen_on_the_first_step_after(world, before, during, shots, saved):
    node = world.spawn("archer", world.compile_script(BOW).Bow())
    for world.paused, changes in ((False, before), (True, during)):
        for change in changes:
            (world.input.press if change == "+" else world.input.release)("use")
            world.step()
        world.step()
    if saved:
        world.restore(world.snapshot())
    world.paused = False
    for _ in range(2):
        world.step()
        assert node["Bow"].shots == shots


def test_a_tilted_stick_gives_its_own_direction_only_when_asked(world):
    world.input.press("right")
    assert world.input.direction(analog=True) == (1, 0)
    world.input.tilt = (0.5, -0.1)
    assert (world.input.direction(analog=True), world.input.direction()) == ((0.5, -0.1), (1, 0))


def test_the_last_key_lasts_for_one_step(world):
    seen = watch(world, lambda i: i.last_key)
    world.input.press_key("Num_5")
    world.step(2)
    assert seen == ["num_5", None]


def test_the_number_pad_stands_in_for_digits_until_it_is_bound(world):
    world.input.bind("first", "1")
    world.input.bind("second", "2")
    world.input.bind("south", "num_2")
    for key in ("num_1", "num_2"):
        world.input.press_key(key)
    assert [*map(world.input.held, ("first", "second", "south"))] == [True, False, True]
