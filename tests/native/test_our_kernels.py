"""The kernels that were built when the package was installed."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_keep.native.loading import MODULE
from tests.conftest import missing

ROOT = Path(__file__).parents[2]
NO_NUMBA = "import sys; sys.modules['numba'] = sys.modules['llvmlite'] = None\n"
HASHES = "from tests.native.hashes import print_hashes; print_hashes()"
EVERY_KERNEL = """
import importlib, inspect
from ecs_keep.native.build import kernel_modules
from ecs_keep.native.registry import DEFINITIONS
for module in kernel_modules():
    importlib.import_module(module)
for named, definition in DEFINITIONS.items():
    if definition.signature:
        print(inspect.isbuiltin(named))
"""


def printed(code, mode=""):
    environment = os.environ | {"ECS_KEEP_KERNELS": mode}
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


@pytest.fixture(autouse=True)
def built():
    if not importlib.util.find_spec(MODULE) or os.environ.get("ECS_KEEP_KERNELS"):
        missing("needs the built kernels: unset ECS_KEEP_KERNELS, and python -m ecs_keep.native")


def test_every_kernel_is_built_and_loads_without_numba():
    loaded = printed(NO_NUMBA + EVERY_KERNEL)
    assert len(loaded) >= 33
    assert set(loaded) == {"True"}


def test_demos_and_routes_come_out_as_with_the_jit():
    pytest.importorskip("numba")
    hashes = printed(NO_NUMBA + HASHES)
    assert len(hashes) > 10
    assert hashes == printed(HASHES, mode="jit")


def test_demos_and_routes_come_out_the_same_without_avx2():
    assert printed(HASHES, mode="narrow") == printed(HASHES)


def test_demos_and_routes_come_out_the_same_in_a_debuggers_python():
    briefly = HASHES.replace("()", "(briefly=True)")
    assert printed(briefly, mode="python") == printed(briefly)
