import signal
import threading

import pytest

from tests.saves.sampler import sampler


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def press(times=1, on_step=0):
    def system(world):
        for _ in range(times * (world.steps == on_step)):
            signal.raise_signal(signal.SIGINT)

    return system


@pytest.mark.parametrize("place", ["signals", "navigation", "movement", "cameras"])
def test_ctrl_c_lets_the_step_finish(place):
    world = sampler()
    world.add_system(press(on_step=40), before=place)
    with pytest.raises(KeyboardInterrupt):
        world.step(100)
    assert world.steps == 41
    world.step(59)
    assert world.state_hash() == sampler(100).state_hash()


def test_a_second_ctrl_c_breaks_out_of_the_step(world):
    reached = []
    world.add_system(press(times=2))
    world.add_system(reached.append)
    with pytest.raises(KeyboardInterrupt):
        world.step()
    assert reached == []


def test_a_programs_own_handler_is_called_between_steps(world):
    steps = []
    world.add_system(press(on_step=1))
    before = signal.signal(signal.SIGINT, lambda *_: steps.append(world.steps))
    world.step(4)
    signal.signal(signal.SIGINT, before)
    assert (steps, world.steps) == ([2], 4)


def test_a_world_still_steps_in_another_thread(world):
    thread = threading.Thread(target=world.step, args=(3,))
    thread.start()
    thread.join()
    assert world.steps == 3
