"""Files that release 1.0.0 wrote open, and go on as they did there."""

import runpy
from pathlib import Path

import pytest

from ecs_keep import World, verbs
from ecs_keep.cli import main

FOLDER = Path(__file__).parent / "fixtures" / "release_1_0"
SCENES = runpy.run_path(str(FOLDER / "court.py"))


def opened(name):
    world = World(assets=FOLDER)
    world.restore(name)
    return world


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("court_45.json", "dcfbed1eae969af25d82dff2c79383e0"),
        ("court_200.json", "6d49e2a0e4d23a43cc4a43e968e89739"),
        ("crowded_60.json", "8290ac981be4636191a770997aa98af3"),
    ],
)
def test_a_world_file_opens_whole(name, digest):
    world = opened(name)
    assert world.state_hash() == digest
    assert world.problems() == []


@pytest.mark.parametrize("name", ["court_45.json", "court_200.json"])
def test_its_waiting_scripts_and_routes_go_on(name):
    world = opened(name)
    world.step(600 - world.steps)
    sentry = world.find("sentry")
    assert sentry["Sentry"].log == "clear post clear post clear post "
    assert sentry.position == (141.5220871843807, 79.1740290614602)
    assert world.find("bell")["Ringer"].rung == 3
    assert world.state_hash() == "c620b9365357c2415c2b62bdfacb7326"


def test_a_crowd_saved_in_mid_walk_arrives():
    world = opened("crowded_60.json")
    world.step(540)
    assert [verbs.arrived(monk) for monk in world.group("monks")] == [True] * 6


def test_a_file_is_the_same_game_as_its_scene_built_today():
    world = World(seed=3, assets=FOLDER)
    SCENES["build"](world)
    world.step(45)
    assert world.state_hash() == opened("court_45.json").state_hash()


def test_the_recording_replays(capsys):
    scene = str(FOLDER / "court.py")
    assert main(["replay", str(FOLDER / "recording.json"), "--scene", scene, "--headless"]) == 0
    assert "matches for all 420 steps" in capsys.readouterr().out
