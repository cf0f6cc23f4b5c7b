import base64
import copy
import json
import random
import subprocess
import sys
import zlib

import pytest

from ecs_keep import KeepError, LoadError, World
from ecs_keep.components import NavAgent, NavRegion, PathFollow, Timer
from tests.effort import ROUNDS
from tests.saves.sampler import FIXTURES, blank, sampler

BY_HAND = {
    "nodes": [
        {"name": "floor", "components": {"TileMap": {"text": ["#####", "#...#", "#####"]}}},
        {"name": "cart", "components": {"PathFollow": {"path": "voie ferrée"}}},
        {"name": "voie ferrée", "components": {"Path": {"points": [[0, 0], [90, 0]]}}},
        {
            "name": "imp",
            "parent": "floor",
            "position": [24, 24],
            "groups": ["imps"],
            "components": {
                "NavAgent": {"target": [56, 24], "moving": True, "costs": {"mud": "inf"}}
            },
        },
    ]
}


def opened(folder, content, world=None, name="scene.json"):
    file = folder / name
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    world = world or blank()
    world.restore(file)
    return world


def test_a_scene_written_by_hand(tmp_path):
    world = opened(tmp_path, BY_HAND)
    world.step(60)
    assert [node.entity for node in world.nodes] == [1, 2, 3, 4]
    assert world.find("floor/imp")[NavAgent].outcome == "arrived"
    assert world.find("cart")[PathFollow].progress == pytest.approx(60)


def test_ordinary_variants_load_like_the_clean_file(tmp_path):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return [backwards(item) for item in value] if isinstance(value, list) else value

    world = sampler(100)
    world.save(tmp_path / "clean.json")
    clean = (tmp_path / "clean.json").read_bytes()
    variants = [
        b"\xef\xbb\xbf" + clean,
        clean.replace(b"\n", b"\r\n"),
        json.dumps(backwards(json.loads(clean)), indent="\t").encode(),
    ]
    for variant in variants:
        assert (
            opened(tmp_path, variant, name="partie sauvée.json").state_hash() == world.state_hash()
        )


def with_component(name, fields):
    return {"nodes": [{"name": "n", "components": {name: fields}}]}


def with_tiles(*layers):
    return with_component("TileMap", {"layers": [{"tiles": tiles} for tiles in layers]})


def packed(side, size):
    return {
        "width": side,
        "height": side,
        "zlib": base64.b64encode(zlib.compress(bytes(size))).decode(),
    }


BROKEN = [
    (b"", "not valid JSON"),
    (b'{\n"nodes": [{"name": ', r"scene.json:2:\d+: this is not valid JSON"),
    (b"\xff\xfe{}", "not UTF-8"),
    (b"[" * 100_000, "nest too deep"),
    ([], "the file must be an object"),
    ({}, 'needs the field "nodes"'),
    ({"version": 3, "novelty": 1}, "version 3, and 2 is the newest. Upgrade"),
    ({"nodes": [{"name": "n", "postion": [0, 0]}]}, r'nodes\[0\].* Did you mean "position"'),
    ({"nodes": [{"name": "n", "position": ["inf", 0]}]}, r"nodes\[0\]\.position must be"),
    (
        {"nodes": [{"name": "a", "id": 1}, {"name": "b", "id": 1}]},
        r"nodes\[1\]\.id is that of nodes\[0\] too",
    ),
    ({"nodes": [{"name": "a", "parent": 9}]}, r"nodes\[0\]\.parent must be the id or the name"),
    ({"nodes": [{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}]}, "cycle"),
    ({"nodes": [{"name": "n", "parent": n or None} for n in range(300)]}, "256 deep"),
    (with_component("Timr", {}), 'Did you mean "Timer"'),
    (with_component("os.system", {}), "world.register"),
    (
        with_component("Timer", {"wait_time": "soon"}),
        r"json:1:\d+: nodes\[0\].components\['Timer'\].wait_time must",
    ),
    (with_component("Timer", {"wait": 1}), 'has no field "wait"'),
    (with_component("nowhere.rgs:Guard", {}), "nowhere.rgs: there is no such file"),
    (with_component(f"{FIXTURES}/ferry.rgs:Fery", {}), 'Did you mean "Ferry"'),
    (with_component(f"{FIXTURES}/ferry.rgs:Ferry", {"fair": 1}), 'Did you mean "fare"'),
    (with_tiles(packed(5000, 4)), "limit of 16,777,216 cells"),
    (with_tiles(packed(10, 10**6)), "does not unpack to 10 by 10"),
    ({"nodes": [], "systems": {"signal": {}}}, 'Did you mean "signals"'),
    ({"nodes": [], "random": {"words": "00"}}, "random.words is damaged"),
]


