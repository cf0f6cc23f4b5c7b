"""Kernels that were built ahead of time, seen through a few small ones."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from ecs_keep.native.targets import TARGETS, target_named

pytest.importorskip("numba")
pytest.importorskip("ziglang")

# The samples' code takes the place of ours, which these programs do not call.
PRELUDE = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("ecs_keep.native._kernels", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
import numpy as np
from samples import *
"""
EVERY_KIND = """
table, records = np.arange(6.0).reshape(3, 2), np.zeros(2, RECORD)
records[1] = True, 0.5, -7
column = np.arange(9.0)[::-3]
column.flags.writeable = False
print(scalars(-2**63, 2.75, True), scalars(np.int32(7), 3, np.False_), scale(table, column))
print(bump(records), shift(Span(4, np.array([1.5, 2.5]))), zeros(3), zeros(0), table, records)
"""


def without_mode(**more):
    return {key: value for key, value in os.environ.items() if key != "ECS_KEEP_KERNELS"} | more


def build(folder, *options):
    command = [sys.executable, "-B", "-m", "ecs_keep.native", "samples", "--into", ".", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def printed(folder, code, **environment):
    module = folder / target_named(None).file_name
    command = [sys.executable, "-B", "-c", PRELUDE + textwrap.dedent(code), module]
    run = subprocess.run(
        command, cwd=folder, env=without_mode(**environment), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    shutil.copy(Path(__file__).with_name("samples.py"), folder)
    run = build(folder)
    assert run.returncode == 0, run.stderr
    return folder


def test_every_kind_of_value_goes_in_and_comes_out_as_in_python(built):
    *results, kind = printed(built, EVERY_KIND + "print(type(scalars).__name__)")
    assert kind == "builtin_function_or_method"
    as_python = EVERY_KIND.replace("np.int32(7), 3, np.False_", "7, 3.0, False")
    assert results == printed(built, as_python, ECS_KEEP_KERNELS="python")


def test_an_empty_result_stays_as_declared_whatever_was_done_to_the_last(built):
    code = """
        first = zeros(0)
        first.shape = 0, 3
        print(zeros(0).shape, zeros(2).shape, zeros(0).shape, zeros(0).dtype == first.dtype)
    """
    assert printed(built, code) == ["(0,) (2,) (0,) True"]


def test_a_wrong_argument_is_a_type_error_that_names_it(built):
    calls = {
        "scale(table.astype(np.float32), column)": "`table` must be a 2-d array of float64, not",
        "scale(column, column)": "`table` must be a 2-d array of float64, not a 1-d",
        "scale(table[:, ::2], column)": "`table` has gaps",
        "scale(np.frombuffer(bytes(48)).reshape(3, 2), column)": "`table` is read-only",
        "scale(table, [1.0, 2.0, 3.0])": "`column` must be a 1-d array of float64, not list",
        "scale(table, column.astype('>f8'))": "`column` must be a 1-d array of float64",
        "bump(np.zeros(2, [('x', float)]))": "`records` must be a 1-d array of",
        "shift((1, None))": "`span.weights` must be",
        "shift(None)": "`span` must be a tuple of 2",
        "zeros(1.5)": "`count` must be int, not float",
        "zeros(2**63)": "does not fit in 64 bits",
        "zeros()": "takes 1 arguments, not 0",
    }
    code = f"""
        table, column = np.ones((3, 4)), np.ones(3)
        for call in {list(calls)}:
            try: eval(call)
            except TypeError as error: print(error)
    """
    for expected, message in zip(calls.values(), printed(built, code), strict=True):
        assert expected in message


def test_ctrl_c_is_always_a_keyboard_interrupt(built):
    code = """
        import _thread, time
        def interrupt(after): time.sleep(after), _thread.interrupt_main()
        sys.setswitchinterval(1e-5)
        span, records = Span(0, np.ones(999)), np.zeros(9, np.dtype(RECORD, copy=True))
        for attempt in range(100):
            try:
                _thread.start_new_thread(interrupt, (attempt / 1e5,))
                for _ in range(1_000_000): bump(records), shift(span)
            except KeyboardInterrupt: print("interrupted")
        class Impatient:
            def __index__(self): raise KeyboardInterrupt
        try: zeros(Impatient())
        except KeyboardInterrupt: print("interrupted")
    """
    assert printed(built, code) == ["interrupted"] * 101


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
def test_results_leak_no_memory_and_too_large_a_one_is_an_error(built):
    code = """
        import resource
        def used(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        before = used()
        for _ in range(400): zeros(100_000)
        print(used() - before < 50_000)
        try: zeros(2**59)
        except RuntimeError as error: print("memory" in str(error))
    """
    assert printed(built, code) == ["True", "True"]


def test_an_edited_kernel_never_runs_its_old_code(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "edited")
    source = folder / "samples.py"
    source.write_text(source.read_text().replace("BONUS = 1", "BONUS = 5"))
    assert printed(built, "print(scalars(0, 0.0, True)[1])") == ["1.0"]
    assert printed(folder, "print(scalars(0, 0.0, True)[1])") == ["5.0"]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("linux-aarch64", b"\x7fELF"),
        ("windows-amd64", b"MZ"),
        ("macos-arm64", b"\xcf\xfa\xed\xfe\x0c"),
    ],
)
def test_it_links_for_other_systems(built, tmp_path, name, start):
    shutil.copy(built / "samples.py", tmp_path)
    run = build(tmp_path, "--target", name)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / TARGETS[name].file_name).read_bytes().startswith(start)


def test_a_kernel_that_would_need_numba_in_play_is_refused_by_name(tmp_path):
    source = "from ecs_keep.runtime.jit import kernel\n@kernel\ndef shout(n: int) -> None: print(n)"
    (tmp_path / "samples.py").write_text(source)
    run = build(tmp_path)
    assert run.returncode
    assert "samples.shout cannot be built" in run.stderr
