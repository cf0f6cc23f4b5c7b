import subprocess
import sys
from pathlib import Path

from ecs_keep.cli import main
from tests.public_api import lines, pinned, shorter_calls


def test_nothing_public_has_gone_or_changed():
    kept = {form for line in lines() for form in (line, *shorter_calls(line))}
    assert sorted(pinned() - kept) == []


def test_nothing_has_become_public_unnoticed():
    new = sorted(set(lines()) - pinned())
    assert new == [], "If these are meant to stay for good, run: python -m tests.public_api"


def test_a_users_game_passes_strict_mypy_with_no_casts(tmp_path):
    assert main(["new", str(tmp_path)]) == 0
    root = Path(__file__).parents[1]
    files = [root / "tests" / "typed_game.py", *tmp_path.glob("*.py")]
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", *files]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
