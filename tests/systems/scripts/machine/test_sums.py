"""Each sum, on the numbers at which a kernel and Python are likeliest to differ."""

import contextlib
import itertools
import math

import pytest

from ecs_keep import ScriptError, World
from ecs_keep.systems.scripts import minds_of
from tests.systems.scripts.machine.test_machine import native_turns

FLOATS = [0.0, -0.0, 0.5, -2.5, 3.0, 0.49999999999999994, 5e-324, -1e308, 3e9, math.inf, math.nan]
WHOLES = [0, 1, -1, 2, -7, 65537, 2**31 - 1, -(2**31)]
OF_FLOATS = [
    *("a / b", "a % b", "pow(a, b)", "min(a, b)", "clamp(a, b, 1.0)", "sin(a) + cos(b)", "tan(a)"),
    *("sqrt(a)", "floor(a)", "ceil(a)", "round(a)", "a as i32 as f32", "angle_of(vec2(a, b))"),
    *("vec2(a, b).length()", "vec2(a, b).normalized().y", "(vec2(a, b).length() <= 3.0) as f32"),
    *("(a >= b) as f32", "(a != b) as f32", "(!(a < b)) as f32"),
]
OF_WHOLES = ["a + b", "a - b", "a * b", "a / b", "a % b", "-a", "abs(a)"]


def results(kind, formula, numbers):
    world = World()
    cls = world.compile_script(
        f"component Sum {{ a: {kind}, b: {kind}, result: f32,"
        f"fn loop() {{ if time() > 0.0 {{ result = ({formula}) as f32; }} }} }}"
    ).Sum
    sums = [cls(a=a, b=b) for a, b in itertools.product(numbers, repeat=2)]
    nodes = [world.spawn("sum", one) for one in sums]
    with contextlib.suppress(ScriptError):
        world.step(2)
    return [(repr(node[cls]), minds_of(node)[0].stopped) for node in nodes], native_turns(world)


@pytest.mark.parametrize(
    ("kind", "formula"), [*(("f32", f) for f in OF_FLOATS), *(("i32", f) for f in OF_WHOLES)]
)
def test_the_machine_gives_what_python_does(kind, formula, monkeypatch):
    numbers = FLOATS if kind == "f32" else WHOLES
    native, turns = results(kind, formula, numbers)
    monkeypatch.setenv("ECS_KEEP_SCRIPTS", "python")
    assert native == results(kind, formula, numbers)[0]
    assert turns > len(native) / 3
