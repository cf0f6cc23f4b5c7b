import re
from pathlib import Path
from typing import NamedTuple

import pytest

from ecs_keep.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `ecs-keep` with these words, in an empty folder with an awkward name."""
    (tmp_path / "mon jeu é").mkdir()
    monkeypatch.chdir(tmp_path / "mon jeu é")
    monkeypatch.syspath_prepend(tmp_path)  # So that what a scene adds to the path is undone.

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Writes files, checks some paths, and gives the first line of each mistake and warning."""
    (tmp_path / "mon jeu").mkdir()
    monkeypatch.chdir(tmp_path / "mon jeu")

    def run(files, *paths):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
        status = main(["check", *(paths or files)])
        *lines, summary = capsys.readouterr().out.splitlines()
        told = [line for line in lines if not line.startswith(" ")]
        assert all(re.match(r"[^:]+:\d+:\d+: ", line) for line in told), told
        mistakes = [line for line in told if ": warning: " not in line]
        assert summary.startswith(f"{len(mistakes) or 'No'} problem")
        assert status == bool(mistakes)
        return told

    return run
