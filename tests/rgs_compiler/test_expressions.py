import math
import re

import pytest

from ecs_keep import Vec2
from ecs_keep.components import Ease
from tests.rgs_compiler.running import run

ITEMS = """
enum Tide { Low, Rising, High }
fn f(x: f32) -> f32 { return x; }
fn i(x: i32) -> i32 { return x; }
fn v(x: f32, y: f32) -> Vec2 { return vec2(x, y); }
"""

# `f`, `i` and `v` hide a value from the compiler. Each case also runs without them, as a constant.
CASES = {
    "3": 3,
    "3.0": 3.0,
    "3.": 3.0,
    "1e-3": 0.001,
    "2.5E+2": 250.0,
    "1e3": 1000.0,
    "0xFF": 255,
    "0x1e+1": 31,
    "0xFFFF_FFFF": -1,
    "0b10": 2,
    "1_000": 1000,
    "007": 7,
    "-2147483648": -(2**31),
    "3000000000 as f32": 3e9,
    "true": True,
    r'"a\n\t\"\\\u{e9}"': 'a\n\t"\\é',
    '"// no /* comment"': "// no /* comment",
    "[1, 2,]": (1, 2),
    "[1, f(2.5)]": (1.0, 2.5),
    "[[], [i(1)]]": ((), (1,)),
    "[v(1.0, 2.0)]": (Vec2(1.0, 2.0),),
    "Ease.OutQuad": Ease.OutQuad,
    # Precedence
    "i(2) + 3 * 4": 14,
    "(i(2) + 3) * 4": 20,
    "i(10) - 3 - 2": 5,
    "i(100) / 10 / 5": 2,
    "i(2) * 7 % 4": 2,
    "-f(2.0).abs()": -2.0,
    "- -i(2)": 2,
    "-f(2.7) as i32": -2,
    "f(1.5) * i(2) as f32": 3.0,
    "i(1) + 1 < 3 == true": True,
    "true || false && false": True,
    "!false && i(1) > 2 || i(2) >= 2": True,
    "i(1) +\n 2 // more\n * /* still */ 3": 7,
    # i32
    "i(2147483647) + 1": -(2**31),
    "i(-2147483648) - 1": 2**31 - 1,
    "i(65536) * 65536": 0,
    "-i(-2147483648)": -(2**31),
    "i(-2147483648) / -1": -(2**31),
    "i(7) / 2": 3,
    "i(-7) / 2": -3,
    "i(7) / -2": -3,
    "i(-7) % 3": -1,
    "i(7) % -3": 1,
    "abs(i(-4)) + min(i(1), 2) + max(i(1), 2) + i(9).clamp(0, 5)": 12,
    # f32
    "f(0.1) + 0.2": 0.1 + 0.2,
    "f(7.0) / 2": 3.5,
    "1 / f(4.0)": 0.25,
    "f(1.0) * (1 / 2)": 0.5,
    "f(-7.5) % 2": -1.5,
    "f(3.0) == 3": True,
    "(7 / 2) as f32": 3.0,
    "f(1e20) as i32": 2**31 - 1,
    "f(-1e20) as i32": -(2**31),
    "(f(1.0) > 0) as i32": 1,
    "sqrt(f(9.0)) + 16.sqrt()": 7.0,
    "sqrt(f(-1.0))": 0.0,
    "floor(f(-1.5))": -2.0,
    "f(1.2).ceil()": 2.0,
    "[round(f(0.5)), round(f(2.5)), round(f(-2.5)), round(f(0.49999999999999994))]": (1, 3, -3, 0),
    "clamp(f(-3.0), 0, 1)": 0.0,
    "lerp(f(10.0), 20, 0.25)": 12.5,
    "f(2.0).pow(10)": 1024.0,
    "f(1.0).sin() + cos(f(1.0)) + tan(f(1.0))": math.sin(1) + math.cos(1) + math.tan(1),
    "tau() - pi()": math.pi,
    # Vec2
    "v(1.0, 2.0) + v(3.0, 4.0) * 2": Vec2(7.0, 10.0),
    "2.0 * -v(1.0, 2.0) - v(1.0, 1.0) / 2": Vec2(-2.5, -4.5),
    "v(1.0, 2.0) * i(3)": Vec2(3.0, 6.0),
    "v(1.0, 2.0).y": 2.0,
    "[v(1.0, 2.0) == vec2(1, 2), v(1.0, 2.0) == vec2(1, 3), v(1.0, 2.0) != vec2(1, 3)]": (1, 0, 1),
    "v(3.0, 4.0).length()": 5.0,
    "v(3.0, 4.0).normalized()": Vec2(0.6, 0.8),
    "v(0.0, 0.0).normalized()": Vec2(0.0, 0.0),
    "v(1.0, 2.0).dot(vec2(3, 4))": 11.0,
    "v(1.0, 1.0).distance_to(vec2(4, 5))": 5.0,
    "v(2.0, 1.0).rotated(0.7)": Vec2(2, 1).rotated(0.7),
    "v(0.0, 0.0).lerp(vec2(8, 4), 0.25)": Vec2(2.0, 1.0),
    "angle_of(v(0.0, 2.0))": math.pi / 2,
    "angle_of(-v(0.0, 0.0))": 0.0,
    "angle_between(v(1.0, 0.0), vec2(0, -3))": math.pi / 2,
    "angle_between(v(1.0, 0.0), vec2(-1, 0))": math.pi,
    "angle_between(v(0.0, 0.0), vec2(-1, -1))": 0.0,
    # Lists, enums, strings and nodes
    "[5, 6, i(7)][2]": 7,
    "[v(1.0, 2.0)][0].y": 2.0,
    "[[1], [2, i(3)]][1].len()": 2,
    "[v(1.0, 2.0)].contains(vec2(1, 2))": True,
    "[i(1), 2] == [1, 2]": True,
    "Tide.Low == .Low && .High != Tide.Low": True,
    "[.Low, Tide.High].contains(.Rising)": False,
    "Tide.High as i32": 2,
    '"a" + "b" == "ab"': True,
    '"né".len()': 2,
    "text(f(3.0)) + text(f(2.5)) + text(i(-1)) + text(true) + text(Tide.Low)": "32.5-1trueLow",
    "text([v(1.0, -0.5)])": "[(1, -0.5)]",
    "text(f(4.0), 2) + text(f(-0.01), 1)": "4.000.0",
    "text(this()) + text(node(0))": "probenobody",
    "node(1) == this() && node(99) == node(0) && this() != node(0)": True,
}


