import dataclasses
import json
import math
import os
import shutil
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from ecs_keep import KeepError, LoadError, Vec2, World, verbs
from ecs_keep import components as c
from ecs_keep.demos import DEMOS
from tests.saves.sampler import FIXTURES, Coin, Purse, Temper, blank, sampler


def hashes(world, steps):
    found = [world.state_hash()]
    for _ in range(steps):
        world.step()
        found.append(world.state_hash())
    return found


def test_a_restored_world_has_the_same_hash_at_every_later_step(tmp_path):
    expected, world = hashes(sampler(), 340), sampler()
    assert len(set(expected)) == len(expected)
    for step in range(0, 300, 23):
        world.step(step - world.steps)
        world.save(tmp_path / "save.json")
        restored = blank()
        restored.restore(tmp_path / "save.json")
        assert hashes(restored, 40) == expected[step : step + 41]


def test_a_users_component_comes_back_whole(tmp_path):
    sampler().save(tmp_path / "save.json")
    world = blank()
    world.restore(tmp_path / "save.json")
    purse = world.single(Purse)
    gone = purse.anything[3][1]
    odds = [1, 2.0, -math.inf, (Vec2(1.0, 2.0), gone), {"$node": {3}}]
    ferry = world.find("ferry")
    expected = Purse(
        50, 2, math.inf, Temper.CROSS, ferry, [(1, 2)], {7: Coin(3)}, {"a", "b"}, {"x": 1}, 5, odds
    )
    assert purse == expected
    assert (repr(purse.anything), gone.name, gone.alive) == (repr(odds), "gone", False)


CHANGES = {
    "position": lambda w: setattr(w.find("dock"), "position", (8, 8.000000001)),
    "parent": lambda w: setattr(w.find("bank"), "parent", w.find("floor")),
    "visibility": lambda w: setattr(w.find("flag"), "visible", True),
    "group": lambda w: w.find("dock").add_to_group("boats"),
    "component": lambda w: w.find("dock").add(c.Label()),
    "field": lambda w: setattr(w.find("dock")[c.Timer], "paused", True),
    "column": lambda w: setattr(w.find("ferry")[c.NavAgent], "speed", 41),
    "script field": lambda w: setattr(w.find("ferry")["Ferry"], "trips", 9),
    "user's field": lambda w: w.single(Purse).seen.add("c"),
    "tile": lambda w: verbs.set_tile(w.find("floor"), "floor", 0, 0, 5),
    "signal": lambda w: w.find("dock").emit("x"),
    "delayed signal": lambda w: w.find("dock").emit("x", after=9),
    "notice": lambda w: verbs.keep_point(w.find("dock"), "x", (0, 0)),
    "world's luck": lambda w: w.random.random(),
    "node's luck": lambda w: verbs.random(w.find("dock"), 0, 1),
    "input": lambda w: w.input.press("use"),
    "pointer": lambda w: setattr(w.input, "pointer", (0, 0)),
    "hand-blocked cell": lambda w: w.nav_map(w.find("nav")).set_blocked(128, 0, 8, 8),
    "tween": lambda w: verbs.stop_tweens(w.find("cart")),
    "walk": lambda w: verbs.walk_to(w.find("ferry"), (9, 9)),
    "next id": lambda w: w.spawn("brief").despawn(),
    "pause": lambda w: setattr(w, "paused", True),
}


@pytest.mark.parametrize("name", CHANGES)
def test_any_one_change_changes_the_hash_and_is_saved(name, tmp_path):
    world, restored = sampler(30), blank()
    before = world.state_hash()
    CHANGES[name](world)
    assert world.state_hash() != before
    world.save(tmp_path / "save.json")
    restored.restore(tmp_path / "save.json")
    assert hashes(restored, 5) == hashes(world, 5)


