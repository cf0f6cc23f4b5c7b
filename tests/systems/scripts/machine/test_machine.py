"""Whatever the machine runs ends exactly as it would in Python."""

import copy
import random

import pytest

from ecs_keep import LoadError, Node, ScriptError, World
from ecs_keep.components import NavAgent, NavRegion, TileMap
from ecs_keep.systems.scripts.machine import records
from ecs_keep.systems.scripts.machine.report import where_hooks_run
from ecs_keep.systems.scripts.runner import Runner
from tests.effort import ROUNDS
from tests.systems.scripts.machine.crowds import script

WALLS = "........\n..#.....\n..#..##.\n........\n....#...\n........"


def native_turns(world):
    """Since the machine last looked at how it is doing."""
    machine = world._state.resource(Runner)._machine
    return int(machine._image.routines[:, records.RUNS].sum()) if machine else 0


def crowd_of(text, seed):
    world, chance, log = World(), random.Random(seed), []

    def show(node: Node, value: object) -> None:
        log.append((node.entity, repr(value)))

    def note(node: Node, a: int, b: bool, c: Node | None, d: str, e: int) -> None:
        log.append((node.entity, repr((a, b, c, d, e))))

    def unit(world, at):
        numbers = {name: chance.choice((0.0, 1.0, -3.5, chance.uniform(-9, 9))) for name in "xy"}
        wholes = {name: chance.randint(-20, 20) for name in "nk"}
        side, posts = chance.choice(["red", "blue"]), [(1, 2), at]
        mind = made.Unit(**numbers, **wholes, p=at, group=side, posts=posts)
        extra = [made.Tick()] * (chance.random() < 0.2)
        return world.spawn("unit", mind, made.Life(), NavAgent(), *extra, position=at, groups=side)

    world.add_script_function(show)
    world.add_script_function(note)
    world.add_prefab("unit", unit)
    made = world.compile_script(text)
    world.spawn("walls", TileMap.from_text(WALLS, 16))
    world.spawn("ground", NavRegion(size=(256, 256)))
    for _ in range(12):
        last = unit(world, (chance.randint(0, 32) * 4, chance.randint(0, 24) * 4))
    last.add_to_group("lone")
    return world, log


def story_of(text, seed):
    (world, log), story = crowd_of(text, seed), []
    for step in range(15):
        try:
            world.step()
        except ScriptError as error:
            log.append(str(error))
        units = [unit for _, unit in world.query("Unit")]
        if step % 4 == 3 and units:
            units[0].x, units[-1].foe = 2.5, world.find("unit")
        story.append((repr(units), world.state_hash(), log.copy()))
        log.clear()
    return story, native_turns(world)


@pytest.mark.parametrize("seed", range(0, 12 * ROUNDS, 4))
def test_generated_crowds_agree_bit_for_bit(seed, monkeypatch):
    turns = 0
    for each in range(seed, seed + 4):
        text = script(random.Random(each))
        monkeypatch.setenv("ECS_KEEP_SCRIPTS", "python")
        expected, none = story_of(text, each)
        monkeypatch.delenv("ECS_KEEP_SCRIPTS")
        story, count = story_of(text, each)
        for step, (ours, theirs) in enumerate(zip(story, expected, strict=True)):
            assert ours == theirs, f"seed {each}, step {step}:\n{text}"
        turns += count
        assert not none
    assert turns > 50


def herd(members, count=10, **fields):
    world = World()
    cls = world.compile_script(f"component Cow {{ {members} }}", "cow.rgs").Cow
    cows = [world.spawn("cow", cls(**fields), groups="cows") for _ in range(count)]
    world.step(3)
    return world, cls, cows


COUNTER = "n: i32, at: Vec2, fn loop() { n += 1; at.x += 0.5; }"


def test_a_component_in_the_machine_is_like_any_other():
    world, cls, cows = herd(COUNTER)
    cow = cows[0][cls]
    assert native_turns(world) == 20
    assert cow == copy.deepcopy(cow) == cls(n=3, at=(1.5, 0))
    cow.n = 10
    world.step()
    cows[0].remove(cls)
    other = World()
    other.spawn("stray", cow)
    other.step()
    world.step()
    assert (cow.n, cows[1][cls].n) == (12, 5)


def test_snapshots_clones_and_columns_see_the_machines_numbers():
    world, cls, cows = herd(COUNTER)
    snapshot, clone = world.snapshot(), world.clone()
    with world.columns(cls) as (_, columns):
        columns.n[:] += 100
    world.step(2)
    assert cows[0][cls].n == 105
    world.restore(snapshot)
    for each in (world, clone):
        each.step(2)
    assert (cows[0][cls].n, world.state_hash()) == (5, clone.state_hash())


