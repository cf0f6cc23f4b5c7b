import functools

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ecs_keep import KeepError, World
from ecs_keep.components import CharacterBody, Sprite
from ecs_keep.gym import KeepEnv

ACTIONS = [None, "left", "right", ("right", "down")]


def build(world):
    start = world.random.uniform(0, 10), 0
    world.spawn("you", Sprite(size=(8, 8)), CharacterBody(size=(8, 8)), position=start)
    world.add_system(gust)


def gust(world):
    world.find("you").position += (0, world.random.uniform(-0.1, 0.1))


def where(world):
    return world.find("you").position


def ahead(world):
    return where(world).x


def is_home(world):
    return ahead(world) > 40


make = functools.partial(KeepEnv, build, ACTIONS, where, ahead, is_home)


def episode(env, seed, choices):
    return [env.reset(seed=seed)[0].tolist(), *(env.step(each)[0].tolist() for each in choices)]


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checks(opengl):
    spec = gymnasium.envs.registration.EnvSpec("Home-v0", entry_point=KeepEnv)
    spec.kwargs = dict(
        zip(("build", "actions", "observe", "reward", "done"), make.args, strict=True)
    )
    env = gymnasium.make(spec, render_mode="rgb_array", size=(64, 48)).unwrapped
    check_env(env)
    env.reset()
    picture = env.render()
    assert picture.shape == (48, 64, 3)
    assert len(np.unique(picture)) > 1


def test_an_episode_is_the_game_played_by_hand():
    env, world = make(repeat=3), World(7)
    build(world)
    env.reset(seed=7)
    for choice, held in [(3, {"right", "down"}), (1, {"left"}), (0, set())]:
        for action in ("left", "right", "down"):
            (world.input.press if action in held else world.input.release)(action)
        expected = sum(world.step() or ahead(world) for _ in range(3))
        assert env.step(choice)[1] == expected
        assert env.world.state_hash() == world.state_hash()


def test_a_seed_repeats_an_episode_and_no_seed_varies_it():
    env, choices = make(), [2, 3, 3, 2]
    first, unseeded = episode(env, 5, choices), episode(env, None, choices)
    assert unseeded[0] == first[0]
    assert unseeded != first
    assert episode(env, 5, choices) == first
    assert episode(env, None, choices) == unseeded
    assert episode(env, 6, choices)[0] != first[0]


def test_episodes_end_and_are_cut():
    env = make(repeat=600, max_steps=2)
    env.reset()
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]
    env.reset()
    assert env.step(2)[2:4] == (True, False)
    assert env.world.steps < 600


def test_an_episode_that_changed_scene_and_quit_begins_again():
    def with_exit(world):
        def leave(world):
            if world.steps == 2:
                world.change_scene(lambda world: (world.spawn("you"), world.quit()))

        build(world)
        world.add_system(leave)

    env = KeepEnv(with_exit, ACTIONS, where, ahead, is_home)
    first = episode(env, 0, [2, 2, 2])
    assert env.world.has_quit
    assert episode(env, 0, [2, 2]) == first[:3]
    assert [env.step(2)[2]] == [True]


def test_it_works_in_other_processes():
    envs = gymnasium.vector.AsyncVectorEnv([make] * 2, context="spawn")
    try:
        envs.reset(seed=3)
        seen = envs.step(np.array([1, 2]))[0].tolist()
    finally:
        envs.close()
    assert seen == [episode(make(), 3, [1])[1], episode(make(), 4, [2])[1]]


def test_mistakes_are_told():
    with pytest.raises(KeepError, match="actions must be a list"):
        KeepEnv(build, "left", where, ahead, is_home)
    with pytest.raises(KeepError, match="pass an observation_space"):
        KeepEnv(build, ACTIONS, lambda world: {"x": 1}, ahead, is_home)
    with pytest.raises(KeepError, match="from 0 to 3"):
        make().step(4)
