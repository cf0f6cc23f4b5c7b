"""Runs a benchmark's own function under release 1.0.0 too, which it installs on first need."""

import functools
import inspect
import json
import os
import subprocess
import tempfile
from pathlib import Path

RELEASE = "d8cec1e"
CHECKOUT = Path(__file__).parents[2]

_CALL = """
import json, runpy, sys
sys.path.append(sys.argv[1])
print(json.dumps(runpy.run_path(sys.argv[2])[sys.argv[3]](*json.loads(sys.argv[4]))))
"""


@functools.cache
def folder():
    """A clone of the release with its own environment: ECS_KEEP_1_0, or a temporary folder."""
    clone = Path(os.environ.get("ECS_KEEP_1_0") or Path(tempfile.gettempdir(), "ecs-keep-1.0"))
    if not (clone / ".venv").exists():
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=clone, check=True)
        subprocess.run(["uv", "sync", "--quiet", "--no-dev"], cwd=clone, check=True)
    return clone


def in_release(function, *arguments):
    """What a top-level function gives there. Its file has to import under 1.0, and JSON to hold
    its arguments and result. Of this checkout's tests it may import the harness and this module.
    """
    python = folder() / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    with tempfile.TemporaryDirectory() as shelf:
        Path(shelf, "tests").symlink_to(CHECKOUT / "tests")
        call = [shelf, inspect.getfile(function), function.__name__, json.dumps(arguments)]
        run = subprocess.run(
            [python, "-c", _CALL, *call], cwd=shelf, stdout=subprocess.PIPE, check=True
        )
    return json.loads(run.stdout.splitlines()[-1])
