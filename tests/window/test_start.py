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


def printed(code, demo):
    command = [sys.executable, "-P", "-c", BEGIN + code, demo]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()


@pytest.mark.parametrize("demo", ["keep", "chase"])
def test_getting_ready_changes_nothing_in_the_game(demo):
    worlds = Session(find_scene(demo)).world, find_scene(demo).new_world()
    for steps in (0, 30):
        assert len({world.step(steps) or world.state_hash() for world in worlds}) == 1


def test_a_scene_with_no_agents_compiles_nothing():
    assert printed("world.step(60)\nprint('numba' in sys.modules)", "turret") == ["False"]
