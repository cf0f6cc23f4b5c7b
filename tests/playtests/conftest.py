import sys

import pytest

from ecs_keep.scenes import python_module
from tests.cli.conftest import command  # noqa: F401

GAME = """
import os, time
from pathlib import Path
from ecs_keep import play, user_folder
from ecs_keep.components import CharacterBody, NavAgent, TileMap
from errands import ROOM

def build(world, speed=40, fault=None):
    world.spawn("floor", TileMap.from_text(ROOM, tile_size=16))
    world.spawn("you", CharacterBody(size=(8, 8)), position=(24, 24))
    hound = world.load_script("minds/hound.rgs").Hound()
    world.spawn("hound", NavAgent(speed=speed), hound, position=(136, 24))
    (user_folder("errands") / "seen").touch(exist_ok=False)
    is_unlucky = world.random.random() < 0.5

    def trouble(world):
        if fault == "slow":
            time.sleep(0.002)
        if world.steps == 20 and is_unlucky:
            if fault == "raise":
                print("about to fail")
                raise ZeroDivisionError("no legs")
            if fault == "die":
                os._exit(7)
            while fault == "hang":
                pass

    world.add_system(trouble)

def score(world):
    gap = world.find("you").position - world.find("hound").position
    return {"gap": gap.length(), "mood": "=1+1"}

def is_near(world):
    return score(world)["gap"] < 90

play(build)
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    """A game of several files, in a folder with an awkward name."""
    folder = tmp_path / "les courses é"
    (folder / "minds").mkdir(parents=True)
    (folder / "hounds.py").write_text(GAME)
    (folder / "errands.py").write_text(r'ROOM = "##########\n#....#...#\n#........#\n##########"')
    (folder / "minds" / "hound.rgs").write_text(
        'component Hound { fn loop() { await walk(position_of(find("you"))); await wait(0.2); } }'
    )
    monkeypatch.syspath_prepend(folder)
    yield python_module(folder / "hounds.py")
    del sys.modules["hounds"], sys.modules["errands"]
