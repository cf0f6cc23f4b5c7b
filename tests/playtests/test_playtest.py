import http
import math
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from ecs_keep import KeepError, World, playtest
from ecs_keep.components import Button, Panel, Slider
from ecs_keep.scenes import find_scene


def test_rows_come_in_order_and_are_those_of_a_plain_loop(game, user_folders):
    speeds = [40, 90]
    rows = playtest(game.build, [5, 3], 50, {"speed": speeds}, game.score, bot=None, workers=0)
    assert [(row.seed, row.params["speed"]) for row in rows] == [(5, 40), (5, 90), (3, 40), (3, 90)]
    assert not user_folders.exists()
    world = World(3, assets=Path(game.__file__).parent)
    game.build(world, speed=90)
    world.step(50)
    last = rows[-1]
    assert (last.steps, last.error, last.recording) == (50, None, None)
    assert (last.hash, last.measures) == (world.state_hash(), game.score(world))


def test_rows_are_the_same_wherever_they_are_played(game):
    params = {"speed": [40, 60], "fault": [None, "raise"]}
    arguments = game.build, range(4), 80, params, game.score, game.is_near
    here = playtest(*arguments, workers=0)
    assert len({row.hash for row in here}) > 8
    assert min(row.steps for row in here if not row.error) < 80
    assert {row.error for row in here} == {None, "hounds.py:22: ZeroDivisionError: no legs"}
    assert playtest(*arguments, workers=1) == here
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert playtest(*arguments, executor=pool) == here


@pytest.mark.parametrize(
    ("fault", "words"),
    [("raise", "no legs"), ("die", "killed its process in step 21"), ("hang", "hung in step 21")],
)
def test_a_failed_run_is_a_row_with_a_recording(game, command, fault, words):
    playtest(game.build, [0], 30, workers=0)  # So that no kernel is compiled against the clock.
    timeout = 4 if fault == "hang" else 60
    failed, well = playtest(game.build, [1, 0], 30, {"fault": [fault]}, workers=1, timeout=timeout)
    assert (well.error, well.steps) == (None, 30)
    assert words in failed.error
    file = Path(game.__file__).with_name("failed.json")
    file.write_bytes(failed.recording)
    if fault == "raise":
        with pytest.raises(ZeroDivisionError, match="no legs"):
            command("replay", file, "--headless", "--scene", game.__file__)


def test_a_bot_of_your_own_plays_before_each_step(game):
    def go_right(world):
        world.input.press("right")

    def place(world):
        return {"x": world.find("you").position.x}

    (idle,) = playtest(game.build, [0], 10, measure=place, bot=None, workers=0)
    (moved,) = playtest(game.build, [0], 10, measure=place, bot=go_right, workers=0)
    assert idle.measures["x"] == 24 < moved.measures["x"]


def test_the_random_bot_finds_every_action_and_widget():
    seen = set()

    def build(world):
        world.input.bind("whistle", "q")
        hud = world.spawn("hud", Panel(focus=False))
        for name, widget in {"a": Button(text="A"), "b": Button(text="B"), "c": Slider()}.items():
            world.spawn(name, widget, parent=hud)
        world.spawn("off", Button(text="Off", enabled=False), parent=hud)
        for signal in ("ui:pressed", "ui:changed"):
            world.connect(signal, lambda heard: seen.add(heard.node.name))
        watched = ("whistle", "left", "use")
        world.add_system(lambda world: seen.update(filter(world.input.pressed, watched)), "watch")

    assert playtest(build, [0], 2000, workers=0)[0].error is None
    assert seen == {"a", "b", "c", "whistle", "left", "use"}


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"params": {"sped": [1]}}, 'no parameter "sped". Did you mean "speed"'),
        ({"params": {"speed": 40}}, "give speed a list of values"),
        ({"seeds": 10}, r"such as range\(10\)"),
        ({"steps": -1}, "steps"),
        ({"bot": "clever"}, 'bot must be "random", None or a function'),
        ({"measure": lambda world, lock=LOCK: {}}, "measure cannot be sent"),
        ({"executor": "pool"}, "not a concurrent.futures.Executor"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(game, options, words):
    with pytest.raises(KeepError, match=words):
        playtest(game.build, **options)


def test_a_measure_that_gives_a_node_is_told_so(game):
    (row,) = playtest(game.build, [0], 1, measure=lambda w: {"who": w.find("you")}, workers=0)
    assert 'measure gave "who"' in row.error


@pytest.mark.parametrize("demo", ["keep", "heist", "rat"])
def test_the_recording_of_a_demo_replays(demo, command):
    (row,) = playtest(find_scene(demo).build, [3], 150, measure=lambda _: 1 / 0, workers=0)
    Path("run.json").write_bytes(row.recording)
    assert f"matches for all {row.steps} steps" in command("replay", "run.json", "--headless").out


ONE_FILE = """
import dataclasses, enum, msgspec
from ecs_keep import playtest
from ecs_keep.components import ColumnComponent

class Mode(enum.Enum):
    EASY, HARD = 1, 2

class Health(ColumnComponent):
    points: float = 1.0
    mode: Mode = Mode.EASY

class Armour(msgspec.Struct):
    weight: int = 2

@dataclasses.dataclass
class Purse:
    gold: int = 3

def build(world, mode):
    world.spawn("you", Health(mode=mode), Armour(), Purse())

def measure(world):
    return {"mode": world.single(Health).mode}

if GUARD:
    rows = [playtest(build, [0], 5, {"mode": [Mode.HARD]}, measure, workers=n) for n in (0, 1)]
    assert rows[0] == rows[1] and rows[1][0].measures == {"mode": Mode.HARD}, rows
"""


@pytest.mark.parametrize("guard", ['__name__ == "__main__"', "True"])
def test_a_game_of_one_file_may_playtest_itself_under_a_guard(tmp_path, guard):
    (file := tmp_path / "my game.py").write_text(ONE_FILE.replace("GUARD", guard))
    done = subprocess.run([sys.executable, file], capture_output=True, text=True, timeout=120)
    if guard == "True":
        assert done.returncode == 1 and "call it under `if __name__" in done.stderr
    else:
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("value", [http.HTTPStatus.OK, math.inf, (1, 2)])
def test_a_setting_that_json_would_change_has_no_recording(value):
    def build(world, setting):
        world.add_system(lambda world: 1 / 0, name="fail")

    odd, plain = playtest(build, [0], 5, {"setting": [value, [1.5, "a"]]}, workers=0)
    assert odd.error and odd.recording is None and plain.recording