@pytest.mark.parametrize(("content", "message"), BROKEN, ids=[message for _, message in BROKEN])
def test_a_broken_file_is_named_and_changes_nothing(world, tmp_path, content, message):
    node = world.spawn("mine", Timer())
    timer, before, assets = node[Timer], world.state_hash(), world.assets
    with pytest.raises(LoadError, match=message) as refusal:
        opened(tmp_path, content, world)
    assert "scene.json" in str(refusal.value)
    assert (world.state_hash(), world.assets, world.nodes) == (before, assets, [node])
    assert node[Timer] is timer


UNDER_A_GIGABYTE = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from ecs_keep import LoadError, World
for file in sys.argv[1:]:
    try:
        World().restore(file)
    except LoadError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
def test_files_past_the_limits_are_refused_in_little_memory(tmp_path):
    huge, bomb = tmp_path / "huge.json", tmp_path / "bomb.json"
    with huge.open("wb") as file:
        file.truncate(2**31)
    bomb.write_text(json.dumps(with_tiles(*[packed(4096, 4096 * 4096 * 4)] * 20)))
    region = {"name": "map", "components": {"NavRegion": {"size": [4096, 4096], "cell_size": 1}}}
    walked = [{"node": entity, "seen": {"layout": 0, "links": 0}} for entity in range(1, 21)]
    maps = tmp_path / "maps.json"
    maps.write_text(json.dumps({"nodes": [region] * 20, "systems": {"nav_maps": {"maps": walked}}}))
    output = subprocess.check_output(
        [sys.executable, "-c", UNDER_A_GIGABYTE, huge, bomb, maps], text=True
    )
    assert output.count("limit of 256 MB") == 2
    assert "40,000,000 cells together" in output


def test_maps_count_towards_the_worlds_limit_once_they_are_used(world, monkeypatch):
    monkeypatch.setattr("ecs_keep.systems.navigation.maps.MAX_WORLD_CELLS", 200)
    region = NavRegion(size=(10, 10), cell_size=1)
    first, second, third = world.spawn_many("map", region, positions=[(0, 0)] * 3)
    for node in (first, second):
        world.nav_map(node).find_path((0, 0), (2, 2))
    with pytest.raises(KeepError, match="200 cells together"):
        world.nav_map(third)
    first.despawn()
    assert world.nav_map(third).find_path((0, 0), (2, 2)) is not None


KILLED_WHILE_SAVING = """
import resource, signal, sys
from ecs_keep import World
world = World()
for _ in range(500):
    world.spawn("filler")
world.state_hash()
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
world.save(sys.argv[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on file size")
def test_a_save_killed_half_way_leaves_the_old_file_whole(tmp_path):
    file = tmp_path / "save.json"
    World().save(file)
    old = file.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, file]).returncode < 0
    assert file.read_bytes() == old
    assert [each.stat().st_size for each in tmp_path.glob(".*")] == [4096]


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    5,
    2**53,
    10**30,
    0.5,
    -1e308,
    1e308,
    "",
    "inf",
    "ferry",
    "\0",
]
ODD_VALUES += [[], [[]], [1, 2], [[0, 0]], {}, {"despawned": 2, "name": ""}, {"$node": 1}]


def places(value):
    """Every (container, key) in a JSON value, but for single tiles."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        if key != "tiles":
            yield from places(value[key])


def mutate(document, rng):
    container, key = rng.choice(
        list(places(document["systems"] if rng.random() < 0.4 else document))
    )
    if rng.random() < 0.2:
        del container[key]
    elif isinstance(container, list) and rng.random() < 0.2:
        container.append(container[key])
    else:
        container[key] = copy.deepcopy(rng.choice(ODD_VALUES))


def test_a_mutated_save_is_refused_or_plays_on(tmp_path):
    rounds = 150 * ROUNDS
    sampler(100).save(tmp_path / "clean.json")
    clean, rng, refused = (tmp_path / "clean.json").read_bytes(), random.Random(0), 0
    for _ in range(rounds):
        document = json.loads(clean)
        mutate(document, rng)
        try:
            world = opened(tmp_path, document)
            world.step(3)
            world.state_hash()
        except KeepError:
            refused += 1
    assert rounds / 4 < refused < rounds
