import pytest

from ecs_keep import KeepError, World
from ecs_keep.components import Particles
from ecs_keep.components.particles import MAX_PARTICLES
from ecs_keep.systems.particle_kernels import COUNT
from ecs_keep.systems.particles import Puffs
from ecs_keep.verbs import burst_particles


def alive(world):
    return world._state.resource(Puffs).rows[:, COUNT].sum()


@pytest.mark.parametrize(("rate", "count"), [(0.5, 1), (7, 14), (60, 120), (1000, 2000)])
def test_a_rate_is_kept_exactly_with_no_node_and_no_chance(world, rate, count):
    node, luck = world.spawn("fire", Particles(rate=rate, lifetime=9)), world.random.getstate()
    world.step(120)
    assert (alive(world), world.nodes, world.random.getstate()) == (count, [node], luck)


def test_a_burst_comes_once_and_outlives_its_node(world):
    node = world.spawn("bomb", Particles(burst=30, lifetime=0.5))
    world.step(10)
    burst_particles(node, 5)
    node.despawn()
    counts = []
    for _ in range(3):
        counts.append(alive(world))
        world.step(21)
    assert counts == [35, 5, 0]


def test_one_that_is_off_or_hidden_gives_none(world):
    world.spawn("off", Particles(rate=60, emitting=False))
    world.spawn("under", Particles(rate=60), parent=world.spawn("hidden", visible=False))
    world.step(5)
    assert alive(world) == 0


def test_none_are_born_past_the_limit(world):
    for _ in range(3):
        world.spawn("storm", Particles(rate=1e6, burst=MAX_PARTICLES // 2))
    world.step(3)
    assert alive(world) == MAX_PARTICLES


def test_a_save_goes_on_the_same_while_styles_change(tmp_path):
    def shift(world):
        world.single(Particles).speed = world.steps

    worlds = World(assets=tmp_path), World(assets=tmp_path)
    worlds[0].spawn("fire", Particles(rate=45, lifetime=0.1))
    for world in worlds:
        world.add_system(shift)
    for _ in range(10):
        worlds[0].save("a.world")
        worlds[1].restore("a.world")
        for world in worlds:
            world.step(31)
        assert worlds[0].state_hash() == worlds[1].state_hash()
    assert len(worlds[0]._state.resource(Puffs).styles) < 100


def test_a_change_of_scene_clears_them_though_their_node_is_kept(world):
    node = world.spawn("torch", Particles(rate=60))
    world.step(10)
    world.change_scene(lambda world: None, keep=[node])
    world.step(3)
    assert alive(world) == 3


def test_mistakes(world):
    with pytest.raises(KeepError, match="Particles"):
        burst_particles(world.spawn("bare"), 3)
    with pytest.raises(KeepError, match="colors"):
        world.spawn("fire", Particles(colors=[]))
    node = world.spawn("fire", Particles(texture="gone.png"))
    with pytest.raises(KeepError, match="burst_particles: the count"):
        burst_particles(node, -1)
    assert "gone.png: there is no such file" in world.problems()[0].message


def test_a_games_own_system_may_be_called_particles(world):
    ran = []
    world.add_system(ran.append, "particles")
    world.spawn("fire", Particles(burst=2))
    world.step()
    assert (len(ran), alive(world)) == (1, 2)
