"""Kernels are compiled for their one signature, once, and never run stale."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.typing import NDArray

from ecs_keep.runtime.jit import kernel

ANNOUNCEMENT = "ecs-keep: a kernel is not built; it is compiled once for this machine.\n"
CALLEE = """
from ecs_keep.runtime.jit import subkernel
@subkernel
def answer(): return 40
"""
CALLER = """
from ecs_keep.runtime.jit import kernel
from callee import answer
from numbers_ import MORE
@kernel
def total(x: float) -> float: return answer() + MORE + x
"""


def python(code, **options):
    run = subprocess.run(
        [sys.executable, "-B", "-c", code], capture_output=True, text=True, **options
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip(), run.stderr


@pytest.fixture
def run(tmp_path):
    pytest.importorskip("numba")
    files = {"callee.py": CALLEE, "caller.py": CALLER, "numbers_.py": "MORE = 1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    code = "import gc, caller; print(caller.total(1), gc.isenabled())"
    return lambda **more: python(code, cwd=tmp_path, env=environment | more)


def test_it_compiles_once_and_again_when_a_callee_or_a_constant_changes(run, tmp_path):
    assert run() == ("42.0 True", ANNOUNCEMENT)
    assert run() == ("42.0 True", "")
    (tmp_path / "callee.py").write_text(CALLEE.replace("40", "41"))
    assert run() == ("43.0 True", ANNOUNCEMENT)
    (tmp_path / "numbers_.py").write_text("MORE = 2")
    assert run() == ("44.0 True", ANNOUNCEMENT)


def test_a_half_written_cache_file_is_replaced(run, tmp_path):
    run()
    (file,) = (tmp_path / "cache" / "kernels").iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert run() == ("42.0 True", ANNOUNCEMENT)
    assert run() == ("42.0 True", "")


def test_with_nowhere_to_keep_the_code_it_says_how_to_make_a_place(run, tmp_path):
    (tmp_path / "cache").write_text("")
    output, message = run()
    assert (output, message.count("NUMBA_CACHE_DIR")) == ("42.0 True", 1)


def test_for_a_debugger_it_runs_as_python(run):
    assert run(NUMBA_DISABLE_JIT="1") == ("42 True", "")


@pytest.mark.parametrize(
    "hint", [str, list[int], np.ndarray, NDArray[np.void], NDArray, tuple[int, ...]]
)
def test_an_annotation_that_names_no_one_type_is_refused(hint):
    def vague(values: hint) -> None: ...

    with pytest.raises(TypeError, match=r"The annotation of `values` in .*vague"):
        kernel(vague)
