"""In a copy of the keep: be caught, go back five seconds, change the guard's script, and watch."""

import contextlib
import shutil
from pathlib import Path
from unittest import mock

from ecs_keep.demos import keep_game, stage
from ecs_keep.demos.keep_game import heist
from ecs_keep.scenes import scene_of
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.window.player import until

EDIT = "<= sight", "<= sight / 8.0"


@contextlib.contextmanager
def keep_in(folder):
    """A watched game whose files are copies."""
    shutil.copytree(Path(stage.__file__).parent, folder, dirs_exist_ok=True)
    with mock.patch.object(stage, "__file__", folder / "stage.py"):
        game = GameScreen(Session(scene_of(keep_game.night)), watch=True)
        with contextlib.closing(game):
            yield game


def step_into_the_corridor(game):
    """By the keys, just inside its door, while the guard is far off."""
    session, thief = game.session, game.session.world.find("thief")
    for key, is_there in (
        ("a", lambda: thief.position.x <= 497),
        ("w", lambda: thief.position.y <= 279),
        ("e", lambda: session.world.input.held("use")),
        ("w", lambda: thief.position.y <= 250),
    ):
        game.key(key, True)
        while not is_there():
            session.step()
            assert session.world.steps < 600
        game.key(key, False)


def times_caught(game):
    return game.session.world.find("thief")["Heist"].times_caught


def dim_the_guards_eyes(game):
    script = game.session.world.assets / heist.GUARD
    text = script.read_text("utf-8")
    assert EDIT[0] in text
    script.write_text(text.replace(*EDIT), "utf-8")
    until(lambda: game.update(0) or "Reloaded" in game._notice, "the reload")
