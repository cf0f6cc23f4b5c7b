import subprocess
import sys
from pathlib import Path


def test_the_new_game_is_sound_and_passes_its_own_tests(command):
    assert command("new", "jeux/le mien").status == 0
    assert command("check", "jeux").status == 0
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd="jeux/le mien", capture_output=True)
    assert b" 5 passed" in run.stdout, run.stdout.decode()


def test_it_overwrites_nothing(command):
    Path("guard.rgs").write_text("mine")
    status, _, err = command("new", ".")
    assert status == 1 and "guard.rgs" in err
    assert [file.read_text() for file in Path().iterdir()] == ["mine"]


def test_a_file_in_the_way_is_named(command):
    Path("taken").touch()
    status, _, err = command("new", "taken")
    assert status == 1 and err.startswith("taken: ")
