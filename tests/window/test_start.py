"""What a window loads before its first frame."""

import subprocess
import sys

import pytest

from ecs_keep.scenes import find_scene
from ecs_keep.window.session import Session

BEGIN = """
import sys
from ecs_keep.scenes import find_scene
from ecs_keep.window.session import Session

world = Session(find_scene(sys.argv[1])).world
"""
PLAY = """
print("numba" in sys.modules)
from numba.core import event

with event.install_recorder("numba:compiler_lock") as loads:
    world.input.pointer = 200, 100
    for action in ("up", "right", "click", "jump"):
        world.input.press(action)
        world.step(60)
print(len(loads.buffer))
"""


def printed(code, demo):
    command = [sys.executable, "-P", "-c", BEGIN + code, demo]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()


@pytest.mark.parametrize("demo", ["rat", "keep", "crowd"])
def test_no_kernel_is_left_to_compile_in_play(demo):
    assert printed(PLAY, demo) == ["True", "0"]


@pytest.mark.parametrize("demo", ["keep", "chase"])
def test_getting_ready_changes_nothing_in_the_game(demo):
    worlds = Session(find_scene(demo)).world, find_scene(demo).new_world()
    for steps in (0, 30):
        assert len({world.step(steps) or world.state_hash() for world in worlds}) == 1


def test_a_scene_with_no_agents_compiles_nothing():
    assert printed("world.step(60)\nprint('numba' in sys.modules)", "turret") == ["False"]