def test_values_are_hashed_as_their_declared_types():
    world = sampler()
    before = world.state_hash()
    world.single(Purse).gold, world.single(Purse).spots = 50, [(1, np.float32(2))]
    assert world.state_hash() == before


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("gold", math.nan, r'node "bank": Purse\.gold must be a number, not nan'),
        ("keys", 1.5, r"Purse\.keys must be a whole number"),
        ("anything", print, r"Purse\.anything must be plain data"),
        ("owner", World().spawn("stranger"), "a node of this world"),
    ],
)
def test_what_could_not_be_read_back_is_not_written(tmp_path, field, value, message):
    world, file = sampler(), tmp_path / "save.json"
    file.write_text("the old save")
    setattr(world.single(Purse), field, value)
    with pytest.raises(KeepError, match=message):
        world.save(file)
    assert file.read_text() == "the old save"


def test_earlier_saves_and_hashes_leave_no_trace_in_a_later_save(tmp_path):
    def saved(looked_at):
        world = World(assets=tmp_path)
        portrait = world.spawn("portrait", c.Sprite(texture="old.png"))
        world.spawn("frame", c.Sprite(texture=tmp_path / "art" / "frame.png"))
        world.spawn("floor", c.TileMap(layers=[c.TileLayer(tiles=np.zeros((70, 70), int))]))
        if looked_at:
            world.save(tmp_path / "save.json")
            world.state_hash()
        portrait[c.Sprite].texture, world.assets = "new.png", tmp_path / "art"
        world.save(tmp_path / "save.json")
        document = json.loads((tmp_path / "save.json").read_bytes())
        return document["files"], [node["components"] for node in document["nodes"]]

    files, _ = later = saved(looked_at=True)
    assert later == saved(looked_at=False)
    assert files == ["frame.png", "new.png"]


def test_handles_and_callbacks_last_only_for_the_same_node(world, tmp_path):
    kept, doomed, heard = world.spawn("kept"), world.spawn("doomed"), []
    kept.connect("ping", lambda signal: heard.append("own"))
    world.connect("ping", lambda signal: heard.append("world's"))
    world.add_system(lambda world: heard.append("system"))
    world.save(tmp_path / "save.json")
    kept.position = (5, 5)
    doomed.despawn()
    later = world.spawn("later")
    world.restore(tmp_path / "save.json")
    assert (world.nodes, kept.position) == ([kept, doomed], (0, 0))
    assert world.spawn("later").entity == later.entity
    assert not later.alive
    kept.emit("ping")
    world.step()
    assert heard == ["own", "world's", "system"]


def test_a_save_in_a_step_tells_how_it_went_in_place_of_raising(world, tmp_path):
    told = []

    def save_twice(world):
        for file in (tmp_path, tmp_path / "save.json"):
            world.save(file, on_done=lambda error, file=file: told.append((error, file.is_file())))
        assert told == []

    world.add_system(save_twice)
    world.step()
    assert "cannot write it" in str(told[0][0]) and told[1] == (None, True)
    with pytest.raises(KeepError, match="cannot write it"):
        world.save(tmp_path)
    with pytest.raises(KeepError, match="on_done must be a function"):
        world.save(tmp_path / "save.json", on_done=3)


def test_saving_and_restoring_in_a_step_wait_for_its_end(world, tmp_path):
    file = tmp_path / "save.json"
    timer = world.spawn("n", c.Timer())
    world.add_system(lambda world: world.restore(file) if file.exists() else world.save(file))
    world.step(5)
    assert (world.steps, timer[c.Timer].time_left) == (1, pytest.approx(59 / 60))


def test_a_large_tile_map_is_packed(world, tmp_path):
    tiles = np.random.default_rng(0).integers(-1, 3, (200, 300))
    world.spawn("floor", c.TileMap(layers=[c.TileLayer(tiles=tiles)]))
    world.save(tmp_path / "save.json")
    restored = World()
    restored.restore(tmp_path / "save.json")
    assert restored.single(c.TileMap) == world.single(c.TileMap)
    assert (tmp_path / "save.json").stat().st_size < tiles.size


def test_classes_that_share_a_name_are_kept_apart(world, tmp_path):
    own_path = msgspec.defstruct("Path", [("turns", int, 3)])
    scripts = [world.compile_script(f"component Path {{ n: i32 = {n}, }}") for n in (1, 2)]
    world.spawn("n", c.Path(), own_path(), scripts[1].Path(), scripts[0].Path())
    world.step()
    world.save(tmp_path / "save.json")
    restored = World()
    restored.register(own_path)
    restored.restore(tmp_path / "save.json")
    assert hashes(restored, 2) == hashes(world, 2)
    assert restored.find("n")[own_path].turns == 3


