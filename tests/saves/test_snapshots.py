import functools
import math
import pickle
import subprocess
import sys
from collections import defaultdict

import msgspec
import numpy as np
import pytest

from ecs_keep import KeepError, LoadError, Node, Vec2, World
from ecs_keep import components as c
from ecs_keep.demos import DEMOS
from tests.effort import ROUNDS
from tests.saves.sampler import FIXTURES, Coin, Purse, Temper, blank, sampler
from tests.saves.test_round_trips import hashes, play_on, start
from tests.systems.agents import test_random_games as random_games


class Tally(msgspec.Struct):
    count: int = 0


def test_a_snapshot_goes_on_as_its_world_did():
    expected, world = hashes(sampler(), 340), sampler()
    for step in range(0, 300, 71):
        world.step(step - world.steps)
        snapshot = world.snapshot()
        fresh = blank()
        fresh.restore(snapshot)
        for each in (fresh, world.clone(), world):
            assert hashes(each, 12) == expected[step : step + 13]
        world.restore(snapshot)
        assert world.state_hash() == expected[step]


@pytest.mark.parametrize("name", [name for name in DEMOS if name != "battle"])
def test_a_demo_plays_the_same_steps_in_a_clone_and_after_rolling_back(name):
    world = start(name)
    play_on(world, 95)
    snapshot, before = world.snapshot(), world.state_hash()
    expected = play_on(world.clone(), 200)
    assert world.state_hash() == before
    for _ in range(2):
        assert play_on(world, 200) == expected
        world.restore(snapshot)


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_a_generated_crowd_goes_on_alike_though_it_is_rolled_back_at_every_step(seed):
    steady, rolled = (random_games.build(seed, links=seed % 3) for _ in range(2))
    for step in range(100):
        snapshot = rolled.snapshot()
        for world in (rolled, steady):
            random_games.meddle(world)
            world.step()
        rolled.restore(snapshot)
        rolled = rolled if step % 10 else rolled.clone()
        random_games.meddle(rolled)
        rolled.step()
        assert random_games.places(rolled) == random_games.places(steady), step
    assert rolled.state_hash() == steady.state_hash()


def test_a_clones_functions_act_on_the_clone_however_they_hold_its_parts(world):
    hero, log = world.spawn("hero", Purse(gold=0)), []
    purse, squad = hero[Purse], {"all": [hero]}
    nav = world.nav_map(world.spawn("nav", c.NavRegion(size=(64, 64))))

    class Game:
        def __init__(self):
            self.hero = hero

        def drift(self, _):
            self.hero.position += (1, 0)

    def earn(_, luck=world.random):
        purse.gold += luck.random()
        squad["all"][0].emit("paid")
        log.append(world)

    def steps_so_far(node: Node) -> int:
        return world.steps

    world.add_script_function(steps_so_far)
    hero.add(world.compile_script("component C { n: i32, fn loop() { n = steps_so_far(); } }").C())
    hero.connect("paid", lambda _: nav.set_blocked(0, 0, 8, 8))
    world.connect("paid", functools.partial(lambda node, _: node.add_to_group("paid"), hero))
    world.add_system(Game().drift)
    world.add_system(earn)
    world.step()
    before, twin = world.state_hash(), world.clone()
    twin.step(3)
    assert (world.state_hash(), log) == (before, [world, twin, twin, twin])
    world.step(3)
    assert twin.state_hash() == world.state_hash()


def test_handles_components_and_callbacks_come_back(world):
    script = world.compile_script("component Unit { n: i32, fn loop() { n += 1; } }")
    held = c.Timer(), c.NavAgent(), Purse(), Tally(), script.Unit()
    hero, pot, heard = world.spawn("hero", *held), world.spawn("pot"), []
    pot.connect("hit", lambda signal: heard.append(signal.node))
    snapshot, before = world.snapshot(), repr(held)
    held[1].speed = held[2].gold = held[3].count = 1
    world.step(3)
    pot.despawn()
    later = world.spawn("later")
    world.restore(snapshot)
    assert all(hero[type(each)] is each for each in held) and repr(held) == before
    assert (pot.alive, later.alive) == (True, False)
    pot.emit("hit")
    world.step()
    assert (heard, held[4].n) == ([pot], 1)


