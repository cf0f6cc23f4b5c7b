"""A game's own name wins over a built-in one that release 1.0 did not have."""

import dataclasses
import json

from ecs_keep import World, components


@dataclasses.dataclass
class Sight:
    acuity: int = 3


def test_a_games_component_is_the_one_found_by_name(world):
    node = world.spawn("n", components.Sight(), Sight())
    assert (node["Sight"], node["ecs_keep:Sight"]) == (node[Sight], node[components.Sight])
    assert list(world.query("Sight")) == [(node, Sight())]
    assert isinstance(world.spawn("plain", components.Sight())["Sight"], components.Sight)


def test_both_are_saved_and_a_version_1_file_means_the_games(world, tmp_path):
    file = tmp_path / "save.json"
    world.spawn("n", components.Sight(range=9), Sight(5))
    world.save(file)
    for source in (file, world.snapshot()):
        restored = World()
        restored.register(Sight)
        restored.restore(source)
        node = restored.find("n")
        assert (node[Sight].acuity, node[components.Sight].range) == (5, 9)
    nodes = [{"name": "old", "components": {"Sight": {"acuity": 7}}}]
    file.write_text(json.dumps({"version": 1, "files": [], "nodes": nodes}))
    world.restore(file)
    assert world.find("old")[Sight] == Sight(7)


def test_a_games_system_takes_the_name_and_ours_goes_on(world):
    calls = []
    assert "particles" not in world.systems
    world.add_system(lambda _: calls.append(1), name="particles")
    world.run_system("particles")
    world.run_system("ecs_keep:particles")
    world.remove_system("particles")
    world.spawn("torch", components.Particles())
    world.step()
    assert (calls, "ecs_keep:particles" in world.systems) == ([1], True)
