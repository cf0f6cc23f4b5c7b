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