def test_post_init_does_not_run_twice(world, tmp_path):
    @dataclasses.dataclass
    class Health:
        most: int
        left: int = dataclasses.field(init=False)

        def __post_init__(self):
            self.left = self.most

    world.spawn("n", Health(10))[Health].left = 3
    world.save(tmp_path / "save.json")
    world.restore(tmp_path / "save.json")
    assert world.single(Health).left == 3


def test_a_game_folder_can_move_and_so_can_a_save_alone(tmp_path):
    game = shutil.copytree(FIXTURES, tmp_path / "my gamé")
    world = World(assets=game)
    world.spawn(
        "ferry", world.load_script(game / "ferry.rgs").Ferry(), c.Sprite(texture=game / "ferry.rgs")
    )
    world.save("slot.json")
    assert str(tmp_path) not in (game / "slot.json").read_text(encoding="utf-8")
    moved = game.rename(tmp_path / "moved")
    lone = shutil.copy(moved / "slot.json", tmp_path)
    for restored, file in [(World(), moved / "slot.json"), (World(assets=moved), lone)]:
        restored.restore(file)
        assert (restored.assets, restored.state_hash()) == (moved, world.state_hash())


def test_a_save_from_an_older_script_loads_by_the_rules_of_reloading(tmp_path):
    script = tmp_path / "pet.rgs"
    script.write_text(
        "enum Mood { Glad, Sad } component Gone {}"
        "component Pet { kept: f32 = 1.0, dropped: i32, retyped: i32 = 4, mood: Mood = .Sad,"
        "  fn on_create() { await wait(1.0); kept = 99.0; } }"
    )
    world = World(assets=tmp_path)
    old = world.load_script("pet.rgs")
    world.spawn("pet", old.Pet(), old.Gone())
    world.step()
    world.save("save.json")
    script.write_text(
        "enum Mood { Glad, Wild } component Pet { kept: f32 = 2.0, added: i32 = 7, retyped: f32,"
        "  mood: Mood = .Wild, fn on_create() { await wait(1.0); kept = 98.0; } }"
    )
    world = World()
    world.restore(tmp_path / "save.json")
    world.step(100)
    pet = world.find("pet")["Pet"]
    assert (pet.kept, pet.added, pet.retyped, pet.mood.name) == (98, 7, 0, "Wild")
    assert "Gone" not in world.find("pet")


def test_version_1_still_opens_and_plays_on():
    world = blank()
    world.restore(FIXTURES / "version_1.json")
    ferry = world.find("ferry")
    assert (world.steps, len(world.nodes), world.single(Purse).owner) == (100, 11, ferry)
    assert 52 < ferry.position.x < 92, "it was saved on the ladder"
    assert world.nav_map(world.find("nav")).blocked_count == 15
    world.step(200)
    assert (ferry["Ferry"].trips, world.find("flag").position) == (1, (50, 50))


PLAY_ON = """
import json, sys
from ecs_keep import World
from ecs_keep.demos import DEMOS
from tests.saves.test_round_trips import play_on, start
name, *files = sys.argv[1:]
for file in files:
    world = start(name)
    world.restore(file)
    print(json.dumps(play_on(world, world.steps + 600)))
world = start(name)
print(json.dumps(play_on(world, 600)))
"""
SAVED_AT = (0, 1, 7, 95, 170, 385, 431, 640)


def start(name):
    world = World(seed=3)
    if name == "crowd":
        from ecs_keep.demos import crowd

        crowd.build(world, count=120)
    elif name == "battle":
        from ecs_keep.demos import battle

        battle.build(world, count=20)
    else:
        DEMOS[name].build(world)
    return world


