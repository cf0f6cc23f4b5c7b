"""Kernels are compiled on first need, once, and never run stale."""

import os
import subprocess
import sys

import pytest

ANNOUNCEMENT = "ecs-keep: compiling for this machine; later runs will start at once.\n"
CALLEE = """
from ecs_keep.runtime.jit import subkernel
@subkernel
def answer(): return 41
"""
CALLER = """
from ecs_keep.runtime.jit import kernel
from callee import answer
@kernel
def one(): return answer()
@kernel
def other(): return 1
"""
NEEDS = """
import sys
from ecs_keep import World
from ecs_keep.components import NavRegion

world = World()
nav_map = world.nav_map(world.spawn("nav", NavRegion()))
nav_map.set_blocked(0, 0, 16, 16)
world.step()
assert nav_map.blocked_count == 1 and "numba" not in sys.modules
assert nav_map.find_path((-40, 8), (40, 8))

from ecs_keep.systems.navigation.kernels import astar, distances, endpoints, jps
assert jps.jump_search.signatures
for unneeded in (distances.write_distances, endpoints.step_out, astar.spread):
    assert not unneeded.signatures
"""


def python(code, **options):
    run = subprocess.run(
        [sys.executable, "-B", "-c", code], capture_output=True, text=True, **options
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip(), run.stderr


@pytest.fixture
def run(tmp_path):
    """Runs two kernels from a folder in which, even for root, no cache can be made."""
    for name, text in {"callee.py": CALLEE, "caller.py": CALLER, "__pycache__": ""}.items():
        (tmp_path / name).write_text(text)
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    code = "import gc, caller; print(caller.one() + caller.other(), gc.isenabled())"
    return lambda: python(code, cwd=tmp_path, env=environment)


def test_a_read_only_install_compiles_once_and_again_when_a_callee_changes(run, tmp_path):
    assert run() == ("42 True", ANNOUNCEMENT)
    assert run() == ("42 True", "")
    (tmp_path / "callee.py").write_text(CALLEE.replace("41", "42"))
    assert run() == ("43 True", ANNOUNCEMENT)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache is elsewhere")
def test_with_nowhere_to_keep_the_code_it_says_how_to_make_a_place(run, tmp_path):
    (tmp_path / "cache").write_text("")
    output, message = run()
    assert (output, message.count("NUMBA_CACHE_DIR")) == ("42 True", 1)


def test_only_what_a_question_needs_is_loaded():
    python(NEEDS)