@pytest.mark.parametrize(("expression", "expected"), CASES.items())
def test_value(expression, expected):
    constant = re.sub(r"\b[fi]\(", "(", expression).replace("v(", "vec2(")
    shown = run(f"show({expression}); show({constant});", ITEMS)
    assert shown == [expected, expected]
    assert [type(value) for value in shown] == [type(expected)] * 2


def test_integer_literals_become_floats_where_floats_are_wanted():
    body = "let x: f32 = 1 / 2; show(x); x = 3; show(x); show(f(max(1, 2))); show(half());"
    shown = run(body, ITEMS + "fn half() -> f32 { return -1 / 2; }")
    assert list(map(repr, shown)) == ["0.5", "3.0", "2.0", "-0.5"]


def test_logic_stops_as_soon_as_it_knows():
    items = "fn says(answer: bool) -> bool { show(answer); return answer; }"
    body = """
        let zero = 0;
        let _ = says(false) && says(true) || says(true) || says(false);
        show(zero != 0 && 1 / zero > 0);
    """
    assert run(body, items) == [False, True, False]


def test_operands_run_from_left_to_right():
    fields = "n: i32, fn bump() -> i32 { n += 10; return n; }"
    assert run("show(n + bump() + n); show([n, bump(), n]); n += bump(); show(n);", "", fields) == [
        20,
        (10, 20, 20),
        50,
    ]


def test_setting_one_axis_keeps_what_its_value_did_to_the_other():
    fields = "spot: Vec2, fn nudge() -> f32 { spot.y = 5; return 1; }"
    assert run("spot.x = nudge(); show(spot);", "", fields) == [(1, 5)]


def test_a_constant_that_fails_is_a_fault_only_when_it_is_reached():
    assert run("if time() > 1 { show(1 / 0); show([1][3]); } show(2);") == [2]