def test_a_snapshot_keeps_what_a_file_refuses_or_rounds(world):
    odd = [math.nan, 10**30, "\ud800", Temper.CROSS, Coin(2), np.float32(1), defaultdict(list)]
    world.spawn("n", Purse(gold=5, anything=odd))[Purse].gold = 5
    assert repr(world.clone().single(Purse)) == repr(world.single(Purse))


def test_what_is_no_plain_data_is_refused_by_name(world):
    world.spawn("sound", Purse())
    purse = world.spawn("odd", Purse(anything=print))[Purse]
    with pytest.raises(KeepError, match=r'node "odd": Purse\.anything must be plain data'):
        world.snapshot()
    purse.anything = [purse]
    with pytest.raises(KeepError, match='node "odd": Purse holds itself'):
        world.snapshot()


def test_bytes_that_are_no_whole_snapshot_change_nothing():
    world = sampler(5)
    snapshot, before = world.snapshot(), world.state_hash()
    for data, message in [
        (b'{"nodes": []}', "no snapshot of this release"),
        (snapshot[:-1], "damaged"),
        (snapshot[:99] + bytes([snapshot[99] ^ 1]) + snapshot[100:], "damaged"),
    ]:
        with pytest.raises(LoadError, match=message):
            world.restore(data)
    assert world.state_hash() == before


IN_ANOTHER_PROCESS = """
import sys
from ecs_keep import LoadError, World
from tests.saves.sampler import blank
snapshot, world = sys.stdin.buffer.read(), blank()
try:
    World().restore(snapshot)
except LoadError as error:
    print(error)
world.restore(snapshot)
world.step(100)
print(world.state_hash())
"""


def test_a_snapshot_opens_in_another_process():
    sent = pickle.loads(pickle.dumps(sampler(60).snapshot()))
    command = [sys.executable, "-c", IN_ANOTHER_PROCESS]
    refusal, digest = subprocess.check_output(
        command, input=sent, cwd=FIXTURES.parents[2]
    ).splitlines()
    assert b'"Purse"' in refusal and b"world.register" in refusal
    assert digest.decode() == sampler(160).state_hash()


def test_a_clone_has_the_set_up_and_none_of_the_state(tmp_path):
    def earn(world):
        world.single(Purse).spots.append(Vec2(world.steps, 0))

    def tenfold(node: Node, number: int) -> int:
        return number * 10

    file = tmp_path / "miner.rgs"
    file.write_text(
        'component Miner { n: i32, fn loop() { n += tenfold(1); spawn("ore", position()); } }'
    )
    world, heard = World(assets=tmp_path, game_version=3), []
    world.add_script_function(tenfold)
    world.add_prefab("ore", lambda world, place: world.spawn("ore"))
    world.add_system(earn, before="signals")
    world.enable_system("timers", False)
    world.input.bind("dig", "g")
    world.connect("ping", lambda signal: heard.append(signal.node.world))
    world.spawn("miner", world.load_script(file).Miner(), Purse(), c.Timer()).emit("ping")
    file.write_text("component Miner { this is half typed")
    before, twin = world.state_hash(), world.clone()
    twin.step(3)
    assert (world.state_hash(), heard, twin.find("miner")["Miner"].n) == (before, [twin], 30)
    assert (twin.systems, twin.game_version) == (world.systems, 3)
    assert twin.input.bindings == world.input.bindings
    world.step(3)
    assert twin.state_hash() == world.state_hash()


def test_a_system_can_look_ahead_and_roll_back(world):
    seen = []

    def foresee(world):
        twin = world.clone()
        twin.remove_system("foresee")
        twin.step(30)
        seen.append(twin.single(c.Timer).time_left)
        world.restore(start)

    world.spawn("fuse", c.Timer(wait_time=2))
    world.step(30)
    start = world.snapshot()
    world.add_system(foresee)
    world.step(2)
    assert (seen, world.steps) == (pytest.approx([1, 1]), 30)
