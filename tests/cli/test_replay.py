import json
import shutil
from pathlib import Path

import pytest

from tests.saves.sampler import FIXTURES

FALLS_OVER = """
def build(world):
    source = "component A { n: i32, fn loop() { n += 1; print(1 / (70 - n)); } }"
    world.spawn("a", world.compile_script(source).A())
"""


def edited(file, **changes):
    Path(file).write_text(json.dumps(json.loads(Path(file).read_text()) | changes))
    return file


@pytest.fixture
def recording(command):
    command("run", "companion", "--headless", "--steps", 200, "--seed", 4, "--record", "run.json")
    return "run.json"


def test_a_recording_replays(command, recording):
    assert "matches for all 200 steps" in command("replay", recording, "--headless").out


def test_a_changed_input_is_reported_at_the_first_check_after_it(command, recording):
    tap = [[70, {"held": ["left"]}], [71, {}]]
    status, _, err = command("replay", edited(recording, input=tap), "--headless")
    assert status == 1 and "differs at step 120. It still matched at step 60." in err


def test_python_runs_only_when_named_on_the_command_line(command):
    Path("game.py").write_text("def build(world):\n    open('ran', 'w').close()")
    command("run", "game.py", "--headless", "--steps", 5, "--record", "run.json")
    Path("ran").unlink()
    status, _, err = command("replay", "run.json", "--headless")
    assert status == 1 and "--scene" in err and not Path("ran").exists()
    assert command("replay", "run.json", "--headless", "--scene", "game.py").status == 0


def test_a_run_that_ends_in_a_fault_is_recorded_up_to_it(command):
    Path("game.py").write_text(FALLS_OVER)
    fault = command("run", "game.py", "--headless", "--record", "run.json")
    assert fault.status == 1 and "zero" in fault.err
    assert command("replay", "run.json", "--headless", "--scene", "game.py").err == fault.err


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"version": 3}, "Upgrade"),
        ({"steps": 10**12}, "none for the last step"),
        ({"sede": 1}, '"seed"'),
        ({"input": [[1, {"held": "left"}]]}, "input[0][1].held"),
        ({"seed": 5}, "scene has changed"),
    ],
)
def test_a_broken_recording_is_named(command, recording, changes, expected):
    status, _, err = command("replay", edited(recording, **changes), "--headless")
    assert status == 1 and err.startswith("run.json") and expected in err, err


def test_version_1_still_replays_from_another_folder(command):
    """Its scene uses no function whose last digit could depend on the platform."""
    shutil.copytree(FIXTURES, "moved")
    outcome = command("replay", "moved/recording_version_1.json", "--headless")
    assert "matches for all 150 steps" in outcome.out, outcome


SAVES_AND_LOADS = """
def build(world):
    todo = {30: world.save, 50: world.restore}
    world.add_system(lambda world: todo.pop(world.steps, str)("slot.json"))
"""


def test_a_replay_leaves_the_players_saves_alone(command):
    Path("game.py").write_text(SAVES_AND_LOADS)
    command("run", "game.py", "--headless", "--steps", 70, "--record", "run.json")
    Path("slot.json").write_text("hours of progress")
    assert "matches" in command("replay", "run.json", "--headless", "--scene", "game.py").out
    assert Path("slot.json").read_text() == "hours of progress"


COUNTS_VISITS = """
from ecs_keep import user_folder

FILE = user_folder("my game") / "notes" / "visits"

def build(world):
    FILE.parent.mkdir(exist_ok=True)
    with FILE.open("a+b") as file:
        file.write(b"\\xff")
        world.spawn(f"visit {file.tell()}")
"""


def test_a_recording_carries_the_players_files_as_they_were(command, user_folders):
    Path("game.py").write_text(COUNTS_VISITS)
    for name in ("first.json", "second.json"):
        command("run", "game.py", "--headless", "--steps", 2, "--record", name)
    for name in ("first.json", "second.json", "first.json"):
        assert "matches" in command("replay", name, "--headless", "--scene", "game.py").out
    assert (user_folders / "my game/notes/visits").read_bytes() == b"\xff\xff"


def test_too_many_of_those_are_refused(command, monkeypatch):
    Path("game.py").write_text(COUNTS_VISITS)
    monkeypatch.setattr("ecs_keep.saves.user_folders.MAX_RECORDED_BYTES", 1)
    runs = [command("run", "game.py", "--headless", "--record", "run.json") for _ in range(3)]
    assert [run.status for run in runs] == [0, 0, 1] and "ECS_KEEP_USER_FOLDER" in runs[2].err


@pytest.mark.parametrize("files", [{"../a": ""}, {"g\\..\\..\\a": ""}, {"g/a": "é"}, {"": ""}])
def test_a_file_that_does_not_belong_there_is_refused(command, recording, files):
    status, _, err = command("replay", edited(recording, user_files=files), "--headless")
    assert status == 1 and "user_files" in err


@pytest.mark.parametrize("words", [["run", "--headless"], ["check"], ["profile", "--steps", 2]])
def test_a_run_with_no_window_leaves_the_players_folder_alone(command, monkeypatch, words):
    Path("game.py").write_text(COUNTS_VISITS)
    monkeypatch.delenv("ECS_KEEP_USER_FOLDER")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: Path("real").absolute())
    assert command(*words, "game.py").status == 0
    assert not Path("real").exists()


def test_version_2_replays_with_its_files_and_arguments(command):
    scene, file = FIXTURES / "recording_version_2.py", FIXTURES / "recording_version_2.json"
    assert "matches for all 90 steps" in command("replay", file, "--headless", "--scene", scene).out