def play_on(world, last_step, folder=None):
    """Step with made-up input, and give the hash at every fiftieth step and each save."""
    found = {}
    while True:
        step = world.steps
        if step % 50 == 0 or step in SAVED_AT:
            found[str(step)] = world.state_hash()
        if folder and step in SAVED_AT:
            world.save(folder / f"{step}.json")
        if step == last_step:
            return found
        if step % 47 == 0:
            action = world.random.choice(["left", "right", "up", "down", "click", "jump", "use"])
            world.input.pointer = (world.random.uniform(0, 300), world.random.uniform(0, 170))
            (world.input.release if world.input.held(action) else world.input.press)(action)
        world.step()


@pytest.mark.parametrize("name", DEMOS)
def test_each_demo_goes_on_alike_in_a_fresh_process_with_another_hash_seed(name, tmp_path):
    expected = play_on(start(name), SAVED_AT[-1] + 600, tmp_path)
    files = [tmp_path / f"{step}.json" for step in SAVED_AT]
    output = subprocess.check_output(
        [sys.executable, "-c", PLAY_ON, name, *files],
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        cwd=FIXTURES.parents[2],
    )
    runs = [json.loads(line) for line in output.splitlines()]
    assert len(runs) == len(SAVED_AT) + 1
    for run in runs:
        assert len(run) > 12
        assert run == {step: expected[step] for step in run}


def test_a_system_can_catch_a_failed_load_and_load_what_it_just_saved(tmp_path):
    world, told = World(assets=tmp_path), []

    def quick_load(world):
        world.paused = False
        try:
            world.restore("slot.json")
        except LoadError as error:
            told.append(str(error))
            world.save("slot.json")
            world.restore("slot.json")

    world.add_system(quick_load)
    world.step(3)
    assert len(told) == 1 and "no such file" in told[0]
    assert world.steps == 1


def test_a_callback_lost_to_a_load_after_a_change_of_scene_is_a_problem(tmp_path):
    def arena(world):
        world.spawn("hero").connect("hurt", print)

    world = World(assets=tmp_path)
    arena(world)
    world.save("slot.json")
    world.restore("slot.json")
    assert world.problems() == []
    world.change_scene(arena)
    world.restore("slot.json")
    (problem,) = world.problems()
    assert problem.node.name == "hero" and '"hurt"' in problem.message
    problem.node.connect("hurt", print)
    assert world.problems() == []


def test_two_games_from_one_save_share_no_handle(tmp_path):
    world, heard = World(assets=tmp_path), []
    world.save("start.json")
    handles = []
    for slot in ("first.json", "second.json", "third.json"):
        handles.append(world.spawn("bullet"))
        handles[-1].connect("hit", heard.append)
        world.save(slot)
        world.restore("start.json")
    last = world.spawn("bullet")
    last.connect("hit", heard.append)
    world.restore("second.json")
    assert [node.alive for node in (*handles, last)] == [False, True, False, False]
    world.find("bullet").emit("hit")
    world.step()
    assert heard == []


@pytest.mark.parametrize(("field", "value"), [("cell_size", 8), ("allow_diagonals", False)])
def test_a_grid_that_is_changed_back_after_a_save(world, tmp_path, field, value):
    region = world.spawn("nav", c.NavRegion(size=(240, 240)), position=(120, 120))[c.NavRegion]
    world.spawn("walker", c.NavAgent(target=(200, 24), moving=True), position=(20, 24))
    world.step()
    usual = getattr(region, field)
    setattr(region, field, value)
    world.spawn("rock", c.Collider(size=(32, 48)), position=(112, 24))
    world.save(tmp_path / "save.json")
    restored = World()
    restored.restore(tmp_path / "save.json")
    for each in (world, restored):
        setattr(each.single(c.NavRegion), field, usual)
        each.step(70)
    assert restored.state_hash() == world.state_hash()
    assert restored.find("walker").position.y > 48


@pytest.mark.parametrize("value", ["inf", float("inf"), "1.5", 1.5])
def test_text_that_reads_like_a_number_stays_text(world, tmp_path, value):
    note = msgspec.defstruct("Note", [("a", float | str), ("b", str | float), ("c", list[float])])
    world.spawn("n", note(value, value, [1, float("-inf")]))
    world.save(tmp_path / "save.json")
    world.restore(tmp_path / "save.json")
    assert world.single(note) == note(value, value, [1, float("-inf")])
