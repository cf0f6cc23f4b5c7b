"""A game goes on alike from a save or a snapshot, whatever was done to it just before or after."""

import pytest

from ecs_keep import World
from ecs_keep.components import Collider, NavAgent, NavRegion
from tests.effort import ROUNDS
from tests.saves import meddling
from tests.saves.sampler import FIXTURES


@pytest.fixture(params=["save", "snapshot"])
def reload(request, tmp_path):
    def through_a_file(world):
        world.save(tmp_path / "game.json")
        world.restore(tmp_path / "game.json")

    def in_memory(world):
        world.restore(world.snapshot())

    return through_a_file if request.param == "save" else in_memory


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_a_generated_game_is_none_the_wiser(seed, reload):
    moves = meddling.plan(seed)
    assert meddling.play(moves, reload) == meddling.play(moves)


def walk_on_a_field(world, **fields):
    field = world.spawn("field", NavRegion())
    walker = world.spawn("walker", NavAgent(target=(8, 8), moving=True, **fields))
    world.step(3)
    return field, walker


def test_a_node_may_stop_being_a_map_and_then_die(world, reload):
    field, walker = walk_on_a_field(world)
    field.remove(NavRegion)
    world.step()
    field.despawn()
    reload(world)
    world.step()
    assert walker[NavAgent].outcome == "unreachable"


@pytest.mark.parametrize("version", [1, 2])
def test_a_save_that_holds_a_dead_nodes_map_opens(version):
    world = World()
    world.restore(FIXTURES / f"version_{version}_dead_map.json")
    world.step()
    assert [node.name for node in world.nodes] == ["walker"]


def test_a_map_may_go_between_navigation_and_avoidance(world):
    field, walker = walk_on_a_field(world, avoidance=True)
    world.add_system(lambda _: field.despawn(), after="navigation")
    world.step(2)
    assert walker[NavAgent].outcome == "unreachable"


def test_a_map_that_goes_while_all_rest_leaves_the_same_hash(reload):
    def hash_after(pause):
        field, _ = walk_on_a_field(world := World())
        world.step(30)
        field.despawn()
        pause(world)
        world.step()
        return world.state_hash()

    assert hash_after(reload) == hash_after(lambda _: None)


def test_a_wall_that_is_back_before_the_next_step_is_no_new_wall(world, reload):
    world.spawn("field", NavRegion())
    wall, stander = world.spawn("wall", Collider()), world.spawn("stander", NavAgent())
    world.step(3)
    wall.visible = False
    reload(world)
    wall.visible = True
    world.step(30)
    assert stander.position == (0, 0)


def test_a_map_that_has_moved_has_no_new_walls(world, reload):
    field, stander = world.spawn("field", NavRegion()), world.spawn("stander", NavAgent())
    world.step(3)
    field.position = (16, 0)
    reload(world)
    world.spawn("wall", Collider())
    world.step(30)
    assert stander.position == (0, 0)
