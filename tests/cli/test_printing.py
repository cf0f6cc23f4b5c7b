"""Names are printed as text, whatever they hold and whatever the terminal can show."""

import os
import subprocess
import sys

import pytest

from ecs_keep import World

GAME = """
from ecs_keep.components import NavAgent, PathFollow

def 見張り(world): pass

def build(world):
    world.add_system(見張り)
    world.spawn("衛兵", NavAgent(), PathFollow())
    world.spawn("red\\x1b[31m\\x9b", NavAgent(), PathFollow())

def failing(world):
    world.find("衛兵\\x1b[2J")
"""


@pytest.fixture
def keep(tmp_path):
    (tmp_path / "game.py").write_text(GAME, "utf-8")

    def run(*words):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        command = [sys.executable, "-m", "ecs_keep", *words]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert b"\x1b" not in done.stdout + done.stderr and b"Traceback" not in done.stderr
        return done

    return run


def test_a_run_prints_its_names_and_still_saves(keep, tmp_path):
    done = keep("run", "game.py", "--headless", "--steps", "1", "--save", "end.json")
    assert rb"\u885b\u5175 is at" in done.stdout and rb"red\x1b[31m\x9b is at" in done.stdout
    world = World()
    world.restore(tmp_path / "end.json")
    assert world.find("衛兵")


def test_errors_and_problems_are_text_too(keep):
    assert rb"\u885b\u5175\x1b[2J" in keep("run", "game.py:failing", "--headless").stderr
    assert rb"red\x1b[31m" in keep("check", "game.py").stdout


def test_json_is_always_utf_8(keep):
    assert "見張り" in keep("profile", "game.py", "--steps", "2", "--json").stdout.decode()
    assert rb"\u898b" in keep("profile", "game.py", "--steps", "2").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows tells of a closed pipe in another way")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_run_whose_reader_has_gone_still_saves(unbuffered, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [
        sys.executable,
        "-m",
        "ecs_keep",
        "run",
        "rat",
        "--headless",
        "--save",
        tmp_path / "end",
    ]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, env=environment, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"") and (tmp_path / "end").exists()
