import functools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ecs_keep import World
from tests.effort import ROUNDS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30 * ROUNDS,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.data_too_large],
)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def missing(reason):
    """Skip for want of something, except in CI, where everything has to run."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must not skip: {reason}")
    pytest.skip(reason)


def pytest_itemcollected(item):
    if "opengl" in item.fixturenames:
        item.add_marker("draws")


@functools.cache
def can_draw():
    probe = "import arcade; arcade.Window(16, 16, visible=False, antialiasing=False)"
    headless = {"ARCADE_HEADLESS": "1"} if sys.platform == "linux" else {}
    run = subprocess.run(
        [sys.executable, "-c", probe], env=os.environ | headless, capture_output=True
    )
    return run.returncode == 0


@pytest.fixture
def world():
    return World()


@pytest.fixture(scope="session")
def opengl():
    """For tests that take screenshots."""
    if not can_draw():
        missing("needs OpenGL (on Debian: libegl1 libgl1 libgl1-mesa-dri)")


@pytest.fixture(scope="session")
def xvfb(opengl):
    """The environment for a process that opens a real window on a display of its own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        missing("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        environment = os.environ | {"DISPLAY": f":{server.stdout.readline().decode().strip()}"}
        environment.pop("ARCADE_HEADLESS", None)
        yield environment
        server.terminate()


@pytest.fixture(scope="session")
def shared_data():
    """Public benchmark maps and level files, which are not ours to ship."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        missing("needs the public sample files in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch, request):
    """No test, nor any process that it starts, sees the real player's files."""
    folder = tmp_path_factory.getbasetemp() / "players" / str(id(request.node))
    monkeypatch.setenv("ECS_KEEP_USER_FOLDER", str(folder))
    return folder