@pytest.mark.parametrize("survivors", [10, 2])
def test_scripts_go_on_after_restores_that_fail(survivors, tmp_path):
    world, cls, cows = herd(COUNTER)
    world.despawn_many(cows[survivors:])
    world.step()
    (tmp_path / "bad.json").write_text('{"version": 2, "nodes": [], "systems": {"nonesuch": {}}}')
    for _ in range(2):
        with pytest.raises(LoadError, match="nonesuch"):
            world.restore(tmp_path / "bad.json")
    before = cows[0][cls].n
    world.step(2)
    assert [cow[cls].n for cow in world.nodes] == [before + 2] * survivors


def test_a_reload_reaches_into_the_machine(tmp_path):
    (path := tmp_path / "cow.rgs").write_text(f"component Cow {{ {COUNTER} }}")
    world = World()
    cows = [world.spawn("cow", world.load_script(path).Cow()) for _ in range(10)]
    for old, new in [("n += 1", "n += 10"), ("at: Vec2", "fed: bool, at: Vec2"), ("", "")]:
        world.step(3)
        path.write_text(path.read_text().replace(old, new))
        world.reload_scripts()
    assert {cow["Cow"].n for cow in cows} == {63}


def test_a_field_keeps_the_node_that_the_machine_gave_it_after_that_dies():
    members = (
        'pal: Node, fn loop() { if time() > 0.02 && pal == node(0) { pal = nearest("cows"); } }'
    )
    world, cls, cows = herd(members)
    cows[0].despawn()
    world.spawn("calf")
    world.step(2)
    assert cows[1][cls].pal is cows[0]


def test_a_value_that_the_machine_cannot_hold_is_pythons():
    world, cls, cows = herd("n: i32, trail: [i32], fn loop() { n += trail.len(); }")
    cows[0][cls].trail = range(1000)
    world.step(2)
    cows[0][cls].trail = [1]
    world.step(2)
    assert cows[0][cls].n == 2002


def test_the_limits_are_those_of_python():
    members = "n: i32, goal: i32, fn loop() { n = 0; while n < goal { n += 1; } }"
    world, cls, cows = herd(members)
    cows[0][cls].goal, cows[1][cls].goal = 200_000, 2_000_000
    with pytest.raises(ScriptError, match=r"cow.rgs:1: more than 1,000,000 loop turns"):
        world.step()
    assert (cows[0][cls].n, cows[1][cls].n) == (200_000, 1_000_000)


@pytest.mark.parametrize("depth", [2, 10])
def test_calls_that_multiply_run_natively_whether_or_not_they_are_inlined(depth):
    twice = (f"fn f{at + 1}(a: i32) -> i32 {{ return f{at}(f{at}(a)); }}" for at in range(depth))
    first = "fn f0(a: i32) -> i32 { return a + 1; }"
    world, cls, cows = herd(f"n: i32, {first} {' '.join(twice)} fn loop() {{ n = f{depth}(n); }}")
    assert [cow[cls].n for cow in cows] == [3 * 2**depth] * 10
    assert native_turns(world)


def test_many_orders_are_all_applied():
    world, _, cows = herd("fn loop() { for i in 0..500 { translate(vec2(1, 0)); } }")
    assert ({cow.position.x for cow in cows}, native_turns(world)) == ({1500}, 20)


def test_a_routine_that_always_hands_over_is_left_to_python():
    world, cls, cows = herd("n: f32, fn loop() { if time() >= 0 { n += random(1, 1); } }")
    world.step(40)
    assert not world._state.resource(Runner)._machine.has_work
    assert cows[0][cls].n == 43


def test_the_profile_counts_native_runs():
    world, _, _ = herd(COUNTER)
    with world.profile() as report:
        world.step(20)
    assert report["scripts"].parts["Cow.loop"].calls == 200


def test_it_says_where_each_hook_runs():
    members = """n: f32,
        state A { when n > 1 {
            goto B; } fn loop() { n += 1; } }
        state B { when n > 9 { n = 0; } fn loop() {
            n = random(0, 1); } }"""
    assert where_hooks_run(herd(members)[0]._state) == {
        "Cow.A.when 1": "native, but for a turn that meets `goto` at cow.rgs:3",
        "Cow.A.loop": "native",
        "Cow.B.when 1": "Python, in any step that starts Cow.B.loop",
        "Cow.B.loop": "Python, for `random` at cow.rgs:5",
    }
    assert "fewer than 8" in where_hooks_run(herd(COUNTER, 7)[0]._state)["Cow.loop"]
