import csv
import math
import signal
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from ecs_keep import playtest
from ecs_keep.cli import playtest as playtest_command


def rows_in(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(game, command):
    def run(*words, seeds=3):
        options = "--seeds", seeds, "--steps", 40, "--measure", f"{game.__file__}:score"
        return command("playtest", game.__file__, *options, "--workers", 0, *words)

    return run


def test_it_keeps_the_functions_rows_and_sums_them_up(game, run):
    status, out, _ = run("--set", "speed=40, 60", "--out", "r.csv")
    rows = playtest(game.build, range(3), 40, {"speed": [40, 60]}, game.score, workers=0)
    kept = rows_in("r.csv")
    assert status == 0
    assert [(row["seed"], row["speed"], row["hash"], float(row["gap"])) for row in kept] == [
        (str(row.seed), str(row.params["speed"]), f"#{row.hash}", row.measures["gap"])
        for row in rows
    ]
    assert {row["mood"] for row in kept} == {"'=1+1"}
    gaps = [row.measures["gap"] for row in rows[1::2]]
    margin = 4.303 * statistics.stdev(gaps) / math.sqrt(3)
    assert f"{statistics.mean(gaps):.6g} ± {margin:.3g}" in out.partition("speed=60: 3 runs")[2]


def test_a_failure_comes_with_a_recording_that_replays_it(game, run, command):
    status, out, _ = run("--set", "fault=raise", "--out", "r.csv")
    assert status == 1
    assert "Seed 1 fault=raise: hounds.py:22: ZeroDivisionError: no legs" in out
    recording = rows_in("r.csv")[1]["recording"]
    offered = command("replay", recording, "--headless").err.split('"')[1]
    assert Path(offered).samefile(game.__file__)
    with pytest.raises(ZeroDivisionError):
        command("replay", recording, "--headless", "--scene", offered)


def test_it_goes_on_from_a_file_that_was_cut_anywhere(run):
    whole = run("--out", "whole.csv")
    data = Path("whole.csv").read_bytes()
    for length in (0, data.index(b"\n") + 1, len(data) // 2, len(data) - 1, len(data)):
        Path("cut.csv").write_bytes(data[:length])
        assert run("--out", "cut.csv").out == whole.out
        assert Path("cut.csv").read_bytes() == data


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_it_goes_on_after_ctrl_c(game, run):
    options = "--set", "fault=slow", "--out"
    words = "playtest", game.__file__, "--measure", f"{game.__file__}:score", "--steps", "40"
    program = [sys.executable, "-m", "ecs_keep", *words, *options, "r.csv", "--workers", "1"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as process:
        while not Path("r.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Run it again to go on" in process.communicate(timeout=60)[0]
    assert process.returncode == 130
    seeds = len(rows_in("r.csv")) + 2
    run(*options, "r.csv", seeds=seeds)
    run(*options, "whole.csv", seeds=seeds)
    assert len(rows_in("r.csv")) == seeds
    assert rows_in("r.csv") == rows_in("whole.csv")


@pytest.mark.parametrize(
    ("words", "why"),
    [(["--steps", 41], "ends differently"), (["--set", "speed=1"], "another seed or setting")],
)
def test_another_playtests_file_is_left_alone(run, words, why):
    run("--out", "r.csv")
    before = Path("r.csv").read_bytes()
    assert why in run("--out", "r.csv", *words, seeds=5).err
    assert Path("r.csv").read_bytes() == before


def test_a_file_that_holds_something_else_is_left_alone(run):
    Path("r.csv").write_text("rent,900")
    assert "not a playtest's results" in run("--out", "r.csv").err
    assert Path("r.csv").read_text() == "rent,900"


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["--set", "speed"], "as in --set speed=40,60"),
        (["--set", "sped=4"], 'Did you mean "speed"'),
        (["--set", "speed=4", "--set", "speed=5"], "given twice"),
        (["--until", "is_near"], "as in game.py:score"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(run, words, why):
    status, _, err = run("--out", "r.csv", *words)
    assert status == 1
    assert why in err
    assert not Path("r.csv").exists()


def test_a_cluster_that_does_not_answer_is_refused(game, command, monkeypatch):
    monkeypatch.setattr(playtest_command, "_CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = command("playtest", game.__file__, "--dask", address)
    assert status == 1
    assert "no scheduler answers there" in err


def test_the_heat_map_shows_where_nodes_went(opengl, run):
    assert run("--heatmap", "heat.png").status == 0
    colors = {color for _, color in Image.open("heat.png").convert("RGB").getcolors(1 << 20)}
    assert any(red > 180 and green > 160 and blue < 110 for red, green, blue in colors)
